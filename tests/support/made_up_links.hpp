#pragma once

#include <functional>

#include "tests/support/made_up_runs.hpp"

// Invented results of `collective`, as the ranks of a job would write them.
namespace scratchmark::test {

struct GpuPlace {
  std::uint32_t host = 0;
  std::uint32_t slot = 0;

  bool operator==(const GpuPlace&) const = default;
};

/// GB/s between two GPUs, of which the first has the lower rank.
using Wiring = std::function<double(GpuPlace, GpuPlace)>;

/// 370 GB/s within a node, and 48 between nodes.
double even_wiring(GpuPlace first, GpuPlace second);

/// The hosts are n0, n1 and so on.
struct MadeUpJob {
  std::uint32_t hosts = 1;
  std::uint32_t gpus = 8;
  Wiring wiring = even_wiring;
  /// The standard deviation of a pair's figure, as a share of it.
  double noise = 0;
  unsigned seed = 0;
  /// Between hosts, each rank meets only this many others, chosen at random. Zero is all.
  std::uint32_t rounds = 0;
  std::uint32_t first_host = 0;
  std::string id = "job-1";
  std::string started = "2026-01-01T02:10:00Z";

  /// Multiplies the pairs that `is_hit` picks. It is tried with the ends in both orders.
  void slow_down(const std::function<bool(GpuPlace, GpuPlace)>& is_hit, double factor);
  void slow_link(GpuPlace one, GpuPlace other, double factor);
  /// Its pairs within its node, or else with other nodes.
  void slow_gpu(GpuPlace gpu, bool within, double factor);
  void slow_node(std::uint32_t host, bool within, double factor);

  /// A file of `--test pairs` for each host.
  [[nodiscard]] std::vector<ResultFile> pairs() const;
  /// A file of an all-reduce at 1 MiB and 1 GiB for each host, with this figure at the larger.
  [[nodiscard]] std::vector<ResultFile> all_reduce(double gbps) const;
};

/// A file for each device, as processes that see only their own GPU write them.
std::vector<ResultFile> split_by_rank(const std::vector<ResultFile>& files);

}  // namespace scratchmark::test
