#include "tools/output/output_guard.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <optional>

#include "common/files.hpp"
#include "common/output_file.hpp"
#include "common/result_reader.hpp"
#include "common/text.hpp"
#include "tools/results/json_outputs.hpp"
#include "tools/results/result_files.hpp"
#include "tools/trace/readers/trace_files.hpp"

namespace scratchmark {
namespace {

namespace fs = std::filesystem;
using namespace std::string_view_literals;

/// The detected type of a file.
struct Content {
  /// For a message.
  std::string_view name;
  /// Nullopt if no output may replace it.
  std::optional<OutputKind> kind{};
};

/// The start of the file, trimmed and in lower case. Nothing if it cannot be read.
std::optional<std::string> head_of(const fs::path& path) {
  std::ifstream in{path, std::ios::binary};
  if (!in) return std::nullopt;
  std::string head(64 * KiB, ' ');
  head.resize(static_cast<std::size_t>(in.read(head.data(), std::ssize(head)).gcount()));
  // A crash can leave a file of zeros.
  if (in.eof() && head.find_first_not_of('\0') == std::string::npos) return "";
  if (head.starts_with("\xEF\xBB\xBF")) head.erase(0, 3);
  return to_lower(trim(head));
}

bool has(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

bool starts_as_json(std::string_view text) {
  // A folded stack can also start with a bracket.
  if (!text.starts_with('{') && !text.starts_with('[')) return false;
  const std::string_view rest = trim(text.substr(1));
  return rest.empty() || has("\"{}[]", rest.substr(0, 1));
}

bool starts_as_config(std::string_view head) {
  for (const std::string_view line : split(head, '\n')) {
    if (line.empty() || line.starts_with('#') || line.starts_with(';')) continue;
    const std::string_view key = trim(line.substr(0, line.find('=')));
    const bool is_word = key.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-") == std::string_view::npos;
    // The format "lines" starts with this key.
    return (has(line, "=") && is_word && key != "name") || (line.starts_with('[') && line.ends_with(']'));
  }
  return false;
}

std::optional<ResultFile> header_of(const fs::path& path) {
  try {
    return ResultReader{}.read(path, [](const ResultFile&, Result&&) {});
  } catch (const UsageError&) {
    return std::nullopt;
  }
}

Content result_content(const fs::path& path) {
  const ResultFile file = header_of(path).value_or(ResultFile{});
  const auto is_merged = [](const DeviceRecord& device) { return device.properties.contains("id_in_run"); };
  const bool is_shown = file.run.properties.contains(shown_from);
  // Test this first, since an import of several hosts also has merged devices.
  if (!is_shown && file.run.properties.contains("source_file"))
    return {"an imported result file", OutputKind::imported_results};
  if (is_shown || std::ranges::any_of(file.devices, is_merged))
    return {"a result file from 'show'", OutputKind::shown_results};
  return {"a result file", OutputKind::results};
}

Content json_content(const fs::path& path, std::string_view head) {
  const JsonOutput output = json_output_in(path);
  if (output == JsonOutput::trace) return {"a trace", OutputKind::trace};
  if (trace::is_trace_file(path)) return {"another program's trace"};
  if (output == JsonOutput::gbench) return {"results in Google Benchmark's format", OutputKind::gbench};
  if (output == JsonOutput::tuning) return {"a tuning file"};
  if (output != JsonOutput::unknown) return {"a table or a verdict in JSON", OutputKind::json};
  if (has(head, fmt::format("\"{}\"", result_format))) return result_content(path);
  return {"another program's JSON"};
}

Content text_content(const fs::path& path, std::string_view head) {
  if (head.starts_with("host,started,label,")) return {"results in CSV", OutputKind::result_csv};
  if (head.starts_with("# help scratchmark_")) return {"a file of Prometheus gauges", OutputKind::prometheus};
  if (head.starts_with("# scratchmark `") || head.starts_with("# scratchmark: "))
    return {"a nightly summary", OutputKind::nightly_summary};
  if (head.starts_with("<!doctype html>\n<html lang=\"en\"><head>")) return {"a report", OutputKind::html};
  if (head.starts_with("<!doctype html>\n<html lang=\"en\" class=\"certificate\">"))
    return {"a certificate", OutputKind::certificate};
  if (head.starts_with('<') && has(head, " name=\"scratchmark")) return {"a JUnit file", OutputKind::junit};
  if (head.starts_with("<?") || head.starts_with("<!") || head.starts_with("#!")) return {"another program's file"};
  if (trace::is_trace_file(path)) return {"a trace"};
  if (starts_as_config(head)) return {"a config file"};
  for (const std::string_view mark :
       {"nvbandwidth version:", "gpu(column)", "min (sec)", "runtime (seconds):", "n_elements,sizeof", "bytes/sec",
        "gpu_id,function", "# using devices", "load average:", "\nimplementation:"}) {
    if (has(head, mark)) return {"another tool's log"};
  }
  if (!has(head, "\n")) return {"a line of text", OutputKind::host_list};
  return {"other text", OutputKind::text};
}

Content content_of(const fs::path& path, std::string_view head) {
  if (has(head, "\0"sv) || head.starts_with("\x1F\x8B")) return {trace::is_trace_file(path) ? "a trace" : "binary"};
  const bool is_json = starts_as_json(head) || starts_as_json(trim(from_first_json_line(head)));
  return is_json ? json_content(path, head) : text_content(path, head);
}

/// Our CSV has its header on the first line, and starts with a lower-case column name. Profilers use capitals or
/// quotes.
bool starts_as_our_csv(const fs::path& path) {
  std::string start(KiB, '\n');
  std::ifstream{path}.read(start.data(), std::ssize(start));
  const std::size_t end = start.find_first_not_of("abcdefghijklmnopqrstuvwxyz_- ");
  return end != 0 && end != std::string::npos && start[end] == ',';
}

bool may_replace(OutputKind next, OutputKind old, const fs::path& path) {
  const bool is_plain = old == OutputKind::text || old == OutputKind::host_list;
  switch (next) {
    case OutputKind::results:
      return old == next || old == OutputKind::shown_results || old == OutputKind::imported_results;
    case OutputKind::shown_results: return old == next || old == OutputKind::json;
    case OutputKind::result_csv:
    case OutputKind::csv: return old == next || (is_plain && starts_as_our_csv(path));
    case OutputKind::text: return is_plain || old == OutputKind::nightly_summary;
    default: return old == next;
  }
}

[[noreturn]] void refuse(const fs::path& output, std::string_view what) {
  throw UsageError(
      fmt::format("{} is {}, and would be lost: name another output, or remove it", in_quotes(output.native()), what));
}

}  // namespace

OutputKind kind_of_format(std::string_view name) {
  if (name == "json" || name.starts_with("github-action")) return OutputKind::json;
  if (name == "csv" || name == "gbench-csv") return OutputKind::csv;
  if (name == "gbench") return OutputKind::gbench;
  if (name == "html") return OutputKind::html;
  if (name == "junit") return OutputKind::junit;
  if (name == "prometheus") return OutputKind::prometheus;
  return name == "bad-hosts" ? OutputKind::host_list : OutputKind::text;
}

void require_replaceable(const fs::path& output, OutputKind kind) {
  if (std::error_code absent; is_stream(output) || !fs::is_regular_file(output, absent)) return;
  const std::optional<std::string> head = head_of(output);
  if (!head) refuse(output, "unreadable");
  if (head->empty()) return;
  const Content old = content_of(output, *head);
  if (!old.kind || !may_replace(kind, *old.kind, output)) refuse(output, old.name);
}

void require_not_an_input(const fs::path& output, std::span<const std::string> inputs) {
  std::error_code absent;
  if (!fs::is_regular_file(output, absent)) return;
  for (const fs::path& input : result_files_in(inputs, EmptyFolder::allow)) {
    if (!fs::equivalent(input, output, absent)) continue;
    throw UsageError(fmt::format("{} is an input, and would be lost: name another output", in_quotes(output.native())));
  }
}

void require_different_files(const fs::path& earlier, const fs::path& output) {
  if (is_same_file(earlier, output)) throw UsageError(fmt::format("two outputs go to {}", in_quotes(output.native())));
}

void require_no_expanded_glob(const fs::path& output, std::span<const std::string> command_line) {
  const auto word = std::ranges::find(command_line, output.native());
  if (std::error_code absent; command_line.end() - word < 2 || !fs::is_regular_file(output, absent)) return;
  const fs::path next = word[1];
  if (is_stream(output) || next.native().starts_with('-') || next.extension() != output.extension()) return;
  if (std::ranges::distance(next) != std::ranges::distance(output)) return;
  const std::optional<ResultFile> old = header_of(output);
  if (!old) return;
  const Fields& run = old->run.properties;
  if (run.get(run.contains(shown_from) ? shown_from : "source_file").to_string() == next.filename()) return;
  throw UsageError(
      fmt::format("{} is a result file, and would be lost: name another output, or put -o last to replace it",
                  in_quotes(output.native())));
}

}  // namespace scratchmark
