#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

// Guards against overwriting the wrong file. It checks the file's content, since with `-o *.json` the shell makes a
// data file the output, and that file is then not among the inputs.
namespace scratchmark {

enum class OutputKind : std::uint8_t {
  /// A result file from a measurement, from `show`, and from `import`.
  results,
  shown_results,
  imported_results,
  /// CSV from a measurement or from `show`.
  result_csv,
  /// The CSV and the JSON of any other table or verdict.
  csv,
  json,
  gbench,
  trace,
  html,
  certificate,
  junit,
  prometheus,
  host_list,
  nightly_summary,
  /// Tables, Markdown and the like, which have no recognizable signature.
  text
};

/// Monitoring reads such a file as the current state, so it must be replaced even after a failure.
inline bool is_for_monitoring(OutputKind kind) { return kind == OutputKind::prometheus || kind == OutputKind::junit; }

/// The property of a run that marks a result file as written by `show`. It names the first input.
inline constexpr std::string_view shown_from = "shown_from";

/// For a name that --format takes. "json" and "csv" count as those of a table.
OutputKind kind_of_format(std::string_view name);

/// Throws UsageError unless the file is absent, empty, a stream, or an earlier output of this kind.
void require_replaceable(const std::filesystem::path& output, OutputKind kind);

/// Throws UsageError if writing to `output` would replace one of the inputs, or a result file in one of their folders.
void require_not_an_input(const std::filesystem::path& output, std::span<const std::string> inputs);

/// Throws UsageError if the two outputs are one file.
void require_different_files(const std::filesystem::path& earlier, const std::filesystem::path& output);

/// For a command whose output looks like one of its inputs. Throws UsageError if the command line looks like a
/// shell-expanded `-o *.json`, and the output is a result file that was not made from the next argument.
void require_no_expanded_glob(const std::filesystem::path& output, std::span<const std::string> command_line);

}  // namespace scratchmark
