#include "verifier/smt/refinement.h"

#include "verifier/smt/broken_lemmas.h"
#include "verifier/smt/query.h"

#include <fmt/format.h>

#include <unordered_set>

namespace boundsmith {
namespace {

using Depth = Inquiry::Depth;

// Equal inquiries have equal text, whatever else the graph holds and whatever their unknowns are called.
std::string text_of(const TermGraph &graph, const Inquiry &inquiry) {
    std::string text = fmt::format("refinement 1 {}", static_cast<int>(inquiry.depth));
    std::unordered_map<TermId, size_t> numbers;
    for (const Cond part : {inquiry.core, inquiry.premises, inquiry.asides}) {
        for (const TermId id : graph.reachable(part.term())) {
            if (!numbers.emplace(id, numbers.size()).second) {
                continue;
            }
            const Term &term = graph[id];
            fmt::format_to(
                std::back_inserter(text), "\n{} {} {}", static_cast<int>(term.op),
                static_cast<int>(term.sort), term.op == Op::constant ? term.value.to_string() : "");
            for (const TermId operand : term.operands) {
                fmt::format_to(std::back_inserter(text), " {}", numbers.at(operand));
            }
        }
        fmt::format_to(std::back_inserter(text), "\n= {}", numbers.at(part.term()));
    }
    return text;
}

class Refinement {
public:
    Refinement(const TermGraph &base, const Inquiry &inquiry, const Effort &effort)
        : graph_(&base), inquiry_(inquiry), solver_(graph_, effort, inquiry.depth == Depth::without_rounding),
          premises_(conjuncts_of(base, inquiry.premises)), first_aside_(premises_.size()) {
        std::ranges::copy(conjuncts_of(base, inquiry.asides), std::back_inserter(premises_));
    }

    Refined result() try {
        constexpr int most_rounds = 200;
        solver_.add(inquiry_.core);
        for (int round = 0; round < most_rounds; round++) {
            if (const Answer answer = solver_.check(); answer != Answer::sat) {
                return {answer};
            }
            Valuation model(graph_, solver_);
            if (!answer(model)) {
                Refined found{Answer::sat};
                for (const Num &wanted : inquiry_.wanted) {
                    found.values.push_back(model.of(wanted.term()));
                }
                return found;
            }
        }
        return {};
    } catch (const std::overflow_error &) {
        return {};
    }

private:
    struct Broken {
        TermId premise;
        // How many terms it would bring in.
        size_t cost = 0;
        // Zero if it shares a term with the query.
        size_t distance = 1;
        bool has_new_unknowns = false;
    };

    Broken measured(TermId premise) const {
        Broken broken{premise};
        std::unordered_set<TermId> seen;
        for (std::vector waiting{premise}; !waiting.empty();) {
            const TermId id = waiting.back();
            waiting.pop_back();
            if (graph_[id].op == Op::constant || !seen.insert(id).second) {
                continue;
            }
            if (solver_.has(id)) {
                broken.distance = 0;
            } else {
                broken.cost++;
                broken.has_new_unknowns |= graph_[id].op == Op::variable || is_nonlinear(graph_, graph_[id]);
                waiting.insert(waiting.end(), graph_[id].operands.begin(), graph_[id].operands.end());
            }
        }
        return broken;
    }

    // The cheapest of those that share something with the query, and of those that do not.
    std::array<std::vector<Cond>, 2> broken_premises(Valuation &model) {
        constexpr size_t small = 24;
        std::vector<Broken> all;
        std::array least{SIZE_MAX, SIZE_MAX};
        for (size_t i = 0; i < premises_.size(); i++) {
            if (stated_.contains(premises_[i]) || model.holds(premises_[i])) {
                continue;
            }
            if (const Broken broken = measured(premises_[i]);
                i < first_aside_ || !broken.has_new_unknowns || inquiry_.depth >= Depth::exact) {
                all.push_back(broken);

                least.at(broken.distance) = std::min(least.at(broken.distance), broken.cost);
            }
        }
        std::array<std::vector<Cond>, 2> parts;
        for (const Broken &broken : all) {
            if (broken.cost <= 2 * least.at(broken.distance) + small) {
                parts.at(broken.distance).push_back(Cond::from_term(broken.premise));
            }
        }
        return parts;
    }

    // Whether any was new. A rounded value can seem to break one that is stated.
    bool state(std::span<const Cond> conditions) {
        bool is_any_new = false;
        for (const Cond condition : conditions) {
            if (stated_.insert(condition.term()).second) {
                solver_.add(condition);
                is_any_new = true;
            }
        }
        return is_any_new;
    }

    // Whether there was anything to say against the model.
    bool answer(Valuation &model) {
        const auto [near, far] = broken_premises(model);
        const std::vector<TermId> left_out = solver_.left_out();
        const auto lemmas = [&](Lemmas kind) { return broken_lemmas(graph_, left_out, model, kind); };
        // The model is asked about only what it had, so before anything is added.
        const std::vector<Cond> likely = lemmas(Lemmas::likely);
        const bool has_stated_a_premise = state(near);
        if (state(likely) || has_stated_a_premise || solver_.deepen() || state(far)) {
            return true;
        }
        const bool is_exact = inquiry_.depth >= Depth::exact;
        return inquiry_.depth != Depth::glance &&
               (state(lemmas(Lemmas::of_one_real)) || state(lemmas(Lemmas::of_rounding)) ||
                (is_exact && state(lemmas(Lemmas::of_any_two))) ||
                ((is_exact || quick_corrections_left_-- > 0) && state(corrections(graph_, left_out, model))));
    }

    TermGraph graph_;
    const Inquiry &inquiry_;
    LinearSolver solver_;
    std::vector<TermId> premises_;
    size_t first_aside_;
    std::unordered_set<TermId> stated_;
    // These few do for a factor that has only a few values.
    int quick_corrections_left_ = 3;
};

} // namespace

std::vector<TermId> conjuncts_of(const TermGraph &graph, Cond condition) {
    std::vector<TermId> found;
    std::unordered_set<TermId> seen{true_term};
    for (std::vector waiting{condition.term()}; !waiting.empty();) {
        const TermId id = waiting.back();
        waiting.pop_back();
        if (!seen.insert(id).second) {
            continue;
        }
        const Term &term = graph[id];
        term.op == Op::both
            ? void(waiting.insert(waiting.end(), term.operands.begin(), term.operands.end()))
            : found.push_back(id);
    }
    return found;
}

Refined refine(const TermGraph &graph, const Inquiry &inquiry, AnswerCache &cache, const Effort &effort) {
    if (inquiry.core.is_false() || inquiry.premises.is_false() || inquiry.asides.is_false()) {
        return {Answer::unsat};
    }
    std::optional<Refined> found;
    const auto solve = [&] {
        found = Refinement(graph, inquiry, effort).result();
        return found->answer;
    };
    const Answer answer = cache.answer(text_of(graph, inquiry), effort, solve);
    if (!found && answer == Answer::sat && !inquiry.wanted.empty()) {
        solve();
    }
    return found.value_or(Refined{answer});
}

} // namespace boundsmith
