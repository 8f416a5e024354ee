#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

#include "backends/collective/nccl_api.hpp"
#include "backends/device_info.hpp"
#include "backends/gpu/shared_library.hpp"

namespace scratchmark {
namespace nccl {

/// Names the library's file, or its folder.
inline constexpr const char* library_variable = "SCRATCHMARK_COLLECTIVE_LIBRARY";

/// The functions of libnccl or librccl, under their own names.
struct CollectiveLibrary {
  /// Throws MeasurementError if a function is missing.
  CollectiveLibrary(const SharedLibrary& file, std::string_view product_name);

  /// Throws MeasurementError unless the call succeeded.
  void check(Error error, std::string_view call) const;
  /// Starts to listen for the ranks of a new communicator.
  [[nodiscard]] UniqueId new_id() const;

  /// "NCCL" or "RCCL".
  std::string product;
  std::string path;
  std::string version;
  /// The library's environment variables when it was opened, as "NAME=value NAME=value".
  std::string variables;

#define SCRATCHMARK_DECLARE(name, ...) std::add_pointer_t<__VA_ARGS__> name = nullptr;
  SCRATCHMARK_NCCL_CALLS(SCRATCHMARK_DECLARE)  // NOLINT(readability-identifier-naming)
#undef SCRATCHMARK_DECLARE
  GetLastError* last_error = nullptr;
};

/// The library for the device's vendor, opened once. Null if none is installed. Throws MeasurementError if there is one
/// that cannot be used, or none where library_variable says.
const CollectiveLibrary* library_for(const DeviceInfo& device);

/// "2.28.9" from what ncclGetVersion gives.
std::string version_text(int code);

}  // namespace nccl

/// Why collectives cannot run on the device, and what to do about it. Nothing if its library is there and opens.
std::optional<std::string> why_no_collective_library(const DeviceInfo& device);

}  // namespace scratchmark
