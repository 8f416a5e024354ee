#pragma once

#include <deque>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "common/result_reader.hpp"
#include "tools/results/arithmetic.hpp"
#include "tools/results/case_key.hpp"
#include "tools/results/collectives.hpp"
#include "tools/results/node_run.hpp"
#include "tools/results/result_filter.hpp"

// Results of many runs, reduced to what verdicts need and matched by case.
namespace scratchmark {

/// An interned case: all results of one case point to the same object, so cases compare by address.
struct StoredCase {
  /// In the order of first appearance.
  std::size_t index = 0;
  std::string name;
  std::string benchmark;
  Fields axes;
  /// Empty until a result of the case has a value.
  Metric metric{};
  Traits traits{};

  [[nodiscard]] bool measures_memory_bandwidth() const {
    return traits.measures == Measures::memory_bandwidth && metric == metric::bandwidth;
  }
  [[nodiscard]] bool measures_arithmetic() const {
    return traits.measures == Measures::arithmetic && is_arithmetic_rate(metric);
  }
};

/// For a result that is in no RunSet.
StoredCase stored_case_of(const Result& result);

/// The slowest of a case's individually timed segments.
struct WeakestSegment {
  std::uint64_t index = 0;
  std::uint64_t offset = 0;
  /// Its speed as a fraction of the upper quartile of the segments' speeds.
  double share = 1;
};

/// "a slow segment: 7 at 7 GiB has 70% of the others' speed".
std::string describe(const WeakestSegment& segment);

/// A second statistic, which shows the slow minority of samples that a median hides.
struct Tail {
  /// The worst round of a soak test, or the mean of the timer's scopes.
  enum class Kind : std::uint8_t { worst_stretch, mean };

  Kind kind = Kind::worst_stretch;
  double value = 0;
  /// Its relative standard error.
  double spread = 0;
  /// For a soak test, the upper quartile of its rounds.
  double best = 0;

  [[nodiscard]] std::string_view name() const { return kind == Kind::mean ? "the mean" : "the worst stretch"; }
};

/// The result of one case in one run, reduced to what verdicts need.
struct Figure {
  const StoredCase* stored_case = nullptr;
  Status status = Status::ok;
  /// Valid only if the status is ok.
  double value = 0;
  /// The relative standard deviation of the samples, or of the repetitions if that is larger.
  double spread = 0;
  std::vector<std::string> flags{};
  std::string reason{};
  std::optional<std::uint64_t> footprint{};
  /// The size of one array or one copy. `footprint` is the whole working set.
  std::optional<std::uint64_t> size{};
  /// The launch shape and the tuning row that gave it. Empty if the case has none.
  std::string tuning{};
  std::optional<bool> tuning_measured{};
  /// The data pattern in memory, and which statistic of the samples the value is.
  std::string data{};
  std::string statistic{};
  std::optional<double> core_clock_mhz{};
  std::optional<double> memory_clock_mhz{};
  std::optional<double> temperature_celsius{};
  std::string throttle_reasons{};
  std::optional<WeakestSegment> weakest_segment{};
  /// The ids of the compute units that are far slower than the others.
  std::vector<std::uint64_t> slow_units{};
  /// The case ran, but its data failed verification.
  bool wrong_data = false;
  /// The minimum that `check` applied. Set only in its files.
  std::optional<double> floor{};
  std::optional<Tail> tail{};
  std::optional<double> peak{};
  /// In the case's unit per watt.
  std::optional<double> per_watt{};
  /// The instruction that did the arithmetic. Empty for other cases.
  std::string instruction{};
  /// How many ranks ran a collective, ours or imported.
  std::optional<std::uint64_t> ranks{};
  /// Only for our own collectives, in a RunSet. It is rare and large, so figures hold just a pointer.
  const RankFigure* rank = nullptr;

