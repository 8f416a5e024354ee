#include <fmt/core.h>

#include "common/text.hpp"
#include "common/units.hpp"
#include "tests/tools/import/import_fixture.hpp"

namespace scratchmark::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsSupersetOf;
using testing::Not;
using Lines = std::vector<std::string>;

/// "DEVICE NAME VALUE" of each result, with the name as far as its type or size.
Lines figures_of(const ResultFile& file) {
  Lines lines;
  for (const Result& result : file.results) {
    const std::string name = result.name.substr(0, std::min(result.name.find("/type"), result.name.find("/size")));
    const std::string_view status = result.wrong_data ? "wrong" : to_string(result.status);
    lines.push_back(result.value ? fmt::format("{} {} {:.10g}", result.device, name, *result.value)
                                 : fmt::format("{} {} {}", result.device, name, status));
  }
  return lines;
}

const std::string stream_settings =
    "BabelStream\nVersion: 5.0\nRunning kernels 10 times\nPrecision: double\nArray size: 1073.7 MB (=1.1 GB)\n";
const std::string stream_header = "Function    MBytes/sec  Min (sec)   Max         Average\n";

std::string stream_run(int gbps, const std::string& above_table = "Using HIP device Card\n") {
  return fmt::format("{}{}{}Copy {}000.000 0.001 0.001 0.001\nDot 900000.000 0.002 0.002 0.002\n", stream_settings,
                     above_table, stream_header, gbps);
}

std::string numbered(int device) {
  return fmt::format("CUDA Device {}: \"Card\" 8 SMs = 4000.0 GB/s PEAK, ECC is ON\n", device);
}

std::string table(const std::string& name, const std::string& description, const std::string& rows) {
  return fmt::format("{}\n{}\n\nSUM {} 1.00\n\n", description, rows, name);
}

std::string one_test(const std::string& name, const std::string& description, const std::string& rows) {
  return "Running " + name + ".\n" + table(name, description, rows);
}

std::string nvbandwidth_run(const std::string& host, double gbps) {
  return "nvbandwidth Version: v0.8\nDriver Version: 1.2\n\n" + host + "\nDevice 0: Card (00000000:1b:00)\n\n" +
         one_test("host_to_device_memcpy_ce", "memcpy CE CPU(row) -> GPU(column) bandwidth (GB/s)",
                  fmt::format("   0\n 0 {}", gbps));
}

const std::string two_trays =
    "nvbandwidth Version: v0.8\nMPI version: 4\nDriver Version: 1.2\n\nProcess  0 (a): device 0: Card "
    "(00000008:01:00)\n"
    "Process  1 (b): device 0: Card (00000008:01:00)\n\n";

/// The lines of the texts in turn, each after its prefix, in which {} stands for a second that keeps changing.
std::string interleaved(const std::vector<std::pair<std::string, std::string>>& processes) {
  std::string log;
  for (std::size_t line = 0; line < 40; ++line) {
    for (const auto& [prefix, text] : processes) {
      const std::vector<std::string_view> lines = split(text, '\n');
      if (line < lines.size()) log += fmt::format("{}{}\n", fmt::format(fmt::runtime(prefix), 10 + line), lines[line]);
    }
  }
  return log;
}

const std::string to_device = "transfer/direction:to-device/memory:pinned/engine:copy";

