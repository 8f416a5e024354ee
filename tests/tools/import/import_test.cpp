#include <algorithm>
#include <cctype>

#include "common/files.hpp"
#include "common/units.hpp"
#include "tests/tools/import/import_fixture.hpp"

namespace scratchmark::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

std::string babelstream(const std::string& unit = "MBytes/sec", const std::string& device = "AMD Instinct MI300X") {
  return "BabelStream\nVersion: 4.0\nPrecision: double\nArray size: 268.4 MB (=0.3 GB)\nUsing HIP device " + device +
         "\nFunction " + unit +
         " Min (sec) Max Average\nCopy 2000000.0 0.00027 0.0003 0.0003\nTriad 3000000.0 0.00027 0.0003 0.0003\n";
}

const std::string nvbandwidth =
    "nvbandwidth Version: v0.8\nDriver Version: 1.2\n\nn1\nDevice 0: Card (rev 2) (0000:01:00)\nDevice 1: Card (rev 2) "
    "(0000:02:00)\n\n"
    "Running device_local_copy.\nmemcpy local GPU(column) bandwidth (GB/s)\n 0 1\n 0 1000.00 1100.00\n\nSUM "
    "device_local_copy 2100\n\n"
    "Running device_to_device_memcpy_write_ce.\nmemcpy CE GPU(row) <- GPU(column) bandwidth (GB/s)\n 0 1\n 0 N/A "
    "300.00\n 1 310.00 N/A\n\nSUM device_to_device_memcpy_write_ce 610\n";

TEST_F(Import, BabelStreamComesInEveryUnit) {
  for (const auto& [unit, gbps] : {std::pair{"MBytes/sec", 2000.0},
                                   {"MiBytes/sec", 2097.152},
                                   {"MB/s", 2000},
                                   {"MiB/s", 2097.152},
                                   {"GB/s", 2e6},
                                   {"GiB/s", 2147483.648},
                                   {"TB/s", 2e9},
                                   {"TiB/s", 2199023255.552}}) {
    EXPECT_DOUBLE_EQ(*result_named(from_text(babelstream(unit)), "stream/test:copy/type:double/size:256MiB").value,
                     gbps)
        << unit;
  }
  expect_refused(babelstream("Mbit/s"), "line 6: 'Mbit/s' is not a unit of bandwidth");
}

TEST_F(Import, KeepsTheToolAndItsStatisticAndKnowsTheCache) {
  const ResultFile file = from_text(babelstream());
  EXPECT_EQ(file.devices[0].id, "imported:0");
  EXPECT_EQ(file.devices[0].peak_gbps, 5324.8);
  EXPECT_EQ(file.results[0].resolved.get("source_tool").to_string(), "BabelStream");
  EXPECT_EQ(file.results[0].resolved.get("statistic").to_string(), "best");
  EXPECT_FALSE(file.results[0].verified);
  EXPECT_TRUE(file.results[0].has_flag(flag::cached));
}

TEST_F(Import, ABlankDeviceNeedsAName) {
  expect_refused(babelstream("MB/s", ""), "it does not name its device: say which it is with --device-name");
  const ResultFile file = from_text(babelstream("MB/s", ""), {"--device-name", hostile_name, "--peak", "4TB/s"});
  EXPECT_EQ(file.devices[0].name, hostile_name);
  EXPECT_EQ(file.results[0].percent_of_peak, 50);
}

TEST_F(Import, RunsInOneLogPoolAndAFailedValidationFails) {
  EXPECT_EQ(from_text(babelstream() + babelstream()).results[0].samples.size(), 2U);
  const ResultFile failed = from_text(babelstream() + "Validation failed on a[]. Average error 1\n");
  EXPECT_TRUE(failed.results[0].wrong_data);
  EXPECT_EQ(failed.results[0].value, std::nullopt);
}

TEST_F(Import, BabelStreamCsvComesWithAnySeparatorAndTriadAlone) {
  const Arguments named{"--device-name", "X"};
  const std::string header =
      "function,num_times,n_elements,sizeof,max_mibytes_per_sec,min_runtime,max_runtime,avg_runtime\n";
  const std::string csv = "phase,n_elements,sizeof,max_mibytes_per_sec,runtime\nInit,1048576,4,1,1\n" + header +
                          ",,,\nCopy,9,1048576,4,8000.5,0.001,0.1,0.1\n";
  std::string european = csv;
  std::ranges::replace(european, ',', ';');
  std::ranges::replace(european, '.', ',');
  std::string tabs = csv;
  std::ranges::replace(tabs, ',', '\t');
  for (const std::string& text : {csv, european, tabs}) {
    EXPECT_DOUBLE_EQ(*result_named(from_text(text, named), "stream/test:copy/type:float/size:4MiB").value,
                     8000.5 * 1.048576e-3);
  }
  expect_refused(header + "Copy,9,1048576,4,8.0005,0.001,0.1,0.1\n", "line 2: the row gives");
  const ResultFile triad =
      from_text("Number of elements: 1024\nPrecision: float\nRuntime (seconds): 1\nBandwidth (GB/s):  750.5\n", named);
  EXPECT_EQ(result_named(triad, "stream/test:triad/type:float/size:4KiB").value, 750.5);
  EXPECT_EQ(triad.results[0].resolved.get("statistic").to_string(), "mean");
}

