#include "tools/results/flag_meanings.hpp"

#include "common/result.hpp"

namespace scratchmark {

std::string_view meaning_of_flag(std::string_view name) {
  if (name == flag::cached) return "small enough for the caches to serve in part";
  if (name == flag::noisy) return "the samples differ by over 2%";
  if (name == flag::throttled) return "measured at lowered clocks";
  if (name == flag::kernel_bound) return "limited by the kernel and not by the memory";
  if (name == flag::overheated) return "stopped early, near the shutdown temperature";
  if (name == flag::shared) return "another process was using the device";
  if (name == flag::slower_instruction) return "the device has a faster instruction than the one measured";
  return name == flag::above_peak ? "above the device's peak" : "see the result file";
}

}  // namespace scratchmark
