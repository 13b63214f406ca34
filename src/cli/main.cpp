#include "src/cli/commands.h"

#include <CLI/CLI.hpp>

#include <iostream>
#include <thread>

namespace boundsmith {
namespace {

void add_common_options(CLI::App &command, CommonArguments &common) {
    command.add_flag("--json", common.json, "Print the result as JSON");
    command.add_flag("--no-cache", common.no_cache, "Neither read nor write stored answers");
    command.add_option("--rlimit", common.resources, "Z3's resource limit for one try at one query")
        ->check(CLI::Range(1U, 4'000'000'000U).description(""))
        ->type_name("N");
}

void add_selection_options(CLI::App &command, CommonArguments &common) {
    constexpr unsigned most_jobs = 1024;
    command.add_option("PATTERN", common.pattern, "A rule's name, part of one, or a glob (default: all)");
    command.add_option("--type", common.type, "Only this type, such as uint8")->type_name("T");
    command.add_option("--jobs", common.jobs, "Threads (default: one for each core)")
        ->check(CLI::Range(1U, most_jobs).description(""))
        ->type_name("N");
    add_common_options(command, common);
}

void add_engine_options(CLI::App &command, EngineArguments &engine) {
    command.add_option("--engine", engine.engine, "Whose bounds are in force (default: verified)")
        ->check(CLI::IsMember({"verified", "stock"}));
    command.add_option("--casts", engine.casts, "Whether a cast to int32 or int64 may wrap (default: wrap)")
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

ExitCode run(int argc, char **argv) {
    CLI::App app("A verification workbench for Halide's bounds rules.", "boundsmith");
    app.set_version_flag("--version", version_text);
    app.footer("Exit status: 0 all holds, 1 a finding, 2 bad input, 3 undecided.");
    app.require_subcommand(0, 1);
    CommonArguments common{.jobs = std::max(std::thread::hardware_concurrency(), 1U)};

    ProveArguments prove_arguments;
    CLI::App &prove = *app.add_subcommand("prove", "Prove our interval rules with Z3");
    add_selection_options(prove, common);
    prove.add_option("--junit", prove_arguments.junit, "Also write a JUnit report")->type_name("FILE");
    prove.add_option("--export", prove_arguments.export_folder, "Write the queries as SMT-LIB")
        ->type_name("DIR");
    prove.add_option("--recheck", prove_arguments.recheck, "Have a second solver try the same queries")
        ->check(CLI::IsMember({"cvc5"}))
        ->type_name("SOLVER");
    prove.add_flag("--mutants", prove_arguments.mutants,
                   "Also break each rule on purpose, and see that the prover notices");
    prove.footer("Example: boundsmith prove 'shift_*' --type int32");

    CLI::App &audit = *app.add_subcommand("audit", "Look for unsound rules in the installed Halide");
    add_selection_options(audit, common);
    audit.footer("Example: boundsmith audit shift_left");

    BoundsArguments bounds_arguments;
    CLI::App &bounds = *app.add_subcommand(
        "bounds", "Compare Halide's bounds for an expression with ours and the exact ones");
    bounds
        .add_option("EXPR", bounds_arguments.expression,
                    "An expression as Halide prints it; after --, if it starts with -")
        ->required();
    bounds
        .add_option(
            "--var", bounds_arguments.variables, "A variable: NAME[:TYPE][=[LO,HI]], or NAME[:TYPE]=EXPR")
        ->allow_extra_args(false)
        ->type_name("VAR");
    add_common_options(bounds, common);
    bounds.footer("Example: boundsmith bounds 'x << y' --var 'x:int32=[-7,19]' --var 'y:int32=[0,1]'");

    RunArguments run_arguments;
    CLI::App &wrap =
        *app.add_subcommand("run", "Run a Halide program with the proved engine in front of libHalide");
    wrap.add_option("CMD", run_arguments.command, "The program and its arguments, after --")->required();
    wrap.add_flag(
        "--stats", run_arguments.stats, "Print how many bounds queries were answered, and their time");
    add_engine_options(wrap, run_arguments.engine);
    wrap.footer("The exit status is the program's.\nExample: boundsmith run --stats -- python blur.py");

    try {
        app.parse(argc, argv);
    } catch (const CLI::Success &request) {
        app.exit(request);
        return ExitCode::all_holds;
    } catch (const CLI::ParseError &error) {
        throw BadInput(error.what() + std::string(" (see --help)"));
    }
    if (wrap) {
        run_command(run_arguments);
    }
    if (prove) {
        return run_prove(common, prove_arguments);
    }
    if (audit) {
        return run_audit(common);
    }
    if (bounds) {
        return run_bounds(common, bounds_arguments);
    }
    std::cerr << app.help();
    return ExitCode::bad_input;
}

} // namespace
} // namespace boundsmith

int main(int argc, char **argv) {
    using boundsmith::ExitCode;
    ExitCode code = ExitCode::undecided;
    try {
        code = boundsmith::run(argc, argv);
        if (!(std::cout << std::flush)) {
            throw boundsmith::BadInput("cannot write to standard output");
        }
    } catch (const std::exception &error) {
        const bool is_users =
            dynamic_cast<const std::invalid_argument *>(&error) != nullptr ||
            dynamic_cast<const std::system_error *>(&error) != nullptr;
        std::cerr << "boundsmith: " << (is_users ? "" : "internal error: ") << error.what() << '\n';
        code = is_users ? ExitCode::bad_input : ExitCode::undecided;
    } catch (...) {
        std::cerr << "boundsmith: internal error in Halide or Z3\n";
    }
    return static_cast<int>(code);
}
