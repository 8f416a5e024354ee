#include "tools/measure/accept/accept_files.hpp"

#include <algorithm>
#include <ostream>

#include "common/files.hpp"
#include "tools/measure/check/preparation.hpp"
#include "tools/report/certificate.hpp"

namespace scratchmark::accept {
namespace {

const std::string default_name = "scratchmark-accept-{host}-{time}";

/// By default it lies beside the result file.
std::optional<Output> certificate_of(const Options& options, const RunRecord& run, std::span<const Output> outputs) {
  const std::optional<std::string> given = options.text("certificate");
  if (given == "none" || (!given && outputs.empty())) return std::nullopt;
  const auto result_file = std::ranges::find_if(outputs, [](const Output& output) {
    return output.kind == OutputKind::results && output.path.extension() == ".json" && !is_stream(output.path);
  });
  Output certificate = parse_output("table:" + given.value_or(default_name + ".html"), run);
  certificate.must_be_new = !given;
  if (!given && result_file != outputs.end()) {
    certificate = *result_file;
    certificate.path.replace_extension(".html");
  }
  certificate.kind = OutputKind::certificate;
  require_distinct(options, outputs, certificate);
  return certificate;
}

}  // namespace

AcceptFiles::AcceptFiles(const Options& options, const RunRecord& run)
    : outputs_{outputs_of(options, run, default_name + ".json")}, certificate_{certificate_of(options, run, outputs_)} {
  check::require_outside_baseline(outputs_, options.all("baseline"));
}

void AcceptFiles::lock() {
  std::vector<Output> all = outputs_;
  if (certificate_) all.push_back(*certificate_);
  for (const Output& output : all) {
    if (!output.must_be_new) require_replaceable(output.path, output.kind);
  }
  // An earlier pass must not stand for a run that measured nothing.
  for (const Output& output : all)
    files_.emplace_back(output, RunFile::Unmeasured::publish, OutputFile::IfAbsent::reserve);
}

std::vector<std::string> AcceptFiles::save(const ResultFile& file, bool last_time) {
  std::vector<std::string> errors;
  for (RunFile& one : files_) {
    if (!last_time && is_stream(one.output().path)) continue;
    try {
      if (one.output().kind == OutputKind::certificate) {
        one.save(file, [&](std::ostream& out) { out << report::certificate(file).markup; });
      } else {
        one.save(file);
      }
    } catch (const MeasurementError& error) {
      errors.emplace_back(error.what());
    }
  }
  return errors;
}

std::vector<std::string> AcceptFiles::close() {
  std::vector<std::string> messages;
  for (const RunFile& file : files_) std::ranges::move(file.status_messages(), std::back_inserter(messages));
  files_.clear();
  return messages;
}

}  // namespace scratchmark::accept
