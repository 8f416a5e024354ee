#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The table of nccl-tests and rccl-tests, whose columns have changed with the years and depend on the options.
namespace scratchmark::imports {

/// The columns of one placement.
struct NcclTiming {
  bool in_place = false;
  double microseconds = 0;
  double algorithm_gbps = 0;
  double bus_gbps = 0;
  bool is_wrong = false;
};

struct NcclRow {
  std::uint64_t size = 0;
  std::string type{};
  /// Empty if the collective reduces nothing.
  std::string operation{};
  bool has_root = false;
  std::vector<NcclTiming> timings{};
};

class NcclTable {
 public:
  /// `header` is the line with "algbw". `only_in_place` is from the title above it. Throws UsageError.
  NcclTable(std::string_view header, bool only_in_place);

  /// Nothing if the text is not yet a whole row. Throws UsageError for a row that does not fit the header.
  [[nodiscard]] std::optional<NcclRow> row_from(std::string_view text) const;

  [[nodiscard]] bool has_root_column() const { return has_root_column_; }
  /// With -C 1, the time is the host's, and does not give the bandwidth.
  [[nodiscard]] bool has_host_times() const { return has_host_times_; }

 private:
  /// Positions among the columns from the first time on.
  struct Placement {
    std::size_t time = 0;
    std::size_t errors = 0;
  };

  std::vector<Placement> placements_;
  bool only_in_place_;
  bool has_root_column_ = false;
  bool has_host_times_ = false;
  /// Before 2019, times were in milliseconds.
  double microseconds_per_unit_ = 1;
};

}  // namespace scratchmark::imports