TEST_F(Import, PrefixesAreTakenOffAndSayWhoWroteALine) {
  struct Case {
    const char* prefix;
    const char* host;
    Value rank;
  };
  const Lines plain = figures_of(from_text(stream_run(1000)));
  for (const auto& [prefix, host, rank] : std::vector<Case>{{" 3: ", "", 3},
                                                            {"[1,3]<stdout>:", "", 3},
                                                            {"[prterun-n1-77@1,3][n7:4711]<stdout>: ", "n7", 3},
                                                            {"Fri Dec 25 10:00:{} 2026[1,3]<stdout>:", "", 3},
                                                            {"[rank3]:", "", 3},
                                                            {"n7.site: ", "n7.site", {}},
                                                            {"10.0.0.7: ", "10.0.0.7", {}},
                                                            {"n7 3: ", "n7", 3},
                                                            {"Dec 25 10:00:{} n7 job[99]: ", "n7", {}},
                                                            {"2026-12-25T10:00:{}.1234567Z ", "", {}},
                                                            {"2026-12-25T10:00:{}.1Z 01O 3: ", "", 3},
                                                            {"2026-12-25 10:00:{},123 - INFO - ", "", {}},
                                                            {"build\tRun it\t2026-12-25T10:00:{}Z ", "", {}},
                                                            {"[  {}.5] \x1B[1;32m", "", {}},
                                                            {">\u00A0", "", {}}}) {
    const ResultFile file = from_text(interleaved({{prefix, stream_run(1000)}}));
    EXPECT_EQ(figures_of(file), plain) << prefix;
    EXPECT_EQ(file.run.host, host) << prefix;
    EXPECT_EQ(file.devices[0].properties.get("source_rank").to_string(), rank.to_string()) << prefix;
    EXPECT_EQ(file.run.started, std::string{prefix}.find("2026-") == std::string::npos ? "" : "2026-12-25T10:00:10Z")
        << prefix;
  }
}

TEST_F(Import, NoFormOfTimeSplitsAProcessOrPassesForAHost) {
  const Lines plain = figures_of(from_text(stream_run(1000)));
  for (const char* time : {"2026-12-25 10:00:{} UTC", "2026-12-25 10:00:{} +0100", "12/25/2026 9:00:{} AM", "9:00:{}",
                           "2026-12-25 10:{}", "20261225T1000{}Z", "10:00:{} [info]", "10:00:{} level=info"}) {
    const ResultFile file = from_text(interleaved({{fmt::format("{} n7: ", time), stream_run(1000)}}));
    EXPECT_EQ(figures_of(file), plain) << time;
    EXPECT_EQ(file.run.host, "n7") << time;
  }
  EXPECT_EQ(from_text(interleaved({{"2026-12-25 10:00:{} +0100 ", stream_run(1000)}})).run.started,
            "2026-12-25T09:00:10Z");
}

TEST_F(Import, HostsStayApartThoughTheirNamesLookLikeTimesOrTheToolPrintsOneName) {
  for (const auto& [first, second] : {std::pair{"gpu-01E", "gpu-02E"}, {"vm-1700000001", "vm-1700000002"}}) {
    const std::string log =
        interleaved({{fmt::format("{}: ", first), stream_run(1000)}, {fmt::format("{}: ", second), stream_run(990)}});
    EXPECT_THAT(figures_of(from_text(log)), Contains(fmt::format("{}/imported:0 stream/test:copy 990", second)));
  }
  const std::string clones =
      interleaved({{"a: ", nvbandwidth_run("localhost", 50)}, {"b: ", nvbandwidth_run("localhost", 3)}});
  EXPECT_THAT(figures_of(from_text(clones)),
              ElementsAre("a/imported:0 " + to_device + " 50", "b/imported:0 " + to_device + " 3"));
}

TEST_F(Import, TheJournalsProcessesMayBeInterleaved) {
  const std::string log = interleaved(
      {{"Dec 25 10:00:{} n7 job[1]: ", stream_run(1000)}, {"Dec 25 10:00:{} n7 job[2]: ", stream_run(500)}});
  EXPECT_THAT(figures_of(from_text(log)),
              IsSupersetOf({"imported:0 stream/test:copy 1000", "imported:1 stream/test:copy 500"}));
}

TEST_F(Import, AResultWithAnotherPrefixIsNotDropped) {
  folder.write("log", interleaved({{"a: ", stream_run(1000)}}) + "b: Triad 800000.000 0.002 0.002 0.002\n");
  expect_refusal("import log", "its prefix is not that of any run");
}

TEST_F(Import, WritesNoJsonUnderAnotherFormatsName) {
  folder.write("log", stream_run(1000));
  expect_refusal("import log -o out.csv", "import writes JSON");
}