  [[nodiscard]] bool is_ok() const { return status == Status::ok; }
  [[nodiscard]] bool has_flag(std::string_view name) const;
};

/// Those of the comma-separated throttle reasons that indicate a fault, unlike the power limit.
std::vector<std::string> slowdown_reasons_in(std::string_view throttle_reasons);

/// One device in one run.
struct CardRun {
  std::filesystem::path path;
  RunRecord run;
  DeviceRecord device;
  bool complete = false;
  std::size_t devices_in_run = 0;
  std::vector<Figure> figures{};
  /// The verdicts of `check` on it.
  std::vector<Finding> checks{};
  /// Figures that a filter left out, but that may show a fault. Their cases are not interned.
  std::vector<Figure> unselected{};
  /// It ran nothing but collectives.
  bool is_collective = false;
};

/// `stored_case` is left null.
Figure figure_of(const Result& result);

/// Whether the result has wrong data, slowdown, or a part that is slower than the rest. No case filter may hide that.
bool may_show_a_fault(const Result& result);

using CardRuns = std::vector<const CardRun*>;

/// The product name and its partition mode. Devices of one model are comparable.
std::string model_of(const DeviceRecord& device);

/// The tool that an imported device's results came from. Empty for one of ours.
std::string source_tool_of(const DeviceRecord& device);

/// "AMD Instinct MI300A (imported from BabelStream)".
std::string model_and_source(const DeviceRecord& device);

/// Identifies a physical device across runs: by its UUID, else by its host, id and PCI address.
std::string card_key(const RunRecord& run, const DeviceRecord& device);

/// "n042 cuda:0".
std::string card_label(const CardRun& card);

/// The latest of the runs that knows the device's peak, or else the latest. The timer records little of a device.
const CardRun& best_described(const CardRuns& runs);

/// Groups in the order of their first run, each with its oldest run first.
std::vector<CardRuns> group_runs(const CardRuns& runs, const std::function<std::string(const CardRun&)>& key_of);

std::vector<CardRuns> group_by_card(const CardRuns& runs);

/// What to do with a result whose unit differs from that of the first result of its case.
enum class OtherUnit : std::uint8_t { refuse, keep_apart };

/// Owns the runs and cases that it returns. The steps of a tuning search are left out unless they failed.
class RunSet {
 public:
  explicit RunSet(const AxisSchema& schema, OtherUnit other_unit = OtherUnit::refuse);

  /// Reads files and directories. A device with no matching result is left out. Throws UsageError.
  CardRuns load(std::span<const std::string> paths, ResultFilter& filter);

  /// Also appends the runs of the selected hosts to `nodes`, and accepts files without a device.
  CardRuns load(std::span<const std::string> paths, ResultFilter& filter, NodeRuns& nodes);

  /// Reads one file, which may hold no device, and appends its runs to `added` and `nodes`. Returns it without its
  /// results.
  ResultFile load_file(const std::filesystem::path& path, ResultFilter& filter, CardRuns& added, NodeRuns& nodes);

  /// Like load(), for a file that is already in memory.
  CardRuns add(const std::filesystem::path& path, const ResultFile& file, std::span<const Result> unselected = {});

  /// Null if no run has the result's case.
  [[nodiscard]] const StoredCase* find_case(const Result& result) const;

  [[nodiscard]] const AxisSchema& schema() const { return schema_; }

 private:
  /// Has an entry for each device with a result, even if the filter dropped them all.
  using FiguresByDevice = std::unordered_map<std::string, std::vector<Figure>>;

  struct KeyedCase {
    std::string key;
    StoredCase stored;
  };

  StoredCase& case_of(const Result& result, std::string key);
  void add_figure(std::vector<Figure>& figures, const Result& result);
  void add_unselected(FiguresByDevice& figures, const Result& result);
  void add_runs(const std::filesystem::path& path, const ResultFile& file, std::size_t devices_in_run,
                FiguresByDevice&& figures, FiguresByDevice&& unselected, const CollectiveScan& scan, CardRuns& added);

  const AxisSchema& schema_;
  OtherUnit other_unit_;
  ResultReader reader_;
  std::deque<KeyedCase> cases_;
  std::unordered_map<std::string_view, std::size_t> indices_;
  /// The predicted index of the next result's case: one past the previous one's.
  std::size_t next_index_ = 0;
  std::deque<StoredCase> unselected_cases_;
  std::deque<CardRun> runs_;
  CollectiveJobs jobs_;
};

}  // namespace scratchmark
