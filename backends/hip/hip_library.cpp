#include "backends/hip/hip_library.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "common/error.hpp"
#include "common/text.hpp"

namespace scratchmark::hip {
namespace {

template <class Signature>
void resolve(Signature*& function, const SharedLibrary& file, std::string_view library, const std::string& symbol) {
  // From ROCm 6 on, a function whose struct has changed keeps its first form under this suffix.
  function = file.find<Signature>((symbol + "R0000").c_str());
  if (function == nullptr) function = file.find<Signature>(symbol.c_str());
  if (function == nullptr) {
    throw MeasurementError(fmt::format("{} lacks {}: ROCm 5.2 or later is needed", printable(library), symbol));
  }
}

}  // namespace

Library::Library(const SharedLibrary& file, std::string_view name) {
#define SCRATCHMARK_RESOLVE(function, ...) resolve(function, file, name, #function);
  SCRATCHMARK_HIP_CALLS(SCRATCHMARK_RESOLVE)
#undef SCRATCHMARK_RESOLVE
}

void Library::check(Error error, std::string_view call) const {
  if (error != Error::success) throw MeasurementError(fmt::format("{}: {}", call, hipGetErrorName(error)));
}

std::vector<std::string> library_candidates(const std::optional<std::string>& library_path,
                                            const std::optional<std::string>& rocm_path) {
  std::vector<std::string> candidates;
  const auto look_in = [&](std::initializer_list<std::filesystem::path> folders) {
    for (const char* name : {"libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5"}) {
      for (const std::filesystem::path& folder : folders) candidates.push_back(folder / name);
    }
  };
  const std::string users_folders = library_path.value_or("");
  for (const std::string_view folder : split(users_folders, ':')) {
    if (!folder.empty()) look_in({folder});
  }
  if (rocm_path && !rocm_path->empty()) look_in({std::filesystem::path{*rocm_path} / "lib"});
  // A distribution's old ROCm, which some other program pulled in, must not hide AMD's newer one. AMD's packages of
  // its Core SDK install under core/.
  look_in({"", "/opt/rocm/lib", "/opt/rocm/core/lib"});
  return candidates;
}

std::optional<Library> open_library(const std::vector<std::string>& candidates) {
  for (const std::string& candidate : candidates) {
    const SharedLibrary file{candidate};
    const std::optional<std::string>& failure = file.failure();
    if (!failure) return Library{file, candidate};
    if (!file.is_absent()) {
      throw MeasurementError(printable(fmt::format("cannot load {}: {}", candidate, *failure)));
    }
  }
  return std::nullopt;
}

}  // namespace scratchmark::hip