TEST_F(Import, InterleavedRanksStayApartInTheOrderOfTheirNumbers) {
  EXPECT_THAT(figures_of(from_text(
                  interleaved({{"10: ", stream_run(1010)}, {" 2: ", stream_run(1002)}, {" 1: ", stream_run(1001)}}))),
              IsSupersetOf({"imported:0 stream/test:copy 1001", "imported:1 stream/test:copy 1002",
                            "imported:2 stream/test:copy 1010"}));
  const std::string json = "{\n\"context\": {},\n\"benchmarks\": [\n{\"name\": \"a\", \"real_time\": 5}\n]\n}";
  EXPECT_THAT(figures_of(from_text(interleaved({{"n1: ", json}, {"n10: ", json}}), {"--device-name", "X"})),
              ElementsAre("n1/imported:0 gbench/test:a 5", "n10/imported:0 gbench/test:a 5"));
}

TEST_F(Import, MixedOutputWithoutPrefixesIsRefused) {
  const std::string rows = stream_header + "Copy 1000.0 1.0 1.0 1.0\n";
  for (const std::string& log : {interleaved({{"", stream_run(1000)}, {"", stream_run(500)}}),
                                 fmt::format("{0}{0}{1}{1}", stream_settings, rows),
                                 interleaved({{"", nvbandwidth_run("a", 50)}, {"", nvbandwidth_run("b", 5)}})}) {
    folder.write("log", log);
    expect_refusal("import log --device-name X", "the output of several processes is mixed");
  }
}

TEST_F(Import, AFailureOnStandardErrorReachesItsRank) {
  const std::string log = interleaved({{"[1,0]<stdout>:", stream_run(1000)}, {"[1,1]<stdout>:", stream_run(1000)}});
  const std::string failure = "Validation failed on c[]. Average error 3\n";
  const std::string labelled = "[1,1]<stderr>:" + failure;
  for (const std::string& text : {labelled + log, log + labelled}) {
    EXPECT_THAT(figures_of(from_text(text)),
                IsSupersetOf({"imported:0 stream/test:copy 1000", "imported:1 stream/test:copy wrong"}));
  }
  expect_refused(failure + log, "line 1: a validation failed, and the line's prefix");
}

TEST_F(Import, ARunWithoutResultsDoesNotVanish) {
  EXPECT_THAT(figures_of(from_text(interleaved({{"a: ", stream_run(1000)}, {"b: ", stream_settings}}))),
              Contains("b/imported:0 stream/test:run failed"));
  const ResultFile file = from_text(interleaved(
      {{"a: ", nvbandwidth_run("a", 50)}, {"b: ", "nvbandwidth Version: v0.8\n[CUDA_ERROR_NO_DEVICE] none"}}));
  EXPECT_THAT(*file.results.back().reason, HasSubstr("CUDA_ERROR_NO_DEVICE"));
  EXPECT_THAT(
      figures_of(from_text(stream_settings + numbered(0) + "FAILED validation of a[3]: 1 (is) != 2 (should)\n")),
      ElementsAre("imported:0 stream/test:run wrong"));
  EXPECT_THAT(figures_of(from_text(stream_run(1000, numbered(0) + "Validation failed on a. Average error 1\n") +
                                   "Add Inf 0.0 0.0 0.0\n")),
              Contains("imported:0 stream/test:add wrong"));
  EXPECT_EQ(from_text("BabelStream\n" + stream_run(1000)).results.size(), 2U);
}

TEST_F(Import, NumberedGpusStayApart) {
  EXPECT_THAT(figures_of(from_text(stream_run(1000, numbered(2)) + stream_run(1001, numbered(5)))),
              IsSupersetOf({"imported:2 stream/test:copy 1000", "imported:5 stream/test:copy 1001"}));
  EXPECT_THAT(messages, Not(HasSubstr("warning")));
}

