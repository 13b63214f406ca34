// The program and its libraries are compiled against one Halide.h. For another Halide there is another build:
// the wheel carries one for each release, and `setup` keeps the rest.
#pragma once

#include "tools/cli/exit_code.h"

#include <span>
#include <string>
#include <vector>

namespace boundsmith {

// Returns only if this process is the one to go on, and otherwise becomes the build for that Halide. `chosen`
// is a folder. If it is empty, the Halide is the one that `command` would load, where that can be told.
void hand_over(const std::string &chosen, const std::vector<std::string> &command,
               std::span<char *> arguments);

ExitCode run_setup(const std::string &folder, unsigned jobs);

} // namespace boundsmith
