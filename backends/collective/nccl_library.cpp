#include "backends/collective/nccl_library.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <vector>

#include "common/error.hpp"
#include "common/files.hpp"
#include "common/text.hpp"

namespace scratchmark {
namespace nccl {
namespace {

struct Product {
  std::string_view name;
  const char* file;
  /// The GPU runtime that it links dynamically, if any.
  std::string_view runtime;
};

constexpr Product nccl_product{"NCCL", "libnccl.so.2", ""};
constexpr Product rccl_product{"RCCL", "librccl.so.1", "libamdhip64"};

const Product& product_for(const DeviceInfo& device) { return device.backend == "hip" ? rccl_product : nccl_product; }

std::string library_variables() {
  std::vector<std::string> settings;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view setting = *entry;
    if (setting.starts_with("NCCL_") || setting.starts_with("RCCL_")) settings.emplace_back(setting);
  }
  std::ranges::sort(settings);
  return join(settings, " ");
}

std::vector<std::string> loaded_runtimes(const Product& product) {
  return product.runtime.empty() ? std::vector<std::string>{} : loaded_libraries(product.runtime);
}

CollectiveLibrary adopt(const SharedLibrary& file, const std::string& name, const Product& product) {
  if (const auto& failure = file.failure()) {
    throw MeasurementError(printable(fmt::format("cannot load {}: {}", name, *failure)));
  }
  // One runtime would be handed the streams and the memory of the other.
  if (const std::vector<std::string> runtimes = loaded_runtimes(product); runtimes.size() > 1) {
    throw MeasurementError(
        printable(fmt::format("{} is for another HIP runtime, so that {} are both loaded: use the "
                              "RCCL of the same ROCm",
                              name, join(runtimes, " and "))));
  }
  return {file, product.name};
}

std::optional<CollectiveLibrary> open(const Product& product) {
  std::error_code ignored;
  if (const std::string named = environment_variable(library_variable).value_or(""); !named.empty()) {
    std::filesystem::path path = std::filesystem::absolute(named, ignored);
    if (std::filesystem::is_directory(path, ignored)) path /= product.file;
    const SharedLibrary file{path};
    if (!file.is_absent()) return adopt(file, path, product);
    throw MeasurementError(printable(fmt::format("there is no {}, which {} names", path.native(), library_variable)));
  }
  std::vector<std::string> candidates;
  for (const std::filesystem::path runtime : loaded_runtimes(product))
    candidates.push_back(runtime.parent_path() / product.file);
  candidates.emplace_back(product.file);
  for (const std::string& candidate : candidates) {
    if (const SharedLibrary file{candidate}; !file.is_absent()) return adopt(file, candidate, product);
  }
  return std::nullopt;
}

template <const Product& product>
const CollectiveLibrary* open_once() {
  static const std::optional<CollectiveLibrary> library = open(product);
  return library ? &*library : nullptr;
}

}  // namespace

CollectiveLibrary::CollectiveLibrary(const SharedLibrary& file, std::string_view product_name)
    : product{product_name},
      path{file.path()},
      variables{library_variables()},
      last_error{file.find<GetLastError>("ncclGetLastError")} {
  const auto resolve = [&]<class Signature>(Signature*& function, const char* symbol) {
    function = file.find<Signature>(symbol);
    if (function != nullptr) return;
    throw MeasurementError(fmt::format("{} lacks {}: {} 2.7 or later is needed", printable(path), symbol, product));
  };
#define SCRATCHMARK_RESOLVE(function, ...) resolve(function, #function);
  SCRATCHMARK_NCCL_CALLS(SCRATCHMARK_RESOLVE)
#undef SCRATCHMARK_RESOLVE
  int code = 0;
  check(ncclGetVersion(&code), "ncclGetVersion");
  version = version_text(code);
}

void CollectiveLibrary::check(Error error, std::string_view call) const {
  if (error == Error::success) return;
  const std::string_view detail = trim(last_error == nullptr ? "" : last_error(nullptr));
  throw MeasurementError(
      printable(fmt::format("{}: {}{}{}", call, ncclGetErrorString(error), detail.empty() ? "" : ": ", detail)));
}

UniqueId CollectiveLibrary::new_id() const {
  UniqueId id;
  check(ncclGetUniqueId(&id), "ncclGetUniqueId");
  return id;
}

const CollectiveLibrary* library_for(const DeviceInfo& device) {
  if (device.is_host()) return nullptr;
  return &product_for(device) == &rccl_product ? open_once<rccl_product>() : open_once<nccl_product>();
}

std::string version_text(int code) {
  // The minor version got its second digit with 2.9.
  const int major_unit = code < 10'000 ? 1000 : 10'000;
  return fmt::format("{}.{}.{}", code / major_unit, code % major_unit / 100, code % 100);
}

}  // namespace nccl

std::optional<std::string> why_no_collective_library(const DeviceInfo& device) {
  if (device.is_host()) return "collectives run on GPUs, through NCCL or RCCL";
  try {
    if (nccl::library_for(device) != nullptr) return std::nullopt;
  } catch (const MeasurementError& error) {
    return error.what();
  }
  const nccl::Product& product = nccl::product_for(device);
  return fmt::format("{} was not found: install {}, or set {} to a copy{}", product.file, product.name,
                     nccl::library_variable,
                     product.runtime.empty() ? ", such as site-packages/nvidia/nccl/lib beside PyTorch" : "");
}

}  // namespace scratchmark
