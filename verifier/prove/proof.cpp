#include "verifier/prove/proof.h"

namespace boundsmith {
namespace {

// A rule that branches more than this gets no verdict. Calling a rule of its own for part of it mends that.
constexpr int most_paths = 2000;
constexpr int random_tries = 20'000;

struct Attempt {
    Query query;
    Effort effort;
    Answer answer = Answer::unknown;
};

class Asker {
public:
    Asker(AnswerCache &cache, unsigned resources) : cache_(cache), resources_(resources) {}

    // Linear first, which decides nearly everything. A model there may be one that real products rule out.
    Attempt ask(TermGraph &graph, Cond condition, Theory theory, Detail detail) const {
        if (theory == Theory::bit_vectors) {
            // These gain nothing from other seeds, and the hard ones outlast a short try.
            Attempt attempt{make_query(graph, condition, {theory, detail}), {.resources = resources_}};
            attempt.answer = cache_.answer(attempt.query.text, attempt.effort);
            return attempt;
        }
        if (detail != Detail::linear) {
            return with_seeds(make_query(graph, condition, {theory, detail}), true);
        }
        for (const bool last_resorts : {false, true}) {
            Query query =
                make_query(graph, condition, {.theory = theory, .states_last_resorts = last_resorts});
            // Z3's older arithmetic solver is a quarter faster on these, but gives up on a few.
            const Effort quick{
                .resources = brief(), .preprocess = false, .older_arithmetic = true, .shares_a_solver = true};
            const Answer answer = cache_.answer(query.text, quick);
            Attempt linear =
                answer == Answer::unknown
                    ? with_seeds(std::move(query), false)
                    : Attempt{std::move(query), quick, answer};
            if (linear.answer == Answer::unsat || !linear.query.left_nonlinear_out) {
                return linear;
            }
        }
        return with_seeds(make_query(graph, condition, {theory, Detail::nonlinear}), true);
    }

    Asker hurried() const { return {cache_, brief()}; }

private:
    unsigned brief() const { return std::max(resources_ / 20, 1U); }

    // How long a hard query takes is partly luck, so a short try on each of some seeds comes before a long
    // one.
    Attempt with_seeds(Query query, bool preprocess) const {
        Attempt attempt{std::move(query), {}};
        for (const Effort effort :
             {Effort{.resources = brief(), .preprocess = preprocess},
              Effort{.resources = brief(), .preprocess = !preprocess, .seed = 1},
              Effort{.resources = resources_, .seed = 2}}) {
            attempt.effort = effort;
            attempt.answer = cache_.answer(attempt.query.text, effort);
            if (attempt.answer != Answer::unknown) {
                break;
            }
        }
        return attempt;
    }

