#include "verifier/check/access_proof.h"

#include "verifier/smt/query.h"

#include <fmt/format.h>

namespace boundsmith {
namespace {

// Why a model of a failure may be no real one. Empty if it must be.
std::string doubt_about(Cond failure, Unknowns &unknowns) {
    if (unknowns.has(failure.term(), Unknown::Kind::load)) {
        return "a witness needs a Func to hold a value that it may never have";
    }
    if (unknowns.has(failure.term(), Unknown::Kind::opaque)) {
        return "a witness needs a value of a call that has no stated meaning";
    }
    return mentions(unknowns.graph, failure, [](const Term &term) { return term.sort == Sort::real; })
               ? "a witness takes floats for reals"
               : "";
}

bool uses(const std::set<TermId> &terms, Cond condition, const Unknowns &unknowns) {
    return !terms.empty() && std::ranges::any_of(unknowns.graph.reachable(condition.term()), [&](TermId id) {
        return terms.contains(id);
    });
}

PathGoal goal_of(const Access &access, size_t dimension) {
    const Limits &held = access.region.at(dimension);
    const Value &index = access.site[dimension];
    return {access.path, held.contains(index.lanes.at(0)), held.defined && index.defined};
}

// One dimension of the accesses to a Func that have the same index at the same place.
struct IndexGoal {
    const Access *access;
    size_t dimension;
    PathGoal goal;
    Answer violated = Answer::unknown;
};

class AccessProver {
public:
    AccessProver(const Trace &trace, Decider &decider) : decider_(decider) {
        std::map<std::tuple<std::string, PathId, TermId>, size_t> known;
        for (const Access &access : trace.accesses) {
            std::vector<size_t> &own = indices_of_.emplace_back();
            for (size_t i = 0; i < access.site.size(); i++) {
                const PathGoal goal = goal_of(access, i);
                const auto [entry, is_new] =
                    known.try_emplace({access.func, goal.path, goal.holds.term()}, indices_.size());
                if (is_new) {
                    indices_.push_back({&access, i, goal});
                }
                own.push_back(entry->second);
            }
        }
    }

    void decide(const std::function<bool(const Access &)> &is_wanted) {
        for (IndexGoal &tried : indices_) {
            tried.violated = is_wanted(*tried.access) ? Answer::unknown : Answer::unsat;
        }
        try_quickly(true, false);
        try_quickly(true, true);
        try_quickly(false, true);
        // Once a Func has a few accesses that are not proved, more of them would only cost time.
        constexpr size_t most_failures = 4;
        std::map<std::string, size_t> failures;
        for (IndexGoal &tried : indices_) {
            if (tried.violated != Answer::unsat && failures[tried.access->func] < most_failures) {
                tried.violated = decider_.find_violation(tried.goal);
                failures[tried.access->func] += tried.violated == Answer::unsat ? 0 : 1;
            }
        }
    }

    const std::vector<IndexGoal> &indices() const { return indices_; }

    Answer violated(size_t access) const {
        Answer worst = Answer::unsat;
        for (const size_t tried : indices_of_[access]) {
            const Answer answer = indices_[tried].violated;
            worst = answer == Answer::unsat || worst == Answer::sat ? worst : answer;
        }
        return worst;
    }

private:
    // `together` asks about all of one dimension of a Func at one place.
    void try_quickly(bool together, bool with_checks) {
        std::map<std::tuple<PathId, std::string, size_t>, std::vector<IndexGoal *>> groups;
        for (IndexGoal &tried : indices_) {
            if (tried.violated != Answer::unsat && (with_checks || tried.access->buffer.empty())) {
                groups[{tried.goal.path, tried.access->func, together ? tried.dimension : groups.size()}]
                    .push_back(&tried);
            }
        }
        std::vector<PathGoal> goals;
        for (const auto &[key, group] : groups) {
            PathGoal &all = goals.emplace_back(PathGoal{std::get<0>(key)});
            for (const IndexGoal *tried : group) {
                all.holds = all.holds && tried->goal.holds;
            }
        }
        const std::vector<bool> proved = decider_.prove_quickly(goals, with_checks);
        auto is_proved = proved.begin();
        for (const auto &[key, group] : groups) {
            for (IndexGoal *tried : *is_proved++ ? group : std::vector<IndexGoal *>()) {
                tried->violated = Answer::unsat;
            }
        }
    }

    Decider &decider_;
    std::vector<IndexGoal> indices_;
    std::vector<std::vector<size_t>> indices_of_;
};

class AccessReport {
public:
    AccessReport(const Lowering &lowering, const Trace &trace, Unknowns &unknowns, Decider &decider,
                 const PipelineOptions &options)
        : lowering_(lowering), trace_(trace), unknowns_(unknowns), decider_(decider), options_(options) {}

