#include "tools/commands/program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ostream>

#include "common/text.hpp"
#include "tools/cli/build_info.hpp"
#include "tools/cli/terminal.hpp"
#include "tools/commands/commands.hpp"

namespace scratchmark {
namespace {

void print_version(std::ostream& out) {
  const Fields facts = build_facts();
  out << "scratchmark " << tool_version() << '\n';
  out << "commit: " << (facts.get("commit").is_null() ? "unknown" : facts.get("commit").to_string()) << '\n';
  out << "compiler: " << facts.get("compiler").to_string() << '\n';
  out << "cuda: " << facts.get("cuda_build").to_string() << '\n';
  out << "hip: " << facts.get("hip_build").to_string() << '\n';
}

void print_overview(std::ostream& out, const std::vector<Command>& commands) {
  std::string text =
      "Usage: scratchmark [COMMAND] [OPTION]...\n"
      "Measures and verifies NVIDIA GPUs, AMD GPUs and the host.\n\nCommands:\n";
  for (const Command& command : commands) text += fmt::format("  {:<10}{}\n", command.name, command.summary);
  text +=
      "\nThe default command is run. Each command has its own --help, and --version names the build.\n"
      "Exit codes: 0 fine, 1 a bad verdict, 2 bad usage or input, 3 could not measure.\n\n";
  write_help_text(out, text);
}

void print_help(std::ostream& out, const Command& command) {
  write_help_text(out, fmt::format("Usage: scratchmark {} [OPTION]...{}{}\n{}.\n\nOptions:\n", command.name,
                                   command.operands.empty() ? "" : " ", command.operands, command.summary));
  print_options(out, command.options);
  if (!command.epilogue.empty()) write_help_text(out, '\n' + command.epilogue);
}

Command command_named(const std::vector<Command>& commands, const std::string& name) {
  const auto found = std::ranges::find(commands, name, &Command::name);
  if (found != commands.end()) return *found;
  std::vector<std::string> names(commands.size());
  std::ranges::transform(commands, names.begin(), &Command::name);
  throw UsageError(fmt::format("there is no command {}: the commands are {}", in_quotes(name), join(names, ", ")));
}

ExitCode parse_and_run(Command command, std::vector<std::string> arguments, const std::vector<Command>& overview,
                       const Context& context) {
  Options options;
  if (command.parses_itself) {
    options.operands = std::move(arguments);
    return command.run(options, context);
  }
  command.options.push_back({"help", 'h', "", "print this help"});
  command.options.push_back({"version", 0, "", "print the version, the commit and the compilers"});
  options = parse_options(arguments, command.options);
  if (options.is_on("help")) {
    if (!overview.empty()) print_overview(context.out, overview);
    print_help(context.out, command);
    return ExitCode::fine;
  }
  if (options.is_on("version")) {
    print_version(context.out);
    return ExitCode::fine;
  }
  if (command.operands.empty() && !options.operands.empty()) {
    throw UsageError(
        fmt::format("{} does not expect {}: see --help", command.name, in_quotes(options.operands.front())));
  }
  return command.run(options, context);
}

ExitCode dispatch(const Context& context, decltype(Command::after_error)& after_error) {
  std::vector<std::string> arguments{std::next(context.command_line.begin()), context.command_line.end()};
  if (!arguments.empty() && arguments.front() == "help") {
    arguments.erase(arguments.begin());
    arguments.emplace_back("--help");
  }
  const std::vector<Command> commands = all_commands(context.catalogue);
  if (arguments.empty() || arguments.front().starts_with('-')) {
    return parse_and_run(command_named(commands, "run"), arguments, commands, context);
  }
  const Command command = command_named(commands, arguments.front());
  after_error = command.after_error;
  return parse_and_run(command, {std::next(arguments.begin()), arguments.end()}, {}, context);
}

}  // namespace

ExitCode run_program(const Context& context) {
  decltype(Command::after_error) after_error;
  const auto report = [&](const std::string& error, ExitCode code) {
    context.notify("error: " + error);
    return after_error ? after_error(error, code, context) : code;
  };
  try {
    const ExitCode code = dispatch(context, after_error);
    if (context.out.flush()) return code;
    context.notify("error: cannot write to standard output");
    return code == ExitCode::fine ? ExitCode::not_measured : code;
  } catch (const UsageError& error) {
    return report(error.what(), ExitCode::bad_usage);
  } catch (const std::bad_alloc&) {
    return report("out of host memory", ExitCode::not_measured);
  } catch (const std::exception& error) {
    return report(error.what(), ExitCode::not_measured);
  }
}

}  // namespace scratchmark
