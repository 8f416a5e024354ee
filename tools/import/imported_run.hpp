#pragma once

#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "common/result.hpp"
#include "tools/import/process_logs.hpp"

namespace scratchmark::imports {

/// The value of an axis that the tool's output does not give. Omitting the axis would imply our default.
inline constexpr std::string_view unknown = "unknown";

/// What a log says about a device. Two that differ in origin, number, name or address are never pooled.
struct ImportedDevice {
  Origin origin{};
  /// The tool's device number on that host.
  std::optional<std::uint64_t> number{};
  std::string name{};
  std::string pci_address{};
  std::optional<double> peak_gbps{};
  Fields properties{};
  /// The host in the prefix of its lines, which may differ from the one that the tool prints. ImportedRun sets it.
  std::string prefix_host{};
};

/// One figure from another tool, already in our units and byte conventions.
struct ImportedFigure {
  /// From ImportedRun::device.
  std::size_t device = 0;
  /// One of ours where it measures the same thing, and otherwise named after the tool.
  std::string benchmark;
  Fields axes;
  Metric metric = metric::bandwidth;
  double value = 0;
  /// Which of the tool's own samples the value is: "best", "mean" or "median".
  std::string statistic{};
  Fields resolved{};
  Fields secondary_metrics{};
  std::uint64_t bytes_read = 0;
  std::uint64_t bytes_written = 0;
  /// The relative standard deviation of the tool's own samples.
  std::optional<double> relative_deviation{};
  /// The value counts only if the status is ok.
  Status status = Status::ok;
  std::string reason{};
  bool wrong_data = false;
};

/// Whether to pool several runs of a case in one log that appear to be on the same device.
enum class Repeats : std::uint8_t { automatic, pooled, separate };

/// Facts from the user that the log may lack.
struct ImportOptions {
  std::optional<std::string> device_name{};
  std::optional<double> peak_gbps{};
  std::optional<std::string> host{};
  std::optional<std::string> started{};
  /// The size of nvbandwidth's buffers.
  std::optional<std::uint64_t> size{};
  Repeats repeats = Repeats::automatic;
  /// The collective of nccl-tests, as our benchmark names it.
  std::optional<std::string> test{};
};

struct Imported {
  ResultFile file;
  std::vector<std::string> warnings;
};

/// Collects what a reader finds into a result file. Everything throws UsageError.
class ImportedRun {
 public:
  explicit ImportedRun(ImportOptions options) : options_{std::move(options)} {}

  /// Starts one execution of a tool. A file holds the output of one tool.
  void begin_run(std::string_view tool);

  std::size_t device(ImportedDevice device);

  /// The figures of one case become its samples. Throws for an implausible value.
  void add(ImportedFigure figure);

  /// A failed case for a run that ended before its first result.
  void add_unfinished(std::size_t device, std::string benchmark, std::string_view cause = "");

  /// Duplicate warnings are dropped.
  void warn(std::string text);

  [[nodiscard]] const ImportOptions& options() const { return options_; }
  [[nodiscard]] bool has_begun() const { return run_ != 0; }

  /// Throws for a log without a figure, and for a device without a name.
  Imported finish() &&;

  /// The tool's version, for the devices that are added from now on.
  std::string version;
  /// Likewise, the host in the line prefixes.
  std::string prefix_host;
  std::string started;
  bool complete = true;

 private:
  using Identity = std::tuple<Origin, std::optional<std::uint64_t>, std::string, std::string, std::string>;

  struct Entry {
    ImportedFigure figure;
    std::string name;
    std::size_t run = 0;
  };

  void resolve_ambiguous_hosts();
  bool keeps_repeats_apart();
  void separate_repeats();
  void name_devices();

  ImportOptions options_;
  std::string tool_;
  std::size_t run_ = 0;
  std::vector<ImportedDevice> devices_;
  std::map<Identity, std::size_t> places_;
  std::vector<Entry> entries_;
  std::size_t unfinished_ = 0;
  std::vector<std::string> warnings_;
};

/// The axes of a case of our benchmark "transfer" to or from the host.
Fields host_transfer_axes(bool to_device, std::string_view memory, std::string_view engine, const Value& bytes);

}  // namespace scratchmark::imports