TEST_F(Import, RunsThatLookAlikeArePooledOnlyIfTheyAgree) {
  const std::string agreeing = stream_run(1000) + stream_run(1020);
  const std::string one_slow = agreeing + stream_run(500);
  EXPECT_THAT(figures_of(from_text(agreeing)), Contains("imported:0 stream/test:copy 1010"));
  EXPECT_THAT(messages, HasSubstr("--runs separate"));
  EXPECT_THAT(figures_of(from_text(one_slow)), Contains("imported:2 stream/test:copy 500"));
  EXPECT_THAT(messages, HasSubstr("ranges from 500 to 1020 GB/s"));
  EXPECT_EQ(from_text(agreeing, {"--runs", "separate"}).devices.size(), 2U);
  EXPECT_EQ(from_text(one_slow, {"--runs", "pooled"}).devices.size(), 1U);
  EXPECT_EQ(from_text(nvbandwidth_run("a", 50) + nvbandwidth_run("a", 5)).devices.size(), 1U);
  EXPECT_THAT(messages, HasSubstr("ranges from 5 to 50 GB/s in runs on one device"));
  EXPECT_EQ(from_text(nvbandwidth_run("", 50) + nvbandwidth_run("", 5)).devices.size(), 2U);
}

TEST_F(Import, AWrongSumConcernsDotAlone) {
  for (const auto& [complaint, dot] :
       {std::pair{"Validation failed on sum. Error 4e-08\nSum was 80.00000004 but should be 80", "900"},
        {"Validation failed on Sum. Error   0.2E-07\nSum was 0.8E+02 but should be 0.2E-07", "900"},
        {"FAILED validation of sum: 80 (is) != 80 (should), diff=8e-07 > 2e-07 (largest=80, max_rel=2e-09)", "900"},
        {"Validation failed on sum. Error 1e-09\nSum was 0 but should be 1e-09", "wrong"},
        {"Validation failed on sum. Error nan\nSum was nan but should be 80", "wrong"},
        {"Validation failed on Sum. Contains NaA/Inf/Subnormal: NaN", "wrong"}}) {
    EXPECT_THAT(figures_of(from_text(stream_run(1000, numbered(0) + complaint + '\n'))),
                ElementsAre("imported:0 stream/test:copy 1000", std::string{"imported:0 stream/test:dot "} + dot))
        << complaint;
  }
}

TEST_F(Import, BabelStreamsPortsGiveTheSameCase) {
  const std::string csv_header =
      "function,num_times,n_elements,sizeof,max_mbytes_per_sec,min_runtime,max_runtime,avg_runtime\n";
  const std::string wide_csv = csv_header + "Triad,10,134217728,3221225472,3.2e6,0.001,0.002,0.002\n";
  for (const std::string& log :
       {"BabelStream Fortran\nVersion:  5.0\nPrecision: REAL64\nArray size:    1024.0MiB\n" + stream_header +
            "Triad 3200000.000 0.00101 0.1 0.1\n",
        "Precision: double\nArray size: 1073.7 MB(=1.1 GB)\n" + stream_header +
            "Triad       3.200000000e60.00101     0.1 0.1\n",
        "Precision: double\nArray size: 1073,7 MB (=1,1 GB)\n" + stream_header + "Triad 3200000,000 0,00101 0,1 0,1\n",
        stream_settings + "Runtime (seconds): 0.01007\nBandwidth (GB/s): 3.2e6\n",
        stream_settings + "Runtime (seconds): 0.01007Bandwidth (GB/s): 3200.000\n", wide_csv,
        "function,n_elements,sizeof,max_mbytes_per_sec,runtime\nInit,134217728,3221225472,1,1\nRead,134217728,"
        "3221225472,1,1\n" +
            wide_csv}) {
    const ResultFile file = from_text(log, {"--device-name", "X"});
    ASSERT_EQ(file.results.size(), 1U) << log;
    EXPECT_NEAR(*result_named(file, "stream/test:triad/type:double/size:1GiB").value, 3200, 1e-6) << log;
  }
  EXPECT_THAT(figures_of(from_text(stream_run(1000) + "Add         12345678.9010.00026     0.1 0.1\n")),
              Contains("imported:0 stream/test:add 12345.6789"));
  const DeviceRecord julia = from_text(stream_run(1000, "Using CUDA device: Card (rev 2) (CuDevice(3))\n")).devices[0];
  EXPECT_EQ(julia.id + ' ' + julia.name, "imported:3 Card (rev 2)");
}

