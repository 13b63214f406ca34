#include "verifier/smt/broken_lemmas.h"

#include "verifier/smt/facts.h"
#include "verifier/smt/product_lemmas.h"

namespace boundsmith {
namespace {

// One operation, as terms and as the model has it.
struct Use {
    TermId id;
    Application terms;
    Application values;

    Use turned_round() const {
        return {id, {terms.b, terms.a, terms.result}, {values.b, values.a, values.result}};
    }
};

Use use_of(const TermGraph &graph, TermId id, Valuation &model) {
    const TermId a = graph[id].operands.front();
    const TermId b = graph[id].operands.back();
    // Arithmetic on a known float would round.
    const auto term = [&](TermId own) {
        return graph[own].sort == Sort::real ? Num::from_term(own, true) : graph.number(own);
    };
    return {id, {term(a), term(b), term(id)}, {model.of(a), model.of(b), model.of(id)}};
}

// Rounding moves a number by at most this share of it, or by this much near zero.
std::pair<double, double> rounding_error(Op rounding) {
    switch (rounding) {
    case Op::round_to_float16:
        return {0x1p-10, 0x1p-14};
    case Op::round_to_bfloat16:
        return {0x1p-7, 0x1p-60};
    case Op::round_to_float32:
        return {0x1p-24, 0x1p-60};
    default:
        return {0x1p-53, 0x1p-60};
    }
}

Cond rounds_little(Op rounding, const Application &x) {
    const auto [share, least] = rounding_error(rounding);
    return abs(x.result - x.a) <= abs(x.a) * share + least;
}

Cond congruence(const Application &x, const Application &y) {
    return implies(x.a == y.a && x.b == y.b, x.result == y.result);
}

Cond shares_a_factor(const Application &x, const Application &y) {
    return implies(x.a == y.a, multiples_lemma(x.a, x.b, x.result, y.b, y.result) &&
                                   multiples_lemma(x.a, y.b, y.result, x.b, x.result));
}

// Reals of one shape are the same arithmetic on different integers. It is those that a proof compares.
class Shapes {
public:
    explicit Shapes(const TermGraph &graph) : graph_(graph) {}

    size_t of(TermId id) {
        if (const auto found = known_.find(id); found != known_.end()) {
            return found->second;
        }
        const Term &term = graph_[id];
        std::vector<size_t> key{static_cast<size_t>(term.op), term.op == Op::constant ? id : 0};
        if (term.op == Op::min || term.op == Op::max || term.op == Op::choose ||
            term.op == Op::ignore_rounding) {
            const TermId last = term.operands.back();
            return known_[id] = of(graph_[last].op != Op::constant || term.operands.size() == 1
                                       ? last
                                       : term.operands.end()[-2]);
        }
        for (const TermId operand : term.op == Op::to_real ? std::vector<TermId>() : term.operands) {
            key.push_back(of(operand));
        }
        return known_[id] = numbers_.try_emplace(key, numbers_.size()).first->second;
    }

private:
    const TermGraph &graph_;
    std::unordered_map<TermId, size_t> known_;
    std::map<std::vector<size_t>, size_t> numbers_;
};

class LemmaSearch {
public:
    LemmaSearch(const TermGraph &graph, Valuation &model, Lemmas kind)
        : graph_(graph), model_(model), kind_(kind), shapes_(graph) {}

    std::vector<Cond> broken_by(std::span<const TermId> left_out) && {
        std::map<std::pair<Op, bool>, std::vector<Use>> uses;
        for (const TermId id : left_out) {
            if (const Term &term = graph_[id]; term.op != Op::is_open && term.op != Op::unspecified) {
                uses[{term.op, graph_[term.operands[0]].sort == Sort::real}].push_back(
                    use_of(graph_, id, model_));
            }
        }
        for (const auto &[key, all] : uses) {
            std::tie(op_, is_real_) = key;
            for (const Use &x : all) {
                try_one(x);
                for (const Use &y : all) {
                    if (x.id != y.id && kind_ == (are_kin(x, y) ? Lemmas::likely : Lemmas::of_any_two)) {
                        try_pair(x, y);
                    }
                }
            }
        }
        return std::move(broken_);
    }

private:
    bool applies(const Fact &fact) const {
        return fact.op == op_ && fact.domain.is_float() == is_real_ && fact.stated_in == Theory::arithmetic;
    }

    bool are_kin(const Use &x, const Use &y) {
        const std::vector<TermId> &ours = graph_[x.id].operands;
        const bool shares_an_operand = std::ranges::find_first_of(ours, graph_[y.id].operands) != ours.end();
        return shares_an_operand || (is_real_ ? shapes_.of(x.id) == shapes_.of(y.id) : op_ != Op::mul);
    }

