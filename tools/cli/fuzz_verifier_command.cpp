#include "fuzz/campaign/worker.h"
#include "fuzz/cases/case_file.h"
#include "fuzz/generate/pipelines.h"
#include "fuzz/oracle/verifier_oracle.h"
#include "tools/cli/interposition.h"
#include "tools/cli/output.h"
#include "verifier/support/files.h"
#include "verifier/support/parallel.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <rapidcheck/Random.h>

namespace boundsmith {
namespace {

// The engines take turns, and every other pair of cases has a fault planted.
struct TriedCase {
    uint64_t number = 0;
    fuzz::VerifierTrial trial{};

    bool is_stock() const { return number % 2 == 1; }
    const char *engine() const { return is_stock() ? "stock" : "verified"; }
    bool has_a_fault() const { return number / 2 % 2 == 1; }
    bool is_open() const { return trial.verdict == "undecided" || !trial.contradiction.empty(); }
};

TriedCase try_one(fuzz::Worker &worker, const FuzzArguments &arguments, uint64_t number) {
    TriedCase tried{number};
    const fuzz::Case pipeline = fuzz::pipeline_numbered(arguments.seed, number, false, {});
    const uint64_t fault =
        tried.has_a_fault() ? rc::Random({arguments.seed, number, 3, 0}).next() / 2 + 1 : 0;
    const fuzz::Reply reply = worker.ask_about(
        {.kind = fuzz::Request::Kind::try_the_verifier, .stock = tried.is_stock(), .seed = fault}, pipeline);
    tried.trial = fuzz::verifier_trial_from(reply.text);
    // Halide's own crashes leave nothing to judge.
    if (!reply.outcomes.empty() && !reply.outcomes[0].gist.ends_with("lowering")) {
        tried.trial = {.verdict = "undecided", .detail = reply.outcomes[0].detail};
    }
    if (tried.is_open() && !arguments.folder.empty()) {
        write_file(std::filesystem::path(arguments.folder) / fmt::format("{}.json", number),
                   fuzz::to_text({pipeline, tried.engine()}));
    }
    return tried;
}

Json summary_of(std::span<const TriedCase> all) {
    Json result{{"format", 1}, {"groups", Json::array()}, {"open", Json::array()}};
    for (uint64_t turn = 0; turn < 4; turn++) {
        const TriedCase kind{turn};
        std::map<std::string, size_t> counts;
        for (const TriedCase &tried : all) {
            if (tried.number % 4 == turn) {
                counts[tried.trial.verdict]++;
                counts["runs"] += tried.trial.runs;
                counts["exact"] += tried.trial.verdict == "refuted" && tried.trial.runs == 0 ? 1 : 0;
                counts["wrong"] += tried.trial.contradiction.empty() ? 0 : 1;
            }
        }
        result["groups"].push_back(
            {{"engine", kind.engine()},
             {"planted", kind.has_a_fault()},
             {"proved", counts["proved"]},
             {"refuted", counts["refuted"]},
             {"refuted_with_no_run", counts["exact"]},
             {"undecided", counts["undecided"]},
             {"not_compiled", counts[""]},
             {"runs", counts["runs"]},
             {"contradicted", counts["wrong"]}});
    }
    for (const TriedCase &tried : all) {
        if (tried.is_open()) {
            const fuzz::VerifierTrial &trial = tried.trial;
            result["open"].push_back(
                {{"number", tried.number},
                 {"engine", tried.engine()},
                 {"planted", trial.planted},
                 {"verdict", trial.verdict},
                 {"detail", trial.detail},
                 {"contradiction", trial.contradiction}});
        }
    }
    return result;
}

size_t total_of(const Json &result, const char *key) {
    size_t total = 0;
    for (const Json &group : result["groups"]) {
        total += group[key].get<size_t>();
    }
    return total;
}

void print_summary(const Json &result) {
    fmt::print("{:<28}{:>8}{:>9}{:>11}{:>14}\n", "", "proved", "refuted", "undecided", "not compiled");
    for (const Json &group : result["groups"]) {
        fmt::print("{:<28}{:>8}{:>9}{:>11}{:>14}\n",
                   group["engine"].get<std::string>() + (group["planted"] ? ", with a fault" : ""),
                   group["proved"].get<size_t>(), group["refuted"].get<size_t>(),
                   group["undecided"].get<size_t>(), group["not_compiled"].get<size_t>());
    }
    for (const Json &open : result["open"]) {
        if (const std::string shown = open["contradiction"]; !shown.empty()) {
            fmt::print("\nCase {} was proved, and yet: {}\n", open["number"].get<uint64_t>(), shown);
        }
    }
    const size_t decided = total_of(result, "proved") + total_of(result, "refuted");
    fmt::print(
        "\n{} of {} decided. Of {}, {} went against a verdict. {} had no run.\n", decided,
        decided + total_of(result, "undecided"), counted(total_of(result, "runs"), "run"),
        total_of(result, "contradicted"), counted(total_of(result, "refuted_with_no_run"), "refutation"));
}

} // namespace

ExitCode run_fuzz_verifier(const CommonArguments &common, const FuzzArguments &arguments) {
    prepare_workers(arguments.engine);
    if (!arguments.folder.empty()) {
        std::filesystem::create_directories(arguments.folder);
    }
    std::vector<TriedCase> all(arguments.cases.value_or(200));
    std::atomic<size_t> next = 0;
    in_parallel(common.jobs, common.jobs, [&](size_t /*job*/) {
        fuzz::Worker worker({.limit = std::chrono::seconds(arguments.timeout)});
        for (size_t i = next++; i < all.size(); i = next++) {
            all[i] = try_one(worker, arguments, arguments.first + i);
        }
    });
    const Json result = summary_of(all);
    common.json ? print_json(result) : print_summary(result);
    return exit_code(total_of(result, "contradicted") > 0, total_of(result, "runs") == 0);
}

} // namespace boundsmith
