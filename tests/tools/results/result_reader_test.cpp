#include "common/result_reader.hpp"

#include "common/text.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/made_up_runs.hpp"
#include "tools/results/result_files.hpp"

namespace scratchmark::test {
namespace {

class Reader : public StoredResults {
 protected:
  Reader() {
    save("clean.json", made_up_run());
    clean = folder.read("clean.json");
  }

  [[nodiscard]] std::string with(const std::string& from, const std::string& to) const {
    return std::string{clean}.replace(clean.find(from), from.size(), to);
  }

  [[nodiscard]] ResultFile read(const std::string& text) const {
    return ResultReader{}.read(folder.write("given.json", text));
  }

  std::string clean;
};

TEST_F(Reader, ReadsBackEveryFieldThatWasWritten) {
  ResultFile file = made_up_run();
  file.run.properties = {{"label", hostile_name}, {"rank", 3}, {"job", Value{}}};
  Result& full = file.results[0];
  full.flags = {"cached", "noisy"};
  full.percent_of_peak = 75;
  full.repetitions = {2999.5, 3000.25};
  full.bytes_written = max_size;
  full.pass_seconds = 1.0 / 3;
  full.secondary_metrics = {{"load_gbps", 12.5}};
  full.telemetry = {{"power_watts", 400.5}, {"throttle_reasons", ""}};
  full.segments = {{0, 0, GiB, 2999.5}, {1, GiB, GiB, std::nullopt}};
  full.units = {{7, 60.5, {60, 61}, true}};
  full.timeline = {{1.5, 3000, {{"temperature_celsius", 61.5}}}};
  full.links = {{1, "n1", "cuda:1", 370.25},
                {2, "n1", "cuda:2", 371},
                {8, hostile_name, "hip:0", 48.5},
                {3, "n1", "cuda:3", 1e-3}};
  mark_failed(file.results[1], "wrong at offset 8");
  file.results[1].wrong_data = true;
  file.findings = {{"cache-level", "cuda:0", "L2", {{"size", 32 * MiB}}}};
  save("full.json", file);
  EXPECT_TRUE(load("full.json") == file);
}

TEST_F(Reader, LinksAreStoredByHostAndChecked) {
  ResultFile file = made_up_run();
  file.results[0].links = {{8, "n2", "cuda:0", 100.0 / 3}, {9, "n2", "cuda:1", 48}};
  save("links.json", file);
  clean = folder.read("links.json");
  EXPECT_THAT(clean,
              testing::HasSubstr(
                  R"("links":[{"host":"n2","ranks":[8,9],"devices":["cuda:0","cuda:1"],"values":[33.3333,48.0]}])"));
  EXPECT_THAT([&] { return read(with("[8,9]", "[8]")); }, is_refused_with("links[0]: 'ranks', 'devices' and 'values'"));
  EXPECT_THAT([&] { return read(with("[8,9]", "[8,-1]")); }, is_refused_with("-1, which is not a rank"));
  EXPECT_THAT([&] { return read(with(",48.0]", ",0]")); }, is_refused_with("0, which is not a plausible"));
}

TEST_F(Reader, TakesFilesAsPeopleSaveThem) {
  std::string windows;
  for (const char letter : clean) windows += letter == '\n' ? "\r\n\r\n" : std::string{letter};
  for (const std::string& text :
       {"\xEF\xBB\xBF" + clean, windows, "module loaded\n[job 12] starting {now}\n\n" + clean,
        clean + "scratchmark: wrote x.json\n", with("\"results\"", "\"Results\""), with("\"ok\"", "\"OK\""),
        with("GB/s", "gb/s"), with("T02:00:00Z", " 07:30:00.25+05:30"),
        with("2026-01-01T02:00:00Z", "2025-12-31T21:00:00-0500"), with("\"test\"", "\"TEST\""),
        with("\"version\": 1", R"("version": 1.0, "future": {"a": [1, {"b": null}]})"),
        with("\"axes\":{", R"("extra":7,"axes":{"deep":[1],)")}) {
    EXPECT_TRUE(read(text) == made_up_run()) << text.substr(0, 200);
  }
}

TEST_F(Reader, NamesTheFileAndTheCause) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "it is empty"},
      {" \r\n", "it is empty"},
      {"name,value\n", "it holds no JSON object"},
      {"[1, 2]", "it holds no JSON object"},
      {std::string{"\xFF\xFE{\0}\0", 6}, "it is not UTF-8 text"},
      {R"({"benchmarks": []})", "it is not a scratchmark result file"},
      {clean + clean, "it is truncated, or not valid JSON"},
      {with("\"version\": 1", "\"version\": 2"), "it has version 2 of the format"},
      {"{\"a\":" + std::string(100'000, '[') + std::string(100'000, ']') + "}", "its JSON is nested too deep"},
      {with("\"value\":3000.0", R"("value":"3000")"), "results[0]: 'value' is not a number"},
      {with("\"value\":3100.0", "\"value\":null"), "results[2]: its status is ok, but it lacks a 'value'"},
      {with("\"value\":3000.0", "\"value\":-1"), "results[0]: 'value' is -1"},
      {with("\"value\":3000.0", "\"value\":1e999"), "it is not valid JSON: a number"},
      {with("\"ok\"", "\"fine\""), "results[0]: 'status' is 'fine'"},
      {with(R"("device":"cuda:0")", R"("device":"cuda:9")"), "results[0]: its device 'cuda:9' is not among"},
      {with("\"results\"", "\"outcomes\""), "'results' is missing"}};
  for (const auto& one : cases)
    EXPECT_THAT([&] { return read(one.first); }, is_refused_with("given.json': " + one.second));
}

TEST_F(Reader, RefusesEveryTruncation) {
  for (std::size_t length = 0; length < trim(clean).size(); length += length + 100 < clean.size() ? 7U : 1U) {
    EXPECT_THAT([&] { return read(clean.substr(0, length)); }, is_refused_with("given.json")) << length;
  }
}

TEST_F(Reader, RefusesAFileAboveTheLimit) {
  std::filesystem::resize_file(folder.write("huge.json", clean), max_result_file_bytes + 1);
  expect_refusal("show huge.json", "'huge.json': it is larger than the limit of 512 MiB");
}

TEST_F(Reader, EveryCommandRefusesABadFileInOneLine) {
  folder.write("cut.json", clean.substr(0, clean.size() / 2));
  for (const char* line : {"show cut.json", "compare clean.json cut.json", "compare cut.json clean.json", "history .",
                           "compare --across-devices clean.json cut.json", "report cut.json -o page.html"}) {
    expect_refusal(line, "cut.json': it is truncated");
  }
  expect_refusal("show absent.json", "'absent.json': No such file");
  EXPECT_THAT(folder.names(), testing::ElementsAre("clean.json", "cut.json"));
}

TEST_F(Reader, AFolderGivesEachVisibleResultFileOnce) {
  for (const char* name : {"runs/b.json", "runs/old/a.JSON", "runs/notes.txt", "runs/.draft.json", "runs/.git/x.json"})
    folder.write(name, clean);
  const std::filesystem::path runs = folder.path() / "runs";
  std::filesystem::create_symlink("b.json", runs / "latest.json");
  EXPECT_THAT(result_files_in(std::vector<std::string>{runs}),
              testing::ElementsAre(runs / "b.json", runs / "old/a.JSON"));
  folder.write("empty/notes.txt", "");
  expect_refusal("show empty", "'empty': the folder holds no result file");
}

}  // namespace
}  // namespace scratchmark::test