    PipelineFault fault_at(const IndexGoal &tried) {
        PipelineFault fault = described(tried);
        if (tried.violated == Answer::sat) {
            try_witnesses(tried, tried.goal, 0, fault);
        }
        if (!fault.witness) {
            fault.reason = "Z3 could not tell";
            return fault;
        }
        fault.reason = fault.confirmed.empty() ? doubt_about(decider_.violation(tried.goal), unknowns_) : "";
        fault.is_refuted = fault.reason.empty();
        if (fault.is_refuted && !options_.only_accesses) {
            blame(tried, fault);
        }
        return fault;
    }

    // A product that wraps can make a bound wrong though the index is right. Only a run is believed of that.
    std::optional<PipelineFault> fault_by_wrapping(const IndexGoal &tried) {
        PipelineFault fault = described(tried);
        const Value &index = tried.access->site[tried.dimension];
        try_witnesses(tried, {tried.goal.path, tried.goal.holds, index.defined}, 1 << 17, fault);
        fault.is_refuted = true;
        fault.pass = tried.access->buffer.empty() ? "allocation_bounds_inference" : "add_image_checks";
        fault.reason = "a product in the region's bounds overflows, though the index does not";
        return fault.confirmed.empty() ? std::nullopt : std::optional(fault);
    }

private:
    static PipelineFault described(const IndexGoal &tried) {
        const Access &access = *tried.access;
        return {.what = fmt::format(
                    "each {} {} lies inside its {} in dimension {}", access.is_store ? "store to" : "load of",
                    access.func, access.buffer.empty() ? "allocation" : "buffer", tried.dimension),
                .func = access.func};
    }

    // An overrun shows only once it is past an allocation's padding, so one of that kind is tried first.
    void try_witnesses(const IndexGoal &tried, const PathGoal &goal, int most, PipelineFault &fault) {
        constexpr int padding = 64;
        const Limits &region = tried.access->region[tried.dimension];
        const Num &index = tried.access->site[tried.dimension].lanes.at(0);
        const PathGoal far{goal.path, Limits{region.lo, region.hi + padding}.contains(index), goal.defined};
        for (const auto &[sought, size] : {std::pair(far, most == 0 ? 512 : most), std::pair(goal, most)}) {
            if (auto witness =
                    find_pipeline_witness(unknowns_, decider_, sought, {region.lo, region.hi, index}, size)) {
                fault.confirmed = options_.run ? options_.run(*witness, fault.func) : "";
                fault.witness = std::move(witness);
                if (!options_.run || !fault.confirmed.empty()) {
                    return;
                }
            }
        }
    }

    bool is_safe_before_folding(const std::string &func) {
        const Trace unfolded = run_on_terms(lowering_.checked, unknowns_);
        AccessProver prover(unfolded, decider_);
        prover.decide([&](const Access &access) { return access.func == func; });
        return std::ranges::all_of(prover.indices(), [](const IndexGoal &tried) {
            return tried.violated == Answer::unsat;
        });
    }

    void blame(const IndexGoal &tried, PipelineFault &fault) {
        const Access &access = *tried.access;
        const PathGoal if_promised{tried.goal.path, tried.goal.holds || !access.promises, tried.goal.defined};
        if (!access.promises.is_true() && decider_.find_violation(if_promised) == Answer::unsat) {
            fault.pass = "apply_split";
            fault.reason = "a split's promise is false there, and its bounds were believed";
        } else if (is_safe_before_folding(access.func)) {
            fault.pass = "storage_folding";
            fault.reason = "it lay inside until the storage was folded";
        } else if (unknowns_.has(tried.goal.holds.term(), Unknown::Kind::load) &&
                   !uses(trace_.summaries, tried.goal.holds, unknowns_)) {
            fault.pass = "clamp_unsafe_accesses";
            fault.reason = "the index is loaded from a Func, and has no clamp";
        } else {
            fault.pass = access.buffer.empty() ? "allocation_bounds_inference" : "add_image_checks";
            fault.reason =
                "the region is too small; `check` without --pipeline looks for the rule that gave it";
        }
    }

