// `bisect --halide`: tries one command on each of some Halides.
#pragma once

#include "fuzz/bisect/bisection.h"
#include "tools/cli/commands.h"

namespace boundsmith {

// With `source`, the command is that C++ program, built against each.
ExitCode
run_across_versions(const CommonArguments &common, const BisectArguments &arguments,
                    const BisectionOptions &options, const std::optional<std::filesystem::path> &source);

} // namespace boundsmith
