#include "tools/fleet/host_inventory.hpp"

#include <fmt/core.h>

#include "common/text.hpp"
#include "tools/fleet/host_list.hpp"

namespace scratchmark {
namespace {

constexpr std::size_t max_named = 5;

/// "n1" for "n1.example.org". An IP address has no shorter form.
std::string short_name(const std::string& host) {
  return host.find_first_not_of("0123456789.") == std::string::npos ? host : host.substr(0, host.find('.'));
}

}  // namespace

HostInventory::HostInventory(std::vector<std::string> expected_hosts) : expected_{std::move(expected_hosts)} {
  for (std::size_t place = 0; place < expected_.size(); ++place) {
    const std::string name = to_lower(expected_[place]);
    by_name_.emplace(name, place);
    by_label_.emplace(short_name(name), place);
  }
}

std::string HostInventory::why_too_old(const RunRecord& run) const {
  return run.started.empty() ? "its run has no date to compare with --since"
                             : fmt::format("its latest run is from {}, {}", run.started, cut_off_);
}

void HostInventory::ignore_old_run(const RunRecord& run, std::string_view why) {
  cut_off_ = why;
  const std::string* expected = expected_as(run.host);
  RunRecord& latest = too_old_.try_emplace(to_lower(expected != nullptr ? *expected : run.host), run).first->second;
  if (run.started > latest.started) latest = run;
}

const std::string* HostInventory::expected_as(const std::string& host) const {
  const std::string name = to_lower(host);
  for (const auto& [places, key] :
       {std::pair{&by_name_, name}, std::pair{&by_name_, short_name(name)}, std::pair{&by_label_, name}}) {
    if (const auto found = places->find(key); found != places->end()) return &expected_[found->second];
  }
  return nullptr;
}

void HostInventory::check_earlier_hosts(const Nodes& present, Fleet& fleet) const {
  for (const auto& [key, run] : too_old_) {
    if (present.contains(key)) continue;
    fleet.entries.push_back({.verdict = FleetVerdict::missing, .host = run.host, .cause = why_too_old(run)});
  }
}

void HostInventory::check_expected_hosts(const Nodes& present, Fleet& fleet) const {
  std::set<const std::string*> found_hosts;
  std::vector<std::string> unexpected;
  for (const auto& [key, host] : present) {
    if (*found_hosts.insert(expected_as(key)).first == nullptr) unexpected.push_back(host.name);
  }
  for (const std::string& host : expected_) {
    if (found_hosts.contains(&host)) continue;
    const auto old = too_old_.find(to_lower(host));
    fleet.entries.push_back(
        {.verdict = FleetVerdict::missing,
         .host = host,
         .cause = old == too_old_.end() ? "no readable file is from this host" : why_too_old(old->second)});
  }
  if (!unexpected.empty()) {
    fleet.notes.push_back(
        fmt::format("Judged, though not among the expected hosts: {}.", join_truncated(unexpected, max_named)));
  }
}

void HostInventory::list_bad_hosts(const Nodes& present, Fleet& fleet) const {
  // Slurm uses a node's short name, which is ambiguous if the hosts are in several domains.
  std::set<std::string> domains;
  for (const auto& [key, host] : present) {
    if (const std::size_t end = short_name(key).size(); end < key.size()) domains.insert(key.substr(end));
  }
  std::set<std::string> bad;
  std::set<std::string> refused;
  for (const FleetEntry& entry : fleet.entries) {
    if (!entry.blames_host()) continue;
    const std::string* expected = expected_as(entry.host);
    const std::string& fallback = domains.size() == 1 ? short_name(entry.host) : entry.host;
    const std::string& name = expected != nullptr ? *expected : fallback;
    if (is_plain_host_name(entry.host) && is_plain_host_name(name)) {
      bad.insert(name);
    } else if (!entry.host.empty()) {
      refused.insert(in_quotes(entry.host));
    }
  }
  fleet.bad_hosts = {bad.begin(), bad.end()};
  if (!refused.empty()) {
    fleet.notes.push_back(fmt::format("Left out of the list of bad hosts, since it is not a plain host name: {}.",
                                      join_truncated({refused.begin(), refused.end()}, max_named)));
  }
}

void HostInventory::conclude(const Nodes& present, Fleet& fleet) const {
  if (expected_.empty()) {
    check_earlier_hosts(present, fleet);
  } else {
    check_expected_hosts(present, fleet);
  }
  list_bad_hosts(present, fleet);
}

}  // namespace scratchmark