    const Lowering &lowering_;
    const Trace &trace_;
    Unknowns &unknowns_;
    Decider &decider_;
    const PipelineOptions &options_;
};

void name_assumptions(const Trace &trace, Unknowns &unknowns, PipelineProof &proof) {
    Cond all = true;
    std::set<PathId> paths;
    for (const Access &access : trace.accesses) {
        for (size_t i = 0; i < access.site.size(); i++) {
            all = all && goal_of(access, i).holds;
        }
        for (const PathFact &premise :
             paths.insert(access.path).second ? unknowns.premises(access.path) : std::vector<PathFact>()) {
            all = all && (premise.is_check ? true : premise.holds);
        }
    }
    const auto has = [&](std::initializer_list<Op> ops) {
        return mentions(unknowns.graph, all, [&](const Term &term) {
            return std::ranges::count(ops, term.op) > 0;
        });
    };
    using namespace assumptions;
    for (const auto &[assumption, is_used] :
         {std::pair(&no_overflow, true),
          {&floats_as_reals,
           mentions(unknowns.graph, all, [](const Term &term) { return term.sort == Sort::real; })},
          {&rounding_increases,
           has({Op::round_to_float16, Op::round_to_bfloat16, Op::round_to_float32, Op::round_to_float64})},
          {&math_increases, has({Op::sqrt, Op::exp, Op::log})},
          {&unit_waves, has({Op::sin, Op::cos})},
          {&value_summaries, uses(trace.summaries, all, unknowns)},
          {&user_promises, uses(trace.user_promises, all, unknowns)},
          {&extern_stages, trace.has_extern_stage}}) {
        if (is_used) {
            proof.assumptions.emplace(assumption->name);
        }
    }
}

// The accesses of a second run, in which products wrap, line up with those of the first.
std::map<size_t, PipelineFault> faults_by_wrapping(
    const Lowering &lowering, AccessReport &report, Unknowns &unknowns, std::set<std::string> settled) {
    const Trace wrapping = run_on_terms(lowering.folded, unknowns, {.wraps_products = true});
    std::map<size_t, PipelineFault> faults;
    for (size_t i = 0; i < wrapping.accesses.size(); i++) {
        const Access &access = wrapping.accesses[i];
        for (size_t dimension = 0;
             dimension < access.site.size() && !access.is_store && access.buffer.empty(); dimension++) {
            const Limits &region = access.region[dimension];
            if (uses(wrapping.wrapped_products, region.lo <= region.hi, unknowns) &&
                uses(wrapping.wrapped_products, access.site[dimension].lanes.at(0) < 0, unknowns) &&
                settled.insert(access.func).second) {
                if (std::optional<PipelineFault> fault =
                        report.fault_by_wrapping({&access, dimension, goal_of(access, dimension)})) {
                    faults.emplace(i, *fault);
                }
            }
        }
    }
    return faults;
}

} // namespace

void prove_accesses(const Lowering &lowering, const Trace &trace, Unknowns &unknowns, Decider &decider,
                    const PipelineOptions &options, PipelineProof &proof) {
    AccessProver prover(trace, decider);
    prover.decide([](const Access & /*any*/) { return true; });
    AccessReport report(lowering, trace, unknowns, decider, options);
    // Each Func is told of once, by a witness if it has one.
    std::set<std::string> told;
    std::set<std::string> refuted;
    for (const Answer kind : {Answer::sat, Answer::unknown}) {
        for (const IndexGoal &tried : prover.indices()) {
            if (tried.violated == kind && told.insert(tried.access->func).second) {
                proof.faults.push_back(report.fault_at(tried));
                refuted.insert(proof.faults.back().is_refuted ? tried.access->func : "");
            }
        }
    }
    const std::map<size_t, PipelineFault> wrapped =
        options.run ? faults_by_wrapping(lowering, report, unknowns, told)
                    : std::map<size_t, PipelineFault>();
    proof.accesses = trace.accesses.size();
    for (size_t i = 0; i < trace.accesses.size(); i++) {
        const Answer violated = prover.violated(i);
        if (wrapped.contains(i)) {
            proof.faults.push_back(wrapped.at(i));
            proof.refuted++;
        } else if (violated == Answer::unsat) {
            proof.proved++;
        } else if (violated == Answer::sat && refuted.contains(trace.accesses[i].func)) {
            proof.refuted++;
        }
    }
    name_assumptions(trace, unknowns, proof);
}

PipelineFault fault_for(PipelineFault fault, const PathGoal &goal, Unknowns &unknowns, Decider &decider) {
    fault.witness = find_pipeline_witness(unknowns, decider, goal, {});
    const std::string doubt =
        fault.witness ? doubt_about(decider.violation(goal), unknowns) : "Z3 could not tell";
    fault.is_refuted = doubt.empty();
    if (!fault.is_refuted) {
        fault.reason = doubt;
        fault.pass.clear();
    }
    return fault;
}

} // namespace boundsmith
