#include "benchmarks/core/scratch_request.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "common/axis.hpp"
#include "common/text.hpp"
#include "common/units.hpp"

namespace scratchmark {
namespace {

std::uint64_t share_of(std::uint64_t bytes, double share) {
  return round_down(static_cast<std::uint64_t>(static_cast<double>(bytes) * share), 4 * KiB);
}

}  // namespace

ScratchRequest parse_scratch(std::string_view text) {
  using Kind = ScratchRequest::Kind;
  const std::string word = to_lower(trim(text));
  if (word == automatic) return {};
  if (word == "fixed") return {.kind = Kind::fixed};
  const ScratchRequest request = word.ends_with('%') ? ScratchRequest{.kind = Kind::share, .share = parse_percent(text)}
                                                     : ScratchRequest{.kind = Kind::bytes, .bytes = parse_size(text)};
  if (request.share == 0 && request.bytes == 0) throw UsageError("the scratch cannot be empty");
  return request;
}

std::uint64_t standard_array_bytes(const DeviceInfo& device) {
  const std::uint64_t wanted =
      device.integrated ? std::max(256 * MiB, std::bit_ceil(cache_reach(device) + 1)) : 4 * GiB;
  return std::min(wanted, std::bit_floor(safely_usable(device, device.memory_bytes) / 3));
}

std::uint64_t safely_usable(const DeviceInfo& device, std::uint64_t free_bytes) {
  return share_of(free_bytes, device.integrated ? 0.5 : 0.9);
}

std::uint64_t headroom(std::uint64_t free_bytes) { return std::min(free_bytes / 128, 256 * MiB); }

std::uint64_t nearly_all_usable(const DeviceInfo& device, std::uint64_t free_bytes) {
  const bool is_needed_by_others = device.integrated || device.kills_long_kernels;
  return round_down(is_needed_by_others ? safely_usable(device, free_bytes) : free_bytes - headroom(free_bytes),
                    huge_page);
}

std::uint64_t resolve_scratch(const ScratchRequest& request, const DeviceInfo& device, std::uint64_t free_bytes) {
  // Kernels' code, tables and counters need some memory too.
  const std::uint64_t nearly_all = free_bytes - std::min(free_bytes / 2, 128 * MiB);
  const std::uint64_t fixed = 2 * standard_array_bytes(device);
  std::uint64_t bytes = request.bytes;
  switch (request.kind) {
    case ScratchRequest::Kind::automatic:
      bytes = safely_usable(device, free_bytes);
      if (device.integrated) bytes = std::min(bytes, fixed);
      break;
    case ScratchRequest::Kind::fixed: bytes = fixed; break;
    case ScratchRequest::Kind::share:
      bytes = std::min(share_of(free_bytes, request.share), share_of(nearly_all, 1));
      break;
    case ScratchRequest::Kind::bytes: break;
  }
  if (bytes == 0 || bytes > free_bytes) {
    throw MeasurementError(fmt::format("cannot take a scratch of {} on {}: {} is free", format_rounded_size(bytes),
                                       device.id(), format_rounded_size(free_bytes)));
  }
  return bytes;
}

}  // namespace scratchmark
