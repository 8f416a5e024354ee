#include "tools/health/expected_values.hpp"

#include <algorithm>
#include <map>

#include "backends/telemetry/counter_names.hpp"
#include "benchmarks/core/embedded.hpp"
#include "common/json_reader.hpp"
#include "common/text.hpp"
#include "tools/health/hardware_rules.hpp"

namespace scratchmark {
namespace {

/// Cards of one model differ by about 1%, and the launch modes of a test by 2%.
constexpr double margin_if_measured = 0.10;
/// A published value comes from other kernels, and ours have not been tuned on that card.
constexpr double margin_if_published = 0.30;
/// The slowest healthy cards reach 56% of their peak.
constexpr double lowest_healthy_share = 0.56;
constexpr double margin_if_unknown = 0.45;
/// A card that runs at its power limit for long gives up some bandwidth.
constexpr double share_at_power_limit = 0.85;

struct Product {
  bool measured = false;
  /// GB/s by test: read, write, copy and triad.
  Fields rates;
  Fields config;
  /// 10^12 operations a second, by engine and precision, and "steady" for a burn.
  Fields teraops;
  /// The power limit at which those were measured.
  std::optional<double> watts;
};

/// By the name in lower case.
std::map<std::string, Product> read_products() {
  constexpr auto files = std::to_array<EmbeddedText>({
#include "expected_values.inc"
  });
  std::map<std::string, Product> products;
  JsonParser parser;
  for (const EmbeddedText& file : files) {
    parser.parse_object(std::string{file.text})["products"].for_each([&](const JsonNode& row) {
      for (const std::string& name : row["names"].texts()) {
        products[to_lower(name)] = {row["measured"].truth().value_or(false), row["gbps"].fields(),
                                    row["set_up"].fields(), row["teraops"].fields(), row["watts"].number()};
      }
    });
  }
  return products;
}

bool is_native_whole_gpu(const DeviceRecord& device) {
  return device.backend != "host" && source_tool_of(device).empty() && device.properties.get("partition").is_null();
}

const Product* product_of(const DeviceRecord& device) {
  static const std::map<std::string, Product> products = read_products();
  const auto found = is_native_whole_gpu(device) ? products.find(to_lower(device.name)) : products.end();
  return found == products.end() ? nullptr : &found->second;
}

/// Which of read, write, copy and triad moves data as the case does. Empty if the user has customized the case.
std::string standard_test_of(const StoredCase& stored, const AxisSchema& schema) {
  if (!stored.measures_memory_bandwidth()) return {};
  const Fields shape = without_axes(stored.axes, {"test", "mode", "type", "together"});
  return schema.case_key(stored.benchmark, shape) == stored.benchmark ? stored.traits.operation : "";
}

/// Allows for launch overhead, which is significant with a small working set.
double allowing_for_launch(double gbps, std::optional<std::uint64_t> footprint) {
  constexpr double launch_seconds = 50e-6;
  if (footprint.value_or(0) == 0 || footprint >= 4 * GiB) return gbps;
  const double gigabytes = static_cast<double>(footprint.value_or(0)) / 1e9;
  return gigabytes / ((gigabytes / gbps) + launch_seconds);
}

bool follows_core_clock(const Figure& figure) {
  const Measures measures = figure.stored_case->traits.measures;
  return measures == Measures::arithmetic || measures == Measures::burn;
}

std::optional<Threshold> arithmetic_threshold(const Figure& figure, const DeviceRecord& device,
                                              const AxisSchema& schema) {
  const StoredCase& stored = *figure.stored_case;
  const Product* product = product_of(device);
  const Fields shape = without_axes(stored.axes, {"engine", "precision", "test", "together"});
  if (product == nullptr || figure.has_flag(flag::slower_instruction) ||
      schema.case_key(stored.benchmark, shape) != stored.benchmark)
    return std::nullopt;
  const std::optional<double> rate = product->teraops.get(stored.traits.operation).number();
  if (!rate) return std::nullopt;
  // A site may cap the power. The rate then falls, but by less than the power does.
  const std::optional<double> limit = device.properties.get("power_limit_watts").number();
  const double power_share = limit && product->watts ? std::min(1.0, *limit / *product->watts) : 1;
  return Threshold{.source = "the expected value",
                   .median = {*rate},
                   .max_drop = 1 - ((1 - margin_of_arithmetic) * power_share),
                   .share_at_power_limit = share_at_power_limit,
                   .is_floor = true};
}

}  // namespace

std::optional<Threshold> expected_threshold(const Figure& figure, const DeviceRecord& device,
                                            const AxisSchema& schema) {
  if (!is_native_whole_gpu(device)) return std::nullopt;
  if (follows_core_clock(figure)) return arithmetic_threshold(figure, device, schema);
  const std::string test = standard_test_of(*figure.stored_case, schema);
  if (test.empty()) return std::nullopt;

  Threshold threshold{
      .source = "the expected value", .median = {}, .share_at_power_limit = share_at_power_limit, .is_floor = true};
  const Product* product = product_of(device);
  const std::optional<double> rate = product == nullptr ? std::nullopt : product->rates.get(test).number();
  // A --peak below the product's expected value means that this is a different card.
  if (rate && *rate <= device.peak_gbps.value_or(*rate)) {
    threshold.median.value = *rate;
    threshold.max_drop = product->measured ? margin_if_measured : margin_if_published;
  } else if (device.peak_gbps && (product != nullptr || device.properties.get("integrated") != Value{true})) {
    threshold.source = "the slowest healthy cards at that peak";
    threshold.median.value = lowest_healthy_share * *device.peak_gbps;
    threshold.max_drop = margin_if_unknown;
  } else {
    return std::nullopt;
  }
  threshold.median.value = allowing_for_launch(threshold.median.value, figure.footprint);
  return threshold;
}

std::optional<Threshold> host_link_threshold(const DeviceRecord& device) {
  // Healthy hosts reach 60% to 90% of it, and less through a virtual machine's IOMMU or from the other socket.
  constexpr double margin = 0.8;
  const auto supported = [&](const std::string& name) {
    const std::optional<std::uint64_t> card = device.properties.get(name + "_max").count();
    return std::min(
        card, device.properties.get(name + "_slot").is_null() ? card : device.properties.get(name + "_slot").count());
  };
  const std::optional<std::uint64_t> generation = supported("pcie_generation");
  const std::optional<std::uint64_t> width = supported("pcie_width");
  if (!generation || !width || device.properties.get("integrated") == Value{true}) return std::nullopt;
  return Threshold{.source = "the PCIe link's rate",
                   .median = {pcie_gigabits(*generation, *width) * (*generation < 3 ? 0.8 : 128.0 / 130) / 8},
                   .max_drop = margin,
                   .is_floor = true};
}

std::optional<Threshold> neighbours_threshold(std::vector<double> rates) {
  if (rates.empty()) return std::nullopt;
  // The upper of two middle values, so that two slow cards of three do not excuse each other.
  std::ranges::sort(rates);
  return Threshold{.source = "the node's other cards",
                   .median = {rates[rates.size() / 2]},
                   .max_drop = margin_at_power_limit,
                   .is_floor = true};
}

HardwareConfig expected_config(const DeviceRecord& device) {
  const Product* product = product_of(device);
  return {"the product", product == nullptr ? Fields{} : product->config};
}

Reference expected_reference(const CardRun& latest, const AxisSchema& schema, const Waivers& waivers) {
  // A `check` that read the counters also judged the configuration, perhaps against a baseline.
  const bool was_checked =
      !latest.checks.empty() && latest.device.properties.contains(counter::before(counter::memory_uncorrected));
  const HardwareConfig config = was_checked ? HardwareConfig{} : expected_config(latest.device);
  if (waivers.has("expected", latest.device)) return {.configs = {config}};
  return {.configs = {config}, .threshold_for = [&schema](const Observation& reading) -> std::optional<Threshold> {
            // Below this size, launch overhead dominates the result.
            constexpr std::uint64_t min_footprint = 16 * MiB;
            const Figure& figure = *reading.figure;
            // `check` has already judged it, from two readings.
            if (figure.floor && !reading.run->checks.empty()) return std::nullopt;
            if (!figure.is_ok() || (!follows_core_clock(figure) && figure.footprint.value_or(GiB) < min_footprint))
              return std::nullopt;
            return expected_threshold(figure, reading.run->device, schema);
          }};
}

}  // namespace scratchmark
