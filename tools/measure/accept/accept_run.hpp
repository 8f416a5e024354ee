#pragma once

#include "tools/cli/command.hpp"

namespace scratchmark::accept {

/// The command `accept`, from its options to its verdict.
ExitCode run_accept(const Options& options, const Context& context);

}  // namespace scratchmark::accept
