#include "fuzz/oracle/all_sizes.h"

#include "fuzz/oracle/reference.h"
#include "src/ir/halide_version.h"
#include "verifier/pipelines/pipeline_proof.h"
#include "verifier/statements/decider.h"
#include "verifier/statements/interpreter.h"
#include "verifier/statements/statement_evaluator.h"
#include "verifier/statements/symbolic_run.h"

namespace boundsmith::fuzz {
namespace {

constexpr unsigned resources = 200'000;

// Halide makes a name unique by adding to it, as in "f1$3".
std::string as_in_the_case(const std::string &name) {
    const size_t mark = name.find('$');
    return mark == std::string::npos
               ? name
               : name.substr(0, mark) + name.substr(std::min(name.find('.', mark), name.size()));
}

std::optional<Run>
run_at(const PipelineCase &pipeline, const Lowering &lowering, const Model &symbols, uint32_t seed) {
    Run run{.seed = seed};
    for (size_t i = 0; i < pipeline.funcs.back().dimensions; i++) {
        const Num min = value_in(symbols, field_name(lowering.name, "min", i), types::int32);
        const Num extent = value_in(symbols, field_name(lowering.name, "extent", i), types::int32);
        if ((abs(min) > 512 || extent > 64 || extent < 1).is_true()) {
            return std::nullopt;
        }
        run.region.push_back({static_cast<int>(min.real()), static_cast<int>(extent.real())});
    }
    for (const ParamSpec &param : pipeline.params) {
        const auto found = std::ranges::find_if(symbols, [&](const auto &entry) {
            return as_in_the_case(entry.first) == param.name;
        });
        run.params[param.name] =
            found != symbols.end()
                ? value_in(symbols, found->first, param.type)
                : pipeline.runs.front().params.at(param.name);
    }
    return run;
}

Model symbols_of(const PipelineCase &pipeline, const Lowering &lowering) {
    const Run &run = pipeline.runs.front();
    Model symbols = run.params;
    const auto give = [&](const std::string &buffer, const Region &region) {
        for (size_t i = 0; i < region.size(); i++) {
            symbols[field_name(buffer, "min", i)] = region[i].min;
            symbols[field_name(buffer, "extent", i)] = region[i].extent;
        }
    };
    give(lowering.name, run.region);
    for (const InputSpec &input : pipeline.inputs) {
        give(input.name, input.region);
    }
    return symbols;
}

bool is_right(const Outputs &outputs, const harness::Trial &trial) {
    bool is_right = outputs.size() == 1;
    size_t next = 0;
    harness::for_each_site(trial.region, [&](const harness::Site &site) {
        const Coordinates at(site.begin(), site.begin() + std::ssize(trial.region));
        is_right = is_right && outputs.begin()->second.contains(at);
        for (size_t i = 0; is_right && i < trial.outputs.size(); i++) {
            const harness::Output &output = trial.outputs[i];
            const uint64_t got =
                to_bits(from_halide(Halide::Type(output.type)), outputs.begin()->second.at(at).at(i));
            is_right = harness::text_of(output.type, got) ==
                       harness::text_of(output.type, output.expected[next].value_or(got));
        }
        next++;
    });
    return is_right;
}

} // namespace

Lowering lowering_of(const BuiltPipeline &built, const Halide::Target &target,
                     decltype(&boundsmith_watch) watch, PassWatcher *first) {
    LoweringRecorder recorder(watch, first);
    const Halide::Module module = built.lower_sanitized("watched", target, "0");
    // The name of the first output buffer.
    const std::vector<Halide::Internal::LoweredArgument> arguments =
        module.get_function_by_name("watched").args;
    return recorder.take(std::ranges::find_if(arguments, &Halide::Argument::is_output)->name, module);
}

AllSizes prove_for_all_sizes(
    const PipelineCase &pipeline, const Halide::Target &target, decltype(&boundsmith_watch) watch) {
    const Lowering lowering = lowering_of(BuiltPipeline(pipeline), target, watch);
    AnswerCache cache;
    const PipelineProof proof =
        prove_pipeline(lowering, {.solver = {cache, resources}, .only_accesses = true});
    AllSizes found{
        proof.refuted > 0 ? "refuted"
        : proof.undecided() > 0
            ? "undecided"
            : "proved",
        {},
        proof.assumptions.contains(std::string(assumptions::floats_as_reals.name))};
    for (const PipelineFault &fault : proof.faults) {
        if (!fault.witness) {
            continue;
        }
        const auto &symbols = fault.witness->symbols;
        // One for each side that the guard pages may be on.
        for (uint32_t seed = 0; seed < 2; seed++) {
            if (const std::optional<Run> run = run_at(pipeline, lowering, symbols, seed)) {
                found.runs.push_back(*run);
            }
        }
    }
    return found;
}

bool stays_inside_until_folded(
    const PipelineCase &pipeline, const Halide::Target &target, decltype(&boundsmith_watch) watch) {
    const Lowering lowering = lowering_of(BuiltPipeline(pipeline), target, watch);
    AnswerCache cache;
    Unknowns unknowns;
    Decider decider(unknowns, {cache, resources}, 1);
    const Trace trace = run_on_terms(lowering.folded, unknowns, {.pinned = symbols_of(pipeline, lowering)});
    const auto is_inside = [&](const Access &access) {
        Cond holds = true;
        for (size_t i = 0; i < access.site.size(); i++) {
            const Limits &dimension = access.region.at(i);
            holds = holds && dimension.defined && access.site[i].defined &&
                    dimension.contains(scalar(access.site[i]));
        }
        return decider.find_violation({access.at.path, holds}) == Answer::unsat;
    };
    return !trace.has_extern_stage && std::ranges::all_of(trace.accesses, is_inside);
}

bool is_broken_by_sliding(const PipelineCase &pipeline, const Halide::Target &target,
                          decltype(&boundsmith_watch) watch) {
    const Lowering lowering = lowering_of(BuiltPipeline(pipeline), target, watch);
    const Run &run = pipeline.runs.front();
    const harness::Trial trial = Reference(pipeline).trial_of(run);
    Given given{.input = [&](const std::string &name, Type type, const Coordinates &at) {
        harness::Site site{};
        std::ranges::transform(at, site.begin(), [](int64_t index) { return static_cast<int>(index); });
        const auto which = static_cast<size_t>(pipeline.input(as_in_the_case(name)) - pipeline.inputs.data());
        return from_bits(type, harness::input_bits(as_runtime_type(to_halide(type)), run.seed, which, site,
                                                   pipeline.inputs[which].special_floats));
    }};
    given.symbols = symbols_of(pipeline, lowering);
    const std::optional<SlidingChange> change = change_by_sliding(lowering, given);
    return change && is_right(change->before, trial) && !is_right(change->after, trial);
}

} // namespace boundsmith::fuzz