    AnswerCache &cache_;
    unsigned resources_;
};

void record(Proof &proof, const Attempt &attempt) {
    proof.evidence.push_back({attempt.query.text, attempt.answer});
    for (const Fact *fact : attempt.query.facts) {
        if (fact->axiom == nullptr) {
            proof.lemmas.insert(fact);
        } else {
            proof.assumes.insert(fact->axiom);
        }
    }
    if (attempt.query.treats_floats_as_reals) {
        proof.assumes.insert(&assumptions::floats_as_reals);
    }
}

void record(Proof &proof, const TrialResult &outcome) {
    proof.paths++;
    proof.assumes.insert(outcome.assumes.begin(), outcome.assumes.end());
    const auto add_new = [](auto &all, const auto &more) {
        for (const auto &item : more) {
            if (std::find(all.begin(), all.end(), item) == all.end()) {
                all.push_back(item);
            }
        }
    };
    add_new(proof.relies_on, outcome.relies_on);
    add_new(proof.guards, outcome.guards);
}

void give_up(Proof &proof, std::string reason) {
    proof.verdict = Verdict::unknown;
    proof.reason = std::move(reason);
}

// With every call run for real, a model is a real failure, and having none is a proof that needs no contract.
// That is within reach only for a small rule.
void settle_without_contracts(
    const Goal &goal, const Asker &asker, const ProofOptions &options, Proof &proof) {
    constexpr int most_inlined_paths = 300;
    constexpr size_t most_inlined_terms = 1500;
    TrialOptions inlined = options.trial;
    inlined.use_contracts = false;
    Proof whole;
    for_each_path(goal, inlined, [&](TermGraph &graph, const TrialResult &outcome) {
        record(whole, outcome);
        const Cond violated = outcome.is_violated();
        if (whole.paths > most_inlined_paths ||
            graph.reachable(violated.term()).size() > most_inlined_terms) {
            whole.verdict = Verdict::unknown;
            return false;
        }
        const bool has_reals =
            mentions(graph, violated, [](const Term &term) { return term.sort == Sort::real; });
        Attempt attempt = asker.ask(graph, violated, Theory::arithmetic, Detail::linear);
        // An ideal operand has no width, so bit-vectors would prove less than the rule claims.
        const auto operands = goal.signature.operands();
        const bool has_widths =
            goal.rule->theory == Theory::bit_vectors ||
            std::none_of(operands.begin(), operands.end(), std::mem_fn(&Type::is_ideal));
        if (attempt.answer != Answer::unsat) {
            attempt = asker.ask(
                graph, violated, has_widths && !has_reals ? Theory::bit_vectors : Theory::arithmetic,
                Detail::full);
        }
        record(whole, attempt);
        if (attempt.answer == Answer::sat) {
            proof.witness = failure_near_model(
                goal, solve(attempt.query.text, attempt.effort).model, options.trial.mutation);
        }
        if (attempt.answer != Answer::unsat) {
            whole.verdict = Verdict::unknown;
        }
        return attempt.answer == Answer::unsat;
    });
    if (whole.verdict == Verdict::proved) {
        proof = std::move(whole);
    }
}

bool can_apply(const Goal &goal, const Asker &asker, const ProofOptions &options, Proof &proof) {
    bool undecided = false;
    bool found = false;
    bool has_tried_runs = false;
    for_each_path(goal, options.trial, [&](TermGraph &graph, const TrialResult &outcome) {
        const Cond applies = outcome.given && outcome.applies;
        if (applies.is_false()) {
            return true;
        }
        const bool is_linear = !make_query(graph, applies, {goal.rule->theory}).left_nonlinear_out;
        // A solver is slow to find what a few runs do.
        if (!is_linear && !std::exchange(has_tried_runs, true) &&
            applies_at_random(goal, options.trial.mutation)) {
            found = true;
            return false;
        }
        const Attempt attempt =
            asker.ask(graph, applies, goal.rule->theory, is_linear ? Detail::linear : Detail::nonlinear);
        found = attempt.answer == Answer::sat;
        undecided |= attempt.answer == Answer::unknown;
        if (found) {
            proof.evidence.push_back({attempt.query.text, attempt.answer});
        }
        return !found;
    });
    if (!found && undecided) {
        give_up(proof, "Z3 could not tell whether it applies to any input");
    }
    return found || undecided;
}

Proof prove_or_throw(const Goal &goal, const Asker &asker, const ProofOptions &options) {
    const Mutation &mutation = options.trial.mutation;
    Proof proof;
    bool has_model = false;
    bool gave_up = false;
    for_each_path(goal, options.trial, [&](TermGraph &graph, const TrialResult &outcome) {
        record(proof, outcome);
        if (proof.paths > most_paths) {
            give_up(proof, "it has more than " + std::to_string(most_paths) + " paths");
        }
        // The hard bit-vector queries are far easier one bound at a time.
        const bool apart = goal.rule->theory == Theory::bit_vectors && goal.signature.result.is_ideal();
        for (const Cond violated : apart ? outcome.violations() : std::vector{outcome.is_violated()}) {
            if (violated.is_false() || proof.witness) {
                continue;
            }
            const Attempt attempt = asker.ask(graph, violated, goal.rule->theory, Detail::linear);
            record(proof, attempt);
            gave_up |= attempt.answer == Answer::unknown;
            if (attempt.answer == Answer::sat) {
                has_model = true;
                proof.witness =
                    failure_near_model(goal, solve(attempt.query.text, attempt.effort).model, mutation);
                give_up(proof,
                        "the contracts and lemmas allow a failure, but no input was found that shows one");
            } else if (attempt.answer == Answer::unknown) {
                give_up(proof, "Z3 reached its resource limit");
            }
        }
        // After a model that is no real failure, another path may still give one.
        return !proof.witness && !gave_up && proof.paths <= most_paths;
    });
    if (proof.verdict == Verdict::unknown && !proof.witness) {
        proof.witness = failure_at_random(goal, random_tries, mutation);
    }
    if (has_model && !proof.witness) {
        settle_without_contracts(goal, asker.hurried(), options, proof);
    }
    if (proof.witness) {
        proof.verdict = Verdict::refuted;
        proof.reason.clear();
    } else if (proof.verdict == Verdict::proved && !can_apply(goal, asker, options, proof)) {
        proof.verdict = Verdict::vacuous;
        proof.reason = "it applies to no input: its meaning is never defined, or its premises conflict";
    }
    return proof;
}

} // namespace

std::string_view name_of(Verdict verdict) {
    constexpr std::array names{"proved", "vacuous", "unknown", "refuted"};
    return names.at(static_cast<size_t>(verdict));
}

void for_each_path(const Goal &goal, const TrialOptions &options,
                   const std::function<bool(TermGraph &, const TrialResult &)> &visit, int ideal_width) {
    for (Path path;;) {
        TermGraph graph;
        const TrialResult outcome =
            run_trial(goal, unknown_inputs(goal, graph, ideal_width), &graph, path, options);
        if (!visit(graph, outcome) || !advance(path)) {
            return;
        }
    }
}

Proof prove(const Goal &goal, AnswerCache &cache, const ProofOptions &options) {
    Proof failed;
    try {
        return prove_or_throw(goal, Asker(cache, options.resources), options);
    } catch (const Halide::Error &error) {
        give_up(failed, std::string("it builds an expression that Halide refuses: ") + error.what());
    } catch (const std::exception &error) {
        give_up(failed, error.what());
    }
    try {
        failed.witness = failure_at_random(goal, random_tries, options.trial.mutation);
        failed.verdict = failed.witness ? Verdict::refuted : failed.verdict;
    } catch (const std::logic_error &error) {
        give_up(failed, error.what());
    }
    return failed;
}

Proof prove(const Fact &lemma, AnswerCache &cache, const ProofOptions &options) {
    TermGraph graph;
    const auto unknown_application = [&](const std::string &name) {
        const Num a = graph.variable(name + ".a", lemma.domain);
        const Num b = graph.variable(name + ".b", lemma.domain);
        return Application{a, b, lemma.compute(a, b)};
    };
    const Application x = unknown_application("x");
    const Application y = unknown_application("y");
    const Cond of_one = lemma.of_one == nullptr ? true : lemma.of_one(x);
    const Cond of_two = lemma.of_two == nullptr ? true : lemma.of_two(x, y);

    Proof proof;
    const Asker asker(cache, options.resources);
    for (const Cond claim : {of_one, of_two}) {
        if (claim.is_true()) {
            continue;
        }
        const Attempt attempt = asker.ask(graph, !claim, lemma.proved_over, Detail::full);
        proof.paths++;
        record(proof, attempt);
        if (attempt.answer == Answer::sat) {
            proof.verdict = Verdict::refuted;
        } else if (attempt.answer == Answer::unknown && proof.verdict == Verdict::proved) {
            give_up(proof, "Z3 reached its resource limit");
        }
    }
    return proof;
}

} // namespace boundsmith
