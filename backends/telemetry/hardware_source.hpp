#pragma once

#include <memory>

#include "backends/device_info.hpp"
#include "backends/telemetry/loaded_link.hpp"
#include "common/fields.hpp"

namespace scratchmark {

/// What one vendor's driver tells HardwareWatch. It is used by one thread at a time, and no call throws.
class HardwareSource {
 public:
  HardwareSource() = default;
  HardwareSource(const HardwareSource&) = delete;
  HardwareSource& operator=(const HardwareSource&) = delete;
  virtual ~HardwareSource() = default;

  /// By the names of counter_names.hpp. Null where the driver withholds one, absent where the GPU has no such part.
  virtual Fields counters() = 0;
  /// All since the source was opened. It does not wait.
  virtual Fields events() { return {}; }
  virtual LinkSample link() = 0;
  virtual PcieLink link_limit() = 0;
};

/// Null for the host.
std::unique_ptr<HardwareSource> open_hardware_source(const DeviceInfo& info);

}  // namespace scratchmark
