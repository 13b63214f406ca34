#include "fuzz/campaign/bundle.h"

#include "fuzz/campaign/bundle_driver.h"
#include "fuzz/campaign/carried_headers.h"
#include "fuzz/campaign/cpp_text.h"
#include "fuzz/generate/pipelines.h"
#include "fuzz/oracle/built_pipeline.h"
#include "fuzz/oracle/reference.h"
#include "verifier/support/files.h"
#include "verifier/support/parallel.h"

#include <fmt/format.h>

namespace boundsmith::fuzz {
namespace {

namespace fs = std::filesystem;

fs::path case_path(const fs::path &folder, uint64_t number) {
    return folder / "cases" / fmt::format("{}.json", number);
}

// Keeps only the runs that have an answer, and gives them as a function in C++.
std::string trials_of(PipelineCase &pipeline, uint64_t number) {
    std::string trials;
    const PipelineCase whole = pipeline;
    Reference reference(whole);
    std::erase_if(pipeline.runs, [&](const Run &run) {
        try {
            trials += cpp_trial(reference.trial_of(run)) + ",\n";
            return false;
        } catch (const Unjudgeable &) {
            return true;
        }
    });
    return fmt::format(
        "extern \"C\" int pipeline{0}_argv(void **);\nstd::vector<harness::Trial> trials{0}() "
        "{{ return {{\n{1}}}; }}\n",
        number, trials);
}

std::string main_program(const Plan &plan, const std::vector<std::string> &trials) {
    const std::string &api = plan.workers.target;
    std::string list;
    for (size_t number = 0; number < trials.size(); number++) {
        list += trials[number].empty() ? "" : fmt::format("{{{0}, pipeline{0}_argv, trials{0}}},\n", number);
    }
    const std::string source =
        fmt::format("bundle --seed {} --engine {} --target {} {}", plan.seed, plan.engine, api, plan.policy);
    return fmt::format(
        R"(#include "runtime.h"
{}{}{}{}
extern "C" const halide_device_interface_t *halide_{}_device_interface();
int main() {{
    halide_set_custom_malloc(harness::allocate);
    halide_set_custom_free(harness::release);
    halide_set_error_handler(harness::note_error);
    harness::take_over([](const std::string &name) {{
        return name == "halide_memoization_cache_cleanup" ? reinterpret_cast<void *>(halide_memoization_cache_cleanup)
               : name == "halide_set_custom_get_library_symbol" ? reinterpret_cast<void *>(halide_set_custom_get_library_symbol)
                                                          : reinterpret_cast<void *>(halide_set_custom_parallel_runtime);
    }});
    [[maybe_unused]] const auto keep = &boundsmith_blend;
    return harness::check_bundle({{{}}}, {:?}, {:?}, {}, {});
}}
)",
        carried_headers.at("fuzz/oracle/harness.h"), carried_headers.at("fuzz/oracle/devices.h"),
        carried_headers.at("fuzz/campaign/bundle_driver.h"), fmt::join(trials, ""), api, list, api, source,
        portable_target(api).natural_vector_size<uint8_t>(),
        api == "host" ? "nullptr" : "halide_" + api + "_device_interface()");
}

void link(const Plan &plan, const fs::path &work, const std::vector<std::string> &trials) {
    const Halide::Target target = portable_target(plan.workers.target);
    Halide::compile_standalone_runtime(work / "runtime.o", target);
    Halide::Module("runtime", portable_target("host"))
        .compile({{Halide::OutputFileType::c_header, work / "runtime.h"}});
    write_file(work / "main.cpp", main_program(plan, trials));
    std::vector<std::string> command{"c++", "-std=c++17", "-s", "-o", plan.folder / "check"};
    for (const fs::directory_entry &entry : fs::directory_iterator(work)) {
        if (entry.path().extension() != ".h") {
            command.push_back(entry.path());
        }
    }
    command.insert(
        command.end(), {"-static-libstdc++", "-static-libgcc", "-Wl,--gc-sections", "-ldl", "-lpthread"});
    if (const Finished linked = run_program(command); linked.status != 0) {
        throw std::runtime_error("cannot build the bundle:\n" + linked.err.substr(0, 2000));
    }
}

struct Results {
    std::string source;
    std::string device;
    std::map<uint64_t, Outcome> outcomes;
};

Results read_results(const fs::path &path) {
    std::string text = read_file(path);
    std::erase(text, '\r');
    std::istringstream lines(text);
    std::string line;
    if (!std::getline(lines, line) || line != harness::results_heading) {
        throw std::invalid_argument(
            fmt::format("{} does not start with '{}'", path.string(), harness::results_heading));
    }
    Results results;
    while (std::getline(lines, line)) {
        std::istringstream words(line);
        std::string kind;
        std::string detail;
        uint64_t number = 0;
        size_t run = 0;
        unsigned verdict = 0;
        words >> kind;
        if (kind == "source" || kind == "device") {
            (kind == "source" ? results.source : results.device) = line;
        } else if (kind == "run" && words >> number >> run >> verdict &&
                   verdict <= static_cast<unsigned>(harness::Verdict::device_fault)) {
            std::getline(words >> std::ws, detail);
            add_result(results.outcomes.try_emplace(number, Outcome{Symptom::not_run}).first->second, run,
                       {static_cast<harness::Verdict>(verdict), detail});
        } else if (kind == "died" && words >> number >> verdict) {
            Outcome &outcome = results.outcomes[number];
            outcome = {
                verdict == 128 + SIGALRM ? Symptom::hang : Symptom::crash,
                "died while running",
                fmt::format("it ended with status {}", verdict),
                "",
                0,
                outcome.checks};
        } else if (!kind.empty()) {
            throw std::invalid_argument(
                fmt::format("{} has a line that is no result: {:?}", path.string(), line));
        }
    }
    return results;
}

} // namespace

