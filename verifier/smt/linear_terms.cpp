#include "verifier/smt/linear_terms.h"

#include "verifier/smt/smtlib.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace boundsmith {
namespace {

Sort sort_of(const z3::expr &number) {
    return number.is_real() ? Sort::real : Sort::integer;
}

bool is_plainly(const z3::expr &condition) {
    return condition.simplify().is_true();
}

} // namespace

LinearTerms::LinearTerms(const TermGraph &graph, z3::context &context, bool ignores_rounding)
    : graph_(graph), context_(context), ignores_rounding_(ignores_rounding), sorted_sums_(context) {
    sorted_sums_.set("sort_sums", true);
}

z3::expr LinearTerms::of(TermId id) {
    if (const z3::expr *found = find(id)) {
        return *found;
    }
    const Term &term = graph_[id];
    const z3::expr made =
        term.op == Op::constant   ? constant(id)
        : term.op == Op::variable ? fresh(term.sort)
        : term.sort == Sort::real && is_whole(id)
            ? z3::to_real(whole(id))
            : application(id);
    return known_.emplace(id, made).first->second;
}

const z3::expr *LinearTerms::find(TermId id) const {
    const auto found = known_.find(id);
    return found != known_.end() ? &found->second : nullptr;
}

const LinearTerms::Definition *LinearTerms::definition_of(const z3::expr &unknown) const {
    const auto found = definitions_.find(unknown.id());
    return found != definitions_.end() ? &found->second : nullptr;
}

z3::expr LinearTerms::constant(TermId id) {
    const Num &value = graph_[id].value;
    if (graph_[id].sort == Sort::boolean) {
        return context_.bool_val(id == true_term);
    }
    return value.is_real() ? context_.real_val(exact_decimal(value.real()).c_str())
                           : context_.int_val(value.to_string().c_str());
}

z3::expr LinearTerms::fresh(Sort sort) {
    return context_.constant(
        context_.int_symbol(unknowns_++),
        sort == Sort::boolean ? context_.bool_sort()
        : sort == Sort::real  ? context_.real_sort()
                              : context_.int_sort());
}

z3::expr LinearTerms::named(Sort sort, Definition definition) {
    std::pair<Op, std::vector<unsigned>> key(definition.op, {});
    std::ranges::transform(definition.operands, std::back_inserter(key.second), &z3::expr::id);
    if (key.first == Op::min || key.first == Op::max || key.first == Op::mul) {
        std::ranges::sort(key.second);
    }
    if (const auto found = named_.find(key); found != named_.end()) {
        return found->second;
    }
    const z3::expr unknown = fresh(sort);
    definitions_.emplace(unknown.id(), std::move(definition));
    return named_.emplace(key, unknown).first->second;
}

z3::expr LinearTerms::extreme(Op op, const z3::expr &a, const z3::expr &b) {
    if ((a - b).simplify().is_numeral()) {
        return is_plainly(a <= b) == (op == Op::min) ? a : b;
    }
    return named(sort_of(a), {op, {a, b}});
}

z3::expr LinearTerms::chosen(const Term &term, const z3::expr &a, const z3::expr &b) {
    const z3::expr test = normal(term.operands[0]);
    if ((a.is_numeral() && b.is_numeral()) || test.is_true() || test.is_false() || z3::eq(a, b)) {
        return z3::ite(test, a, b).simplify();
    }
    if (const Term &comparison = graph_[term.operands[0]]; comparison.op == Op::less) {
        const z3::expr gap = of(comparison.operands[0]) - of(comparison.operands[1]);
        const auto is_gap = [&](const z3::expr &value) { return is_plainly(value - gap == 0); };
        if (is_gap(a - b)) {
            return extreme(Op::min, a, b);
        }
        // The second is an abs.
        if (is_gap(b - a) || (is_gap(b) && is_gap(-a))) {
            return extreme(Op::max, a, b);
        }
    }
    return named(sort_of(a), {Op::choose, {test, a, b}});
}