const std::string rvs_settings =
    "[RESULT] [  10.2     ] Module name :babel\n[RESULT] [  10.3] Running kernels 9 times, Precision: float\n"
    "[RESULT] [  10.4] Array size: 1073.7 MB (=1.1 GB), Total size: 3221.2 MB (=3.2 GB)\n";

TEST_F(Import, RvsNamesItsGpusInItsSummary) {
  const auto action = [](const std::string& name, const std::string& rows) {
    return "[RESULT] [  10.1] Action name :" + name + '\n' + rvs_settings +
           "[RESULT] [  11.0]\n-----\nGPU Id Function MiBytes/sec Max MiB/s Min MiB/s Avg MiB/s\n-----\n" + rows +
           "-----\n";
  };
  const ResultFile file = from_text(
      action("one", "700 Read 1000000.0 1000000.0 8.0 9.0\n31 Read 500000.0 500000.0 8.0 9.0\n") +
      action("two", "700 Read 2000000.0 2000000.0 2000000.0 2000000.0\n") +
      "[RESULT] [  12.0] [two] [GPU:: 31] Starting the Babel memory stress test\n"
      "| RVS version | 1.6.0 |\n| Card A - 700 | Card B - 31 |\n| 0 - 2 - 0000:05:00.0 | 1 - 3 - 0000:15:00.0 |\n");
  EXPECT_THAT(figures_of(file),
              ElementsAre("imported:0 stream/test:read 1048.576", "imported:1 stream/test:read 524.288",
                          "imported:0 stream/test:read 2097.152", "imported:1 stream/test:run failed"));
  EXPECT_EQ(
      result_named(file, "stream/test:read/type:float/size:1GiB/action:two").resolved.get("statistic").to_string(),
      "mean");
  EXPECT_EQ(file.devices[1].name, "Card B");
  EXPECT_EQ(file.devices[1].properties.get("pci_address").to_string(), "0000:15:00.0");
  EXPECT_EQ(file.devices[1].properties.get("source_tool").to_string(), "RVS babel");
}

TEST_F(Import, OlderRvsComesInItsOwnLayouts) {
  const auto on_bus = [](int bus) {
    return fmt::format(
        "{}[INFO  ] [ 10.5] block count 8\nUsing HIP device Card, Driver: 6, pciBusID: {}\n{}Copy 1000000.0 0.002 "
        "0.002 0.002\n",
        rvs_settings, bus, stream_header);
  };
  const ResultFile two = from_text(on_bus(3) + on_bus(35));
  EXPECT_EQ(two.devices[1].name + ' ' + two.devices[1].properties.get("pci_address").to_string(), "Card 23:00.0");
  const Arguments named{"--device-name", "X"};
  // Read has moved 1 GiB in 1.07 ms and is printed at twice its rate. Write is printed at its true rate.
  EXPECT_THAT(figures_of(from_text(rvs_settings + "GPU Id " + stream_header +
                                       "7 Read 2000000.0 0.00107 0.1 0.1\n7 Write 1000000.0 0.00107 0.1 0.1\n",
                                   named)),
              ElementsAre("imported:7 stream/test:read 1000", "imported:7 stream/test:write 1000"));
  EXPECT_THAT(
      figures_of(from_text(
          "[RESULT] [ 1.0] "
          "gpu_id,function,num_times,n_elements,sizeof,max_mbytes_per_sec,mbps_at_min_t,mbps_at_max_t,mbps_at_avg_t\n"
          "7,Copy,9,1024,8,3e+06,3e+06,1e+06,2e+06\n",
          named)),
      ElementsAre("imported:7 stream/test:copy 3000"));
  EXPECT_THAT(figures_of(from_text(rvs_settings + "GPU Id: 7\nRuntime (seconds): 1\nBandwidth (GB/s):  30\nGPU Id: "
                                                  "8\nRuntime (seconds): 1\nBandwidth (GB/s):  15\n",
                                   named)),
              ElementsAre("imported:7 stream/test:triad 30", "imported:8 stream/test:triad 15"));
}

