#include <fmt/core.h>

#include <algorithm>

#include "common/files.hpp"
#include "common/result_writer.hpp"
#include "common/text.hpp"
#include "common/timestamp.hpp"
#include "tools/cli/build_info.hpp"
#include "tools/commands/commands.hpp"
#include "tools/export/result_formats.hpp"
#include "tools/import/readers.hpp"
#include "tools/output/output_guard.hpp"
#include "tools/results/case_traits.hpp"

namespace scratchmark {
namespace {

std::string parse_name(const std::string& text) {
  if (trim(text).empty()) throw UsageError("the name is empty");
  return std::string{trim(text)};
}

std::string parse_start(const std::string& text) {
  if (const std::optional<std::int64_t> seconds = parse_timestamp(text)) return format_timestamp(*seconds);
  throw UsageError(fmt::format("{} is not a time such as 2026-12-25 or 2026-12-25T10:00:00Z", in_quotes(text)));
}

std::uint64_t parse_buffer_size(const std::string& text) {
  const std::uint64_t bytes = parse_size(text);
  // nvbandwidth takes its size as a number of MiB, which is easy to copy without the unit.
  if (bytes < MiB) throw UsageError("nvbandwidth's buffers have at least 1MiB: give the unit, as in 512MiB");
  return bytes;
}

imports::Repeats parse_repeats(const std::string& text) {
  if (to_lower(text) == "auto") return imports::Repeats::automatic;
  if (to_lower(text) == "pooled") return imports::Repeats::pooled;
  if (to_lower(text) == "separate") return imports::Repeats::separate;
  throw UsageError(fmt::format("{} is not auto, pooled or separate", in_quotes(text)));
}

void require_json_name(const std::filesystem::path& path) {
  const std::string extension = to_lower(path.extension().native());
  const auto is_named = [&](const ResultFormat& format) { return format.extension == extension; };
  if (extension.empty() || extension == ".json" || std::ranges::none_of(result_formats(), is_named)) return;
  throw UsageError(fmt::format("import writes JSON, and {} names another format: convert the result with 'show'",
                               in_quotes(path.native())));
}

ExitCode import_results(const Options& options, const Context& context) {
  if (options.operands.size() != 1) throw UsageError("import takes one file: the output of another tool");
  imports::Imported imported = imports::import_file(
      options.operands.front(), {.device_name = options.parsed("device-name", parse_name),
                                 .peak_gbps = options.parsed("peak", parse_bandwidth),
                                 .host = options.parsed("host", parse_name),
                                 .started = options.parsed("started", parse_start),
                                 .size = options.parsed("size", parse_buffer_size),
                                 .repeats = options.parsed("runs", parse_repeats).value_or(imports::Repeats::automatic),
                                 .test = options.parsed("test", imports::parse_collective_test)});
  for (const std::string& warning : imported.warnings) context.warn(warning);
  ResultFile& file = imported.file;
  if (const auto failed = std::ranges::count(file.results, Status::failed, &Result::status); failed != 0)
    context.warn(fmt::format("the log holds {}", counted(static_cast<std::size_t>(failed), "failed case")));
  for (Result& result : file.results) result.traits = traits_of(result);
  file.run.command = context.command_line;
  file.run.tool_version = tool_version();
  const auto write = [&](std::ostream& out) { write_result_file(out, file); };
  const std::optional<std::string> path = options.text("output");
  if (!path) {
    write(context.out);
    return ExitCode::fine;
  }
  require_json_name(*path);
  require_not_an_input(*path, options.operands);
  require_replaceable(*path, OutputKind::imported_results);
  require_no_expanded_glob(*path, context.command_line);
  replace_file(*path, write);
  const DeviceRecord& device = file.devices.front();
  context.notify(fmt::format("wrote {}: {} of {} on {}", *path, counted(file.results.size(), "result"),
                             device.properties.get("source_tool").to_string(),
                             file.devices.size() == 1 ? device.name : counted(file.devices.size(), "device")));
  return ExitCode::fine;
}

}  // namespace

Command import_command() {
  return {
      .name = "import",
      .summary = "Turn the output of BabelStream, RVS, nvbandwidth or another benchmark into a result file",
      .operands = "FILE",
      .options = {{"output", 'o', "FILE", "write the result file here, and not to standard output"},
                  {"device-name", 0, "NAME", "the device's name, where the log has none or a poor one"},
                  {"peak", 0, "RATE", "the peak bandwidth of its memory, where neither the log nor our table has it"},
                  {"host", 0, "NAME", "the host, where the log has none or a poor one"},
                  {"started", 0, "TIME", "when it ran, where the log does not say"},
                  {"size", 0, "SIZE", "nvbandwidth's buffer size, which it does not print"},
                  {"test", 0, "NAME", "the collective of nccl-tests or rccl-tests, where the log does not show it"},
                  {"runs", 0, "HOW", "auto, pooled or separate: whether runs that look alike were on one device"}},
      .run = import_results,
      .epilogue =
          "Reads BabelStream and its ports, RVS babel, nvbandwidth, nccl-tests, rccl-tests, nvbench and Google "
          "Benchmark.\n\n"
          "Example:\n"
          "  scratchmark import babelstream.txt --device-name 'AMD Instinct MI250X' -o mi250x.json\n"
          "  scratchmark compare --across-devices h100.json mi250x.json\n"};
}

}  // namespace scratchmark
