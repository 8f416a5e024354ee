#include "common/result_writer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <span>

#include "common/json_writer.hpp"

namespace scratchmark {
namespace {

template <class Record>
void write_list(JsonWriter& json, const std::vector<Record>& records, const JsonLayout& layout = json_layout::compact);

void write(JsonWriter& json, const RunRecord& run) {
  Fields fields{{"host", run.host}, {"started", run.started}, {"command", {}}, {"tool_version", run.tool_version}};
  fields.merge(run.properties);
  json.begin_object();
  // A Value cannot hold a list, so the command's field only marks its position.
  for (const auto& [name, value] : fields)
    name == "command" ? json.member(name, run.command) : json.member(name, value);
  json.end();
}

void write(JsonWriter& json, const DeviceRecord& device) {
  Fields fields{{"id", device.id},
                {"backend", device.backend},
                {"name", device.name},
                {"uuid", device.uuid},
                {"peak_gbps", device.peak_gbps}};
  fields.merge(device.properties);
  json.value(fields);
}

std::optional<Fields> fields_of(const std::optional<Statistics>& stats) {
  if (!stats) return std::nullopt;
  return Fields{{"count", stats->count},      {"min", stats->min},       {"max", stats->max},
                {"mean", stats->mean},        {"median", stats->median}, {"stddev", stats->stddev},
                {"variance", stats->variance}};
}

std::optional<Fields> fields_of(const Metric& metric) {
  if (metric.unit.empty()) return std::nullopt;
  return Fields{{"better", metric.higher_is_better() ? "higher" : "lower"},
                {"base_unit", metric.base_unit},
                {"exponent", metric.exponent}};
}

/// Omits empty and false fields, since a sweep repeats this for each of its cases.
std::optional<Fields> fields_of(const std::optional<Traits>& traits) {
  if (!traits) return std::nullopt;
  Fields fields{{"measures", measures_names.at(static_cast<std::size_t>(traits->measures))}};
  if (!traits->operation.empty()) fields.set("operation", traits->operation);
  if (traits->linear) fields.set("linear", true);
  if (!traits->headline.empty()) fields.set("headline", traits->headline);
  if (!traits->curve.empty()) fields.set("curve", traits->curve);
  if (traits->spans_caches) fields.set("spans_caches", true);
  fields.set("scatter", scatter_names.at(static_cast<std::size_t>(traits->scatter)));
  return fields;
}

void write(JsonWriter& json, const SegmentResult& segment) {
  json.begin_object();
  json.member("index", segment.index);
  json.member("offset", segment.offset);
  json.member("size", segment.size);
  json.member("value", segment.value);
  if (!segment.repetitions.empty()) json.member("repetitions", segment.repetitions);
  json.end();
}

void write(JsonWriter& json, const ComputeUnitResult& compute_unit) {
  json.begin_object();
  json.member("id", compute_unit.id);
  json.member("value", compute_unit.value);
  json.member("slow", compute_unit.slow);
  json.member("segments", compute_unit.segments);
  json.end();
}

void write(JsonWriter& json, const TimelinePoint& point) {
  json.begin_object();
  json.member("seconds", point.seconds);
  json.member("value", point.value);
  json.member("telemetry", point.telemetry);
  json.end();
}

double with_six_digits(double value) {
  const std::string digits = fmt::format("{:.6g}", value);
  std::from_chars(digits.data(), digits.data() + digits.size(), value);
  return value;
}

/// A record of columns for each series of peers on one host, since 1024 ranks have a million links.
void write_links(JsonWriter& json, std::span<const LinkResult> links) {
  json.begin_list();
  while (!links.empty()) {
    const std::string& host = links.front().host;
    const std::span peers{links.begin(),
                          std::ranges::find_if(links, [&](const LinkResult& link) { return link.host != host; })};
    const auto column = [&](std::string_view name, auto cell) {
      json.key(name).begin_list();
      for (const LinkResult& link : peers) json.value(cell(link));
      json.end();
    };
    json.begin_object();
    json.member("host", host);
    column("ranks", [](const LinkResult& link) { return link.rank; });
    column("devices", [](const LinkResult& link) { return std::string_view{link.device}; });
    column("values", [](const LinkResult& link) { return with_six_digits(link.value); });
    json.end();
    links = links.subspan(peers.size());
  }
  json.end();
}

/// As text, since many readers of JSON keep only 53 bits of a number.
std::string hexadecimal(std::uint64_t word) { return fmt::format("{:#018x}", word); }

void write(JsonWriter& json, const WrongWord& word) {
  json.value(Fields{{"offset", word.offset},
                    {"expected", hexadecimal(word.expected)},
                    {"found", hexadecimal(word.found)},
                    {"second_reading", word.second_reading ? Value{hexadecimal(*word.second_reading)} : Value{}},
                    {"test", word.test},
                    {"pass", word.pass},
                    {"errors", word.errors}});
}

void write(JsonWriter& json, const BitErrors& bit) { json.value(Fields{{"bit", bit.bit}, {"errors", bit.errors}}); }

void write(JsonWriter& json, const SegmentErrors& segment) {
  json.value(
      Fields{{"index", segment.index}, {"offset", segment.offset}, {"size", segment.size}, {"errors", segment.errors}});
}

void write(JsonWriter& json, const MemoryTest& test) {
  json.begin_object();
  json.member("passes", test.passes);
  json.member("errors", test.errors);
  json.member("stopped_early", test.stopped_early);
  json.member("ecc_corrected", test.ecc_corrected);
  json.member("ecc_uncorrected", test.ecc_uncorrected);
  write_list(json.key("words"), test.words);
  write_list(json.key("bits"), test.bits);
  write_list(json.key("segments"), test.segments);
  json.end();
}

void write(JsonWriter& json, const Finding& finding) {
  json.begin_object();
  json.member("kind", finding.kind);
  json.member("device", finding.device);
  json.member("text", finding.text);
  json.member("details", finding.details);
  json.end();
}

void write(JsonWriter& json, const Result& result) {
  json.begin_object();
  json.member("name", result.name);
  json.member("benchmark", result.benchmark);
  json.member("device", result.device);
  json.member("axes", result.axes);
  json.member("resolved", result.resolved);
  json.member("status", to_string(result.status));
  json.member("reason", result.reason);
  json.member("verified", result.verified);
  json.member("wrong_data", result.wrong_data);
  json.member("flags", result.flags);
  json.member("traits", fields_of(result.traits));
  json.member("unit", result.metric.unit);
  json.member("metric", fields_of(result.metric));
  json.member("value", result.value);
  json.member("peak", result.peak);
  json.member("percent_of_peak", result.percent_of_peak);
  json.member("samples", result.samples);
  json.member("stats", fields_of(result.stats));
  json.member("repetitions", result.repetitions);
  json.member("bytes_read", result.bytes_read);
  json.member("bytes_written", result.bytes_written);
  json.member("pass_seconds", result.pass_seconds);
  json.member("metrics", result.secondary_metrics);
  json.member("telemetry", result.telemetry);
  write_list(json.key("segments"), result.segments);
  if (!result.units.empty()) write_list(json.key("units"), result.units);
  if (!result.timeline.empty()) write_list(json.key("timeline"), result.timeline);
  if (!result.links.empty()) write_links(json.key("links"), result.links);
  if (result.memory_test) write(json.key("memory_test"), *result.memory_test);
  json.end();
}

template <class Record>
void write_list(JsonWriter& json, const std::vector<Record>& records, const JsonLayout& layout) {
  json.begin_list(layout);
  for (const Record& record : records) write(json, record);
  json.end();
}

}  // namespace

void write_result_file(std::ostream& out, const ResultFile& file) {
  JsonWriter json{out};
  json.begin_object(json_layout::document);
  json.member("format", result_format);
  json.member("version", result_format_version);
  json.member("complete", file.complete);
  write(json.key_on_new_line("run"), file.run);
  write_list(json.key_on_new_line("devices"), file.devices, json_layout::records);
  write_list(json.key_on_new_line("results"), file.results, json_layout::records);
  write_list(json.key_on_new_line("findings"), file.findings, json_layout::records);
  json.end();
}

}  // namespace scratchmark