    void try_one(const Use &x) {
        const auto state = [&](Lemmas kind, const auto &lemma) {
            if (kind == kind_ && lemma(x.values).is_false()) {
                broken_.push_back(lemma(x.terms));
            }
        };
        for (const Fact &fact : facts()) {
            if (applies(fact) && fact.of_one != nullptr) {
                state(is_real_ ? Lemmas::of_one_real : Lemmas::likely, fact.of_one);
            }
        }
        if (op_ == Op::wrap_signed || op_ == Op::wrap_unsigned) {
            state(Lemmas::likely, [&](const Application &at) {
                return wrap_lemma(type_of_wrap(graph_, graph_[x.id]), at);
            });
        } else if ((op_ == Op::div || op_ == Op::mod) && !is_real_) {
            if (kind_ == Lemmas::likely && x.values.b.real() > 0 &&
                (model_.computed(x.id) != x.values.result).is_true()) {
                broken_.push_back(quotient_lemma(x.terms.a, x.terms.b));
            }
        } else if (op_ == Op::bit_and) {
            state(Lemmas::likely, mask_lemma);
        } else if (op_ == Op::mul && is_real_) {
            state(Lemmas::of_one_real, fraction_lemma);
        } else if (op_ == Op::to_integer) {
            state(Lemmas::likely, floor_sign_lemma);
        } else if (is_rounding(op_)) {
            state(Lemmas::of_rounding, [&](const Application &at) { return rounds_little(op_, at); });
        }
    }

    void try_pair(const Use &x, const Use &y) {
        const auto state = [&](const auto &lemma, const Use &first, const Use &second) {
            const bool is_broken = lemma(first.values, second.values).is_false();
            if (is_broken) {
                broken_.push_back(lemma(first.terms, second.terms));
            }
            return is_broken;
        };
        for (const Fact &fact : facts()) {
            if (applies(fact) && fact.of_two != nullptr && state(fact.of_two, x, y)) {
                return;
            }
        }
        if (x.id < y.id || is_real_ || state(congruence, x, y) || op_ != Op::mul) {
            return;
        }
        for (const Use &first : {x, x.turned_round()}) {
            for (const Use &second : {y, y.turned_round()}) {
                if (state(shares_a_factor, first, second)) {
                    return;
                }
            }
        }
    }

    const TermGraph &graph_;
    Valuation &model_;
    Lemmas kind_;
    Shapes shapes_;
    Op op_ = Op::constant;
    bool is_real_ = false;
    std::vector<Cond> broken_;
};

Cond correction_of(const TermGraph &graph, const Use &x, const Num &right) {
    const Term &term = graph[x.id];
    const auto &[a, b, result] = x.terms;
    switch (term.op) {
    case Op::mul:
        return tangent_lemma(x.terms, x.values.a, x.values.b) && tangent_lemma(x.terms, x.values.a, 0) &&
               tangent_lemma(x.terms, 0, x.values.b);
    case Op::div:
    case Op::mod:
        return term.sort == Sort::real
                   ? choose(b == 0, result, result * b - a) == 0
                   : implies(b == x.values.b,
                             result == (term.op == Op::div ? a / x.values.b : a % x.values.b));
    case Op::wrap_signed:
    case Op::wrap_unsigned: {
        const Range whole = limits(type_of_wrap(graph, term));
        return result == (a - whole.lo) % (whole.hi - whole.lo + 1) + whole.lo;
    }
    default:
        return implies(a == x.values.a && b == x.values.b, result == right);
    }
}

} // namespace

std::vector<Cond>
broken_lemmas(const TermGraph &graph, std::span<const TermId> left_out, Valuation &model, Lemmas kind) {
    return LemmaSearch(graph, model, kind).broken_by(left_out);
}

std::vector<Cond> corrections(const TermGraph &graph, std::span<const TermId> left_out, Valuation &model) {
    std::vector<Cond> all;
    for (const TermId id : left_out) {
        const Term &term = graph[id];
        // Nothing exact is known of the other operations on reals, and a floor's own lemma defines it.
        const bool can_be_corrected =
            term.op == Op::mul || term.op == Op::div ||
            (term.op != Op::unspecified && term.sort == Sort::integer && term.op != Op::to_integer);
        if (const Num right = can_be_corrected ? model.computed(id) : model.of(id);
            (abs(right - model.of(id)) > (right.is_real() ? abs(right) * 1e-9 : 0)).is_true()) {
            all.push_back(correction_of(graph, use_of(graph, id, model), right));
        }
    }
    return all;
}

} // namespace boundsmith
