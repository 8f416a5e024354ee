#include <gmock/gmock.h>

#include "common/units.hpp"
#include "tests/support/made_up_runs.hpp"

// A memory test's result in the commands that read results.
namespace scratchmark::test {
namespace {

using testing::HasSubstr;
using testing::IsSupersetOf;

ResultFile with_memtest(ResultFile file, double gbps, std::uint64_t bytes = 79 * GiB) {
  Result& result = file.results.emplace_back(made_up_result("memtest", {}, gbps, metric::bandwidth, 0));
  result.resolved = {{"footprint", bytes}, {"tested_bytes", bytes}, {"share_of_free", 0.99689}};
  result.memory_test = {.passes = 1, .ecc_corrected = 3, .ecc_uncorrected = 0};
  return file;
}

ResultFile with_errors(ResultFile file) {
  file = with_memtest(std::move(file), 3000);
  Result& result = file.results.back();
  const Fields resolved = result.resolved;
  mark_failed(result, "at least 90 memory errors, one at offset 0x498");
  result.resolved = resolved;
  result.wrong_data = true;
  MemoryTest test{.passes = 2,
                  .errors = 90,
                  .stopped_early = true,
                  .words = {{0x498, 0x498, 0x490, 0x490, "address", 1, 77},
                            {40 * GiB, ~std::uint64_t{0}, 0xFF, ~std::uint64_t{0}, "march", 2, 1},
                            {41 * GiB, 0, 1, 3, "retention", 2, 1},
                            {42 * GiB, 0, 2, std::nullopt, "background", 2, 1}},
                  .bits = {{0, 13}, {3, 77}},
                  .segments = {{0, 0, GiB, 77}, {40, 40 * GiB, GiB, 13}}};
  test.words.resize(12, test.words.back());
  result.memory_test = test;
  return file;
}

using StoredMemoryTest = StoredResults;

TEST_F(StoredMemoryTest, APassSaysHowMuchWasTestedAndWhatEccCorrected) {
  save("good.json", with_memtest(made_up_run(), 3000));
  const Outcome outcome = run("show good.json");
  EXPECT_EQ(outcome.exit_code, 0);
  EXPECT_THAT(lines_of(outcome.out), IsSupersetOf({"Memory test: no errors in 79 GiB (99.6% of free memory), 1 pass",
                                                   "ECC counters: corrected +3, uncorrected +0"}));
}

TEST_F(StoredMemoryTest, AFailureShowsItsWordsBitsAndSegments) {
  save("bad.json", with_errors(made_up_run()));
  EXPECT_THAT(lines_of(run("show bad.json").out),
              IsSupersetOf({"Memory test: 90 errors in 79 GiB (99.6% of free memory), 2 passes, stopped early",
                            "ECC counters: not available", "By bit: 77 in bit 3, 13 in bit 0",
                            "By segment: 77 in #0 (1GiB at 0x0), 13 in #40 (1GiB at 0xa00000000)",
                            "Offset 0x498: bit 3 read as 0 in the address test of pass 1, 77 errors in all",
                            "expected 0x0000000000000498, found 0x0000000000000490, second reading the same",
                            "Offset 0xa00000000: 56 wrong bits in the march test of pass 2, 1 error in all",
                            "expected 0xffffffffffffffff, found 0x00000000000000ff, second reading right",
                            "expected 0x0000000000000000, found 0x0000000000000001, second reading 0x0000000000000003",
                            "expected 0x0000000000000000, found 0x0000000000000002, not read again",
                            "The result file lists 2 more words"}));
  EXPECT_THAT(run("show bad.json --format junit").out, HasSubstr("By bit: 77 in bit 3"));
}

TEST_F(StoredMemoryTest, KeepsAll64BitsOfAWordAndRefusesOtherText) {
  const ResultFile file = with_errors(made_up_run());
  save("bad.json", file);
  EXPECT_TRUE(load("bad.json").results.back().memory_test == file.results.back().memory_test);
  const std::string clean = folder.read("bad.json");
  const std::string word = "0x00000000000000ff";
  for (const char* text : {"255", "0x", "0xfg", "0x-1", "0x10000000000000000"}) {
    folder.write("odd.json", std::string{clean}.replace(clean.find(word), word.size(), text));
    expect_refusal("show odd.json", "words[1]: 'found' is");
  }
}

TEST_F(StoredMemoryTest, ItsRateAndSizeRaiseNoAlarmButItsErrorsDo) {
  constexpr int runs = 10;
  for (int index = 0; index < runs; ++index) {
    const std::string name = std::to_string(index);
    const bool is_odd_one = index >= runs - 3;
    const auto tested = [&](ResultFile file) {
      return is_odd_one ? with_memtest(std::move(file), 1500, GiB) : with_memtest(std::move(file), 3000);
    };
    save("nights/" + name + ".json", tested(made_up_run(1, "GPU-a", index)));
    save("nodes/" + name + ".json", tested(made_up_run(1, "GPU-" + name)));
  }
  for (const char* line : {"compare nights/0.json nights/9.json", "compare nights/9.json nights/0.json",
                           "compare --strict nights/0.json nights/9.json", "history nights", "fleet nodes"}) {
    const Outcome outcome = run(line);
    EXPECT_EQ(outcome.exit_code, 0) << line << '\n' << outcome.out << outcome.err;
  }
  save("nodes/0.json", with_errors(made_up_run(1, "GPU-0")));
  EXPECT_EQ(run("fleet nodes").exit_code, 1);
  save("bad.json", with_errors(made_up_run(1, "GPU-a", 1)));
  EXPECT_EQ(run("compare nights/0.json bad.json").exit_code, 1);
}

}  // namespace
}  // namespace scratchmark::test
