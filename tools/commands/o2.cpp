#include <ostream>

#include "common/shell_line.hpp"
#include "tools/cli/build_info.hpp"
#include "tools/cli/terminal.hpp"
#include "tools/commands/commands.hpp"
#include "tools/measure/o2/o2_raw.hpp"
#include "tools/measure/o2/o2_translation.hpp"

namespace scratchmark {
namespace {

/// Prints the equivalent native command, and returns its parsed options.
Options announce(const Command& command, const std::vector<std::string>& arguments, const Context& context) {
  std::vector<std::string> words{"scratchmark", command.name};
  words.insert(words.end(), arguments.begin(), arguments.end());
  context.notify("native command: " + shell_line(words));
  return parse_options(arguments, command.options);
}

void print_help(std::ostream& out) {
  write_help_text(
      out,
      "Usage: scratchmark o2 [OPTION]...\n"
      "Takes the command line of ALICE O2's gpu-benchmark, and prints the native command that it stands for.\n"
      "Lists are separated by spaces. A GB is 2^30 bytes, in the raw output too.\n\nOptions:\n");
  o2::print_options(out);
}

ExitCode run_as_o2(const Options& options, const Context& context) {
  const o2::Request request = o2::parse_request(options.operands);
  if (request.help) {
    print_help(context.out);
    return ExitCode::fine;
  }
  if (request.version) {
    context.out << "scratchmark " << tool_version() << '\n';
    return ExitCode::fine;
  }
  if (request.extra) {
    const Command devices = devices_command();
    return devices.run(announce(devices, {}, context), context);
  }

  for (const std::string& warning : request.warnings) context.warn(warning);
  const Command run = run_command(context.catalogue);
  const Options native = announce(run, o2::run_arguments(request), context);
  if (request.inspect) {
    Options dry = native;
    dry.add("dry-run", "true");
    run.run(dry, context);
  }
  if (!request.raw) return run.run(native, context);
  return run_and_present(native, context, [&](const ResultFile& file) { o2::write_raw(context.out, request, file); });
}

}  // namespace

Command o2_command() {
  return {.name = "o2",
          .summary = "Run a command line of ALICE O2's gpu-benchmark",
          .run = run_as_o2,
          .parses_itself = true};
}

}  // namespace scratchmark
