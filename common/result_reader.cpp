#include "common/result_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <span>
#include <unordered_set>

#include "common/files.hpp"
#include "common/text.hpp"
#include "common/timestamp.hpp"

namespace scratchmark {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_host_name = 255;

template <class Decode>
auto decode_all(const JsonNode& list, Decode decode) {
  std::vector<decltype(decode(list))> records;
  records.reserve(list.size());
  list.for_each([&](const JsonNode& item) { records.push_back(decode(item)); });
  return records;
}

Fields fields_except(const JsonNode& object, std::initializer_list<std::string_view> names) {
  Fields others;
  for (const auto& [name, value] : object.fields()) {
    if (std::ranges::count(names, name) == 0) others.set(name, value);
  }
  return others;
}

std::optional<double> figure_of(const JsonNode& object, std::string_view name) {
  const std::optional<double> figure = object[name].number();
  if (figure && !is_possible_figure(*figure)) {
    throw UsageError(fmt::format("'{}' is {}, which is not a plausible measurement", name, *figure));
  }
  return figure;
}

RunRecord decode_run(const JsonNode& json) {
  const std::string started = json["started"].text().value_or("");
  const std::optional<std::int64_t> seconds = parse_timestamp(started);
  return {.host = json["host"].text().value_or(""),
          .started = seconds ? format_timestamp(*seconds) : started,
          .command = json["command"].texts(),
          .tool_version = json["tool_version"].text().value_or(""),
          .properties = fields_except(json, {"host", "started", "command", "tool_version"})};
}

DeviceRecord decode_device(const JsonNode& json) {
  return {.id = json["id"].required_text(),
          .backend = to_lower(json["backend"].text().value_or("")),
          .name = json["name"].text().value_or(""),
          .uuid = json["uuid"].text(),
          .peak_gbps = figure_of(json, "peak_gbps"),
          .properties = fields_except(json, {"id", "backend", "name", "uuid", "peak_gbps"})};
}

Finding decode_finding(const JsonNode& json) {
  return {.kind = to_lower(json["kind"].required_text()),
          .device = json["device"].text().value_or("all"),
          .text = json["text"].text().value_or(""),
          .details = json["details"].fields()};
}

Status decode_status(const JsonNode& json) {
  const std::string word = to_lower(json.required_text());
  for (const Status status : {Status::ok, Status::failed, Status::skipped}) {
    if (word == to_string(status)) return status;
  }
  throw UsageError(fmt::format("'status' is {}, not ok, failed or skipped", in_quotes(word)));
}

Metric decode_metric(const JsonNode& unit, const JsonNode& json) {
  constexpr double max_exponent = 30;
  Metric metric = metric_of_unit(unit.text().value_or(""));
  if (json.is_null()) return metric;
  const std::string better = to_lower(json["better"].required_text());
  if (better != "higher" && better != "lower") {
    throw UsageError(fmt::format("'better' is {}, not higher or lower", in_quotes(better)));
  }
  metric.better = better == "higher" ? Better::higher : Better::lower;
  metric.base_unit = to_lower(json["base_unit"].text().value_or(""));
  // It becomes part of a name in Prometheus.
  if (metric.base_unit.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") != std::string::npos) {
    throw UsageError(fmt::format("'base_unit' is {}: use letters, digits and _", in_quotes(metric.base_unit)));
  }
  const double exponent = json["exponent"].number().value_or(0);
  if (std::abs(exponent) > max_exponent || exponent != std::floor(exponent)) {
    throw UsageError(fmt::format("'exponent' is not a whole number from -{0} to {0}", max_exponent));
  }
  metric.exponent = static_cast<int>(exponent);
  return metric;
}

/// An unknown keyword, perhaps from a later release, decodes as `fallback`.
template <class Enum>
Enum decode_word(const JsonNode& json, std::span<const std::string_view> names, Enum fallback) {
  const auto found = std::ranges::find(names, to_lower(json.text().value_or("")));
  return found == names.end() ? fallback : static_cast<Enum>(found - names.begin());
}

std::optional<Traits> decode_traits(const JsonNode& json) {
  if (json.is_null()) return std::nullopt;
  return Traits{.measures = decode_word(json["measures"], measures_names, Traits{}.measures),
                .operation = to_lower(json["operation"].text().value_or("")),
                .linear = json["linear"].truth().value_or(false),
                .headline = json["headline"].text().value_or(""),
                .curve = to_lower(json["curve"].text().value_or("")),
                .spans_caches = json["spans_caches"].truth().value_or(false),
                .scatter = decode_word(json["scatter"], scatter_names, Traits{}.scatter)};
}

/// Other programs write 16 as 16.0.
Fields decode_axes(const JsonNode& json, Fields recycled) {
  Fields axes = json.fields(std::move(recycled));
  for (const auto& [name, value] : axes) {
    const double* real = std::get_if<double>(&value.storage());
    if (real != nullptr && std::abs(*real) <= 0x1p53 && *real == std::floor(*real)) {
      axes.set(name, static_cast<std::int64_t>(*real));
    }
  }
  return axes;
}

std::optional<Statistics> decode_statistics(const JsonNode& json) {
  if (json.is_null()) return std::nullopt;
  const auto number = [&](std::string_view name) { return json[name].number().value_or(0); };
  return Statistics{.count = json["count"].count().value_or(0),
                    .min = number("min"),
                    .max = number("max"),
                    .mean = number("mean"),
                    .median = number("median"),
                    .stddev = number("stddev"),
                    .variance = number("variance")};
}

SegmentResult decode_segment(const JsonNode& json) {
  return {.index = json["index"].count().value_or(0),
          .offset = json["offset"].count().value_or(0),
          .size = json["size"].count().value_or(0),
          .value = json["value"].number(),
          .repetitions = json["repetitions"].numbers()};
}

ComputeUnitResult decode_compute_unit(const JsonNode& json) {
  return {.id = json["id"].count().value_or(0),
          .value = json["value"].number().value_or(0),
          .segments = json["segments"].numbers(),
          .slow = json["slow"].truth().value_or(false)};
}

TimelinePoint decode_point(const JsonNode& json) {
  return {.seconds = json["seconds"].number().value_or(0),
          .value = json["value"].number().value_or(0),
          .telemetry = json["telemetry"].fields()};
}

std::vector<LinkResult> decode_links(const JsonNode& hosts) {
  std::vector<LinkResult> links;
  hosts.for_each([&](const JsonNode& json) {
    const std::string host = json["host"].required_text();
    const std::vector<double> ranks = json["ranks"].numbers();
    std::vector<std::string> devices = json["devices"].texts();
    const std::vector<double> values = json["values"].numbers();
    if (devices.size() != ranks.size() || values.size() != ranks.size()) {
      throw UsageError("'ranks', 'devices' and 'values' differ in length");
    }
    // Every link holds a copy, so a long name would multiply the file's size in memory.
    if (host.size() > max_host_name) throw UsageError(fmt::format("'host' has over {} characters", max_host_name));
    for (std::size_t peer = 0; peer < ranks.size(); ++peer) {
      const double rank = ranks[peer];
      if (rank < 0 || rank > std::numeric_limits<std::uint32_t>::max() || rank != std::floor(rank)) {
        throw UsageError(fmt::format("'ranks' holds {}, which is not a rank", rank));
      }
      if (!is_possible_figure(values[peer])) {
        throw UsageError(fmt::format("'values' holds {}, which is not a plausible measurement", values[peer]));
      }
      links.push_back({static_cast<std::uint32_t>(rank), host, std::move(devices[peer]), values[peer]});
    }
  });
  links.shrink_to_fit();
  return links;
}

std::uint64_t decode_bits(const JsonNode& object, std::string_view name) {
  const std::string text = to_lower(object[name].required_text());
  const char* const end = text.data() + text.size();
  std::uint64_t bits = 0;
  if (text.starts_with("0x")) {
    const auto [stop, error] = std::from_chars(text.data() + 2, end, bits, 16);
    if (error == std::errc{} && stop == end) return bits;
  }
  throw UsageError(fmt::format("'{}' is {}, not 0x and up to 16 hexadecimal digits", name, in_quotes(text)));
}

WrongWord decode_wrong_word(const JsonNode& json) {
  const bool was_read_again = !json["second_reading"].is_null();
  return {.offset = json["offset"].count().value_or(0),
          .expected = decode_bits(json, "expected"),
          .found = decode_bits(json, "found"),
          .second_reading = was_read_again ? std::optional{decode_bits(json, "second_reading")} : std::nullopt,
          .test = to_lower(json["test"].text().value_or("")),
          .pass = json["pass"].count().value_or(0),
          .errors = json["errors"].count().value_or(0)};
}

BitErrors decode_bit_errors(const JsonNode& json) {
  return {.bit = json["bit"].count().value_or(0), .errors = json["errors"].count().value_or(0)};
}

SegmentErrors decode_segment_errors(const JsonNode& json) {
  return {.index = json["index"].count().value_or(0),
          .offset = json["offset"].count().value_or(0),
          .size = json["size"].count().value_or(0),
          .errors = json["errors"].count().value_or(0)};
}

std::optional<MemoryTest> decode_memory_test(const JsonNode& json) {
  if (json.is_null()) return std::nullopt;
  return MemoryTest{.passes = json["passes"].count().value_or(0),
                    .errors = json["errors"].count().value_or(0),
                    .stopped_early = json["stopped_early"].truth().value_or(false),
                    .ecc_corrected = json["ecc_corrected"].count(),
                    .ecc_uncorrected = json["ecc_uncorrected"].count(),
                    .words = decode_all(json["words"], decode_wrong_word),
                    .bits = decode_all(json["bits"], decode_bit_errors),
                    .segments = decode_all(json["segments"], decode_segment_errors)};
}

/// Reuses the previous result's vectors, which saves most of the allocations.
Result decode_result(const JsonNode& json, Result recycled) {
  Result result{.name = json["name"].required_text(),
                .benchmark = to_lower(json["benchmark"].required_text()),
                .device = json["device"].required_text(),
                .axes = decode_axes(json["axes"], std::move(recycled.axes)),
                .resolved = json["resolved"].fields(std::move(recycled.resolved)),
                .status = decode_status(json["status"]),
                .reason = json["reason"].text(),
                .verified = json["verified"].truth().value_or(false),
                .wrong_data = json["wrong_data"].truth().value_or(false),
                .flags = json["flags"].texts(),
                .traits = decode_traits(json["traits"]),
                .metric = decode_metric(json["unit"], json["metric"]),
                .peak = figure_of(json, "peak"),
                .percent_of_peak = json["percent_of_peak"].number(),
                .samples = json["samples"].numbers(),
                .stats = decode_statistics(json["stats"]),
                .repetitions = json["repetitions"].numbers(),
                .bytes_read = json["bytes_read"].count().value_or(0),
                .bytes_written = json["bytes_written"].count().value_or(0),
                .pass_seconds = json["pass_seconds"].number(),
                .secondary_metrics = json["metrics"].fields(),
                .telemetry = json["telemetry"].fields(std::move(recycled.telemetry)),
                .segments = decode_all(json["segments"], decode_segment),
                .units = decode_all(json["units"], decode_compute_unit),
                .timeline = decode_all(json["timeline"], decode_point),
                .links = decode_links(json["links"]),
                .memory_test = decode_memory_test(json["memory_test"])};
  for (std::string& name : result.flags) name = to_lower(name);
  if (result.status != Status::ok) return result;
  result.value = figure_of(json, "value");
  if (!result.value || result.metric.unit.empty())
    throw UsageError("its status is ok, but it lacks a 'value' or a 'unit'");
  return result;
}

void require_our_format(const JsonNode& root) {
  if (to_lower(root["format"].scalar().to_string()) != result_format) {
    if (root["traceevents"].is_list()) throw UsageError("it is a trace, which 'scratchmark trace' reads");
    throw UsageError("it is not a scratchmark result file ('scratchmark import' reads those of other tools)");
  }
  const std::uint64_t version = root["version"].count().value_or(0);
  if (version == 0) throw UsageError("'version' is missing");
  if (version > result_format_version) {
    throw UsageError(
        fmt::format("it has version {} of the format, and this scratchmark reads up to {}: use a newer one", version,
                    result_format_version));
  }
  for (const std::string_view list : {"devices", "results"}) {
    if (root[list].is_null()) throw UsageError(fmt::format("'{}' is missing", list));
  }
}

ResultFile decode_file(const JsonNode& root, const ResultReader::Take& take) {
  require_our_format(root);
  ResultFile file{.complete = root["complete"].truth().value_or(false),
                  .run = decode_run(root["run"]),
                  .devices = decode_all(root["devices"], decode_device),
                  .findings = decode_all(root["findings"], decode_finding)};
  std::unordered_set<std::string_view> ids;
  for (const DeviceRecord& device : file.devices) {
    if (!ids.insert(device.id).second) throw UsageError(fmt::format("two devices are {}", in_quotes(device.id)));
  }
  Result result;
  root["results"].for_each([&](const JsonNode& json) {
    result = decode_result(json, std::move(result));
    if (!ids.contains(result.device)) {
      throw UsageError(fmt::format("its device {} is not among the file's devices", in_quotes(result.device)));
    }
    take(file, std::move(result));
  });
  return file;
}

}  // namespace

ResultFile ResultReader::read(const fs::path& path) {
  std::vector<Result> results;
  ResultFile file = read(path, [&](const ResultFile&, Result&& result) { results.push_back(std::move(result)); });
  file.results = std::move(results);
  return file;
}

ResultFile ResultReader::read(const fs::path& path, const Take& take) {
  std::string text = read_input_file(path, max_result_file_bytes);
  try {
    const JsonNode root = parser_.parse_object(text);
    std::string{}.swap(text);
    results_in_file_ = root["results"].is_list() ? root["results"].size() : 0;
    return decode_file(root, take);
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("cannot read {}: {}", in_quotes(path.native()), error.what()));
  }
}

}  // namespace scratchmark
