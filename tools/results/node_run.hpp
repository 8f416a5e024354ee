#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "common/result.hpp"
#include "tools/results/collectives.hpp"

namespace scratchmark {

/// What one run says about its host as a whole, regardless of any filter.
struct NodeRun {
  struct Gpu {
    std::string model;
    /// Its place_key().
    std::string place;
    /// Its slot_key(): the PCI address, which a replacement card inherits, or else `place` for a partition or without
    /// an address.
    std::string slot;
  };

  std::filesystem::path path;
  RunRecord run;
  bool complete = false;
  std::vector<Gpu> gpus{};
  /// How many GPUs the runtime saw, of which the run may have used fewer. Zero if not recorded, as when
  /// CUDA_VISIBLE_DEVICES or the like was set.
  std::size_t gpus_visible = 0;
  bool measured_cpu = false;
  bool imported = false;
  /// The verdicts of `check` on the node itself, such as a missing device.
  std::vector<Finding> checks{};
  /// It ran nothing but collectives, on whichever GPUs the job was given.
  bool is_collective = false;

  /// The timer records only the GPUs that a program used.
  [[nodiscard]] bool is_from_timer() const { return run.properties.contains("untimed_unfinished"); }
  [[nodiscard]] bool has_device() const { return measured_cpu || !gpus.empty(); }
};

using NodeRuns = std::vector<NodeRun>;

/// One NodeRun for an ordinary file, and one for each run in a file that `show` merged.
NodeRuns node_runs_of(const std::filesystem::path& path, const ResultFile& file);
/// For a file whose results were streamed through `scan`.
NodeRuns node_runs_of(const std::filesystem::path& path, const ResultFile& file, const CollectiveScan& scan);

/// Identifies a device on a host across runs. The id cannot, since ranks that each see one GPU all call it "cuda:0".
std::string place_key(const RunRecord& run, const DeviceRecord& device);

/// Identifies a PCI slot on a host, so it is equal for a card and its replacement.
std::string slot_key(const RunRecord& run, const DeviceRecord& device);

}  // namespace scratchmark
