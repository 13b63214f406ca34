#include "fuzz/campaign/serve.h"
#include "fuzz/oracle/compile_only.h"
#include "src/sanitizer/mode.h"
#include "tools/cli/commands.h"
#include "tools/cli/halide_builds.h"
#include "tools/findings/quantities.h"
#include "verifier/support/installed_halide.h"

#include <CLI/CLI.hpp>
#include <Halide.h>

#include <iostream>
#include <thread>

namespace boundsmith {
namespace {

// Each command adds itself, with what to do if it is the one chosen.
class CommandLine {
public:
    CommandLine() {
        app_.set_version_flag("--version", version_text);
        app_.footer("Exit status: 0 all holds, 1 a finding, 2 bad input, 3 undecided.");
        app_.require_subcommand(0, 1);
        add_prove();
        add_audit();
        add_bounds();
        add_run();
        add_fuzz();
        add_replay();
        add_check();
        add_bisect();
        add_report();
        add_setup();
    }

    ExitCode run(int argc, char **argv) {
        // The parser would take bisect's -- for the end of its Halides, and go on to read the command's
        // options.
        char **const mark = std::find(argv, argv + argc, std::string_view("--"));
        bisect_.is_command = mark != argv + argc && argv[1] == std::string_view("bisect");
        try {
            app_.parse(bisect_.is_command ? static_cast<int>(mark - argv) : argc, argv);
        } catch (const CLI::Success &request) {
            app_.exit(request);
            return ExitCode::all_holds;
        } catch (const CLI::ParseError &error) {
            throw BadInput(error.what() + std::string(" (see --help)"));
        }
        if (bisect_.is_command) {
            bisect_.words.insert(bisect_.words.end(), mark + 1, argv + argc);
        }
        // A subcommand comes after its parent.
        for (auto action = actions_.rbegin(); action != actions_.rend(); ++action) {
            if (action->first->parsed()) {
                if (needs_its_own_build_.contains(action->first)) {
                    hand_over(common_.halide, users_command(), {argv, static_cast<size_t>(argc)});
                }
                return action->second();
            }
        }
        std::cerr << app_.help();
        return ExitCode::bad_input;
    }

private:
    CLI::App &add(CLI::App &parent, const char *name, const char *about, const std::string &example,
                  std::function<ExitCode()> action) {
        CLI::App &command = *parent.add_subcommand(name, about);
        command.footer("Example: boundsmith " + example);
        actions_.emplace_back(&command, std::move(action));
        return command;
    }

    std::vector<std::string> users_command() const {
        return bisect_.is_command && !bisect_.words.empty() ? bisect_.words
               : check_.is_recorded || check_.command.empty()
                   ? run_.command
                   : check_.command;
    }

    CLI::Option *add_halide_folder(CLI::App &command, const char *about) {
        return command.add_option("--halide", common_.halide, about)
            ->envname(halide_variable)
            ->type_name("DIR");
    }

    void add_halide(CLI::App &command) {
        add_halide_folder(command, "Another Halide: a wheel's folder, or a build that `setup` has seen");
        needs_its_own_build_.insert(&command);
    }

    void add_json(CLI::App &command) { command.add_flag("--json", common_.json, "Print the result as JSON"); }

    static void add_junit(CLI::App &command, std::string &file) {
        command.add_option("--junit", file, "Also write a JUnit report")->type_name("FILE");
    }

    template <class Quantity>
    static CLI::Option *
    add_quantity(CLI::App &command, const std::string &flag, std::optional<Quantity> &quantity,
                 Quantity (*parse)(const std::string &), const std::string &about) {
        return command.add_option_function<std::string>(
            flag,
            [=, &quantity](const std::string &text) {
                try {
                    quantity = parse(text);
                } catch (const std::invalid_argument &error) {
                    throw CLI::ValidationError(flag, error.what());
                }
            },
            about);
    }

    void add_jobs(CLI::App &command) {
        constexpr unsigned most_jobs = 1024;
        command.add_option("--jobs", common_.jobs, "How many at once (default: one for each core)")
            ->check(CLI::Range(1U, most_jobs).description(""))
            ->type_name("N");
    }

