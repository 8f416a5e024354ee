#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "common/result.hpp"

// Results that the ranks of a job measured together, so that no figure is one device's own.
namespace scratchmark {

inline constexpr std::string_view collective_benchmark_name = "collective";

/// What the results of one job's ranks say about the job.
struct CollectiveJob {
  struct Peer {
    std::string host;
    std::string device;
  };

  std::string id;
  std::uint64_t ranks = 0;
  /// By rank, as the links of other ranks name them. A rank is here even if its own file is lost.
  std::map<std::uint32_t, Peer> peers{};
};

/// One rank's part in a collective.
struct RankFigure {
  struct Link {
    std::uint32_t rank = 0;
    double value = 0;
  };

  const CollectiveJob* job = nullptr;
  std::uint64_t rank = 0;
  std::vector<Link> links{};
};

/// Owns the jobs, so that a million links need not each hold their peer's names.
class CollectiveJobs {
 public:
  /// Null unless the result names its job and rank.
  const RankFigure* add(const Result& result);

 private:
  std::unordered_map<std::string, CollectiveJob> jobs_;
  std::deque<RankFigure> figures_;
};

/// Finds the devices of a file that ran nothing but collectives. Such a file lies beside a host's ordinary one, and
/// says little about the device itself.
class CollectiveScan {
 public:
  CollectiveScan() = default;
  explicit CollectiveScan(const ResultFile& file);

  void see(const Result& result);

  /// For a device without results, as after a rank that never came, the run's command line decides.
  [[nodiscard]] bool ran_only_collectives(const RunRecord& run, const std::string& device) const;

 private:
  std::unordered_map<std::string, bool> only_collectives_;
};

}  // namespace scratchmark