TEST_F(Import, RvsJsonHasNoType) {
  const ResultFile file =
      from_text(R"({"version": "1.0", "babel": {"one": [{"gpu_id": "700", "gpu_index": "1", "array_size": "1073741824",
      "results": [{"subtest": "Dot", "mbytes_per_sec": "5000000.000", "min_mbytes_per_sec": "1.0"}]}]}})",
                {"--device-name", "X"});
  EXPECT_EQ(result_named(file, "stream/test:dot/type:unknown/size:1GiB").value, 5000);
  EXPECT_EQ(file.devices[0].id, "imported:1");
}

TEST_F(Import, NvbandwidthsSizeIsUnknownUnlessItIsGiven) {
  EXPECT_EQ(result_named(from_text(nvbandwidth_run("a", 50)), to_device + "/size:unknown").bytes_written, 0U);
  ResultFile ours = made_up_run();
  for (const auto& [size, gbps] : {std::pair{4 * KiB, 1.0}, {256 * MiB, 40.0}}) {
    ours.results.push_back(made_up_result(
        "transfer", {{"direction", "to-device"}, {"memory", "pinned"}, {"engine", "copy"}, {"size", size}}, gbps));
  }
  save("ours.json", ours);
  EXPECT_THAT(lines_of(run("compare --across-devices ours.json imported.json").out),
              Contains(HasSubstr("1.250 256 MiB / unknown")));
  EXPECT_EQ(
      result_named(from_text(nvbandwidth_run("a", 50), {"--size", "64MiB"}), to_device + "/size:64MiB").bytes_written,
      64 * MiB);
  expect_refusal("import log --size 64", "give the unit");
}

TEST_F(Import, NvbandwidthUnderMpiKeepsEachLink) {
  const std::string both = "multinode_device_to_device_bidirectional_memcpy_write_ce";
  const std::string mislabelled = "memcpy CE CPU(row) <-> GPU(column) Read1 bandwidth (GB/s)";
  const ResultFile file = from_text(
      two_trays + "Running " + both + ".\n" + table(both + "_write1", mislabelled, "0 1\n0 N/A 7\n1 8 N/A") +
      table(both + "_total", mislabelled, "0 1\n0 N/A 14\n1 16 N/A") +
      one_test("multinode_bisect_write_ce", "Bisect benchmarking, simultaneous write CE BW", "0\n 0-> 1 5\n 1-> 0 6"));
  EXPECT_THAT(figures_of(file), ElementsAre("a/imported:0 nvbandwidth/test:" + both + "/part:write1/peer:1 7",
                                            "b/imported:0 nvbandwidth/test:" + both + "/part:write1/peer:0 8",
                                            "a/imported:0 nvbandwidth/test:" + both + "/peer:1 14",
                                            "b/imported:0 nvbandwidth/test:" + both + "/peer:0 16",
                                            "a/imported:0 nvbandwidth/test:multinode_bisect_write_ce 5",
                                            "b/imported:0 nvbandwidth/test:multinode_bisect_write_ce 6"));
  EXPECT_EQ(file.results[0].resolved.get("peer_host").to_string(), "b");
}

TEST_F(Import, AFleetFindsTheSlowLinkOfAFabric) {
  std::string ranks = "nvbandwidth Version: v0.8\n";
  for (const char host : {'0', '1', '2', '3'}) ranks += fmt::format("Process {0} (t{0}): device 0: Card\n", host);
  for (const std::string& test :
       {one_test("multinode_bisect_write_ce", "Bisect benchmarking", "0\n0->2 800\n1->3 800\n2->0 400\n3->1 800"),
        one_test("multinode_device_to_device_memcpy_read_ce", "(GB/s)",
                 "0 1 2 3\n0 N/A 800 800 800\n1 800 N/A 800 800\n2 800 400 N/A 800\n3 800 800 800 N/A")}) {
    from_text(ranks + test);
    EXPECT_EQ(run("fleet imported.json --format bad-hosts").out, "t2\n") << test;
  }
}

