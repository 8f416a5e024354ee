#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "common/text.hpp"
#include "tools/import/nccl_table.hpp"
#include "tools/import/pattern.hpp"
#include "tools/import/readers.hpp"

namespace scratchmark::imports {
namespace {

/// Below this size, a collective is latency-bound, and its bandwidth, printed to two decimals, says little.
constexpr std::uint64_t min_rated_size = 1 * MiB;
/// From here on, two decimals are as exact as the printed time.
constexpr double min_exact_gbps = 10;

/// The tests of our benchmark "collective", by the names of the tool's programs.
const std::map<std::string_view, std::string_view> our_tests{{"all_reduce", "all-reduce"},
                                                             {"all_gather", "all-gather"},
                                                             {"reduce_scatter", "reduce-scatter"},
                                                             {"alltoall", "all-to-all"}};

void add_once(std::vector<std::string>& list, std::string_view item) {
  if (std::ranges::count(list, item) == 0) list.emplace_back(item);
}

/// busbw over algbw: https://github.com/NVIDIA/nccl-tests/blob/master/doc/PERFORMANCE.md
double bus_factor(std::string_view test, std::uint64_t ranks) {
  return (test == "all-reduce" ? 2 : 1) * static_cast<double>(ranks - 1) / static_cast<double>(ranks);
}

std::string_view tool_of(const ProcessLog& log) {
  static const Pattern amd{R"(^#?\s*rccl-tests|^#\s*rank\s.*\] *(amd|instinct|radeon)\b)"};
  const bool is_amd =
      std::ranges::any_of(log.lines, [](const LogLine& line) { return amd.find(line.text).has_value(); });
  return is_amd ? "rccl-tests" : "nccl-tests";
}

/// A collective's result belongs to all of its GPUs, so they form one device.
class NcclReader {
 public:
  NcclReader(const ProcessLog& log, ImportedRun& run) : tool_{tool_of(log)}, origin_{log.origin}, run_{run} {
    run_.begin_run(tool_);
  }

  void read(std::string_view line) {
    // With NCCL_DEBUG, the library's log lines are interleaved with the rows.
    static const Pattern library_line{R"((?:\[[\d: .-]+\] )?[a-z][\w.-]*:\d+:\d+ \[\d+\] .*[NR]CCL .*)"};
    // These have no # before 2019, and the last never has.
    static const Pattern bare_comment{R"(^(nthread |out of bounds values|avg bus bandwidth|rccl-tests: ))"};
    if (line.starts_with('#')) {
      read_comment(line);
    } else if (bare_comment.find(trim(line))) {
      read_comment(fmt::format("# {}", trim(line)));
    } else if (job_.table && !job_.has_footer) {
      read_row(trim(library_line.replace_all(std::string{line}, "")), *job_.table);
    }
  }

  void finish() {
    if (job_.table) add_our_cases(*job_.table);
    if (job_.table && !job_.has_footer) {
      run_.add({.device = device(),
                .benchmark = "nccl",
                .axes = {{"test", "run"}},
                .status = Status::failed,
                .reason = fmt::format("{} ended before its last size", tool_)});
    }
    job_ = {};
  }

 private:
  struct Job {
    std::string collective{};
    std::vector<std::string> hosts{};
    std::vector<std::string> models{};
    std::uint64_t ranks = 0;
    /// With NCCL_TESTS_SPLIT, each group runs the collective on its own.
    std::map<std::string, std::uint64_t> ranks_by_group{};
    bool only_in_place = false;
    std::optional<NcclTable> table{};
    std::vector<NcclRow> rows{};
    bool has_footer = false;
    /// The start of a row that a log line has interrupted.
    std::string pending{};

    [[nodiscard]] std::uint64_t ranks_in_a_group() const { return ranks == 0 ? 0 : ranks_by_group.begin()->second; }
  };

