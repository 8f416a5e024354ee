#include <fmt/format.h>

#include <algorithm>
#include <ostream>

#include "benchmarks/core/tuning_file.hpp"
#include "benchmarks/runner/search.hpp"
#include "common/files.hpp"
#include "common/text.hpp"
#include "tools/commands/commands.hpp"
#include "tools/export/result_summary.hpp"
#include "tools/measure/run/recorder.hpp"
#include "tools/measure/run/run_identity.hpp"
#include "tools/measure/run/run_options.hpp"

namespace scratchmark {
namespace {

constexpr std::uint64_t usual_top = 3;

CaseRequest tunable_request(const Options& options, const Catalogue& catalogue) {
  CaseRequest request = case_request_of(options, catalogue);
  for (const std::string& name : request.benchmarks) {
    if (!benchmark_named(catalogue, name).tunable) throw UsageError(fmt::format("{} has nothing to tune", name));
  }
  for (const Benchmark& benchmark : catalogue) {
    if (!benchmark.tunable) continue;
    request.sections.push_back({benchmark.name, benchmark.tunable->axes});
  }
  return request;
}

std::vector<std::uint64_t> parse_sizes(const std::string& text) {
  const Axis sizes{.name = "an array's size", .help = "", .type = AxisType::size, .defaults = "", .lowest = 4 * KiB};
  std::vector<std::uint64_t> bytes;
  for (const Value& value : parse_axis_values(sizes, text)) bytes.push_back(value.count().value_or(0));
  return bytes;
}

std::string role_of(const LaunchShape& shape, const SearchOutcome& outcome) {
  if (shape == outcome.chosen) return shape == outcome.current ? "current, kept" : "chosen";
  return shape == outcome.current ? "current" : "";
}

Table ranking_table(const std::vector<SearchOutcome>& outcomes, std::uint64_t top) {
  Table table{{"kernel", "element", "threads", "unroll", "hint", "score", "min", "mean", "max", "noise %", "covered %",
               "choice"}};
  for (const SearchOutcome& outcome : outcomes) {
    for (std::size_t rank = 0; rank < outcome.ranking.size(); ++rank) {
      const auto& [shape, score, min, mean, max] = outcome.ranking[rank];
      if (rank >= top && shape != outcome.chosen) continue;
      table.rows.push_back({{outcome.key.kernel},
                            {outcome.key.element},
                            {shape.threads},
                            {shape.unroll},
                            {shape.hint},
                            rounded(score, 4),
                            rounded(min, 4),
                            rounded(mean, 4),
                            rounded(max, 4),
                            rounded(100 * outcome.noise, 2),
                            rounded(100 * static_cast<double>(outcome.tried) / static_cast<double>(outcome.space), 0),
                            {role_of(shape, outcome)}});
    }
  }
  return table;
}

void write_ranking(std::ostream& out, const DeviceRecord& device, const std::vector<SearchOutcome>& outcomes,
                   std::uint64_t top, TableFormat format) {
  std::size_t tried = 0;
  std::size_t space = 0;
  for (const SearchOutcome& outcome : outcomes) {
    tried += outcome.tried;
    space += outcome.space;
  }
  write_line(out, device_heading(device), format);
  write_line(out, "Speed-up over the current choice, across the sizes:", format);
  write_table(out, ranking_table(outcomes, top), format);
  write_line(out, "", format);
  write_line(
      out, fmt::format("Covered {} of {} variants ({}%).", tried, space, 100 * tried / std::max<std::size_t>(space, 1)),
      format);
}

ExitCode tune(const Options& options, const Context& context) {
  const CaseRequest request = tunable_request(options, context.catalogue);
  select_cases(context.catalogue, request, {});
  const TargetSettings settings = target_settings_of(options, context.catalogue);
  SearchOptions search_options{.start = options.is_on("from-default") ? TuningTable{} : settings.tuning};
  search_options.array_sizes = options.parsed("sizes", parse_sizes).value_or(search_options.array_sizes);
  search_options.budget_seconds = options.parsed("budget", parse_duration).value_or(search_options.budget_seconds);
  const std::uint64_t top = options.count("top", 1000).value_or(usual_top);
  const TableFormat format = table_format_of(options);
  const RunRecord identity = describe_run(context.command_line, options.text("label"));
  const std::vector<Output> outputs = outputs_of(options, identity, "scratchmark-tune-{host}-{time}.json");
  const Output tuning =
      parse_output("json:" + options.text("tuning-out").value_or("scratchmark-tuning-{host}-{time}.json"), identity);
  const bool saves_rows = options.text("tuning-out") != "none";
  require_distinct(options, outputs, tuning);
  Recorder recorder{context, identity, outputs, options.parsed("time-limit", parse_duration), [](const ResultFile&) {}};

  if (saves_rows) prepare_output(tuning);
  if (saves_rows && options.text("tuning-out")) require_mergeable(tuning.path);

  std::vector<ChosenDevice> devices;
  std::vector<Case> cases;
  DeviceRunners runners;
  recorder.prepare([&] {
    devices = choose_devices(options.text("device").value_or("auto"), context);
    if (devices.size() != 1) throw UsageError("tune takes one device: its rows hold for every device of that model");
    cases = cases_of(request, devices, context);
    runners = open_runners(devices, settings);
    runners.front()->require_open();
    require_searchable(runners.front()->target(), cases, search_options);
  });
  DeviceRunner& runner = *runners.front();
  recorder.begin(runners, settings.waivers);
  std::vector<SearchOutcome> outcomes;
  const ExitCode code = recorder.conclude_after([&] {
    outcomes = search(runner, cases, search_options, recorder);
    runner.close();
  });
  // Shapes found on a device that gave wrong data or errors are not worth keeping.
  if (code != ExitCode::fine) return code;
  write_ranking(context.out, runner.record(), outcomes, top, format);
  if (!saves_rows) return code;
  const std::filesystem::path path = options.text("tuning-out") ? tuning.path : claim_new_file(tuning.path);
  merge_into_tuning_file(path, measured_rows(runner.target().device, outcomes));
  context.notify(fmt::format("wrote {}, for 'scratchmark run --tuning'", path.native()));
  return code;
}

}  // namespace

Command tune_command(const Catalogue& catalogue) {
  Catalogue tunable = catalogue;
  std::erase_if(tunable, [](const Benchmark& benchmark) { return !benchmark.tunable; });
  std::vector<Option> axes = axis_options(tunable);
  std::vector<std::string> useful{"threads", "unroll", "hint"};
  for (const Benchmark& benchmark : catalogue) {
    if (benchmark.tunable)
      useful.insert(useful.end(), benchmark.tunable->key_axes.begin(), benchmark.tunable->key_axes.end());
  }
  std::erase_if(axes, [&](const Option& axis) { return std::ranges::count(useful, axis.name) == 0; });
  return {.name = "tune",
          .summary = "Search the launch shapes on this device, and write a tuning file",
          .options = concatenate(
              {case_options(),
               {device_option("auto"),
                {"tuning-out", 0, "FILE",
                 "add the rows to this tuning file, or 'none'; default scratchmark-tuning-{host}-{time}.json"},
                {"top", 0, "N", "variants to print for each kernel; default 3"},
                {"sizes", 0, "SIZES", "array sizes to score over; default 1GiB,2GiB,4GiB on a large GPU"},
                {"budget", 0, "TIME", "time to spread over the kernels; default 60s"},
                {"from-default", 0, "", "score against the default policy, not against the tuning table"}},
               target_options(),
               recording_options(),
               {table_format_option()},
               output_options(),
               axes}),
          .run = tune,
          .epilogue =
              "The raw measurements go to an ordinary result file, by default scratchmark-tune-{host}-{time}.json.\n"
              "Example:\n"
              "  scratchmark tune -b bandwidth --test copy --element 16 --tuning-out mine.json\n"};
}

}  // namespace scratchmark
