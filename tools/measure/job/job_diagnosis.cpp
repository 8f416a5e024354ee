#include "tools/measure/job/job_diagnosis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "common/text.hpp"
#include "tools/fleet/host_list.hpp"

namespace scratchmark {
namespace {

constexpr std::uint64_t silent_readings = 10;
/// A file server can stall for seconds, so only this long a silence ends the job, unless an error bears it out.
constexpr double lost_seconds = 20;

/// Before the meeting only the launcher's numbers are known, which count processes and not GPUs.
std::string name_of(const JobView& view, std::size_t process) {
  const std::string host = view.processes[process].status.value_or(ProcessStatus{}).host;
  if (view.members == nullptr) return fmt::format("rank {} ({})", process, host);
  std::size_t first = 0;
  for (std::size_t index = 0; index < process; ++index) first += view.members->processes[index].devices.size();
  const std::vector<std::string>& devices = view.members->processes[process].devices;
  if (devices.size() == 1) return fmt::format("rank {} ({} {})", first, host, devices.front());
  return fmt::format("the process of ranks {} to {} ({})", first, first + devices.size() - 1, host);
}

/// Names the processes that have come and meet the condition.
std::optional<Holdup> blame(const JobView& view, const std::predicate<const ObservedProcess&> auto& is_to_blame,
                            std::string_view of_one, std::string_view of_several) {
  std::vector<std::string> names;
  std::set<std::string> hosts;
  for (std::size_t index = 0; index < view.processes.size(); ++index) {
    const ObservedProcess& process = view.processes[index];
    if (!process.status || !is_to_blame(process)) continue;
    names.push_back(name_of(view, index));
    hosts.insert(process.status->host);
  }
  if (names.empty()) return std::nullopt;
  return Holdup{fmt::format("{} {}", first_few(names), names.size() == 1 ? of_one : of_several),
                {hosts.begin(), hosts.end()}};
}

std::optional<Diagnosis> silence(const JobView& view, bool has_error) {
  std::uint64_t longest = 0;
  const auto is_silent = [&](const ObservedProcess& process) {
    if (!process.status->stopped.empty() || process.unchanged_readings < silent_readings) return false;
    longest = std::max(longest, process.unchanged_readings);
    return true;
  };
  const std::optional<Holdup> holdup =
      blame(view, is_silent, "has gone silent: it has died, or is frozen or cut off from the rendezvous folder",
            "have gone silent: they have died, or are frozen or cut off from the rendezvous folder");
  if (!holdup) return std::nullopt;
  const bool is_long = static_cast<double>(longest) * view.reading_seconds >= lost_seconds;
  const bool is_anyone_waiting = view.idle_seconds >= lost_seconds / 2;
  return Diagnosis{holdup, has_error || (is_long && is_anyone_waiting)};
}

/// A process that stopped because of another passes the blame on.
std::optional<Diagnosis> departure(const JobView& view) {
  for (std::size_t index = 0; index < view.processes.size(); ++index) {
    const std::optional<ProcessStatus>& status = view.processes[index].status;
    if (!status || status->stopped.empty()) continue;
    if (status->diagnosis.is_final) return status->diagnosis;
    return Diagnosis{Holdup{fmt::format("{} has stopped: {}", name_of(view, index), status->stopped),
                            status->diagnosis.holdup.value_or(Holdup{"", {status->host}}).hosts},
                     true};
  }
  return std::nullopt;
}

/// Final only after the time in which a dead process, the likelier cause, would have been noticed.
std::optional<Diagnosis> errors(const JobView& view) {
  std::vector<std::string> texts;
  std::set<std::string> hosts;
  std::uint64_t longest = 0;
  for (const ObservedProcess& process : view.processes) {
    if (!process.status || process.status->error.empty()) continue;
    texts.push_back(process.status->error);
    hosts.insert(process.status->host);
    longest = std::max(longest, process.readings_with_error);
  }
  if (texts.empty()) return std::nullopt;
  // One rank's error spreads to its peers, and nothing tells which came first.
  if (hosts.size() > 1) hosts.clear();
  return Diagnosis{Holdup{first_few(texts), {hosts.begin(), hosts.end()}}, longest > silent_readings + 2};
}

std::optional<Holdup> absence(const JobView& view) {
  std::vector<std::string> absent;
  std::set<std::string> present_hosts;
  std::map<std::string, std::uint64_t> awaited;
  for (const auto& [node, processes] : view.layout) awaited[node] = processes;
  for (std::size_t index = 0; index < view.processes.size(); ++index) {
    const std::optional<ProcessStatus>& status = view.processes[index].status;
    if (!status) {
      absent.push_back(std::to_string(index));
      continue;
    }
    present_hosts.insert(status->host);
    if (const auto node = awaited.find(status->node); node != awaited.end() && --node->second == 0) awaited.erase(node);
  }
  if (absent.empty()) return std::nullopt;
  std::vector<std::string> nodes;
  nodes.reserve(awaited.size());
  for (const auto& [node, count] : awaited) nodes.push_back(node);
  const std::string where =
      nodes.empty() ? fmt::format("the others are on {}", first_few({present_hosts.begin(), present_hosts.end()}))
                    : fmt::format("expected on {}", first_few(nodes));
  const bool is_one = absent.size() == 1;
  return Holdup{fmt::format("{} {} {} not come to the rendezvous ({})", is_one ? "rank" : "ranks", first_few(absent),
                            is_one ? "has" : "have", where),
                nodes};
}

std::optional<Holdup> disagreement(const JobView& view) {
  const ProcessStatus leader = view.processes.front().status.value_or(ProcessStatus{});
  for (std::size_t index = 1; index < view.processes.size() && !leader.devices.empty(); ++index) {
    const std::optional<ProcessStatus>& status = view.processes[index].status;
    if (!status || status->devices.empty()) continue;
    if (status->library != leader.library) {
      return Holdup{fmt::format("{} has {}, and {} has {}", name_of(view, index), status->library, name_of(view, 0),
                                leader.library)};
    }
    if (status->work != leader.work) {
      return Holdup{fmt::format("{} has other cases or sampling options than {}, or is another version of scratchmark",
                                name_of(view, index), name_of(view, 0))};
    }
  }
  return std::nullopt;
}

Diagnosis before_the_meeting(const JobView& view) {
  if (auto holdup = disagreement(view)) return {std::move(holdup), true};
  if (auto holdup = absence(view)) return {std::move(holdup)};
  const auto is_unready = [](const ObservedProcess& process) { return process.status->devices.empty(); };
  return {blame(view, is_unready, "is still opening its devices", "are still opening their devices")};
}

Diagnosis after_the_meeting(const JobView& view) {
  std::vector<std::uint64_t> steps;
  for (std::size_t index = 0; index < view.processes.size(); ++index) {
    std::vector<std::uint64_t> own = view.processes[index].status.value_or(ProcessStatus{}).steps;
    own.resize(view.members->processes[index].devices.size());
    steps.insert(steps.end(), own.begin(), own.end());
  }
  return {find_laggards(view.members->roster_for(0), steps)};
}

}  // namespace

Diagnosis diagnose_job(const JobView& view) {
  const std::optional<Diagnosis> failed = errors(view);
  const std::optional<Diagnosis> departed = departure(view);
  if (const auto silent = silence(view, failed || departed)) return *silent;
  if (departed) return *departed;
  if (failed) return *failed;
  return view.members == nullptr ? before_the_meeting(view) : after_the_meeting(view);
}

Diagnosis follow_leader(const JobView& view) {
  const std::optional<ProcessStatus>& leader = view.processes.front().status;
  if (!leader) {
    // Slurm puts rank 0 on the first node.
    std::vector<std::string> nodes;
    if (!view.layout.empty()) nodes.push_back(view.layout.front().node);
    return {Holdup{fmt::format("rank 0 has not come to the rendezvous{}, or does not share its folder",
                               nodes.empty() ? "" : fmt::format(" (expected on {})", nodes.front())),
                   nodes}};
  }
  if (leader->diagnosis.is_final) return leader->diagnosis;
  if (const auto departed = departure(view)) return *departed;
  return silence(view, false).value_or(leader->diagnosis);
}

std::vector<NodeTasks> slurm_layout(std::string_view nodes, std::string_view tasks, std::uint64_t processes) {
  std::vector<NodeTasks> layout;
  std::uint64_t total = 0;
  try {
    const std::vector<std::string> names = expand_host_list(nodes);
    auto name = names.begin();
    for (const std::string_view item : split(tasks, ',')) {
      const std::size_t repeat = item.find("(x");
      const std::uint64_t count = parse_count(item.substr(0, repeat));
      std::uint64_t times = repeat == std::string_view::npos ? 1 : parse_count(split(item.substr(repeat + 2), ')')[0]);
      for (; times != 0 && name != names.end(); --times, total += count) layout.push_back({*name++, count});
    }
  } catch (const UsageError&) {
    return {};
  }
  if (total != processes) layout.clear();
  return layout;
}

}  // namespace scratchmark
