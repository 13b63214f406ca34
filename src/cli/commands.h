// What each command is asked, apart from how the command line spells it.
#pragma once

#include "src/cli/exit_code.h"

#include <string>
#include <vector>

namespace boundsmith {

struct CommonArguments {
    bool json = false;
    bool no_cache = false;
    unsigned jobs = 1;
    // Zero for the command's default.
    unsigned resources = 0;
    std::string pattern;
    std::string type;
};

struct ProveArguments {
    std::string junit;
    std::string export_folder;
    std::string recheck;
    bool mutants = false;
};

struct BoundsArguments {
    std::string expression;
    std::vector<std::string> variables;
};

// Each choice that is empty is left to the environment.
struct EngineArguments {
    std::string engine = "verified";
    std::string casts;
    std::string value_bounds;
    std::string value_budget;
};

struct RunArguments {
    EngineArguments engine;
    bool stats = false;
    std::vector<std::string> command;
};

// Ends as the command did.
[[noreturn]] void run_command(const RunArguments &arguments);
ExitCode run_prove(const CommonArguments &common, const ProveArguments &arguments);
ExitCode run_audit(const CommonArguments &common);
ExitCode run_bounds(const CommonArguments &common, const BoundsArguments &arguments);

std::string version_text();

} // namespace boundsmith
