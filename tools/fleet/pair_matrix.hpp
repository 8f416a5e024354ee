#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tools/results/run_set.hpp"

// The bandwidth between pairs of GPUs, put together from the results of their ranks.
namespace scratchmark {

/// A GPU with a result of its own.
struct PairGpu {
  const CardRun* card = nullptr;
  /// An index into PairMatrix::hosts.
  std::uint32_t host = 0;
  /// Its place in its host. GPUs in the same slot of two hosts are taken to be wired alike, and to share a rail.
  std::uint32_t slot = 0;
  /// Equal for GPUs of one model.
  std::uint32_t model = 0;
  /// Equal for the GPUs of hosts whose slots correspond.
  std::uint32_t layout = 0;
};

struct MeasuredPair {
  /// Indices into PairMatrix::gpus.
  std::uint32_t first = 0;
  std::uint32_t second = 0;
  /// The lower of the two ranks' figures.
  double value = 0;
  /// What healthy pairs of its kind reach. Zero if there are none to compare it with.
  double expected = 0;

  [[nodiscard]] bool is_judged() const { return expected > 0; }
  [[nodiscard]] double ratio() const { return value / expected; }
};

/// The pairs of one scope: within nodes, or between them. The two are never compared.
struct PairSet {
  std::vector<MeasuredPair> pairs{};
  /// The relative drop that chance explains in one pair.
  double noise = 0;
  /// The drop beyond which one pair is slow.
  double limit = 0;

  [[nodiscard]] bool is_slow(const MeasuredPair& pair) const { return pair.is_judged() && pair.ratio() < 1 - limit; }
};

/// Ranks of a job whose own result is absent.
struct AbsentRanks {
  /// Empty if no link names it.
  std::string host;
  std::uint64_t count = 0;
  std::uint64_t of_ranks = 0;
};

/// The latest figure of each pair at one size, which may come from several jobs.
struct PairMatrix {
  const StoredCase* stored_case = nullptr;
  /// Sorted by name.
  std::vector<std::string> hosts{};
  /// Sorted by host and slot.
  std::vector<PairGpu> gpus{};
  PairSet within{};
  PairSet between{};
  std::vector<AbsentRanks> absent{};

  /// "n042 cuda:3", with its PCI address if the host has several GPUs of that id.
  [[nodiscard]] std::string label(std::uint32_t gpu) const;
};

/// A matrix for each size that is the largest of some rank. Smaller ones measure latency more than the link. The pairs
/// of a GPU that another process used are left out.
std::vector<PairMatrix> pair_matrices(const CardRuns& cards);

}  // namespace scratchmark
