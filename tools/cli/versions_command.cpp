#include "tools/cli/versions_command.h"

#include "tools/cli/output.h"
#include "verifier/support/files.h"
#include "verifier/support/installed_halide.h"
#include "verifier/support/process.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace boundsmith {
namespace {

namespace fs = std::filesystem;

struct VersionTrial {
    // "good", "bad" or "skipped".
    std::string verdict;
    std::string detail;
};

std::string last_words_of(const Ending &ending) {
    constexpr size_t most_letters = 300;
    const std::string said = ending.output.substr(0, ending.output.find_last_not_of('\n') + 1);
    return ending.has_timed_out ? "it ran past the time limit"
           : ending.status > 128 || said.empty()
               ? "it " + describe_status(ending.status)
               : said.substr(said.rfind('\n') + 1).substr(0, most_letters);
}

VersionTrial
try_finding(const InstalledHalide &halide, const fs::path &source, const BisectionOptions &options) {
    const TemporaryFolder work;
    if (const std::string errors = halide.build(source, work.path() / "finding"); !errors.empty()) {
        return {"skipped", "it does not build:\n" + errors};
    }
    const Ending ending = run_within({work.path() / "finding"}, options.limit, Streams::captured);
    // That is how a finding's program says that Halide rejected its run.
    constexpr int rejected = 2;
    return {ending.status == 0 ? "good"
            : ending.status == rejected
                ? "skipped"
                : "bad",
            last_words_of(ending)};
}

// From the loader's logs in a folder. Empty if any process loaded this Halide, or if none loaded any.
std::string halide_loaded_in_place_of(const InstalledHalide &halide, const fs::path &logs) {
    constexpr std::string_view before_a_path = "calling init: ";
    std::string other;
    for (const fs::directory_entry &log : fs::directory_iterator(logs)) {
        for (const std::string &line : Halide::Internal::split_string(read_file(log), "\n")) {
            const size_t start = line.find(before_a_path);
            const fs::path loaded =
                start == std::string::npos ? "" : line.substr(start + before_a_path.size());
            std::error_code is_gone;
            if (fs::equivalent(loaded, halide.library, is_gone)) {
                return "";
            }
            other = loaded.filename().string().starts_with("libHalide.so")
                        ? loaded.lexically_normal().string()
                        : other;
        }
    }
    return other;
}

VersionTrial try_command(const InstalledHalide &halide, const std::vector<std::string> &words,
                         const BisectionOptions &options) {
    constexpr int cannot_run = 126;
    constexpr int not_found = 127;
    const TemporaryFolder logs;
    // Our own program must start on its own Halide, and then finds the build for this one.
    std::vector<std::string> command =
        fs::path(words.front()).filename() == "boundsmith"
            ? std::vector{halide_variable + ("=" + halide.folder().string())}
            : halide.environment();
    command.insert(
        command.begin(), {"env", "LD_DEBUG=libs", "LD_DEBUG_OUTPUT=" + (logs.path() / "loader").string()});
    // env would take a program with = in its name for a setting.
    command.insert(command.end(), {"sh", "-c", R"(exec "$0" "$@")"});
    command.insert(command.end(), words.begin(), words.end());
    const Ending ending = run_within(command, options.limit, Streams::captured);
    if (const std::string other = halide_loaded_in_place_of(halide, logs.path()); !other.empty()) {
        return {"skipped", "it loaded another Halide, " + other};
    }
    if (ending.status == static_cast<int>(ExitCode::cannot_be_built) || ending.status == cannot_run ||
        ending.status == not_found) {
        return {"skipped", last_words_of(ending)};
    }
    return {options.failure_of(ending).empty() ? "good" : "bad", last_words_of(ending)};
}

} // namespace

ExitCode run_across_versions(const CommonArguments &common, const BisectArguments &arguments,
                             const BisectionOptions &options, const std::optional<fs::path> &source) {
    Json versions = Json::array();
    Json first_bad;
    bool has_good = false;
    for (const std::string &folder : arguments.halides) {
        VersionTrial trial{"good", ""};
        try {
            const InstalledHalide halide = InstalledHalide::in(folder);
            for (unsigned run = 0; run < options.repeat && trial.verdict == "good"; run++) {
                trial = source ? try_finding(halide, *source, options)
                               : try_command(halide, arguments.words, options);
            }
        } catch (const std::invalid_argument &error) {
            trial = {"skipped", error.what()};
        }
        first_bad = first_bad.is_null() && trial.verdict == "bad" ? Json(folder) : first_bad;
        has_good |= trial.verdict == "good";
        versions.push_back({{"halide", folder}, {"verdict", trial.verdict}, {"detail", trial.detail}});
        if (!common.json) {
            fmt::print("{:<7} {}: {}\n", trial.verdict, folder, trial.detail);
            std::fflush(stdout);
        }
    }
    if (common.json) {
        print_json({{"format", 1}, {"versions", versions}, {"first_bad", first_bad}});
    } else if (!first_bad.is_null()) {
        fmt::print("The first bad one is {}\n", first_bad.get<std::string>());
    }
    return !first_bad.is_null() ? ExitCode::finding
           : has_good           ? ExitCode::all_holds
                                : ExitCode::cannot_be_built;
}

} // namespace boundsmith
