#include <algorithm>

#include "tests/support/made_up_runs.hpp"
#include "tests/support/rig.hpp"

// Each format against the program that is meant to read it. A test skips where that is not installed.
namespace scratchmark::test {
namespace {

using testing::Contains;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class Consumers : public StoredResults {
 protected:
  /// Names that fight back, a case twice, a time, a failure and a skip.
  Consumers() {
    ResultFile file = made_up_run();
    file.run.host = file.devices[0].name = hostile_name;
    file.results[1] = file.results[0];
    file.results[2].flags = {"throttled"};
    mark_failed(file.results[4], "wrong <data>\x01 & \"more\"");
    file.results[4].wrong_data = true;
    mark_failed(file.results[5], "no room");
    file.results[5].status = Status::skipped;
    file.results.push_back(made_up_result("launch", {{"test", "waited"}}, 5, metric::microseconds));
    save("odd.json", file);
    save("good.json", made_up_run());
  }

  /// The lines that the Python program prints.
  [[nodiscard]] std::vector<std::string> printed_by(const std::string& python, const std::string& program) const {
    const Outcome outcome = call({python, "-c", program});
    EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
    return lines_of(outcome.out);
  }

  void expect_success(const std::string& line) const {
    const Outcome outcome = run(line);
    EXPECT_EQ(outcome.exit_code, 0) << line << '\n' << outcome.err;
  }
};

TEST_F(Consumers, TheSchemaFitsTheOutputOfEveryBenchmark) {
  const auto python = python_with("jsonschema");
  if (!python) GTEST_SKIP() << "needs Python's jsonschema";
  std::vector<std::string> files{"odd.json", "soak.json", "tune.json", "imported.json"};
  for (const Benchmark& benchmark : benchmarks_for(Rig{}.info())) {
    if (benchmark.spans_ranks) continue;
    const std::string size = find_axis(benchmark.axes, "size") == nullptr ? "" : " -a size=64KiB,1MiB";
    expect_success("run --device host --scratch 16MiB --samples 3 -b " + benchmark.name + size +
                   (benchmark.name == "latency" ? " -a test=idle" : "") + " -o " +
                   files.emplace_back(benchmark.name + ".json"));
  }
  expect_success("run --device host --scratch 1MiB --test read --mode sequential --duration 100ms -o soak.json");
  expect_success(
      "tune --device host -b bandwidth --test read --element 16 --sizes 1MiB --budget 200ms --tuning-out rows.json -o "
      "tune.json");
  folder.write("other.csv",
               "function,num_times,n_elements,sizeof,max_mbytes_per_sec,min_runtime,max_runtime,avg_runtime\nCopy,9,"
               "1000,8,16,0.001,0.001,0.001\n");
  expect_success("import other.csv --device-name X -o imported.json");
  std::string broken = folder.read("good.json");
  folder.write("broken.json", broken.replace(broken.find("\"value\":3000.0"), 14, "\"value\":null"));

  const auto errors_in = [&](const std::vector<std::string>& names) {
    Arguments command{*python, "-c",
                      "import json, sys, jsonschema\n"
                      "schema, *files = (json.load(open(path)) for path in sys.argv[1:])\n"
                      "jsonschema.Draft202012Validator.check_schema(schema)\n"
                      "for file in files: jsonschema.validate(file, schema)",
                      SCRATCHMARK_SCHEMA};
    command.insert(command.end(), names.begin(), names.end());
    return call(command).err;
  };
  EXPECT_EQ(errors_in(files), "");
  EXPECT_THAT(errors_in({"broken.json"}), HasSubstr("None is not of type 'number'"));
  EXPECT_THAT(run("show tune.json --top 1").out, HasSubstr("bandwidth read, 16-byte elements"));
}

TEST_F(Consumers, ComparePyReadsGbench) {
  const std::filesystem::path script = "/usr/share/benchmark/compare.py";
  const auto python = python_with("scipy");
  if (!python || !exists(script)) GTEST_SKIP() << "needs Google Benchmark's compare.py";
  save("half.json", scaled(made_up_run(), "copy", 0.5));
  for (const std::string name : {"good", "half", "odd"})
    expect_success(std::string{"show "}.append(name).append(".json -o gbench:").append(name).append(".g"));
  const Outcome halved = call({*python, script, "--no-color", "benchmarks", "good.g", "half.g"});
  EXPECT_THAT(halved.out, ContainsRegex("test:copy/mode:sequential +\\+1.0000")) << halved.err;
  EXPECT_THAT(halved.out, ContainsRegex("test:read/mode:sequential +\\+0.0000"));
  const Outcome with_failures = call({*python, script, "--no-color", "benchmarks", "good.g", "odd.g"});
  EXPECT_EQ(with_failures.exit_code, 0) << with_failures.err;
  EXPECT_THAT(with_failures.out, Not(HasSubstr("test:copy")));
}

TEST_F(Consumers, PrometheusHasEachSeriesOnceAndASuccessGauge) {
  EXPECT_THAT(lines_of(run("show good.json --format prometheus").out),
              Contains(R"(scratchmark_success{host="node-GPU-a"} 1)"));
  std::filesystem::copy_file(folder.path() / "odd.json", folder.path() / "again.json");
  expect_success("show odd.json again.json -o all.prom");
  std::vector<std::string> lines = lines_of(folder.read("all.prom"));
  EXPECT_THAT(lines, Contains(ContainsRegex("^scratchmark_success.*\\} 0$")));
  EXPECT_THAT(lines, Contains(ContainsRegex("^scratchmark_bandwidth_bytes_per_second.*\\} 3000000000000$")).Times(4));
  EXPECT_THAT(lines, Contains(ContainsRegex("^scratchmark_time_seconds.*\\} 5e-06$")).Times(2));
  for (std::string& line : lines) line = line.substr(0, line.rfind('}'));
  std::ranges::sort(lines);
  EXPECT_EQ(std::ranges::adjacent_find(lines), lines.end());

  if (call({"promtool", "--version"}).exit_code != 0) GTEST_SKIP() << "needs promtool for the rest";
  const Outcome checked = call({"sh", "-c", "promtool check metrics < all.prom"});
  EXPECT_EQ(checked.exit_code, 0) << checked.err;
}

TEST_F(Consumers, AJunitReaderFindsUniqueTestsAndTheirOutcomes) {
  const auto python = python_with("junitparser");
  if (!python) GTEST_SKIP() << "needs Python's junitparser";
  const auto tests_in = [&](const std::string& name) {
    return printed_by(*python,
                      "import junitparser\n"
                      "tests = [test for suite in junitparser.JUnitXml.fromfile('" +
                          name +
                          "') for test in suite]\n"
                          "print(len(tests), len({test.name for test in tests}), tests[0].classname)\n"
                          "for test in tests:\n"
                          "  for result in test.result: print(type(result).__name__, result.message)");
  };
  expect_success("show odd.json -o run.xml");
  EXPECT_THAT(tests_in("run.xml"),
              ElementsAre("7 7 cuda:0 " + hostile_name, "Failure wrong <data> & \"more\"", "Skipped no room"));
  save("slow.json", scaled(made_up_run(), "copy/mode:seq", 0.9));
  EXPECT_EQ(run("compare good.json slow.json -o gate.xml").exit_code, 1);
  EXPECT_THAT(tests_in("gate.xml"),
              ElementsAre("6 6 Model X", HasSubstr("Failure slower: 2900 -> 2610 GB/s (-10.00%")));
}

TEST_F(Consumers, LinesCsvAndGithubActionKeepNamesAsText) {
  const auto python = python_with("csv");
  if (!python) GTEST_SKIP() << "needs Python";
  expect_success(
      "show odd.json -o lines:out.lines -o out.csv -o github-action:rates.json -o github-action-times:times.json");
  EXPECT_THAT(
      printed_by(*python,
                 "import csv, json, shlex\n"
                 "lines = [dict(word.split('=', 1) for word in shlex.split(line)) for line in open('out.lines')]\n"
                 "print(len(lines), lines[2]['value'], lines[2]['flags'], lines[2]['test'], lines[2]['model'])\n"
                 "print(next(csv.DictReader(open('out.csv')))['host'])\n"
                 "for name in 'rates.json', 'times.json':\n"
                 "  entries = json.load(open(name, encoding='utf-8'))\n"
                 "  print(len({entry['name'] for entry in entries}), *(f\"{entry['value']:g} {entry['unit']}\" for "
                 "entry in entries))"),
      ElementsAre("7 3100 throttled write " + hostile_name, "'" + hostile_name,
                  "4 3000 GB/s 3000 GB/s 3100 GB/s 3100 GB/s", "1 5 us"));
}

TEST_F(Consumers, MarkdownKeepsNamesAsText) {
  if (call({"cmark-gfm", "--version"}).exit_code != 0) GTEST_SKIP() << "needs cmark-gfm";
  EXPECT_EQ(run("compare odd.json odd.json -o gate.md").exit_code, 1);
  const std::string html = call({"cmark-gfm", "--extension", "table", "--unsafe", "gate.md"}).out;
  EXPECT_THAT(html, HasSubstr("<td>=1+1,&quot;x&quot; &lt;b&gt;|'y'&amp;\\ $(z) cuda:0</td>"));
  EXPECT_THAT(html, HasSubstr("<h3>FAIL: 1 failed"));
}

TEST_F(Consumers, RunWritesTheFormatsToo) {
  expect_success(
      "run --device host --scratch 1MiB --test read --mode sequential -o r.xml -o r.prom -o lines:r.lines -o "
      "github-action:r.json");
  EXPECT_THAT(folder.read("r.xml"), HasSubstr(R"(tests="1" failures="0" errors="0")"));
  EXPECT_THAT(folder.read("r.prom"), ContainsRegex("scratchmark_success\\{[^}]*\\} 1"));
  EXPECT_THAT(folder.read("r.lines"), HasSubstr(" device=host status=ok value="));
  EXPECT_THAT(folder.read("r.json"), HasSubstr(R"("unit":"GB/s")"));
}

}  // namespace
}  // namespace scratchmark::test
