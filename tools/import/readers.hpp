#pragma once

#include <filesystem>
#include <string_view>

#include "common/json_reader.hpp"
#include "common/units.hpp"
#include "tools/import/imported_run.hpp"

// One reader for each tool, which adds the output of one process to the run. All throw UsageError.
namespace scratchmark::imports {

inline constexpr std::uint64_t max_import_bytes = 64 * MiB;

/// Detects the tool from the content. An error names the file.
Imported import_file(const std::filesystem::path& path, const ImportOptions& options);

/// Reads the text or CSV of BabelStream and its ports.
void read_babelstream(const ProcessLog& log, ImportedRun& run);

/// The text or CSV of the babel module in AMD's ROCm Validation Suite.
void read_rvs_text(const ProcessLog& log, ImportedRun& run);

void read_rvs_json(const JsonNode& babel, const Origin& origin, ImportedRun& run);

/// Whether the text has nvbandwidth's report of a failed data check. Under MPI, any rank may print it.
bool reports_nvbandwidth_mismatch(std::string_view text);

/// `mismatch` says whether the log has such a report anywhere, also outside this process's output.
void read_nvbandwidth_text(const ProcessLog& log, bool mismatch, ImportedRun& run);

void read_nvbandwidth_json(const JsonNode& root, const Origin& origin, bool mismatch, ImportedRun& run);

/// Also reads AMD's rccl-tests.
void read_nccl_tests(const ProcessLog& log, ImportedRun& run);
/// For ImportOptions::test. Also takes the name of the tool's program, such as all_reduce.
std::string parse_collective_test(const std::string& text);

void read_nvbench(const JsonNode& root, const Origin& origin, ImportedRun& run);

void read_google_benchmark(const JsonNode& root, const Origin& origin, ImportedRun& run);

}  // namespace scratchmark::imports