size_t export_bundle(const Plan &plan) {
    if (fs::exists(plan.folder) && !fs::is_empty(plan.folder)) {
        throw std::invalid_argument(plan.folder.string() + " is not empty; name another folder with --out");
    }
    const fs::path work = fs::absolute(plan.folder) / "work";
    fs::create_directories(work);
    fs::create_directories(plan.folder / "cases");
    std::vector<std::string> trials(plan.cases.value());
    in_parallel(plan.jobs, plan.jobs, [&](size_t job) {
        Worker worker(plan.workers);
        for (size_t number = job; number < trials.size(); number += plan.jobs) {
            PipelineCase pipeline = pipeline_numbered(plan.seed, number, plan.workers.target != "host", {});
            const std::string function = trials_of(pipeline, number);
            const std::string name = fmt::format("pipeline{}", number);
            const Request request{
                .kind = Request::Kind::compile,
                .stock = plan.engine == "stock",
                .path = work / (name + ".o"),
                .name = name};
            if (!pipeline.runs.empty() &&
                worker.ask_about(request, pipeline).outcomes.at(0).symptom == Symptom::none) {
                trials[number] = function;
                write_file(
                    case_path(plan.folder, number), to_text({pipeline, plan.engine, plan.workers.target}));
            } else {
                fs::remove(request.path);
            }
        }
    });
    link(plan, work, trials);
    fs::remove_all(work);
    return trials.size() - static_cast<size_t>(std::count(trials.begin(), trials.end(), ""));
}

bool is_bundle(const fs::path &folder) {
    return fs::is_directory(folder / "cases");
}

void merge_bundle(const fs::path &folder, Store &store) {
    if (!fs::exists(folder / "results.txt")) {
        throw std::invalid_argument(
            folder.string() + " has no results.txt yet: run its program `check` first");
    }
    const Results results = read_results(folder / "results.txt");
    const auto bundled = static_cast<uint64_t>(std::distance(fs::directory_iterator(folder / "cases"), {}));
    Counts counts{{results.device, 1}, {"cases", bundled}};
    Worker worker({});
    for (const auto &[number, outcome] : results.outcomes) {
        Finding finding{
            {"unsorted", name_of(outcome.symptom)}, read_case(case_path(folder, number)), outcome};
        auto &pipeline = std::get<PipelineCase>(finding.file.tried);
        count_pipeline(pipeline, outcome, counts);
        if (!outcome.is_finding()) {
            continue;
        }
        if (outcome.is_miscomputed()) {
            pipeline.runs = {pipeline.runs.at(outcome.run)};
        }
        const Outcome claims =
            worker.ask_about({Request::Kind::blame, finding.file.engine == "stock"}, pipeline).outcomes.at(0);
        const std::string &assumption = outcome.assumption.empty() ? claims.assumption : outcome.assumption;
        // Whether stock passes it is not known here, and that would make it the engine's.
        const char *assumer = finding.file.engine == "stock" ? "assumption" : "unsorted";
        finding.cause =
            !assumption.empty() ? Cause{assumer, assumption}
            : claims.symptom == Symptom::outside_interval
                ? Cause{finding.file.engine, claims.gist}
                : finding.cause;
        counts["hits " + finding.cause.id()]++;
        store.keep(finding, 0);
    }
    if (const uint64_t missing = bundled - results.outcomes.size(); missing > 0) {
        counts["pipelines"] += missing;
        counts["reason not run: the bundle has no result for it"] = missing;
    }
    store.replace_counts(results.source + " " + results.device, counts);
}

} // namespace boundsmith::fuzz