TEST_F(Import, LogsComeAsPeopleSaveThem) {
  for (const std::string& clean : {babelstream(), nvbandwidth}) {
    std::string messy = "\xEF\xBB\xBFjob 7 starts\r\n";
    for (const char letter : clean)
      messy += letter == '\n' ? " \r\n\r\n" : std::string{static_cast<char>(std::toupper(letter))};
    EXPECT_TRUE(from_text(messy).results == from_text(clean).results);
  }
}

TEST_F(Import, NvbandwidthCountsALocalCopyTwiceAndKeepsPeersApart) {
  const ResultFile file = from_text(nvbandwidth);
  std::vector<std::string> found;
  found.reserve(file.results.size());
  for (const Result& result : file.results)
    found.push_back(result.device + ' ' + result.name + ' ' + Value{result.value}.to_string());
  EXPECT_THAT(found, testing::ElementsAre("imported:0 transfer/direction:local/engine:copy/size:unknown 2000",
                                          "imported:1 transfer/direction:local/engine:copy/size:unknown 2200",
                                          "imported:0 transfer/direction:peer/peer:1/engine:copy/size:unknown 300",
                                          "imported:1 transfer/direction:peer/peer:0/engine:copy/size:unknown 310"));
  EXPECT_EQ(file.devices[1].name, "Card (rev 2)");
  EXPECT_EQ(file.run.host, "n1");
}

TEST_F(Import, ATableIsNeverFiledUnderTheTestBefore) {
  std::string garbled = nvbandwidth;
  garbled.insert(garbled.rfind("Running"), "step 2 of the job, ");
  expect_refused(garbled, "line 21: the table of 'device_to_device_memcpy_write_ce' has no line");
}

TEST_F(Import, ASpreadsheetsPaddingIsNoPartOfTheName) {
  EXPECT_EQ(from_text(babelstream("MBytes/sec", "Card, rev 2,,,")).devices[0].name, "Card, rev 2");
}

TEST_F(Import, GoogleBenchmarkGivesRatesTimesAndErrors) {
  const ResultFile file = from_text(R"({"context": {}, "benchmarks": [
    {"name": "a", "run_type": "iteration", "bytes_per_second": 1e9}, {"name": "a", "run_type": "iteration", "bytes_per_second": 3e9},
    {"name": "a_cv", "run_name": "a", "run_type": "aggregate", "aggregate_name": "cv", "bytes_per_second": NaN},
    {"name": "b_median", "run_name": "b", "run_type": "aggregate", "aggregate_name": "median", "real_time": 2, "time_unit": "ms"},
    {"name": "c", "error_occurred": true, "error_message": "no GPU"}]})",
                                    {"--device-name", "X"});
  EXPECT_EQ(file.results.size(), 3U);
  EXPECT_EQ(result_named(file, "gbench/test:a").value, 2);
  EXPECT_EQ(result_named(file, "gbench/test:b").value, 2e6);
  EXPECT_EQ(result_named(file, "gbench/test:b").resolved.get("statistic").to_string(), "median");
  EXPECT_EQ(result_named(file, "gbench/test:c").reason, "no GPU");
}

TEST_F(Import, BadInputNamesItsCause) {
  expect_refused("", "it is empty");
  expect_refused("hello\n", "it is not the output of BabelStream");
  expect_refused(babelstream() + nvbandwidth, "it holds the output of several tools");
  expect_refused(R"({"context": {}, "benchmarks": [{"na)", "it is truncated");
  expect_refused(R"({"devices": [], "benchmarks": [], "meta": {"version": {"json": {"major": 2}}}})",
                 "it has version 2 of nvbench's format");
  expect_refused("BabelStream\nVersion: 5.0\n", "it looks like the output of BabelStream, but holds no result");
  expect_refused(babelstream() + "Scan 1 1 1 1", "line 9: 'Scan' is none of the tests");
  expect_refused("function,n_elements,sizeof,gbytes_per_sec\nScan,1,8,1", "line 2: 'Scan' is none of the tests");
  expect_refused(R"({"nvbandwidth": {"testcases": [{"name": "x", "bandwidth_matrix": [["1"]]}]}})",
                 "testcases[0]: the description of 'x' ends in neither");
  expect_refused(babelstream() + "Dot 12", "line 9: the row is cut short");
  expect_refused(babelstream() + "Dot 0 1 1 1", "'stream/test:dot/type:double/size:256MiB' has the value 0");
  expect_refused(nvbandwidth.substr(0, nvbandwidth.find("SUM")), "it is truncated");
  folder.write("log", babelstream());
  expect_refusal("import log -o log", "is an input, and would be lost");
}

