#include "tools/measure/accept/stages.hpp"

namespace scratchmark::accept {

std::span<const StagePlan> stage_plans() {
  using enum Stage;
  // The presets have these cases too, so that their files can be baselines.
  static const std::vector<StagePlan> plans{
      {.stage = selftest, .name = "selftest"},
      {.stage = memory,
       .name = "memory",
       .sections = {{"bandwidth", {{"test", "read,write,copy"}, {"mode", "sequential"}}},
                    {"stream", {{"test", "triad"}, {"type", "double"}}}},
       .has_floors = true,
       .is_compared = true},
      {.stage = arithmetic, .name = "arithmetic", .sections = {{"compute"}}, .has_floors = true, .is_compared = true},
      {.stage = units, .name = "units", .sections = {{"units"}}},
      {.stage = host_link,
       .name = "host-link",
       .sections = {{"transfer", {{"direction", "to-device,to-host"}, {"memory", "pinned"}, {"engine", "copy"}}}},
       .has_floors = true,
       .size = 32 * MiB,
       .in_turn = true},
      {.stage = peer_links,
       .name = "peer-links",
       .sections = {{"transfer", {{"direction", "peer"}, {"engine", "copy"}}}},
       .has_floors = true,
       .size = 32 * MiB,
       .in_turn = true,
       .needs_peers = true},
      {.stage = collectives,
       .name = "collectives",
       .sections = {{"collective", {{"test", "all-reduce,pairs"}}}},
       .has_floors = true,
       .size = 128 * MiB,
       .buffers = 256,
       .needs_peers = true,
       .is_read_once = true},
      {.stage = memtest, .name = "memtest", .sections = {{"memtest"}}, .is_read_once = true},
      {.stage = burn,
       .name = "burn",
       .sections = {{"burn"}},
       .has_floors = true,
       .is_compared = true,
       .is_read_once = true},
      {.stage = health, .name = "health"}};
  return plans;
}

}  // namespace scratchmark::accept