    void add_solver_options(CLI::App &command) {
        add_json(command);
        command.add_flag("--no-cache", common_.no_cache, "Neither read nor write stored answers");
        command.add_option("--rlimit", common_.resources, "Z3's resource limit for one try at one query")
            ->check(CLI::Range(1U, 4'000'000'000U).description(""))
            ->type_name("N");
    }

    void add_selection_options(CLI::App &command) {
        command.add_option(
            "PATTERN", common_.pattern, "A rule's name, part of one, or a glob (default: all)");
        command.add_option("--type", common_.type, "Only this type, such as uint8")->type_name("T");
        add_jobs(command);
        add_solver_options(command);
    }

    static void add_engine_choice(CLI::App &command, EngineArguments &engine, bool may_be_both) {
        std::vector<std::string> engines{"verified", "stock", "both"};
        engines.resize(may_be_both ? 3 : 2);
        command
            .add_option("--engine", engine.engine,
                        "Whose bounds are in force (default: " +
                            (engine.engine.empty() ? "the file's" : engine.engine) + ")")
            ->check(CLI::IsMember(engines));
    }

    static void add_engine_options(CLI::App &command, EngineArguments &engine, bool may_be_both = false) {
        add_engine_choice(command, engine, may_be_both);
        add_engine_settings(command, engine);
    }

    static void add_engine_settings(CLI::App &command, EngineArguments &engine) {
        command
            .add_option("--casts", engine.casts, "Whether a cast to int32 or int64 may wrap (default: wrap)")
            ->check(CLI::IsMember({"wrap", "assume-fit"}));
        command
            .add_option("--value-bounds", engine.value_bounds,
                        "Whether a Func's bounds follow its arguments (default: automatic)")
            ->check(CLI::IsMember({"opaque", "automatic", "transparent"}));
        command
            .add_option("--value-budget", engine.value_budget,
                        "The most nodes in an automatic Func's bounds (default: 256)")
            ->check(CLI::TypeValidator<uint32_t>("").description(""))
            ->type_name("N");
    }

    static void add_target(CLI::App &command, std::string &target, bool or_compile_only = false) {
        std::vector<std::string> names{"host", "cuda", "opencl", "vulkan"};
        for (const fuzz::CompileTarget &other :
             or_compile_only ? fuzz::compile_targets : std::span<const fuzz::CompileTarget>()) {
            names.emplace_back(other.name);
        }
        command
            .add_option("--target", target,
                        "Where pipelines run (default: " + (target.empty() ? "the file's" : target) + ")")
            ->check(CLI::IsMember(names));
    }

    static void
    add_timeout(CLI::App &command, unsigned &seconds, const std::string &what = "one step of a case") {
        command
            .add_option("--timeout", seconds,
                        "Seconds before " + what + " is a hang (default: " + std::to_string(seconds) + ")")
            ->check(CLI::Range(1U, 86'400U).description(""))
            ->type_name("N");
    }

    void add_prove() {
        CLI::App &prove =
            add(app_, "prove", "Prove our interval rules with Z3", "prove 'shift_*' --type int32",
                [this] { return run_prove(common_, prove_); });
        add_selection_options(prove);
        add_junit(prove, common_.junit);
        add_halide(prove);
        prove.add_option("--export", prove_.export_folder, "Write the queries as SMT-LIB")->type_name("DIR");
        prove.add_option("--recheck", prove_.recheck, "Have a second solver try the same queries")
            ->check(CLI::IsMember({"cvc5"}))
            ->type_name("SOLVER");
        prove.add_flag(
            "--mutants", prove_.mutants, "Also break each rule on purpose, and see that the prover notices");
    }

    void add_audit() {
        CLI::App &audit = add(app_, "audit", "Look for unsound rules in Halide", "audit shift_left", [this] {
            return run_audit(common_, against_);
        });
        audit.require_subcommand(0, 1);
        add_selection_options(audit);
        add_junit(audit, common_.junit);
        add_halide_folder(audit, "The Halide to audit (default: the installed one)");
        audit.add_option("--against", against_, "Report only what differs from this earlier Halide")
            ->type_name("DIR");

        CLI::App &splits =
            add(audit, "splits", "Prove or refute how the installed Halide splits, fuses and renames loops",
                "audit splits 'split(x, PredicateStores)'",
                [this] { return run_audit_splits(common_, splits_); });
        splits.add_option(
            "PATTERN", common_.pattern, "A schedule's name, part of one, or a glob (default: all)");
        add_engine_choice(splits, splits_, false);
        add_jobs(splits);
        add_solver_options(splits);
        add_junit(splits, common_.junit);
        add_halide(splits);
    }

    void add_bounds() {
        CLI::App &bounds =
            add(app_, "bounds", "Compare Halide's bounds for an expression with ours and the exact ones",
                "bounds 'x << y' --var 'x:int32=[-7,19]' --var 'y:int32=[0,1]'",
                [this] { return run_bounds(common_, bounds_); });
        CLI::Option *written = bounds.add_option(
            "EXPR", bounds_.expression, "An expression as Halide prints it; after --, if it starts with -");
        bounds.add_option("--file", bounds_.file, "Read the expression from a file")
            ->type_name("FILE")
            ->excludes(written);
        bounds
            .add_option("--var", bounds_.variables, "A variable: NAME[:TYPE][=[LO,HI]], or NAME[:TYPE]=EXPR")
            ->allow_extra_args(false)
            ->type_name("VAR");
        add_solver_options(bounds);
        add_halide(bounds);
    }

    void add_run() {
        CLI::App &wrap = add(
            app_, "run", "Run a Halide program with the proved engine in front of libHalide",
            "run --stats -- python blur.py\nThe exit status is the program's, or 1 if the sanitizer "
            "finds a fault.",
            [this] { return run_command(common_, run_); });
        wrap.add_option("CMD", run_.command, "The program and its arguments, after --")->required();
        wrap.add_flag("--stats", run_.stats, "Print how many bounds queries were answered, and their time");
        wrap.add_flag("--sanitize{all}", run_.sanitize,
                      std::string("Check each access as the pipelines run. --sanitize=WHAT takes ") +
                          sanitizer::mode_choices)
            ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
        wrap.add_flag("--json", common_.json, "Print the sanitizer's faults as JSON");
        add_engine_options(wrap, run_.engine);
        add_halide(wrap);
    }

    void add_case_options(CLI::App &command, const char *count, uint64_t most) {
        command.add_option("--cases", fuzz_.cases, count)
            ->check(CLI::Range(uint64_t{1}, most).description(""))
            ->type_name("N");
        command.add_option("--seed", fuzz_.seed, "The same seed gives the same cases (default: 1)")
            ->check(CLI::Range(int64_t{0}, int64_t{INT64_MAX}).description(""))
            ->type_name("N");
        add_target(command, fuzz_.target);
        add_jobs(command);
    }

    void add_fuzz() {
        CLI::App &fuzz =
            add(app_, "fuzz", "Run random expressions and pipelines, and judge them by their results",
                "fuzz --for 8h --out night", [this] { return run_fuzz(common_, fuzz_); });
        fuzz.require_subcommand(0, 1);
        fuzz.add_option("--out", fuzz_.folder,
                        "The campaign's folder; one that exists is resumed (default: campaign)")
            ->type_name("DIR");
        add_quantity(fuzz, "--for", fuzz_.seconds, findings::seconds_in,
                     "How long in all, such as 90s, 10m or 1h30m (default: until Ctrl-C)")
            ->type_name("TIME");
        add_case_options(fuzz, "How many cases in all, over all shards", INT64_MAX);
        fuzz.add_option("--shard", fuzz_.shard, "Take part I of N, from 0")->type_name("I/N");
        fuzz.add_option("--only", fuzz_.only, "Only one kind of case")
            ->check(CLI::IsMember({"expressions", "pipelines"}));
        add_engine_options(fuzz, fuzz_.engine, true);
        add_timeout(fuzz, fuzz_.timeout);
        fuzz.add_flag(
            "--optimize", fuzz_.optimize, "Run LLVM's optimizer on every pipeline, which is slower");
        fuzz.add_flag("--fail-fast", fuzz_.fail_fast, "Stop at the first finding in an engine's bounds");
        fuzz.add_flag(
            "--no-shrink", fuzz_.no_shrink, "Leave findings as they are, for a later run to shrink");
        add_json(fuzz);
        add_junit(fuzz, common_.junit);
        add_halide(fuzz);

        CLI::App &bundle =
            add(fuzz, "export", "Compile pipelines into a bundle for a machine that has no Halide",
                "fuzz export --target cuda --cases 500 --out bundle",
                [this] { return run_fuzz_export(common_, fuzz_); });
        bundle.add_option("--out", fuzz_.folder, "A new folder")->required()->type_name("DIR");
        add_case_options(bundle, "How many pipelines, up to 5000 (default: 200)", 5000);
        add_engine_options(bundle, fuzz_.engine);
        add_halide(bundle);

        CLI::App &merge = add(
            fuzz, "merge", "Gather campaigns, shards and bundles that have been run",
            "fuzz merge --out all night/shard-* bundle", [this] { return run_fuzz_merge(common_, fuzz_); });
        merge.add_option("DIR", fuzz_.sources, "Their folders")->required();
        merge.add_option("--out", fuzz_.folder, "The folder to add them to")->required()->type_name("DIR");
        add_json(merge);
        add_junit(merge, common_.junit);

        CLI::App &verifier =
            add(fuzz, "verifier", "Test check --pipeline against sanitized runs, with faults planted",
                "fuzz verifier --cases 5000", [this] { return run_fuzz_verifier(common_, fuzz_); });
        add_case_options(verifier, "How many pipelines, up to a million (default: 200)", 1'000'000);
        verifier.remove_option(verifier.get_option("--target"));
        verifier.add_option("--first", fuzz_.first, "The number of the first, to try one again (default: 0)")
            ->check(CLI::Range(0, INT32_MAX).description(""))
            ->type_name("N");
        verifier.preparse_callback([this](size_t /*words*/) { fuzz_.folder.clear(); });
        verifier
            .add_option(
                "--out", fuzz_.folder, "A folder for the cases that are judged wrongly or not decided")
            ->type_name("DIR");
        add_timeout(verifier, fuzz_.timeout);
        add_json(verifier);
        add_halide(verifier);

        CLI::App &worker = add(fuzz, "worker", "For the fuzzer's own use", "fuzz", [this] {
            fuzz::serve(fuzz_.target, fuzz_.optimize);
            return ExitCode::all_holds;
        });
        worker.group("")->add_flag("--optimize", fuzz_.optimize);
        add_target(worker, fuzz_.target);
    }

    void add_replay() {
        CLI::App &replay =
            add(app_, "replay", "Try one case of the fuzzer's again",
                "replay night/findings/stock-shift_left-pipeline.json --engine both",
                [this] { return run_replay(common_, replay_); });
        replay.add_option("FILE", replay_.file, "A case file")->required();
        add_engine_options(replay, replay_.engine, true);
        add_target(replay, replay_.target, true);
        add_timeout(replay, replay_.timeout);
        replay
            .add_option("--shrink", replay_.shrunk_file,
                        "Shrink a failure into this file, with a C++ program beside it")
            ->type_name("FILE");
        add_json(replay);
        add_halide(replay);
    }

    void add_check() {
        CLI::App &check =
            add(app_, "check", "Run a Halide program, and decide whether the bounds that it gets are sound",
                "check -- python blur.py", [this] { return run_check(common_, check_); });
        check.add_option("CMD", check_.command, "The program and its arguments, after --")->required();
        CLI::Option *whole =
            check.add_flag("--pipeline", check_.pipeline, "Prove each whole pipeline safe, for all sizes");
        check
            .add_option("--assume", check_.assumed,
                        "Accept the conditions on this input, output or Param, or of this kind")
            ->delimiter(',')
            ->allow_extra_args(false)
            ->needs(whole)
            ->type_name("NAME");
        check.add_flag("--recorded", check_.is_recorded)->group("")->needs(whole);
        check
            .add_option("--settings", check_.settings,
                        "The project's settings (default: the nearest boundsmith.toml)")
            ->type_name("FILE");
        check
            .add_option(
                "--max-size", check_.max_size, "Cover only buffers whose extents and mins are within this")
            ->check(CLI::Range(1, INT32_MAX).description(""))
            ->type_name("N");
        CLI::Option *known =
            check
                .add_option("--baseline", check_.baseline, "Fail only on findings that are not in this file")
                ->type_name("FILE");
        check.add_option("--write-baseline", check_.new_baseline, "Record today's findings in this file")
            ->type_name("FILE")
            ->excludes(known);
        add_quantity(check, "--budget", check_.budget, findings::seconds_in,
                     "Stop after this long, such as 5m, and report what is decided")
            ->type_name("TIME");
        add_quantity(check, "--memory", check_.memory, findings::bytes_in,
                     "The same for this much memory, such as 4G (default: half of the machine's)")
            ->type_name("SIZE");
        add_junit(check, check_.junit);
        check.add_option("--sarif", check_.sarif, "Also write a SARIF 2.1.0 report")->type_name("FILE");
        add_engine_options(check, check_.engine);
        add_timeout(check, check_.timeout, "the program");
        add_jobs(check);
        add_solver_options(check);
        add_halide(check);
    }

    void add_bisect() {
        CLI::App &bisect =
            add(app_, "bisect", "Find the bound that makes a program fail with one engine and not the other",
                "bisect -- ./my_test", [this] { return run_bisect(common_, bisect_); });
        // Its own --halide means something else.
        bisect.final_callback([this, &bisect] {
            if (const char *chosen = std::getenv(halide_variable); bisect_.halides.empty()) {
                common_.halide = chosen != nullptr ? chosen : "";
                needs_its_own_build_.insert(&bisect);
            }
        });
        bisect.add_option(
            "CMD", bisect_.words, "A program and its arguments after --, or a finding's .json or .cpp file");
        bisect
            .add_option("--fails-if", bisect_.fails_if,
                        "A run fails when a line of its output matches, and only then")
            ->type_name("REGEX");
        bisect
            .add_option(
                "--repeat", bisect_.repeat, "Runs that must all pass, for a flaky program (default: 1)")
            ->check(CLI::Range(1U, 10'000U).description(""))
            ->type_name("N");
        add_timeout(bisect, bisect_.timeout, "a run");
        bisect.add_option("--out", bisect_.folder, "Where to write reproducers (default: bisection)")
            ->type_name("DIR");
        bisect
            .add_option("--halide", bisect_.halides,
                        "Try it on each of these Halides, oldest first; 125 if none can run it")
            ->type_name("DIR");
        add_engine_settings(bisect, bisect_.engine);
        add_jobs(bisect);
        add_solver_options(bisect);
    }

    void add_report() {
        CLI::App &report =
            add(app_, "report", "Make one HTML page of results",
                "report prove.json audit.json night --out report.html",
                [this] { return run_report(common_, report_); });
        report.add_option("RESULT", report_.sources, "Files that --json wrote, and campaigns' folders")
            ->required();
        report.add_option("--out", report_.file, "The page (default: report.html)")->type_name("FILE");
    }

    void add_setup() {
        CLI::App &setup =
            add(app_, "setup", "Build and keep what is needed for another Halide",
                "setup --halide ~/Halide/build", [this] { return run_setup(common_.halide, common_.jobs); });
        add_halide_folder(setup, "Its installation or its build folder")->required();
        add_jobs(setup);
    }

    CLI::App app_{"A verification workbench for Halide's bounds rules.", "boundsmith"};
    std::vector<std::pair<const CLI::App *, std::function<ExitCode()>>> actions_;
    CommonArguments common_{.jobs = std::max(std::thread::hardware_concurrency(), 1U)};
    std::set<const CLI::App *> needs_its_own_build_;
    std::string against_;
    ProveArguments prove_;
    BoundsArguments bounds_;
    EngineArguments splits_{.engine = "stock"};
    RunArguments run_;
    FuzzArguments fuzz_{.folder = "campaign"};
    ReplayArguments replay_;
    CheckArguments check_;
    BisectArguments bisect_;
    ReportArguments report_;
};

} // namespace
} // namespace boundsmith

int main(int argc, char **argv) {
    using boundsmith::ExitCode;
    ExitCode code = ExitCode::undecided;
    try {
        code = boundsmith::CommandLine().run(argc, argv);
        if (!(std::cout << std::flush)) {
            throw boundsmith::BadInput("cannot write to standard output");
        }
    } catch (const std::exception &error) {
        const bool is_users =
            dynamic_cast<const std::invalid_argument *>(&error) != nullptr ||
            dynamic_cast<const std::system_error *>(&error) != nullptr;
        std::cerr << "boundsmith: " << (is_users ? "" : "internal error: ") << error.what() << '\n';
        code = is_users ? ExitCode::bad_input : ExitCode::undecided;
    } catch (const Halide::Error &error) {
        std::cerr << "boundsmith: internal error in Halide: " << error.what() << '\n';
    } catch (...) {
        std::cerr << "boundsmith: internal error in Z3\n";
    }
    return static_cast<int>(code);
}
