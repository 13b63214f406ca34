// What each command is asked, apart from how the command line spells it.
#pragma once

#include "tools/cli/exit_code.h"

#include <cstdint>
#include <optional>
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
    // Empty for no such report.
    std::string junit;
    // A Halide's folder. Empty for the one that this program runs on.
    std::string halide;
};

struct ProveArguments {
    std::string export_folder;
    std::string recheck;
    bool mutants = false;
};

struct BoundsArguments {
    std::string expression;
    // Where the expression is, if it is not given.
    std::string file;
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
    // Empty leaves it to the environment.
    std::string sanitize;
    std::vector<std::string> command;
};

struct FuzzArguments {
    std::string folder;
    std::optional<double> seconds;
    std::optional<uint64_t> cases;
    uint64_t seed = 1;
    uint64_t first = 0;
    std::string shard = "0/1";
    EngineArguments engine;
    std::string target = "host";
    std::string only = "both";
    unsigned timeout = 30;
    bool optimize = false;
    bool fail_fast = false;
    bool no_shrink = false;
    // What to merge.
    std::vector<std::string> sources;
};

// An engine or a target that is empty is the file's.
struct ReplayArguments {
    std::string file;
    EngineArguments engine{.engine = ""};
    std::string target;
    unsigned timeout = 30;
    std::string shrunk_file;
};

struct CheckArguments {
    EngineArguments engine{.engine = "stock"};
    unsigned timeout = 3600;
    bool pipeline = false;
    // Each of these that is empty is left to the project's settings.
    std::vector<std::string> assumed;
    std::optional<int> max_size;
    std::optional<double> budget;
    std::optional<uint64_t> memory;
    std::string baseline;
    std::string settings;
    std::string new_baseline;
    std::string junit;
    std::string sarif;
    // Whether the command is only the folder that one has left its lowerings in.
    bool is_recorded = false;
    std::vector<std::string> command;
};

struct BisectArguments {
    EngineArguments engine;
    // A command, or else one finding.
    std::vector<std::string> words;
    bool is_command = false;
    std::string fails_if;
    unsigned repeat = 1;
    unsigned timeout = 600;
    std::string folder = "bisection";
    std::vector<std::string> halides;
};

struct ReportArguments {
    // Files that --json wrote, and campaigns' folders.
    std::vector<std::string> sources;
    std::string file = "report.html";
};

// Ends as the command did, unless the sanitizer has found a fault.
ExitCode run_command(const CommonArguments &common, const RunArguments &arguments);
ExitCode run_prove(const CommonArguments &common, const ProveArguments &arguments);
ExitCode run_audit(const CommonArguments &common, const std::string &against);
ExitCode run_audit_splits(const CommonArguments &common, const EngineArguments &engine);
ExitCode run_bounds(const CommonArguments &common, const BoundsArguments &arguments);
ExitCode run_fuzz(const CommonArguments &common, const FuzzArguments &arguments);
ExitCode run_fuzz_export(const CommonArguments &common, const FuzzArguments &arguments);
ExitCode run_fuzz_merge(const CommonArguments &common, const FuzzArguments &arguments);
ExitCode run_fuzz_verifier(const CommonArguments &common, const FuzzArguments &arguments);
ExitCode run_replay(const CommonArguments &common, const ReplayArguments &arguments);
ExitCode run_check(const CommonArguments &common, const CheckArguments &arguments);
ExitCode run_bisect(const CommonArguments &common, const BisectArguments &arguments);

ExitCode run_report(const CommonArguments &common, const ReportArguments &arguments);

std::string version_text();

} // namespace boundsmith
