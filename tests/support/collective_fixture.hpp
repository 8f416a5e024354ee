#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <string>

#include "backends/collective/nccl_library.hpp"
#include "tests/stand_in/rccl/settings.hpp"
#include "tests/support/run_fixture.hpp"
#include "tests/support/stand_in_hip.hpp"

namespace scratchmark::test {

/// Runs the executable on four mock AMD GPUs, with the stand-in for RCCL.
class WithCollectives : public InAFolder {
 protected:
  /// Each case has two operations of warm-up and two samples of three.
  static inline const std::string collective = "-b collective --samples 2 --launches 3 ";

  void SetUp() override { SKIP_WITHOUT_HIP("mi300x"); }

  /// `more` overrides the rest.
  [[nodiscard]] Environment with_library(const Environment& more = {}) const {
    Environment environment = node.environment();
    environment.push_back(fmt::format("{}={}", nccl::library_variable, (stand_in_folder() / "rccl").native()));
    environment.push_back(fmt::format("{}={}", stand_in::rccl_folder_variable, messages.path().native()));
    std::ranges::copy(more, std::back_inserter(environment));
    return environment;
  }

  /// As rccl_fault_variable describes it.
  static std::string fault(const std::string& text) {
    return fmt::format("{}={}", stand_in::rccl_fault_variable, text);
  }

  AmdNode node{{.devices = std::vector<std::string>(4, "mi300x")}};
  TemporaryFolder messages;
};

}  // namespace scratchmark::test
