#include "benchmarks/runner/case_selection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "common/name_filter.hpp"
#include "common/text.hpp"

namespace scratchmark {
namespace {

using Benchmarks = std::vector<const Benchmark*>;

std::vector<Section> chosen_sections(const Catalogue& catalogue, const CaseRequest& request) {
  if (request.benchmarks.empty())
    return request.sections.empty() ? std::vector<Section>{{std::string{default_benchmark}}} : request.sections;
  std::vector<Section> sections;
  for (const std::string& name : request.benchmarks) {
    const Benchmark& benchmark = benchmark_named(catalogue, name);
    const std::size_t before = sections.size();
    std::ranges::copy_if(request.sections, std::back_inserter(sections),
                         [&](const Section& section) { return section.benchmark == benchmark.name; });
    if (sections.size() == before) sections.push_back({benchmark.name});
  }
  return sections;
}

[[noreturn]] void refuse_axis(const AxisSetting& setting, const Benchmarks& benchmarks) {
  std::vector<std::string> names;
  std::vector<std::string> axes;
  for (const Benchmark* benchmark : benchmarks) {
    if (std::ranges::count(names, benchmark->name) == 0) names.push_back(benchmark->name);
    for (const Axis& axis : benchmark->axes) {
      if (std::ranges::count(axes, axis.name) == 0) axes.push_back(axis.name);
    }
  }
  throw UsageError(fmt::format("there is no axis {} in {}: the axes are {}", in_quotes(setting.axis), join(names, ", "),
                               join(axes, ", ")));
}

/// The items of the setting that the axis takes, as one list. Others may be meant for another benchmark.
std::vector<std::string> known_items(const Axis& axis, const AxisSetting& setting) {
  std::vector<std::string> known;
  for (const std::string_view item : split_axis_items(axis, setting.values)) {
    try {
      parse_axis_item(axis, item);
      known.emplace_back(item);
    } catch (const UsageError&) {  // NOLINT(bugprone-empty-catch): require_known has made sure that someone takes it
    }
  }
  return known;
}

/// From the first layer that sets the axis. Settings of one axis within a layer add up.
std::vector<Value> values_of(const Axis& axis, std::initializer_list<const std::vector<AxisSetting>*> layers) {
  for (const std::vector<AxisSetting>* layer : layers) {
    if (std::ranges::count(*layer, axis.name, &AxisSetting::axis) == 0) continue;
    std::vector<Value> values;
    for (const AxisSetting& setting : *layer) {
      if (setting.axis != axis.name) continue;
      const std::vector<std::string> items = known_items(axis, setting);
      if (!items.empty()) std::ranges::move(parse_axis_values(axis, join(items, ",")), std::back_inserter(values));
    }
    return values;
  }
  return default_values(axis);
}

std::vector<Fields> expand_section(const Benchmark& benchmark, const Section& section, const CaseRequest& request,
                                   std::span<const DeviceInfo> devices) {
  for (const AxisSetting& setting : section.axes) require_known(setting, {&benchmark});
  std::vector<Axis> axes = benchmark.axes;
  if (benchmark.adapt_defaults) benchmark.adapt_defaults(axes, devices);
  std::vector<std::vector<Value>> values;
  values.reserve(axes.size());
  for (const Axis& axis : axes) values.push_back(values_of(axis, {&request.axes, &section.axes, &request.file_axes}));
  return expand_axes(axes, values);
}

std::string no_effect_warning(const std::string& axis_name, const Benchmarks& benchmarks) {
  for (const Benchmark* benchmark : benchmarks) {
    const Axis* axis = find_axis(benchmark->axes, axis_name);
    if (axis == nullptr || axis->only_with.axis.empty()) continue;
    return fmt::format("{} has no effect, since it applies only with {}={}", axis_name, axis->only_with.axis,
                       join(axis->only_with.words, ","));
  }
  return axis_name + " has no effect, since no chosen case has that axis";
}

/// For what was asked for and takes no part in the run.
std::vector<std::string> warnings_about(const CaseRequest& request, const std::vector<Section>& sections,
                                        const Benchmarks& benchmarks, const std::vector<Case>& cases) {
  std::vector<AxisSetting> settings = request.axes;
  settings.insert(settings.end(), request.file_axes.begin(), request.file_axes.end());
  std::vector<std::string> warnings;
  const auto warn = [&](std::string warning) {
    if (std::ranges::count(warnings, warning) == 0) warnings.push_back(std::move(warning));
  };
  for (std::size_t index = 0; index < sections.size(); ++index) {
    if (std::ranges::find(cases, benchmarks[index], &Case::benchmark) != cases.end()) {
      settings.insert(settings.end(), sections[index].axes.begin(), sections[index].axes.end());
    } else if (request.filters.empty()) {
      warn(sections[index].benchmark + " is left out, since it takes none of the values given for one of its axes");
    }
  }
  for (const AxisSetting& setting : settings) {
    const bool used = std::ranges::any_of(cases, [&](const Case& one) { return one.axes.contains(setting.axis); });
    if (!used) warn(no_effect_warning(setting.axis, benchmarks));
  }
  return warnings;
}

}  // namespace

void require_known(const AxisSetting& setting, const Benchmarks& benchmarks) {
  std::vector<const Axis*> axes;
  for (const Benchmark* benchmark : benchmarks) {
    const Axis* axis = find_axis(benchmark->axes, setting.axis);
    if (axis != nullptr && std::ranges::count(axes, axis) == 0) axes.push_back(axis);
  }
  if (axes.empty()) refuse_axis(setting, benchmarks);
  for (const std::string_view item : split_axis_items(*axes.front(), setting.values)) {
    std::vector<std::string> refusals;
    for (const Axis* axis : axes) {
      try {
        parse_axis_item(*axis, item);
      } catch (const UsageError& error) {
        refusals.emplace_back(error.what());
      }
    }
    if (refusals.size() != axes.size()) continue;
    refusals.erase(std::ranges::unique(refusals).begin(), refusals.end());
    throw UsageError(join(refusals, "; "));
  }
}

Selection select_cases(const Catalogue& catalogue, const CaseRequest& request, std::span<const DeviceInfo> devices) {
  const std::vector<Section> sections = chosen_sections(catalogue, request);
  Benchmarks benchmarks;
  for (const Section& section : sections) benchmarks.push_back(&benchmark_named(catalogue, section.benchmark));
  for (const AxisSetting& setting : request.axes) require_known(setting, benchmarks);
  // A file's axes may be meant for benchmarks that -b has left out.
  Benchmarks all;
  for (const Benchmark& benchmark : catalogue) all.push_back(&benchmark);
  for (const AxisSetting& setting : request.file_axes) require_known(setting, all);
  const std::vector<NameFilter> filters(request.filters.begin(), request.filters.end());

  std::vector<Case> cases;
  std::unordered_set<std::string> names;
  for (std::size_t index = 0; index < sections.size(); ++index) {
    for (Fields& axes : expand_section(*benchmarks[index], sections[index], request, devices)) {
      if (request.together && !benchmarks[index]->always_together) axes.set("together", "yes");
      Case one{benchmarks[index], std::move(axes)};
      const auto [name, is_new] = names.insert(one.name());
      const auto passes = [&name = *name](const NameFilter& filter) { return filter.passes(name); };
      if (is_new && std::ranges::all_of(filters, passes)) cases.push_back(std::move(one));
    }
    if (names.size() > max_cases) {
      throw UsageError(fmt::format("the run has more than {} cases, which is the limit", max_cases));
    }
  }
  if (names.empty()) throw UsageError("no benchmark takes all of these axis values together");
  if (cases.empty() && !devices.empty()) {
    throw UsageError(fmt::format("no case matches {}: names look like {}", in_quotes(join(request.filters, "' and '")),
                                 *std::ranges::min_element(names)));
  }
  std::vector<std::string> warnings = warnings_about(request, sections, benchmarks, cases);
  return {std::move(cases), std::move(warnings)};
}

AxisSetting parse_axis_setting(std::string_view text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string_view::npos) {
    throw UsageError(fmt::format("{} is not AXIS=VALUES (write test=read,copy)", in_quotes(text)));
  }
  return {to_lower(trim(text.substr(0, equals))), std::string{trim(text.substr(equals + 1))}};
}

}  // namespace scratchmark