  void read_comment(std::string_view line) {
    static const Pattern opening{
        R"(^#\s*(?:collective test starting: (\w+?)(?:_perf)?(?:_mpi)?$|nthreads?:? |using devices))"};
    static const Pattern version{R"(^#\s*[nr]ccl-tests:? version (\S+))"};
    static const Pattern rank{R"(^#\s*rank\s+\d+ (?:group\s+(\d+))?.*?\bon\s+(\S+) device\s+\d+ \[[^\]]*\] *(.*))"};
    static const Pattern in_place_title{R"(^#\s*in-place\s*$)"};
    static const Pattern header{R"(\balgbw\s+busbw\b)"};
    static const Pattern check{R"(^#\s*out of bounds values\s*:.*failed)"};
    static const Pattern mean{R"(^#\s*avg bus bandwidth\s*:\s*(\S+))"};
    if (const auto start = opening.find(line)) {
      if (job_.table) finish();
      if (!start->at(1).empty()) job_.collective = to_lower(start->at(1));
    } else if (const auto number = version.find(line)) {
      if (job_.table) finish();
      run_.version = number->at(1);
    } else if (const auto gpu = rank.find(line)) {
      ++job_.ranks;
      ++job_.ranks_by_group[std::string{gpu->at(1)}];
      add_once(job_.hosts, gpu->at(2));
      add_once(job_.models, gpu->at(3));
    } else if (in_place_title.find(line)) {
      if (job_.has_footer) finish();
      job_.only_in_place = true;
    } else if (header.find(line)) {
      // A paste of several tables may lack the lines above each.
      if (job_.has_footer) finish();
      run_.begin_run(tool_);
      job_.table.emplace(line, job_.only_in_place);
    } else if (check.find(line)) {
      ImportedFigure figure = figure_of("nccl-check");
      fail(figure);
      run_.add(std::move(figure));
    } else if (const auto rate = mean.find(line)) {
      if (!job_.pending.empty()) throw UsageError("a row above is cut short");
      job_.has_footer = true;
      ImportedFigure figure = figure_of("nccl-mean");
      figure.value = to_number(rate->at(1)).value_or(0);
      if (figure.value > 0) run_.add(std::move(figure));
    }
  }

  void read_row(std::string_view text, const NcclTable& table) {
    static const Pattern start{R"(^\d+\s+\d+\s+[a-z]\w*(\s|$))"};
    static const Pattern figures{R"(^-?[\d.]+(e[+-]\d+)?(\s|$))"};
    if (start.find(text)) {
      if (!job_.pending.empty()) throw UsageError("the row above is cut short");
      job_.pending = text;
    } else if (!job_.pending.empty() && figures.find(text)) {
      job_.pending += fmt::format(" {}", text);
      if (job_.pending.size() > 1 * KiB) throw UsageError("a row above is garbled");
    }
    // A rank's error message may follow on the line of the row that it ended.
    static const Pattern failure{R"(\btest (nccl|cuda|hip) failure|\btest timeout)"};
    if (failure.find(job_.pending)) job_.pending.clear();
    std::optional<NcclRow> row = table.row_from(job_.pending);
    if (!row) return;
    job_.pending.clear();
    if (row->size == 0) return;
    for (const NcclTiming& timing : row->timings) add_timing(*row, timing);
    job_.rows.push_back(std::move(*row));
  }

  static Fields metrics_of(const NcclTiming& timing) {
    return {{"time_us", timing.microseconds}, {"algbw_gbps", timing.algorithm_gbps}, {"busbw_gbps", timing.bus_gbps}};
  }

  void add_timing(const NcclRow& row, const NcclTiming& timing) {
    if (timing.microseconds == 0) return;
    Fields axes{{"type", row.type}};
    if (!row.operation.empty()) axes.set("op", row.operation);
    axes.merge({{"place", timing.in_place ? "in" : "out"}, {"size", row.size}});
    ImportedFigure figure = figure_of("nccl", axes);
    figure.secondary_metrics = metrics_of(timing);
    // With a single rank, the bus bandwidth is zero.
    const bool is_rated = row.size >= min_rated_size && timing.bus_gbps > 0;
    figure.metric = is_rated ? metric::bandwidth : metric::microseconds;
    figure.value = is_rated ? timing.bus_gbps : timing.microseconds;
    if (timing.is_wrong) fail(figure);
    run_.add(std::move(figure));
  }

