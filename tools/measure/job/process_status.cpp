#include "tools/measure/job/process_status.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "common/text.hpp"

namespace scratchmark {
namespace {

/// The first line of both files. A release that changes their layout changes this.
constexpr std::string_view layout = "scratchmark-rendezvous 1";

using Lines = std::vector<std::string>;

// A list is one line. Its items are host names, device ids and numbers, none of which holds a comma.
std::vector<std::string> items_of(std::string_view line) {
  if (line.empty()) return {};
  const std::vector<std::string_view> items = split(line, ',');
  return {items.begin(), items.end()};
}

std::uint64_t number_in(std::string_view digits, int base = 10) {
  std::uint64_t number = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), number, base);
  return number;
}

Lines printable_lines(Lines lines) {
  for (std::string& line : lines) line = printable(line);
  return lines;
}

}  // namespace

Lines to_lines(const ProcessStatus& status) {
  const Holdup holdup = status.diagnosis.holdup.value_or(Holdup{});
  Lines steps;
  for (const std::uint64_t count : status.steps) steps.push_back(std::to_string(count));
  return printable_lines({std::string{layout}, status.token, std::to_string(status.beat), status.leader, status.host,
                          status.node, join(status.devices, ","), status.library, status.work, join(steps, ","),
                          status.error, status.stopped, holdup.text, join(holdup.hosts, ","),
                          status.diagnosis.is_final ? "final" : "open"});
}

std::optional<ProcessStatus> status_from(const Lines& lines) {
  if (lines.size() != to_lines(ProcessStatus{}).size() || lines.front() != layout) return std::nullopt;
  auto line = lines.begin();
  const auto next = [&] { return *++line; };
  ProcessStatus status{next(), number_in(next()), next(), next(), next(), items_of(next()), next(), next()};
  for (const std::string& count : items_of(next())) status.steps.push_back(number_in(count));
  status.error = next();
  status.stopped = next();
  if (const Holdup holdup{next(), items_of(next())}; !holdup.text.empty()) status.diagnosis.holdup = holdup;
  status.diagnosis.is_final = next() == "final";
  return status;
}

Roster JobMembers::roster_for(std::size_t process) const {
  Roster roster{.job = processes.front().token, .ranks = {}, .id = id};
  for (std::size_t index = 0; index < processes.size(); ++index) {
    if (index == process) roster.first_local = roster.size();
    for (const std::string& device : processes[index].devices) roster.ranks.push_back({processes[index].host, device});
  }
  return roster;
}

Lines to_lines(const JobMembers& members) {
  Lines lines{std::string{layout}, ""};
  for (const char byte : members.id.bytes) lines.back() += fmt::format("{:02x}", static_cast<unsigned char>(byte));
  for (const ProcessStatus& process : members.processes)
    lines.insert(lines.end(), {process.token, process.host, join(process.devices, ",")});
  return printable_lines(std::move(lines));
}

std::optional<JobMembers> members_from(const Lines& lines) {
  JobMembers members;
  auto& id = members.id.bytes;
  if (lines.size() % 3 != 2 || lines[0] != layout || lines[1].size() != 2 * id.size()) return std::nullopt;
  for (std::size_t index = 0; index < id.size(); ++index)
    id.at(index) = static_cast<char>(number_in(lines[1].substr(2 * index, 2), 16));
  for (std::size_t line = 2; line < lines.size(); line += 3)
    members.processes.push_back({.token = lines[line], .host = lines[line + 1], .devices = items_of(lines[line + 2])});
  return members;
}

}  // namespace scratchmark
