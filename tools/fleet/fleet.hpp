#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "tools/fleet/link_blame.hpp"
#include "tools/fleet/peer_estimate.hpp"
#include "tools/health/changes.hpp"
#include "tools/health/device_health.hpp"

// Compares each device of a cluster with its peers: the other devices of its model and partition mode.
namespace scratchmark {

/// Ordered worst first.
enum class FleetVerdict : std::uint8_t {
  wrong_data,
  faulty,
  outlier,
  missing,
  failed,
  incomplete,
  unreadable,
  skipped,
  stale,
  shared,
  undecided,
  unsure,
  no_peers,
  ok
};

inline constexpr std::array all_fleet_verdicts{
    FleetVerdict::wrong_data, FleetVerdict::faulty,     FleetVerdict::outlier,    FleetVerdict::missing,
    FleetVerdict::failed,     FleetVerdict::incomplete, FleetVerdict::unreadable, FleetVerdict::skipped,
    FleetVerdict::stale,      FleetVerdict::shared,     FleetVerdict::undecided,  FleetVerdict::unsure,
    FleetVerdict::no_peers,   FleetVerdict::ok};

/// `evidence` must not be empty, and must be sorted worst first. A slow device is an outlier, whatever fault explains
/// that.
FleetVerdict verdict_on(std::span<const Evidence> evidence);

/// "wrong-data".
std::string_view to_string(FleetVerdict verdict);

/// One device's figure for a case.
struct PeerReading {
  const Figure* figure = nullptr;
  const CardRun* card = nullptr;
  /// The relative difference from the peers' median. Negative if it is worse.
  double gain = 0;
  bool is_outlier = false;
};

/// One case on the devices of a group.
struct PeerCase {
  const StoredCase* stored_case = nullptr;
  /// For a peer-to-peer copy, the id of the source devices, since the links within a node differ. Otherwise empty.
  std::string from{};
  /// Ordered worst first.
  std::vector<PeerReading> readings{};
  Threshold threshold{};
  /// The drop beyond which a device is an outlier.
  double limit = 0;

  /// The reading at the median, or the next better one.
  [[nodiscard]] const PeerReading& typical() const;
};

/// A setting in which some devices differ from most of their group.
struct OddSetting {
  /// From the usual value to theirs.
  Change change;
  std::vector<std::string> hosts{};
  std::size_t devices = 0;
};

struct PeerGroup {
  std::string model;
  std::size_t devices = 0;
  std::vector<PeerCase> cases{};
  std::vector<OddSetting> odd_settings{};
};

/// What some slow pairs have in common.
struct LinkFault {
  Blame blame;
  const StoredCase* stored_case = nullptr;
  /// Null unless the suspect is a link or a GPU.
  const DeviceRecord* device = nullptr;
  /// The far end of a link or a route.
  std::string peer_host{};
  std::string peer_device{};
};

/// The verdict on a device, a host, a file, a link or the ranks of a job.
struct FleetEntry {
  FleetVerdict verdict = FleetVerdict::ok;
  std::string host{};
  std::string file{};
  /// Null unless it is the entry of a device.
  const CardRun* card = nullptr;
  /// The case that failed, or else the one that is worst against the peers.
  const Figure* figure = nullptr;
  /// Holds the expected value instead if the case is compared with that.
  std::optional<double> peers_median{};
  std::size_t slow_cases = 0;
  std::size_t compared_cases = 0;
  std::string cause{};
  /// Sorted worst first. Empty for a missing host, an unreadable file and the like.
  std::vector<Evidence> evidence{};
  /// What an entry about links or a job is about: "n1 cuda:0 to n2 cuda:3". Otherwise empty.
  std::string subject{};
  std::optional<LinkFault> link{};

  /// The relative change in the value: positive for a higher rate, and also for a longer time.
  [[nodiscard]] std::optional<double> change() const;
  /// Whether it makes the exit code nonzero.
  [[nodiscard]] bool is_problem() const { return verdict <= FleetVerdict::undecided; }
  /// Whether its host should be drained. Both ends of a slow path through the network are fast with other hosts.
  [[nodiscard]] bool blames_host() const {
    return verdict <= FleetVerdict::incomplete && (!link || link->peer_host.empty() || link->peer_host == host);
  }
};

struct Fleet {
  GateRules rules;
  std::vector<PeerGroup> groups{};
  std::vector<FleetEntry> entries{};
  std::vector<PairMatrix> pair_matrices{};
  /// Informational. They do not affect the exit code.
  std::vector<std::string> notes{};
  /// The health data that the drivers did not expose.
  std::set<std::string> unseen{};
  std::size_t hosts = 0;
  /// The names that the scheduler uses. All pass is_plain_host_name().
  std::vector<std::string> bad_hosts{};

  [[nodiscard]] std::size_t count(FleetVerdict verdict) const;
  [[nodiscard]] std::size_t devices() const;
  [[nodiscard]] ExitCode exit_code() const;
};

/// Whether a device must have run the cases that most of its peers have.
enum class SameCases : std::uint8_t { in_latest_job, in_any_run, optional };

/// An entry for each device that is still in its slot, and for each problem of the collectives, worst first.
Fleet judge_devices(const CardRuns& runs, const GateRules& rules, const AxisSchema& schema, SameCases same_cases);

/// The worst first, and then by host.
void sort_entries(Fleet& fleet);

}  // namespace scratchmark
