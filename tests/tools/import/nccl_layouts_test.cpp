#include "tests/tools/import/import_fixture.hpp"

// Logs with invented figures, in the layouts that the tools' sources have printed.
namespace scratchmark::test {
namespace {

using testing::HasSubstr;

const std::string ours = "collective/test:all-reduce/size:1GiB";
const std::string footer = "# Out of bounds values : 0 OK\n# Avg bus bandwidth    : 150 \n";

std::string ranks(const std::string& model = "Card", const std::string& middle = "Pid 7") {
  std::string lines = "# Using devices\n";
  for (const char rank : {'0', '1', '2', '3'}) {
    lines.append("#   Rank  ").append(1, rank).append(" ").append(middle).append(" on a device  ").append(1, rank);
    lines.append(" [0x01] ").append(model).append("\n");
  }
  return lines;
}

const std::string header = "# size count type redop root time algbw busbw #wrong time algbw busbw #wrong";
const std::string start = "1073741824 268435456 float sum -1 ";

class NcclImport : public Import {};

TEST_F(NcclImport, ReadsEveryLayoutAsOurCase) {
  const std::vector<std::string> logs{
      // 2017: milliseconds, and no # before the first and last lines.
      "nThread 1 nGpus 4 minBytes 8\n" + ranks("Card", "") +
          "# bytes N type op time algbw busbw res time algbw busbw res\n"
          "1073741824 268435456 float sum 10.737 100.00 150.00 \tN/A 10.8 99.00 149.00 \tN/A\n"
          " Out of bounds values : 0 OK\n Avg bus bandwidth    : 150 \n",
      // 2019: the largest error, and no root.
      ranks() + "# size count type redop time algbw busbw error time algbw busbw error\n" +
          "1073741824 268435456 float sum 10737 100.00 150.00 5e-07 10800 99.00 149.00 5e-07\n" + footer,
      ranks() + header + " timestamp\n" + start + "10737 100.00 150.00 0 10800 99 149 0 2026-01-01 10:00:00\n" + footer,
      ranks() + header + " algo proto nchannels\n" + start + "10737 100.00 150.00 0 10800 99 149 0 RING LL 16\n" +
          footer,
      ranks() +
          "# size count type redop root time algbw busbw #wrong i_min i_max i_p99 i_cv% time algbw busbw #wrong i_min "
          "i_max i_p99 i_cv%\n" +
          start + "10737 100.00 150.00 0 10700 10790 10790 0.2 10800 99 149 0 10700 10890 10890 0.3\n" + footer,
      ranks() + "# size count type redop root time algbw busbw sidebw #wrong time algbw busbw sidebw #wrong\n" + start +
          "10737 100.00 150.00 800 0 10800 99 149 800 0\n" + footer,
      ranks() + "#      in-place\n# size count type redop root time algbw busbw #wrong\n" + start +
          "10737 100.00 1.5e+02 0\n" + footer};
  for (const std::string& log : logs) {
    const ResultFile file = from_text(log);
    const Result& result = result_named(file, ours);
    EXPECT_EQ(result.value, 150) << log;
    EXPECT_NEAR(result.secondary_metrics.get("time_us").number().value_or(0), 10737, 1e-6) << log;
    EXPECT_EQ(result.resolved.get("ranks"), Value{4}) << log;
    EXPECT_EQ(messages.find("warning"), std::string::npos) << log << messages;
  }
}

TEST_F(NcclImport, KnowsRcclTestsAndTheirMarkOfAnError) {
  const ResultFile file =
      from_text("# nThreads: 1 nGpus: 4\nrccl-tests: Version develop:abc\n" + ranks("AMD Instinct MI300X") +
                "# size count type redop time algbw busbw error time algbw busbw error\n"
                "1073741824 268435456 float sum 10737 100.00 150.00 2e-02* 10800 99.00 149.00 0e+00\n" +
                footer);
  EXPECT_EQ(file.devices[0].properties.get("source_tool"), Value{"rccl-tests"});
  EXPECT_EQ(file.devices[0].properties.get("source_version"), Value{"develop:abc"});
  EXPECT_TRUE(result_named(file, ours).wrong_data);
}

TEST_F(NcclImport, TakesASmallMessagesBandwidthFromItsTime) {
  const ResultFile file = from_text(ranks() + header + "\n8 2 float sum -1 12.0 0.00 0.00 0 12.0 0.00 0.00 0\n" +
                                    start + "10737 100.00 150.00 0 10800 99 149 0\n" + footer);
  EXPECT_DOUBLE_EQ(result_named(file, "collective/test:all-reduce/size:8").value.value_or(0), 0.001);
}

TEST_F(NcclImport, CountsTheRanksOfOneGroup) {
  const ResultFile file = from_text(ranks("Card", "Group 0 Pid 7") + ranks("Card", "Group 1 Pid 8") + header + '\n' +
                                    start + "10737 100.00 150.00 0 10800 99 149 0\n" + footer);
  EXPECT_EQ(result_named(file, ours).resolved.get("ranks"), Value{4});
}

TEST_F(NcclImport, GuessesNoCollectiveThatTheFiguresDoNotShow) {
  const auto log = [](const std::string& operation) {
    return ranks() + header + "\n1073741824 67108864 float " + operation + " -1 10737 100 75 0 10800 99 74 N/A\n" +
           footer;
  };
  EXPECT_EQ(result_named(from_text(log("sum")), "collective/test:reduce-scatter/size:1GiB").value, 75);
  EXPECT_EQ(std::ranges::count(from_text(log("none")).results, "collective", &Result::benchmark), 0);
  EXPECT_THAT(messages, HasSubstr("give --test"));
  EXPECT_EQ(
      result_named(from_text(log("none"), {"--test", "all_gather"}), "collective/test:all-gather/size:1GiB").value, 75);
  folder.write("sum.log", log("sum"));
  expect_refusal("import sum.log --test all-gather", "the log is of 'reduce-scatter'");
  expect_refusal("import sum.log --test ring", "'ring' is not all-reduce");
}

TEST_F(NcclImport, RefusesWhatItCannotRead) {
  expect_refused(ranks() + "# size count type algbw busbw\n", "line 6: the table's header");
  expect_refused(ranks() + header + '\n' + start + "10737 100,00 150,00 0 10800 99 149 0\n", "line 7: '100,00'");
}

}  // namespace
}  // namespace scratchmark::test
