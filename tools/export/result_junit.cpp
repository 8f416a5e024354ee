#include "tools/export/result_junit.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/result_origins.hpp"
#include "common/text.hpp"
#include "tools/cli/junit.hpp"
#include "tools/health/evidence_report.hpp"
#include "tools/health/file_health.hpp"
#include "tools/results/arithmetic.hpp"
#include "tools/results/memory_test_text.hpp"

namespace scratchmark {
namespace {

using Outcome = JunitCase::Outcome;

Outcome outcome_of(const Result& result) {
  if (result.wrong_data) return Outcome::failure;
  if (result.status == Status::failed) return Outcome::error;
  return result.status == Status::skipped ? Outcome::skipped : Outcome::passed;
}

Outcome outcome_of(const Finding& check) {
  const auto gave = [&](ExitCode code) { return check.details.get("exit_code") == Value{static_cast<int>(code)}; };
  if (gave(ExitCode::bad_verdict)) return Outcome::failure;
  if (!gave(ExitCode::fine)) return Outcome::error;
  return check.details.get("verdict") == Value{"fine"} ? Outcome::passed : Outcome::skipped;
}

std::string describe_figure(const Result& result) {
  const std::string figure{
      trim(fmt::format("{:.6g} {} {}", result.value.value_or(0), result.metric.unit, join(result.flags, " ")))};
  const std::string details = describe_arithmetic(result);
  return details.empty() ? figure : fmt::format("{}; {}", figure, details);
}

std::string message_of(const Result& result) {
  std::vector<std::string> parts = describe_memory_test(result, 1);
  for (std::string& part : parts) part = std::string{trim(part)};
  parts.insert(parts.begin(), result.value ? describe_figure(result) : result.reason.value_or(""));
  return join(parts, "; ");
}

}  // namespace

void write_results_junit(std::ostream& out, const ResultFile& file) {
  const ResultOrigins places{file};
  std::vector<JunitCase> cases;
  cases.reserve(file.results.size());
  for (const Result& result : file.results) {
    cases.push_back({result.device + ' ' + places.device(result).name, qualified_name(file, result), outcome_of(result),
                     message_of(result)});
  }
  for (const Finding& finding : file.findings) {
    if (finding.kind != "check") continue;
    cases.push_back({"check", finding.device, outcome_of(finding), finding.text});
  }
  const FileHealth health{file};
  for (const DeviceRecord& device : file.devices) {
    for (const Evidence& one : health.of(device).evidence) {
      if (!is_shown_with_results(one)) cases.push_back(junit_case_for(one));
    }
  }
  if (!file.complete) {
    cases.push_back({"scratchmark", "run", Outcome::error, "the run is incomplete"});
  } else if (exit_code_of(file) != ExitCode::fine &&
             std::ranges::all_of(cases, [](const JunitCase& one) { return one.outcome == Outcome::skipped; })) {
    cases.push_back({"scratchmark", "run", Outcome::error, "the run measured nothing"});
  }
  write_junit(out, cases);
}

}  // namespace scratchmark
