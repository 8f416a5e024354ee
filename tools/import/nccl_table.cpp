#include "tools/import/nccl_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "common/error.hpp"
#include "common/text.hpp"
#include "common/units.hpp"
#include "tools/import/log_lines.hpp"
#include "tools/import/pattern.hpp"

namespace scratchmark::imports {
namespace {

std::vector<std::string> words_in(std::string_view text) {
  std::string spaced = to_lower(text);
  std::ranges::replace(spaced, '\t', ' ');
  std::vector<std::string> words;
  for (const std::string_view word : split(spaced, ' ')) {
    if (!word.empty()) words.emplace_back(word);
  }
  return words;
}

/// Later versions count the wrong elements. Earlier ones give the largest error, which rccl-tests marks if too large.
bool shows_wrong_values(const std::string& cell) {
  if (cell.ends_with('*') || cell.ends_with("nan") || cell.ends_with("inf")) return true;
  return cell != "n/a" && number_from(cell) >= 1;
}

}  // namespace

NcclTable::NcclTable(std::string_view header, bool only_in_place) : only_in_place_{only_in_place} {
  const std::vector<std::string> columns = words_in(header.substr(1));
  std::size_t first_time = 0;
  for (std::size_t index = 1; index < columns.size(); ++index) {
    const std::string& name = columns[index];
    if (name == "root") has_root_column_ = true;
    if (name == "cputime") has_host_times_ = true;
    if (name == "algbw") {
      if (placements_.empty()) first_time = index - 1;
      placements_.push_back({index - 1 - first_time});
    } else if ((name == "#wrong" || name == "error" || name == "res") && !placements_.empty()) {
      placements_.back().errors = index - first_time;
    }
  }
  const auto is_whole = [](const Placement& one) { return one.errors > one.time + 2; };
  if (placements_.empty() || placements_.size() > 2 || !std::ranges::all_of(placements_, is_whole))
    throw UsageError("the table's header does not have time, algbw, busbw and errors once or twice");
  if (columns.front() == "bytes") microseconds_per_unit_ = 1000;
}

std::optional<NcclRow> NcclTable::row_from(std::string_view text) const {
  static const Pattern operation{R"(^[a-z]\w*$)"};
  const std::vector<std::string> words = words_in(text);
  // After the size, the count and the type. Some collectives leave the operation blank.
  std::size_t next = 3;
  if (words.size() <= next + placements_.back().errors) return std::nullopt;
  NcclRow row{.size = parse_count(words[0]), .type = words[2]};
  if (operation.find(words[next])) row.operation = words[next++];
  if (row.operation == "none") row.operation.clear();
  if (has_root_column_) row.has_root = number_from(words[next++]) >= 0;
  const std::span cells = std::span{words}.subspan(next);
  if (cells.size() <= placements_.back().errors) return std::nullopt;
  for (const auto& [time, errors] : placements_) {
    row.timings.push_back({.in_place = only_in_place_ || !row.timings.empty(),
                           .microseconds = microseconds_per_unit_ * number_from(cells[time]),
                           .algorithm_gbps = number_from(cells[time + 1]),
                           .bus_gbps = number_from(cells[time + 2]),
                           .is_wrong = shows_wrong_values(cells[errors])});
  }
  return row;
}

}  // namespace scratchmark::imports