z3::expr LinearTerms::divided(const Term &term, const z3::expr &a, const z3::expr &divisor) {
    if (is_plainly(divisor == 0)) {
        return divisor;
    }
    if (term.sort == Sort::real || a.is_numeral()) {
        return term.op == Op::div ? a / divisor : z3::mod(a, divisor);
    }
    const bool is_positive = is_plainly(divisor > 0);
    const z3::expr size = is_positive ? divisor : (-divisor).simplify();
    const z3::expr quotient = is_plainly(size == 1) ? a : named(Sort::integer, {Op::div, {a, size}});
    return term.op == Op::mod ? a - quotient * size : is_positive ? quotient : -quotient;
}

z3::expr LinearTerms::application(TermId id) {
    const Term &term = graph_[id];
    const auto operand = [&](size_t i) { return of(term.operands[i]); };
    switch (term.op) {
    case Op::add:
        return operand(0) + operand(1);
    case Op::sub:
        return operand(0) - operand(1);
    case Op::choose:
        return chosen(term, normal(term.operands[1]), normal(term.operands[2]));
    case Op::to_integer:
        return is_whole(term.operands[0]) ? whole(term.operands[0]) : nonlinear(id);
    case Op::less:
        return operand(0) < operand(1);
    case Op::equal:
        return operand(0) == operand(1);
    case Op::both:
        return operand(0) && operand(1);
    case Op::either:
        return operand(0) || operand(1);
    case Op::negation:
        return !operand(0);
    default:
        return term.op == Op::ignore_rounding || (is_rounding(term.op) && ignores_rounding_)
                   ? operand(0)
                   : nonlinear(id);
    }
}

z3::expr LinearTerms::nonlinear(TermId id) {
    const Term &term = graph_[id];
    std::vector<z3::expr> operands;
    std::ranges::transform(term.operands, std::back_inserter(operands), [&](TermId operand) {
        return normal(operand);
    });
    const z3::expr &a = operands.front();
    const z3::expr &b = operands.back();
    if (term.op == Op::min || term.op == Op::max) {
        return extreme(term.op, a, b);
    }
    if (term.op == Op::mul && (a.is_numeral() || b.is_numeral())) {
        return a * b;
    }
    return (term.op == Op::div || term.op == Op::mod) && b.is_numeral()
               ? divided(term, a, b)
               : named(term.sort, {term.op, operands, id});
}

// Of a real that is made of integers by operations that give integers. Z3 is slow to see that.
bool LinearTerms::is_whole(TermId id) {
    if (const auto found = is_whole_.find(id); found != is_whole_.end()) {
        return found->second;
    }
    static const std::set keeps_it{Op::add, Op::sub, Op::min, Op::max, Op::choose, Op::ignore_rounding};
    const Term &term = graph_[id];
    return is_whole_[id] =
               term.sort != Sort::real || term.op == Op::to_real ||
               (term.op == Op::constant && std::floor(term.value.real()) == term.value.real()) ||
               (keeps_it.contains(term.op) &&
                std::ranges::all_of(term.operands, [&](TermId operand) { return is_whole(operand); }));
}

z3::expr LinearTerms::whole(TermId id) {
    if (const auto found = wholes_.find(id); found != wholes_.end()) {
        return found->second;
    }
    const Term &term = graph_[id];
    const auto operand = [&](size_t i) { return whole(term.operands[i]).simplify(sorted_sums_); };
    const auto made = [&] {
        switch (term.op) {
        case Op::constant:
            return z3::expr(context_, Z3_mk_real2int(context_, constant(id))).simplify();
        case Op::to_real:
            return of(term.operands[0]);
        case Op::add:
            return operand(0) + operand(1);
        case Op::sub:
            return operand(0) - operand(1);
        case Op::min:
        case Op::max:
            return extreme(term.op, operand(0), operand(1));
        case Op::choose:
            return chosen(term, operand(1), operand(2));
        default:
            return operand(0);
        }
    };
    return wholes_.emplace(id, made()).first->second;
}

} // namespace boundsmith