  /// Logs before mid-2025 do not name their program. A reduction without a root shows by its ratio of bandwidths.
  [[nodiscard]] std::string test_from_figures(const NcclTable& table) const {
    const auto speed = [](const NcclRow& row) { return row.timings.front().algorithm_gbps; };
    const NcclRow& row = *std::ranges::max_element(job_.rows, {}, speed);
    const std::uint64_t ranks = job_.ranks_in_a_group();
    if (ranks < 2 || row.operation.empty() || row.has_root || speed(row) < 1) return {};
    const double ratio = row.timings.front().bus_gbps / speed(row);
    // sendrecv has a ratio of 1, and has printed an operation since every test has had the column for the root.
    if (std::abs(ratio - 1) < 0.02 && table.has_root_column()) return {};
    for (const char* test : {"all-reduce", "reduce-scatter"}) {
      if (std::abs(ratio - bus_factor(test, ranks)) < 0.02) return test;
    }
    return {};
  }

  [[nodiscard]] std::string our_test(const NcclTable& table) {
    const std::optional<std::string>& given = run_.options().test;
    const auto named = our_tests.find(job_.collective);
    std::string test = job_.collective.empty() ? test_from_figures(table) : "";
    if (named != our_tests.end()) test = named->second;
    if (given && test != *given && !(test.empty() && job_.collective.empty())) {
      throw UsageError(
          fmt::format("--test is {}, but the log is of {}", *given, in_quotes(test.empty() ? job_.collective : test)));
    }
    if (!given && test.empty() && job_.collective.empty() && !job_.rows.front().has_root)
      run_.warn("the log does not say which collective ran: give --test to set it beside the benchmark 'collective'");
    return given.value_or(test);
  }

  /// What our benchmark measures too: sums of floats, out of place where the log has that.
  void add_our_cases(const NcclTable& table) {
    const std::uint64_t ranks = job_.ranks_in_a_group();
    if (job_.rows.empty() || ranks == 1) return;
    const std::string test = our_test(table);
    for (const NcclRow& row : job_.rows) {
      if (test.empty() || row.type != "float" || (!row.operation.empty() && row.operation != "sum")) continue;
      const NcclTiming& timing = row.timings.front();
      ImportedFigure figure{.device = device(),
                            .benchmark = "collective",
                            .axes = {{"test", test}, {"size", row.size}},
                            .value = timing.bus_gbps,
                            .statistic = "mean",
                            .resolved = {{"place", timing.in_place ? "in" : "out"}},
                            .secondary_metrics = metrics_of(timing)};
      if (ranks != 0) figure.resolved.merge({{"ranks", ranks}, {"hosts", job_.hosts.size()}});
      if (figure.value < min_exact_gbps && ranks != 0 && timing.microseconds > 0 && !table.has_host_times())
        figure.value = bus_factor(test, ranks) * static_cast<double>(row.size) / timing.microseconds / 1e3;
      if (timing.is_wrong) fail(figure);
      if (figure.value > 0) run_.add(std::move(figure));
    }
  }

  void fail(ImportedFigure& figure) const {
    figure.status = Status::failed;
    figure.reason = fmt::format("{} found wrong values", tool_);
    figure.wrong_data = true;
  }

  ImportedFigure figure_of(const char* benchmark, const Fields& axes = {}) {
    ImportedFigure figure{.device = device(),
                          .benchmark = benchmark,
                          .axes = {{"test", job_.collective.empty() ? unknown : std::string_view{job_.collective}}},
                          .statistic = "mean"};
    figure.axes.merge(axes);
    return figure;
  }

  std::size_t device() {
    ImportedDevice device{.origin = origin_, .properties = {{"ranks", job_.ranks}}};
    if (job_.ranks != 0) {
      device.name = fmt::format("{} x {}", job_.ranks, join(job_.models, ", "));
      device.origin.host = join(job_.hosts, "+");
    }
    return run_.device(std::move(device));
  }

  std::string_view tool_;
  Origin origin_;
  ImportedRun& run_;
  Job job_;
};

}  // namespace

std::string parse_collective_test(const std::string& text) {
  const std::string name = to_lower(trim(text));
  for (const auto& [program, test] : our_tests) {
    if (name == test || name == program) return std::string{test};
  }
  throw UsageError(fmt::format("{} is not all-reduce, all-gather, reduce-scatter or all-to-all", in_quotes(text)));
}

void read_nccl_tests(const ProcessLog& log, ImportedRun& run) {
  NcclReader reader{log, run};
  for_each_line(log.lines, [&](std::string_view line) { reader.read(line); });
  reader.finish();
}

}  // namespace scratchmark::imports