TEST_F(Import, NvbandwidthsTestsAreToldByTheirNames) {
  const std::string rows_are_gpus = "memcpy CE GPU(row) <- GPU(column) bandwidth (GB/s)";
  const ResultFile file = from_text(
      "nvbandwidth Version: v0.10.0\n" + one_test("all_to_one_write_ce", rows_are_gpus, "0 1\n0 5 6") +
          one_test("device_to_device_memcpy_write_tma", rows_are_gpus, "0 1\n0 N/A 7\n1 N/A N/A") +
          one_test("device_local_copy_sm", "(GB/s)", "0\n0 8") + "Running a_b_ce.\nSkipping a_b_ce: no support\n",
      {"--device-name", "X"});
  EXPECT_THAT(figures_of(file), ElementsAre("imported:0 nvbandwidth/test:all_to_one_write_ce 5",
                                            "imported:1 nvbandwidth/test:all_to_one_write_ce 6",
                                            "imported:0 nvbandwidth/test:device_to_device_memcpy_write_tma/peer:1 7",
                                            "imported:0 transfer/direction:local/engine:kernel 16"));
}

TEST_F(Import, NvbandwidthsZerosAreNoFigures) {
  EXPECT_THAT(figures_of(from_text("Device 0: Card\nDevice 1: Card\n" +
                                   one_test("device_to_device_memcpy_read_ce",
                                            "memcpy CE GPU(row) -> GPU(column) bandwidth (GB/s)",
                                            "0 1\n0 0.00 9.00\n1 0.00 0.00"))),
              ElementsAre("imported:0 nvbandwidth/test:device_to_device_memcpy_read_ce/peer:1 9",
                          "imported:1 nvbandwidth/test:device_to_device_memcpy_read_ce/peer:0 skipped"));
}

TEST_F(Import, NvbandwidthsMismatchIsWrongData) {
  const std::string invalid = " Invalid value when checking the pattern at 0x1\n";
  const std::string json =
      R"({"nvbandwidth": {"GPU Device list": ["0: Card"], "testcases": [{"name": "a_b_ce", "status": "Running"}], "error": ")";
  for (const std::string& log : {fmt::format("{}Running a_b_ce.\n{}", nvbandwidth_run("a", 50), invalid),
                                 json + "ASSERT in expression h_errorFlag == 0\"}}",
                                 interleaved({{"0: ", two_trays + "Running multinode_b_ce."}, {"1: ", invalid}})}) {
    EXPECT_TRUE(from_text(log).results.back().wrong_data) << log;
  }
  EXPECT_THAT(figures_of(from_text(json + "out of memory\"}}")),
              ElementsAre("imported:0 nvbandwidth/test:a_b_ce failed"));
  EXPECT_EQ(
      from_text(two_trays + "Running multinode_b_ce.\nASSERT in expression h_errorFlag == 0 on b, rank = 1 in f()\n")
          .run.host,
      "b");
}

TEST_F(Import, EveryJsonObjectInALogIsRead) {
  const auto on_host = [](const std::string& host) {
    return R"json({"nvbandwidth": {"GPU Device list": ["0: Card } (00000000:01:00): ()json" + host +
           R"json()"], "sum": -nan, "testcases": [
      {"name": "a_bidirectional_read_ce", "bandwidth_description": "(GB/s)", "bandwidth_matrix": [["1"], ["2"], ["3"]]}]}})json" +
           '\n';
  };
  const ResultFile file =
      from_text("{job 7} starts\n{\"level\": \"info\"}\n" + on_host("a") + on_host("b") + "done }\n");
  EXPECT_THAT(figures_of(file), IsSupersetOf({"a/imported:0 nvbandwidth/test:a_bidirectional_read_ce/part:read2 2",
                                              "b/imported:0 nvbandwidth/test:a_bidirectional_read_ce 3"}));
}

