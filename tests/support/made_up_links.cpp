#include "tests/support/made_up_links.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "common/units.hpp"

namespace scratchmark::test {
namespace {

std::vector<ResultFile> empty_files(const MadeUpJob& job, const std::string& test) {
  std::vector<ResultFile> files;
  for (std::uint32_t host = job.first_host; host < job.first_host + job.hosts; ++host) {
    ResultFile& file = files.emplace_back(ResultFile{
        .complete = true,
        .run = {fmt::format("n{}", host), job.started, {"scratchmark", "-b", "collective", "--test", test}, "0.1.0"}});
    if (job.hosts > 1) file.run.properties.set("rank", host - job.first_host);
    for (std::uint32_t slot = 0; slot < job.gpus; ++slot) {
      file.devices.push_back({fmt::format("cuda:{}", slot),
                              "cuda",
                              "Model X",
                              fmt::format("GPU-n{}-{}", host, slot),
                              4000,
                              {{"pci_address", fmt::format("0000:0{}:00.0", slot + 1)}}});
    }
  }
  return files;
}

Result result_of(const MadeUpJob& job, std::uint32_t rank, const std::string& test, std::uint64_t size, double value) {
  Result result = made_up_result("collective", {{"test", test}, {"size", size}}, value);
  result.device = fmt::format("cuda:{}", rank % job.gpus);
  result.resolved = {{"rank", rank}, {"ranks", job.hosts * job.gpus}, {"job", job.id}};
  result.traits = Traits{.operation = test, .curve = "size", .scatter = Scatter::link};
  return result;
}

/// Whether each pair is measured, by the lower rank times the ranks plus the higher.
std::vector<bool> schedule_of(const MadeUpJob& job, std::mt19937& random) {
  const std::size_t ranks = std::size_t{job.hosts} * job.gpus;
  std::vector<bool> meets(ranks * ranks, job.rounds == 0);
  std::vector<std::size_t> order(ranks);
  std::iota(order.begin(), order.end(), 0);
  for (std::uint32_t round = 0; round < job.rounds; ++round) {
    std::ranges::shuffle(order, random);
    for (std::size_t seat = 0; seat + 1 < ranks; seat += 2)
      meets[(std::min(order[seat], order[seat + 1]) * ranks) + std::max(order[seat], order[seat + 1])] = true;
  }
  return meets;
}

}  // namespace

double even_wiring(GpuPlace first, GpuPlace second) { return first.host == second.host ? 370 : 48; }

void MadeUpJob::slow_down(const std::function<bool(GpuPlace, GpuPlace)>& is_hit, double factor) {
  wiring = [before = wiring, is_hit, factor](GpuPlace first, GpuPlace second) {
    return before(first, second) * (is_hit(first, second) || is_hit(second, first) ? factor : 1);
  };
}

void MadeUpJob::slow_link(GpuPlace one, GpuPlace other, double factor) {
  slow_down([=](GpuPlace own, GpuPlace peer) { return own == one && peer == other; }, factor);
}

void MadeUpJob::slow_gpu(GpuPlace gpu, bool within, double factor) {
  slow_down([=](GpuPlace own, GpuPlace peer) { return own == gpu && (peer.host == own.host) == within; }, factor);
}

void MadeUpJob::slow_node(std::uint32_t host, bool within, double factor) {
  slow_down([=](GpuPlace own, GpuPlace peer) { return own.host == host && (peer.host == host) == within; }, factor);
}

std::vector<ResultFile> MadeUpJob::pairs() const {
  std::mt19937 random{seed};
  std::normal_distribution normal;
  const std::uint32_t ranks = hosts * gpus;
  const std::vector<bool> meets = schedule_of(*this, random);
  std::vector<ResultFile> files = empty_files(*this, "pairs");
  std::vector<std::vector<LinkResult>> links(ranks);
  const auto link_to = [&](std::uint32_t rank, double value) {
    return LinkResult{rank, files[rank / gpus].run.host, files[rank / gpus].devices[rank % gpus].id, value};
  };
  for (std::uint32_t low = 0; low < ranks; ++low) {
    for (std::uint32_t high = low + 1; high < ranks; ++high) {
      if (low / gpus != high / gpus && !meets[(std::size_t{low} * ranks) + high]) continue;
      const double value = wiring({first_host + (low / gpus), low % gpus}, {first_host + (high / gpus), high % gpus}) *
                           (1 + (noise * normal(random)));
      links[low].push_back(link_to(high, value));
      links[high].push_back(link_to(low, value));
    }
  }
  for (std::uint32_t rank = 0; rank < ranks; ++rank) {
    std::vector<double> values(links[rank].size());
    std::ranges::transform(links[rank], values.begin(), &LinkResult::value);
    files[rank / gpus].results.emplace_back(result_of(*this, rank, "pairs", GiB, median(values))).links =
        std::move(links[rank]);
  }
  return files;
}

std::vector<ResultFile> MadeUpJob::all_reduce(double gbps) const {
  std::vector<ResultFile> files = empty_files(*this, "all-reduce");
  for (std::uint32_t rank = 0; rank < hosts * gpus; ++rank) {
    files[rank / gpus].results.push_back(result_of(*this, rank, "all-reduce", MiB, gbps / 10));
    files[rank / gpus].results.push_back(result_of(*this, rank, "all-reduce", GiB, gbps));
  }
  return files;
}

std::vector<ResultFile> split_by_rank(const std::vector<ResultFile>& files) {
  std::vector<ResultFile> split;
  for (const ResultFile& file : files) {
    for (const DeviceRecord& device : file.devices) {
      ResultFile& own = split.emplace_back(ResultFile{file.complete, file.run, {device}});
      own.run.properties.set("rank", split.size() - 1);
      own.devices.front().id = "cuda:0";
      for (const Result& result : file.results) {
        if (result.device != device.id) continue;
        own.results.emplace_back(result).device = "cuda:0";
        for (LinkResult& link : own.results.back().links) link.device = "cuda:0";
      }
    }
  }
  return split;
}

}  // namespace scratchmark::test
