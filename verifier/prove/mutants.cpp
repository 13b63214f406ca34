#include "verifier/prove/mutants.h"

namespace boundsmith {
namespace {

using Kind = Mutation::Kind;
using Goals = std::vector<const ProvedGoal *>;

bool is_guard(const Mutation &mutation) {
    return mutation.forces(mutation.guard).has_value();
}

// `shared_guards` holds those in the code that all operators share, each of which is mutated only once.
std::vector<Mutation> mutations_of(const Rule &rule, const Goals &goals, std::vector<Site> &shared_guards) {
    std::vector<Mutation> mutations{{Kind::raise_lower_bound}, {Kind::lower_upper_bound}};
    if (rule.layer != Rule::Layer::bound) {
        mutations.push_back({Kind::swap_result_bounds});
    }
    for (size_t i = 0; i < goals.front()->goal.signature.arity(); i++) {
        mutations.push_back({Kind::swap_operand_bounds, i});
    }
    std::vector<Site> own_guards;
    for (const ProvedGoal *proved : goals) {
        for (const Site &site : proved->guards) {
            const bool is_shared = std::string_view(site.file).starts_with("rules/core/");
            std::vector<Site> &seen = *(is_shared ? &shared_guards : &own_guards);
            if (std::find(seen.begin(), seen.end(), site) == seen.end()) {
                seen.push_back(site);
                mutations.push_back({Kind::guard_always_true, 0, site});
                mutations.push_back({Kind::guard_always_false, 0, site});
            }
        }
    }
    return mutations;
}

// Running the mutant comes first. It says where to point the prover, and what the prover must not miss.
void judge(Mutant &mutant, Goals goals, ProofOptions options, AnswerCache &cache) {
    constexpr int tries = 150;
    const Mutation &mutation = mutant.mutation;
    options.trial.mutation = mutation;
    std::erase_if(goals, [&](const ProvedGoal *proved) {
        return is_guard(mutation) &&
               std::find(proved->guards.begin(), proved->guards.end(), mutation.guard) ==
                   proved->guards.end();
    });
    const auto failing = std::find_if(goals.begin(), goals.end(), [&](const ProvedGoal *proved) {
        return failure_at_random(proved->goal, tries, mutation).has_value();
    });
    const bool is_wrong = failing != goals.end();
    mutant.fate = is_wrong ? Fate::missed : Fate::sound;
    for (const ProvedGoal *proved : is_wrong ? Goals{*failing} : goals) {
        const Verdict verdict = prove(proved->goal, cache, options).verdict;
        if (verdict != Verdict::proved || is_wrong) {
            mutant.goal = proved->goal.name();
        }
        if (verdict != Verdict::proved) {
            mutant.fate = verdict == Verdict::refuted ? Fate::refuted : Fate::undecided;
            return;
        }
    }
}

} // namespace

std::string_view name_of(Fate fate) {
    constexpr std::array names{"refuted", "sound", "undecided", "missed"};
    return names.at(static_cast<size_t>(fate));
}

std::vector<Mutant>
judge_mutants(const std::vector<ProvedGoal> &goals, const ProveOptions &options, AnswerCache &cache) {
    std::map<std::pair<std::string, Rule::Layer>, Goals> by_rule;
    for (const ProvedGoal &proved : goals) {
        by_rule[{proved.goal.rule->name, proved.goal.rule->layer}].push_back(&proved);
    }
    std::vector<Mutant> mutants;
    std::vector<Site> shared_guards;
    for (const auto &[key, its_goals] : by_rule) {
        const Rule *rule = its_goals.front()->goal.rule;
        for (const Mutation &mutation : mutations_of(*rule, its_goals, shared_guards)) {
            mutants.push_back({rule, mutation});
        }
    }
    std::atomic<size_t> done = 0;
    in_parallel(mutants.size(), options.jobs, [&](size_t i) {
        const Rule &rule = *mutants[i].rule;
        judge(mutants[i], by_rule.at({rule.name, rule.layer}), options.proof, cache);
        if (options.progress) {
            options.progress(++done, mutants.size());
        }
    });
    return mutants;
}

} // namespace boundsmith
