#include "tools/commands/commands.hpp"
#include "tools/measure/accept/accept_run.hpp"
#include "tools/measure/run/run_options.hpp"

namespace scratchmark {

Command accept_command() {
  return {
      .name = "accept",
      .summary = "Test every GPU in depth, with a memory test and a burn, and write a certificate",
      .options = concatenate(
          {{{"expect-devices", 0, "N", "fail if there are fewer; default as in the baseline"},
            {"baseline", 0, "FILE",
             "hold the figures against a result file, or a folder of them, and not the expected values; may repeat",
             true},
            {"max-drop", 0, "PERCENT", "how far below the baseline the floors are; default 5%"},
            {"duration", 0, "TIME", "of the burn; default 1m"},
            {"device", 'd', "DEVICES",
             "all (the default), gpu, local-rank, cuda:N, hip:N, gpu:N, a UUID, or a list; the host only by that name"},
            {"output", 'o', "FILE",
             "write .json, .xml (JUnit), .prom or another format of run. Takes {host}, {time}, {rank} and {job}. May "
             "repeat. "
             "'none' writes no file",
             true},
            {"certificate", 0, "FILE", "the HTML page, or 'none'; by default beside the result file"},
            {"stage-limit", 0, "TIME", "a device has hung if a stage takes longer, beyond the burn's time; default 5m"},
            {"dry-run", 0, "", "check the options and the baseline, list the stages, and touch no GPU or file"}},
           recording_options(),
           target_options()}),
      .run = accept::run_accept,
      .epilogue =
          "By default it writes scratchmark-accept-{host}-{time}.json and .html. A GPU that is in use is left alone.\n"
          "Exit codes: 0 every stage passed, 1 a fault, 3 a stage could not run or cannot be judged.\n"
          "Examples:\n"
          "  scratchmark accept --expect-devices 8\n"
          "  scratchmark accept --duration 30m --baseline good-node.json -o 'accepted/{host}.json'\n"};
}

}  // namespace scratchmark
