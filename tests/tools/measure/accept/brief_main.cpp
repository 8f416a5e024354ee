#include <iostream>

#include "benchmarks/suite/catalogue.hpp"
#include "tools/commands/program.hpp"

// The program with a self-test that leaves out the hundreds of variants of the memory kernels, which take the mock
// runtime many seconds.
int main(int argc, char** argv) {
  using namespace scratchmark;
  Catalogue catalogue = built_in_benchmarks();
  for (Benchmark& benchmark : catalogue) {
    if (benchmark.name == "memtest" || benchmark.name == "burn") continue;
    benchmark.kernel_families.clear();
    benchmark.selftest = {};
    if (benchmark.name != "bandwidth") continue;
    // These launch the kernels that all benchmarks share.
    benchmark.selftest.settings = [](const DeviceInfo&) -> SelftestSettings {
      return {{{"test", "write"}, {"mode", "distributed"}, {"segments", "0:4096"}, {"element", "1,2,4,8,16"}}};
    };
  }
  const Backends backends = all_backends();
  return static_cast<int>(run_program({{argv, argv + argc}, backends, catalogue, std::cout, std::cerr}));
}