TEST_F(Import, NcclTestsGiveTimesAndBusBandwidths) {
  const std::string start =
      "# Collective test starting: all_reduce_perf\n# Using devices\n#  Rank  0 Group  0 Pid 1 on a device  0 "
      "[0000:01:00] Card\n"
      "#  Rank  1 Group  0 Pid 1 on b device  0 [0000:01:00] Card\n#  size count type redop root time algbw busbw "
      "#wrong time algbw busbw #wrong\n"
      "  8 2 float sum -1a:1:2 [0] NCCL INFO ready\n  20.5 0.00 0.00 0 21.5 0.00 0.00 0\n"
      "  1073741824 268435456 float sum -1 10737 100.00 150.00 0 10737 100.00 149.00 7\n";
  const ResultFile file = from_text(start + "# Avg bus bandwidth : 75\n");
  const std::string name = "imported:0 nccl/test:all_reduce";
  EXPECT_THAT(figures_of(file), ElementsAre(name + " 20.5", name + " 21.5", name + " 150", name + " wrong",
                                            "imported:0 nccl-mean/test:all_reduce 75",
                                            testing::StartsWith("imported:0 collective/test:all-reduce 0.00039"),
                                            "imported:0 collective/test:all-reduce 150"));
  EXPECT_EQ(result_named(file, "nccl/test:all_reduce/type:float/op:sum/place:in/size:8").metric.unit, "us");
  EXPECT_EQ(file.run.host + ' ' + file.devices[0].name, "a+b 2 x Card");
  EXPECT_THAT(figures_of(from_text(start)), Contains("imported:0 nccl/test:run failed"));
}

TEST_F(Import, LogsWithoutAHostAreNotOneDeviceInAFleet) {
  for (int day = 1; day <= 4; ++day) {
    folder.write("log", stream_run(day == 2 ? 500 : 1000));
    ASSERT_EQ(run(fmt::format("import log --started 2026-12-0{0} -o {0}.json", day)).exit_code, 0);
  }
  const Outcome fleet = run("fleet .");
  EXPECT_EQ(fleet.exit_code, 1);
  EXPECT_THAT(fleet.out, testing::AllOf(HasSubstr("1 outlier, 3 ok"), HasSubstr("2.json")));
}

TEST_F(Import, HostsOfOneLogWorkInEveryCommand) {
  std::string good;
  for (const char* host : {"n1", "n2", "n3", "n4"}) good += nvbandwidth_run(host, 50);
  folder.write("good.log", good + nvbandwidth_run("n5", 50));
  ASSERT_EQ(run("import good.log --started 2026-12-24 -o good.json").exit_code, 0);
  // Twice, since an import may replace an import.
  for (int time = 0; time < 2; ++time)
    EXPECT_THAT(figures_of(from_text(good + nvbandwidth_run("n5", 3))), Contains("n5/imported:0 " + to_device + " 3"));
  EXPECT_THAT(run("show imported.json --host n5 --format csv").out,
              testing::AllOf(HasSubstr("n5"), Not(HasSubstr("n4"))));
  const Outcome fleet = run("fleet imported.json --expect-hosts n[1-5] --format bad-hosts");
  EXPECT_EQ(fleet.out, "n5\n");
  EXPECT_EQ(fleet.exit_code, 1);
  EXPECT_EQ(run("compare good.json good.json").exit_code, 0);
  EXPECT_EQ(run("compare good.json imported.json").exit_code, 1);
  ASSERT_NE(run("report imported.json -o page.html").exit_code, 2);
  EXPECT_THAT(folder.read("page.html"), HasSubstr("n5"));
  EXPECT_EQ(from_text(stream_run(1000), {"--host", "n9"}).run.host, "n9");
}

}  // namespace
}  // namespace scratchmark::test
