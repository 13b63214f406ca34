#pragma once

#include "src/interpose/front/tally.h"
#include "tools/cli/commands.h"

namespace boundsmith {

// Sets this process's environment so that every program it starts has the engine in front of libHalide.
// The tally counts their queries, and lasts as long as this process.
const Tally &interpose(const EngineArguments &choices);

// The same for the fuzzer's workers, which choose an engine for each compile. Gives the engine's settings.
std::string prepare_workers(EngineArguments choices);

// What to tell a user whose command asked nothing.
std::string no_query_from(const std::string &program);

} // namespace boundsmith
