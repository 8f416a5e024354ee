#include "tools/import/readers.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/files.hpp"
#include "common/text.hpp"
#include "tools/import/embedded_json.hpp"
#include "tools/import/pattern.hpp"

namespace scratchmark::imports {
namespace {

enum class TextTool : std::uint8_t { none, babelstream, rvs, nvbandwidth, nccl_tests };

bool any_line(const ProcessLog& log, const Pattern& pattern) {
  return std::ranges::any_of(log.lines, [&](const LogLine& line) { return pattern.find(line.text).has_value(); });
}

TextTool tool_of(const ProcessLog& log) {
  static const Pattern nvbandwidth{R"(^nvbandwidth version:|^[^"]*gpu\(column\)[^"]*$|^bisect benchmarking)"};
  static const Pattern nccl_tests{R"(^#.*\balgbw\s+busbw\b)"};
  static const Pattern rvs{
      R"(^\[result\] +\[.*(module name *: *babel|array size:)|^gpu id\s+function|gpu_id,function|^pcibusid:)"};
  static const Pattern babelstream{
      R"(^[^"]*min \(sec\)|^runtime \(seconds\):|n_elements.*sizeof|sizeof.*n_elements|^babelstream( fortran)?$|^precision: +(float|double|real))"};
  const bool is_nvbandwidth = any_line(log, nvbandwidth);
  const bool is_nccl_tests = any_line(log, nccl_tests);
  const bool is_rvs = any_line(log, rvs);
  const bool is_stream = is_rvs || any_line(log, babelstream);
  if (std::ranges::count(std::initializer_list<bool>{is_nvbandwidth, is_nccl_tests, is_stream}, true) > 1)
    throw UsageError("it holds the output of several tools: give each a file of its own");
  if (is_nvbandwidth) return TextTool::nvbandwidth;
  if (is_nccl_tests) return TextTool::nccl_tests;
  if (is_rvs) return TextTool::rvs;
  return is_stream ? TextTool::babelstream : TextTool::none;
}

/// Returns false for an object of another kind, such as a line of a structured log.
bool read_json(const std::string& json, const Origin& origin, bool mismatch, ImportedRun& run) {
  static const Pattern known_member{R"re("(nvbandwidth|babel|benchmarks|context|devices|format)"\s*:)re"};
  if (!known_member.find(json)) return false;
  JsonParser parser;
  const JsonNode root = parser.parse_object(json);
  if (root["format"].scalar() == Value{result_format}) throw UsageError("it is a scratchmark result file already");
  if (root["nvbandwidth"].is_object()) {
    read_nvbandwidth_json(root["nvbandwidth"], origin, mismatch, run);
  } else if (root["babel"].is_object()) {
    read_rvs_json(root["babel"], origin, run);
  } else if (root["benchmarks"].is_list() && root["devices"].is_list()) {
    read_nvbench(root, origin, run);
  } else if (root["benchmarks"].is_list() && root["context"].is_object()) {
    read_google_benchmark(root, origin, run);
  } else {
    return false;
  }
  return true;
}

/// Returns false if the log holds no tool's output.
bool read_process(const ProcessLog& log, bool mismatch, ImportedRun& run) {
  static const Pattern known_json{R"re("(nvbandwidth|benchmarks)"\s*:)re"};
  switch (any_line(log, known_json) ? TextTool::none : tool_of(log)) {
    case TextTool::babelstream: read_babelstream(log, run); return true;
    case TextTool::rvs: read_rvs_text(log, run); return true;
    case TextTool::nvbandwidth: read_nvbandwidth_text(log, mismatch, run); return true;
    case TextTool::nccl_tests: read_nccl_tests(log, run); return true;
    case TextTool::none: break;
  }
  bool any = false;
  for (const std::string& json : json_objects_in(log.lines)) any = read_json(json, log.origin, mismatch, run) || any;
  return any;
}

/// A result or a report of wrong data must not be lost because it lacks the prefix of its run.
void require_no_stray_result(const ProcessLog& log) {
  static const Pattern failure{"validation failed on|failed validation of"};
  static const Pattern row{R"(\b(copy|mul|add|triad|dot|nstream)(\s+\d+\.\d+){4}$)"
                           R"(|\d+ +\d+ +(float|half|double|bfloat16|u?int\d+) +\w+( +-?[\d.]+){4})"};
  for_each_line(log.lines, [](std::string_view line) {
    if (row.find(line)) throw UsageError("it is a result, but its prefix is not that of any run: remove the prefixes");
    if (failure.find(line)) throw UsageError("a validation failed, and the line's prefix is not that of any run");
  });
}

Imported read_any(std::string text, const ImportOptions& options) {
  text = as_plain_text(std::move(text));
  if (trim(text).empty()) throw UsageError("it is empty");
  const bool mismatch = reports_nvbandwidth_mismatch(text);
  const std::vector<ProcessLog> logs = split_by_process(text);
  ImportedRun run{options};
  std::vector<const ProcessLog*> others;
  for (const ProcessLog& log : logs) {
    run.prefix_host = log.origin.host;
    if (!read_process(log, mismatch, run)) {
      others.push_back(&log);
    } else if (run.started.empty()) {
      run.started = log.started;
    }
  }
  if (!run.has_begun()) {
    throw UsageError(
        "it is not the output of BabelStream, RVS babel, nvbandwidth, nccl-tests, nvbench (JSON) or Google Benchmark "
        "(JSON)");
  }
  for (const ProcessLog* log : others) require_no_stray_result(*log);
  Imported imported = std::move(run).finish();
  const ResultFile& file = imported.file;
  const bool is_nvbandwidth = file.devices.front().properties.get("source_tool") == Value{"nvbandwidth"};
  if (options.size && !is_nvbandwidth) throw UsageError("--size is for nvbandwidth, which does not print its own");
  if (options.test && !file.devices.front().properties.contains("ranks"))
    throw UsageError("--test is for nccl-tests and rccl-tests, whose older logs do not name the collective");
  if (is_nvbandwidth && mismatch && std::ranges::none_of(file.results, &Result::wrong_data))
    throw UsageError("nvbandwidth reports an invalid value, and none of its tests shows a failure");
  return imported;
}

}  // namespace

Imported import_file(const std::filesystem::path& path, const ImportOptions& options) {
  std::string text = read_input_file(path, max_import_bytes);
  try {
    Imported imported = read_any(std::move(text), options);
    imported.file.run.properties.set("source_file", path.filename().native());
    return imported;
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("cannot import {}: {}", in_quotes(path.native()), error.what()));
  }
}

}  // namespace scratchmark::imports
