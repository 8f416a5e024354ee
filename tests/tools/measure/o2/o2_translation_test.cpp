#include "tools/measure/o2/o2_translation.hpp"

#include <gmock/gmock.h>

#include "tests/support/errors.hpp"
#include "tests/support/program.hpp"

#include "common/shell_line.hpp"

namespace scratchmark::o2 {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string native(const std::string& line) { return shell_line(run_arguments(parse_request(test::words(line)))); }

TEST(O2Translation, KeepsO2sDefaults) {
  EXPECT_EQ(native(""),
            "--test read,write,copy --mode sequential,concurrent,distributed --streams 8 --element 1,4,8,16 "
            "--blocks one,share,units --threads 1024 --segment-size 1GiB --launches 10 --samples 1");
}

TEST(O2Translation, TakesShortLongAndAbbreviatedOptionsAlike) {
  const std::string expected =
      "--device auto:1 --test copy,read --mode concurrent --streams 4 --element 16,1 --blocks units,60 --threads 128 "
      "--segment-size 512MiB --scratch 7% --launches 20 --samples 1 --benchmark_repetitions 3 --output mi50.json";
  EXPECT_EQ(
      native(
          "-t copy read -m con -b ab cb -k int4 char -c 0.5 -f 0.07 -g 60 -j 512 -e 0.25 -l 20 -n3 -s 4 -d 1 -o mi50"),
      expected);
  EXPECT_EQ(
      native(
          "--test copy --test read --mode=con --blockPool ab cb --kind int4 int8_t --chunk .5 --freeMemFraction 0.07 "
          "--blocks 60 --threads 512 --threadPool 0.25 --launches 20 --nruns 3 --streams 4 --device 1 --outfile "
          "mi50.json"),
      expected);
}

TEST(O2Translation, TakesMinusOneAndZeroForDefaults) { EXPECT_EQ(native("-g -1 -j -1 -p 0 -d 0"), native("")); }

TEST(O2Translation, TakesAnEmptyWordForNoChunks) {
  EXPECT_EQ(shell_line(run_arguments(parse_request({"-a", ""}))), native(""));
}

TEST(O2Translation, NumbersChunksByTheirStart) {
  EXPECT_THAT(native("-a 4:2 0:1"), HasSubstr("--segments 0:1GiB,4GiB:2GiB "));
}

TEST(O2Translation, CountsInBinaryGigabytesAndWholePages) {
  EXPECT_THAT(native("-a 0:1 2.5:0.001"), HasSubstr("--segments 0:1GiB,2560MiB:1048KiB "));
}

TEST(O2Translation, AddsTheRandomTestsToTheDefaultOnlyWithAPrime) {
  EXPECT_THAT(native("-k int"), Not(HasSubstr("--pattern")));
  EXPECT_THAT(native("-k int -p 7919"), HasSubstr("--pattern linear,random --granule 4 "));
  EXPECT_THAT(native("-k int -p 7919"), Not(HasSubstr("--regex")));
}

TEST(O2Translation, WarnsOfBlocksThatNoPoolUses) {
  EXPECT_THAT(parse_request(test::words("-g 60")).warnings, testing::ElementsAre(HasSubstr("--blockPool cb")));
}

TEST(O2Translation, RefusesBadInputInO2sWords) {
  for (const auto& [line, cause] : std::initializer_list<std::pair<const char*, const char*>>{
           {"-t reed", "--test takes any of read write copy rread rwrite rcopy, not 'reed'"},
           {"-m sequential", "--mode takes any of seq con dis"},
           {"-k float", "--kind takes any of"},
           {"-b xb", "--blockPool takes any of"},
           {"-b cb", "add --blocks"},
           {"-b cb -g 0", "--blocks takes a whole number"},
           {"-p 9", "9 is not a prime"},
           {"-p 1", "1 is not a prime"},
           {"-c 0", "--chunkSize"},
           {"-c nan", "--chunkSize"},
           {"-c 1e30", "--chunkSize"},
           {"-a 4", "START:SIZE"},
           {"-a 0:0", "--arbitrary"},
           {"-a x:1", "--arbitrary"},
           {"-f 1.5", "--freeMemFraction"},
           {"-j 2048", "--threads takes a whole number from 1 to 1024"},
           {"-j 4 -e 0.1", "leaves no thread"},
           {"-l 2.5", "--launches"},
           {"-n 0", "--nruns"},
           {"-l 1 -l 2", "more than once"},
           {"-l", "missing"},
           {"-r read", "belongs to no option"},
           {"--colour", "--colour"}}) {
    EXPECT_THAT([&] { native(line); }, test::is_refused_with(cause)) << line;
  }
}

TEST(O2Translation, QuotesForAShell) { EXPECT_EQ(shell_line({"a=1", "", "it's (b|c)"}), R"(a=1 '' 'it'\''s (b|c)')"); }

}  // namespace
}  // namespace scratchmark::o2
