#include "benchmarks/runner/run_cases.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <future>

#include "benchmarks/core/launch_axes.hpp"
#include "benchmarks/runner/gbench_adapter.hpp"
#include "benchmarks/runner/quick_search.hpp"
#include "benchmarks/runner/search.hpp"
#include "common/figures.hpp"

namespace scratchmark {
namespace {

/// Marks the benchmark that some runners are at, from the thread that leads them.
class BenchmarkRange {
 public:
  explicit BenchmarkRange(std::span<const std::unique_ptr<DeviceRunner>> runners) : runners_{runners} {}

  void move_to(const Benchmark& benchmark) {
    if (std::exchange(current_, &benchmark) == &benchmark) return;
    ranges_.clear();
    marked_.emplace(benchmark.name);
    for (const auto& runner : runners_) ranges_.emplace_back(runner->phases(), benchmark.name);
  }

 private:
  std::span<const std::unique_ptr<DeviceRunner>> runners_;
  const Benchmark* current_ = nullptr;
  std::optional<NvtxRange> marked_;
  std::deque<Phases::Range> ranges_;
};

bool is_searched(const Case& chosen) { return chosen.word("policy") == policy::searched; }

bool runs_together(const Case& chosen) { return chosen.benchmark->always_together; }

std::vector<Case> cases_where(std::span<const Case> cases, const std::predicate<const Case&> auto& is_wanted) {
  std::vector<Case> wanted;
  std::ranges::copy_if(cases, std::back_inserter(wanted), is_wanted);
  return wanted;
}

/// Tunes from the default policy, so that the shipped rows give no device a head start.
void search_during_run(DeviceRunner& runner, std::span<const Case> cases, RunObserver& observer) {
  const std::vector<Case> searched = cases_where(cases, is_searched);
  // A device that is not open fails its cases later, with the reason.
  if (!runner.is_open()) return;
  runner.use_searched_rows(measured_rows(runner.target().device, search(runner, searched, {.start = {}}, observer)));
}

void replace_unmeasured_shapes(DeviceRunner& runner, std::span<const Case> cases, RunObserver& observer) {
  if (std::optional<Result> failure = search_quickly(runner, cases)) observer.finished(std::move(*failure));
}

void pass_on_soak_rounds(const DeviceRunners& runners, RunObserver& observer) {
  for (const auto& runner : runners) runner->on_soak_round([&](const Result& so_far) { observer.progressed(so_far); });
}

std::size_t first_searched(std::span<const Case> cases) {
  return static_cast<std::size_t>(std::ranges::find_if(cases, is_searched) - cases.begin());
}

std::string activity(std::size_t index, std::span<const Case> cases, std::string_view device) {
  return fmt::format("[{}/{}] {} {}", index + 1, cases.size(), device, cases[index].name());
}

void run_alone(const std::unique_ptr<DeviceRunner>& only, std::span<const Case> cases, const SamplingRules& rules,
               RunObserver& observer) {
  DeviceRunner& runner = *only;
  replace_unmeasured_shapes(runner, cases, observer);
  BenchmarkRange range{{&only, 1}};
  const std::size_t search_before = first_searched(cases);
  std::vector<Result> repetitions;
  run_with_google_benchmark(cases, rules.repetitions, [&](std::size_t index, std::uint64_t repetition) {
    if (repetition == 0) {
      repetitions.clear();
      range.move_to(*cases[index].benchmark);
      if (index == search_before) search_during_run(runner, cases, observer);
      observer.starting(activity(index, cases, runner.target().device.id()));
    }
    if (repetition == 0 || repetitions.back().status == Status::ok)
      repetitions.push_back(runner.measure(cases[index], rules));
    const double seconds = repetitions.back().pass_seconds.value_or(0);
    if (repetition + 1 == rules.repetitions) observer.finished(pool_repetitions(std::move(repetitions)));
    return seconds;
  });
}

/// The repetitions of one case on each of the devices.
std::vector<std::vector<Result>> measure_together(std::span<DeviceRunner* const> runners, const Case& chosen,
                                                  const SamplingRules& rules) {
  std::vector<std::vector<Result>> results(runners.size());
  for (std::uint64_t repetition = 0; repetition < rules.repetitions; ++repetition) {
    Rendezvous rendezvous{runners.size()};
    std::vector<std::future<Result>> running;
    for (DeviceRunner* runner : runners) {
      running.push_back(
          std::async(std::launch::async, [&, runner] { return runner->measure(chosen, rules, rendezvous); }));
    }
    for (std::size_t index = 0; index < runners.size(); ++index) results[index].push_back(running[index].get());
  }
  return results;
}

/// The same for a case whose devices are ranks.
std::vector<std::vector<Result>> measure_as_ranks(const DeviceRunners& runners, const Case& chosen,
                                                  const SamplingRules& rules, const RankSupervisor& ranks,
                                                  RunObserver& observer) {
  std::vector<std::vector<Result>> results(runners.size());
  const auto measure = [&](std::size_t index) { results[index].push_back(runners[index]->measure(chosen, rules)); };
  for (std::uint64_t repetition = 0; repetition < rules.repetitions; ++repetition)
    ranks.run_on_each(measure, [&](const Diagnosis& diagnosis) { observer.waiting(diagnosis); });
  return results;
}

}  // namespace

std::vector<Case> cases_for(std::span<const Case> cases, const DeviceInfo& device) {
  return cases_where(cases, [&](const Case& one) { return one.makes_sense_on(device); });
}

void require_plannable(const DeviceRunners& runners, std::span<const Case> cases) {
  std::vector<std::string> failures;
  bool any_case = false;
  for (const auto& runner : runners) {
    try {
      for (const Case& chosen : cases) {
        if (!chosen.makes_sense_on(runner->target().device)) continue;
        any_case = true;
        runner->expect_scratch(runner->scratch_for(chosen));
      }
    } catch (const MeasurementError& error) {
      failures.emplace_back(error.what());
    }
  }
  if (!any_case)
    throw UsageError(fmt::format("no case has a meaning on these devices: the first is {}", cases.front().name()));
  if (failures.size() == runners.size()) throw MeasurementError(failures.front());
}

void run_in_turn(const DeviceRunners& runners, std::span<const Case> cases, const SamplingRules& rules,
                 RunObserver& observer, const RankSupervisor* ranks) {
  pass_on_soak_rounds(runners, observer);
  const std::vector<Case> together = cases_where(cases, runs_together);
  for (const auto& runner : runners) {
    const auto is_own = [&](const Case& one) {
      return !runs_together(one) && one.makes_sense_on(runner->target().device);
    };
    // Copying a large sweep would hold up its first result.
    run_alone(runner, std::ranges::all_of(cases, is_own) ? cases : cases_where(cases, is_own), rules, observer);
    if (together.empty()) runner->close();
  }
  if (!together.empty()) run_together(runners, together, rules, observer, ranks);
}

void run_together(const DeviceRunners& runners, std::span<const Case> cases, const SamplingRules& rules,
                  RunObserver& observer, const RankSupervisor* ranks) {
  pass_on_soak_rounds(runners, observer);
  const std::size_t search_before = first_searched(cases);
  for (const auto& runner : runners) replace_unmeasured_shapes(*runner, cases, observer);
  std::optional<RankSupervisor> own_ranks;
  BenchmarkRange range{runners};
  for (std::size_t index = 0; index < cases.size(); ++index) {
    range.move_to(*cases[index].benchmark);
    std::vector<DeviceRunner*> members;
    for (const auto& runner : runners) {
      if (index == search_before) search_during_run(*runner, cases, observer);
      if (cases[index].makes_sense_on(runner->target().device)) members.push_back(runner.get());
    }
    observer.starting(activity(index, cases, "together"));
    const bool spans_ranks = cases[index].benchmark->spans_ranks;
    if (spans_ranks && ranks == nullptr) ranks = &own_ranks.emplace(runners);
    for (std::vector<Result>& repetitions : spans_ranks
                                                ? measure_as_ranks(runners, cases[index], rules, *ranks, observer)
                                                : measure_together(members, cases[index], rules)) {
      observer.finished(pool_repetitions(std::move(repetitions)));
    }
  }
  if (ranks != nullptr) {
    observer.starting("the disconnection of the ranks");
    ranks->disconnect([&](const Diagnosis& diagnosis) { observer.waiting(diagnosis); });
  }
  for (const auto& runner : runners) runner->close();
}

}  // namespace scratchmark
