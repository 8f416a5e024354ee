#pragma once

#include <vector>

#include "tools/cli/command.hpp"

namespace scratchmark {

Command run_command(const Catalogue& catalogue);
Command devices_command();
Command list_command();
Command selftest_command();
Command tune_command(const Catalogue& catalogue);
Command o2_command();
Command check_command();
Command accept_command();
Command show_command();
Command compare_command();
Command history_command();
Command fleet_command();
Command nightly_command();
Command import_command();
Command report_command();
Command trace_command();

/// The run command, with `present` in place of what --format prints.
ExitCode run_and_present(Options options, const Context& context,
                         const std::function<void(const ResultFile&)>& present);

/// In the order of --help.
inline std::vector<Command> all_commands(const Catalogue& catalogue) {
  return {
      run_command(catalogue), check_command(),    accept_command(),        devices_command(),
      list_command(),         selftest_command(), tune_command(catalogue), o2_command(),
      show_command(),         compare_command(),  history_command(),       fleet_command(),
      nightly_command(),      import_command(),   report_command(),        trace_command(),
  };
}

}  // namespace scratchmark
