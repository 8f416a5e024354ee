#include "tools/commands/commands.hpp"
#include "tools/fleet/fleet_files.hpp"
#include "tools/fleet/fleet_report.hpp"
#include "tools/fleet/host_list.hpp"
#include "tools/health/gate_options.hpp"
#include "tools/output/destinations.hpp"
#include "tools/results/result_files.hpp"

namespace scratchmark {
namespace {

constexpr std::uint64_t max_devices_per_host = 1024;

ExitCode judge(const Options& options, const Context& context) {
  if (options.operands.empty()) throw UsageError("fleet needs a folder of result files, or the files");
  const GateRules rules = gate_rules_of(options);
  const ExpectedFleet expected_fleet{
      options.parsed("expect-hosts", hosts_named_by).value_or(std::vector<std::string>{}),
      options.count("expect-devices", max_devices_per_host), options.parsed("since", parse_date)};
  const AxisSchema schema{context.catalogue};
  ResultFilter filter{options, schema};
  // Otherwise a file with a wrong unit that is read first would make all the others unreadable.
  RunSet runs{schema, OtherUnit::keep_apart};
  const Fleet fleet = judge_fleet(latest_attempts(options.operands), runs, filter, rules, expected_fleet);

  std::vector<OutputFormat> formats = table_formats(
      [&](std::ostream& out, TableFormat format) { write_fleet(out, fleet, schema, format, options.is_on("all")); });
  formats.push_back({"junit", ".xml", [&](std::ostream& out) { write_fleet_junit(out, fleet); }});
  formats.push_back({"bad-hosts", "", [&](std::ostream& out) { write_bad_hosts(out, fleet); }});
  Options with_inputs = options;
  if (const auto path = options.text("bad-hosts")) with_inputs.add("output", "bad-hosts:" + *path);
  // No output may replace the file of hosts.
  std::error_code absent;
  if (const auto list = options.text("expect-hosts"); list && std::filesystem::is_regular_file(*list, absent)) {
    with_inputs.operands.push_back(*list);
  }
  const ExitCode code = write_verdict(fleet.exit_code(), formats, with_inputs, context);
  if (const std::size_t unreadable = fleet.count(FleetVerdict::unreadable); unreadable != 0) {
    const std::string& first = std::ranges::find(fleet.entries, FleetVerdict::unreadable, &FleetEntry::verdict)->cause;
    context.notify("error: " + first + (unreadable == 1 ? "" : " (and " + std::to_string(unreadable - 1) + " more)"));
  }
  return code;
}

}  // namespace

Command fleet_command() {
  return {
      .name = "fleet",
      .summary = "Find the slow, faulty and missing devices of a cluster",
      .operands = "FOLDER_OR_FILE...",
      .options = filter_options_and(
          {max_drop_option(),
           {"strict", 0, "", "fail every drop above --max-drop, even within the spread of the peers"},
           waive_option(),
           {"expect-hosts", 0, "HOSTS", "report those without a result: a list such as n[001-128], or a file"},
           {"expect-devices", 0, "N",
            "the devices that each host must have measured; default: as many as most hosts have"},
           {"since", 0, "DATE", "leave out earlier runs; a host that has no other is missing"},
           {"bad-hosts", 0, "FILE", "write the bad hosts here, for scontrol or --exclude; empty if there are none"},
           {"all", 0, "", "list every device and case, however many"},
           {"format", 0, "FORMAT", "table (the default), markdown, csv, json, junit or bad-hosts"},
           {"output", 'o', "FILE", "also write .md, .xml (JUnit), .json, .csv, .txt or FORMAT:PATH; may repeat",
            true}}),
      .run = judge,
      .epilogue =
          "Each device is compared with the median of its model and partition mode, and its expected values.\n"
          "From 'collective --test pairs', it names the link, GPU or node that the slow pairs have in common.\n"
          "Exit codes: 1 wrong data, a fault, an outlier, or a missing host or device; else 2 an unreadable file;\n"
          "else 3 a failed or skipped case, an incomplete or stale run, a shared device, or cannot judge.\n"
          "Example:\n"
          "  scratchmark fleet out/ --expect-hosts 'n[001-128]' --expect-devices 8 --bad-hosts bad.txt -o fleet.xml\n"};
}

}  // namespace scratchmark
