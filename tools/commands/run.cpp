#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ostream>
#include <tuple>

#include "benchmarks/runner/selftest/selftest.hpp"
#include "common/files.hpp"
#include "common/text.hpp"
#include "tools/commands/commands.hpp"
#include "tools/health/gate_options.hpp"
#include "tools/measure/job/ranks_of_run.hpp"
#include "tools/measure/run/config_file.hpp"
#include "tools/measure/run/dry_run.hpp"
#include "tools/measure/run/recorder.hpp"
#include "tools/measure/run/run_identity.hpp"
#include "tools/measure/run/run_options.hpp"
#include "tools/measure/run/trace_file.hpp"

namespace scratchmark {
namespace {

/// The options that a config file may set too.
std::vector<Option> settings() {
  return concatenate(
      {case_options(),
       {device_option("auto"),
        {"together", 0, "", "run each case on all of the devices at once, not on one after another"}},
       target_options(),
       {{"samples", 0, "N", "take exactly this many samples; by default 5 to 50, until the median is steady"},
        {"launches", 0, "N", "passes in a sample; by default enough for 5 ms"},
        {"duration", 0, "TIME", "soak test: repeat and verify each case for this long, such as 10m"},
        {"selftest", 0, "", "run the self-test first, and record its outcome"}},
       recording_options(),
       rank_options(),
       {{"format", 0, "FORMAT",
         "for standard output: table (the default), markdown, csv, json, or another format of -o"}},
       output_options(),
       {trace_option(),
        {"benchmark_filter", 0, "REGEX", "as --regex"},
        {"benchmark_repetitions", 0, "N", "measure each case this many times, and pool the samples"},
        {"benchmark_list_tests", 0, "", "print the cases' names and run nothing"},
        {"dry-run", 0, "", "print the cases, their memory and the map of blocks to segments, and run nothing"}}});
}

/// Drops the options of `weaker` that conflict with an alternative given in `stronger`.
Options without_overridden(const Options& weaker, const Options& stronger) {
  constexpr std::array<std::array<std::string_view, 2>, 2> alternatives{
      {{"samples", "duration"}, {"regex", "benchmark_filter"}}};
  Options kept;
  for (const Options::Entry& entry : weaker.entries()) {
    const auto overrides = [&](const auto& pair) {
      return std::ranges::count(pair, entry.name) != 0 && (stronger.text(pair[0]) || stronger.text(pair[1]));
    };
    if (std::ranges::none_of(alternatives, overrides)) kept.add(entry.name, entry.value);
  }
  return kept;
}

std::vector<Section> without_axes(std::vector<Section> sections, const Options& overriding) {
  for (Section& section : sections) {
    std::erase_if(section.axes, [&](const AxisSetting& setting) { return overriding.text(setting.axis).has_value(); });
  }
  return sections;
}

SamplingRules sampling_rules_of(const Options& options) {
  const SamplingRules rules{.samples = options.count("samples", max_samples),
                            .launches = options.count("launches", max_launches),
                            .duration_seconds = options.parsed("duration", parse_duration),
                            .repetitions = options.count("benchmark_repetitions", max_repetitions).value_or(1)};
  if (rules.samples && rules.duration_seconds) {
    throw UsageError("--samples and --duration both say when to stop: give one");
  }
  return rules;
}

void validate_values(const Options& options) {
  sampling_rules_of(options);
  result_format_named(options.text("format").value_or("table"));
  outputs_of(options, {}, "unused.json");
  std::ignore = options.parsed("scratch", parse_scratch);
  std::ignore = options.parsed("peak", parse_bandwidth);
  waivers_of(options);
  std::ignore = options.parsed("time-limit", parse_duration);
  std::ignore = options.parsed("rank-timeout", parse_duration);
}

/// The command line overrides the config file, which overrides the preset.
CaseRequest merge_files(Options& options, const Context& context) {
  std::vector<Config> configs;
  if (const auto path = options.text("config")) {
    configs.push_back(
        parse_config(read_input_file(*path, 1 * MiB), *path, settings(), context.catalogue, validate_values));
  }
  if (const auto name = options.text("preset")) {
    configs.push_back(
        parse_config(preset_text(*name), "preset " + *name, settings(), context.catalogue, validate_values));
  }
  std::vector<Section> sections;
  Options file_axes;
  for (const Config& config : configs) {
    for (const std::string& warning : config.warnings) context.warn(warning);
    options.add_defaults(without_overridden(config.options, options));
    if (sections.empty()) sections = without_axes(config.sections, file_axes);
    Options own_axes;
    for (const AxisSetting& setting : config.axes) own_axes.add(setting.axis, setting.values);
    file_axes.add_defaults(own_axes);
  }
  CaseRequest request = case_request_of(options, context.catalogue);
  request.sections = std::move(sections);
  for (const auto& [axis, values] : file_axes.entries()) request.file_axes.push_back({axis, values});
  return request;
}

void record_selftest(const ChosenDevice& device, const Catalogue& catalogue, Recorder& recorder) {
  const std::string id = device.info.id();
  recorder.starting(id + " selftest");
  const SelftestReport report = run_selftest(*device.backend, device.info, catalogue);
  recorder.add({"selftest",
                id,
                fmt::format("selftest {}: {}", report.passed() ? "passed" : "FAILED", report.summary()),
                {{"passed", report.passed()}, {"kernels", report.kernels_run}, {"failures", report.failures.size()}}});
  if (std::optional<Result> failure = report.failure_on(device.info)) recorder.finished(std::move(*failure));
}

}  // namespace

ExitCode run_and_present(Options options, const Context& context, const Recorder::Present& present) {
  // Validate everything that needs no device first.
  const CaseRequest request = merge_files(options, context);
  const RankSettings rank_settings = rank_settings_of(options, select_cases(context.catalogue, request, {}).cases);
  const SamplingRules rules = sampling_rules_of(options);
  const TargetSettings target_settings = target_settings_of(options, context.catalogue);
  const ResultFormat& format = result_format_named(options.text("format").value_or("table"));
  const RunRecord identity = describe_run(context.command_line, options.text("label"));
  const std::vector<Output> outputs = outputs_of(options, identity, "scratchmark-{host}-{time}.json");
  Recorder recorder{context,
                    identity,
                    outputs,
                    options.parsed("time-limit", parse_duration),
                    present ? present : [&](const ResultFile& file) { format.write(context.out, file); },
                    trace_output_of(options, identity, outputs)};

  std::vector<ChosenDevice> devices;
  std::vector<Case> cases;
  DeviceRunners runners;
  RanksOfRun ranks{rank_settings};
  const auto choose = [&] {
    devices = choose_devices(options.text("device").value_or("auto"), context);
    cases = cases_of(request, devices, context);
  };
  const auto set_up = [&] {
    choose();
    runners = open_runners(devices, target_settings);
    warn_of_unused_tuning(target_settings, devices, context);
    if (const auto hidden = hidden_devices(options.text("device").value_or(""), devices)) context.warn(hidden->why);
    ranks.form(runners, cases, rules, recorder);
    require_plannable(runners, cases);
  };
  if (options.is_on("benchmark_list_tests")) {
    choose();
    for (const Case& chosen : cases) context.out << chosen.name() << '\n';
    return ExitCode::fine;
  }
  if (options.is_on("dry-run")) {
    set_up();
    write_dry_run(context.out, runners, cases, table_format_of(options));
    return ExitCode::fine;
  }

  try {
    ranks.announce(recorder, identity.host);
    recorder.prepare(set_up);
    recorder.begin(runners, target_settings.waivers);
  } catch (const std::exception& error) {
    ranks.give_up(error.what());
    throw;
  }
  return recorder.conclude_after([&] {
    for (const ChosenDevice& device : devices) {
      if (options.is_on("selftest")) record_selftest(device, context.catalogue, recorder);
    }
    (request.together ? run_together : run_in_turn)(runners, cases, rules, recorder, ranks.supervisor());
  });
}

Command run_command(const Catalogue& catalogue) {
  return {
      .name = "run",
      .summary = "Measure, verify, and write a result file",
      .options = concatenate(
          {{{"preset", 'p', "NAME", "a built-in config file from 'scratchmark list'"},
            {"config", 'c', "FILE", "options and axes as KEY = VALUE lines, with a [BENCHMARK] section each"}},
           settings(),
           axis_options(catalogue)}),
      .run = [](const Options& options, const Context& context) { return run_and_present(options, context, nullptr); },
      .epilogue =
          "By default it reads, writes and copies in the three modes, and writes scratchmark-{host}-{time}.json.\n"
          "Examples:\n"
          "  scratchmark --segments 0:4GiB,32GiB:512MiB --test read --mode sequential\n"
          "  scratchmark --preset full --device all -o 'out/{host}.json'\n"
          "  scratchmark -b stream -a test=triad -a threads=128:1024:x2\n"
          "  srun scratchmark -b collective --device local-rank --rendezvous meet -o 'out/{host}.json'\n"};
}

}  // namespace scratchmark