TEST_F(Import, StandsBesideOurRunAndShowsWhatDiffers) {
  ResultFile ours = made_up_run();
  ours.results.emplace_back(made_up_result("stream", {{"test", "triad"}, {"type", "double"}, {"size", "auto"}}, 1500))
      .resolved.set("size", 4 * GiB);
  ours.results.push_back(made_up_result("stream", {{"test", "copy"}, {"type", "float"}}, 1000));
  save("ours.json", ours);
  EXPECT_EQ(from_text(babelstream("MB/s", "AMD Instinct MI250X")).results.size(), 2U);
  const std::vector<std::string> lines = lines_of(run("compare --across-devices ours.json imported.json").out);
  EXPECT_THAT(lines, Contains(HasSubstr("AMD Instinct MI250X (imported from BabelStream)")));
  EXPECT_THAT(lines, Contains("partition or die B one of the card's two dies"));
  EXPECT_THAT(lines, Contains("data B constant"));
  EXPECT_THAT(lines, Contains("stream/test:triad/type:double GB/s 1500.0 37.5 3000.0 183.1 2.000 4 GiB / 256 MiB; "
                              "median / best; B above-peak"));
  EXPECT_THAT(lines, testing::Not(Contains(HasSubstr("test:copy"))));
}

/// Other tools' real output, which is not part of this repository.
class ImportSamples : public Import {
 protected:
  void SetUp() override {
    if (!exists(peers)) GTEST_SKIP() << "set SCRATCHMARK_SAMPLES to the folder of samples";
  }

  std::filesystem::path peers =
      std::filesystem::path{environment_variable("SCRATCHMARK_SAMPLES").value_or(SCRATCHMARK_SAMPLES)} / "peers";
};

TEST_F(ImportSamples, GiveTheFiguresThatTheyShow) {
  struct Sample {
    const char* path;
    const char* device;
    std::size_t results;
    const char* name;
    double value;
  };
  for (const auto& [path, device, results, name, value] : std::vector<Sample>{
           {"babelstream/BabelStream-mi100_hipcc_hip.out", "AMD Instinct MI100", 5,
            "stream/test:copy/type:double/size:256MiB", 985.245135},
           {"babelstream/BabelStream-mi50_hipcc_hip.out", "Vega 20", 5, "stream/test:dot/type:double/size:256MiB",
            558.596983},
           {"babelstream/babelstream-a100_80g_nvhpc-23.5_cuda.out", "NVIDIA A100-SXM4-80GB", 5,
            "stream/test:add/type:double/size:4GiB", 1771.987408},
           {"babelstream/babelstream-mi100_rocm-4.5.1_hip.out", "given", 5, "stream/test:mul/type:double/size:4GiB",
            955.261886},
           {"babelstream/babelstream-mi250x_rocm-5.6.1_hip-xnack_0.out", "given", 5,
            "stream/test:triad/type:double/size:4GiB", 1223.002444},
           {"babelstream/p100_sum_only.out", "Tesla P100-PCIE-16GB", 5, "stream/test:dot/type:double/size:256MiB",
            572.145392},
           {"babelstream/a100_julia.out", "NVIDIA A100-SXM-80GB", 5, "stream/test:copy/type:double/size:256MiB",
            1726.067677},
           {"rvs/babel_mi355x.txt", "AMD Instinct MI355X", 7, "stream/test:read/type:double/size:6920600KB", 7090.1919},
           {"nccl-tests/a100_allreduce.log", "8 x A100-SXM4-40GB", 97,
            "nccl/test:unknown/type:float/op:sum/place:out/size:8GiB", 235.26},
           {"babelstream-mi300a/mi300a.txt", "AMD Instinct MI300A", 5, "stream/test:triad/type:double/size:2GiB",
            3787.553768},
           {"measured/babelstream-h100.csv", "NVIDIA H100 80GB HBM3", 6, "stream/test:nstream/type:double/size:4GiB",
            3147.3},
           {"measured/nvbandwidth-h100.txt", "NVIDIA H100 80GB HBM3", 4,
            "transfer/direction:local/engine:copy/size:unknown", 3001.38},
           {"measured/nvbandwidth-h100.json", "NVIDIA H100 80GB HBM3", 7,
            "transfer/direction:to-host/memory:pinned/engine:kernel/size:unknown", 50.0989},
           {"nvbench/test_ref.json", "Quadro GV100", 126,
            "nvbench/test:copy_sweep_grid_shape/blocksize:64/numblocks:64", 82.7777656062663},
           {"google-benchmark/commscope_PinnedToGPU.json", "given", 26,
            "transfer/direction:to-device/memory:pinned/engine:copy/size:8GiB", 70.303191800714}}) {
    const ResultFile file =
        from_file(peers / path, device == std::string{"given"} ? Arguments{"--device-name", device} : Arguments{});
    EXPECT_EQ(file.devices[0].name, device);
    EXPECT_EQ(file.results.size(), results) << path;
    EXPECT_NEAR(*result_named(file, name).value, value, 1e-6) << path;
  }
}

TEST_F(Import, RefusesOnePeakForDifferentDevices) {
  folder.write("log", babelstream("MB/s", "A") + babelstream("MB/s", "B"));
  expect_refusal("import log --peak 4000", "it names several different devices");
}

}  // namespace
}  // namespace scratchmark::test
