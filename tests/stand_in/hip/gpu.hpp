#pragma once

#include <set>

#include "tests/stand_in/hip/address_space.hpp"
#include "tests/stand_in/hip/code_object.hpp"
#include "tests/stand_in/hip/poses.hpp"
#include "tests/stand_in/hip/settings.hpp"
#include "tests/stand_in/hip/timeline.hpp"

namespace scratchmark::stand_in {

/// The major version of ROCm that this build of the stand-in poses as.
int rocm_major();

/// One device. Each mistake of the caller throws Refusal.
class Gpu {
 public:
  /// `place` is its place in the settings, which visibility variables do not change.
  Gpu(const Settings& settings, AddressSpace& memory, std::size_t place)
      : settings_{settings},
        memory_{memory},
        place_{static_cast<int>(place)},
        pose_{pose_of(settings.devices.at(place))} {
    if (settings.compute_units != 0) pose_.compute_units = settings.compute_units;
  }

  [[nodiscard]] int place() const { return place_; }
  [[nodiscard]] const Pose& pose() const { return pose_; }
  Timeline& timeline() { return timeline_; }

  [[nodiscard]] std::uint64_t free_bytes() const { return settings_.free_bytes - memory_.bytes_on(place_); }
  Address allocate(std::uint64_t bytes);
  /// False if it already could.
  bool reach(const Gpu& peer) { return peers_.insert(peer.place_).second; }
  void copy(hip::Stream stream, void* to, const void* from, std::uint64_t bytes);

  hip::Module load(const void* image);
  void unload(hip::Module module);
  hip::Function function(hip::Module module, const std::string& name);
  void launch(hip::Stream stream, hip::Function function, std::uint32_t blocks, std::uint32_t threads,
              void** arguments);

  [[nodiscard]] const Settings& faults() const;

 private:
  struct Module {
    CodeObject code;
    /// The caller's image must stay as it was, because the real runtime goes on reading it.
    std::string image_when_loaded;
  };

  struct Function {
    hip::Module module;
    KernelMetadata kernel;
  };

  [[nodiscard]] const Allocation* reachable(Address address) const;
  [[nodiscard]] double seconds_for(std::uint64_t bytes, std::uint64_t sleeps) const;

  const Settings& settings_;
  AddressSpace& memory_;
  int place_;
  Pose pose_;
  std::set<int> peers_;
  Timeline timeline_;
  Handles<Module> modules_{"module"};
  Handles<Function> functions_{"function"};
};

}  // namespace scratchmark::stand_in
