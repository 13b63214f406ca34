#include "verifier/smt/query.h"

#include "verifier/smt/smtlib.h"

namespace boundsmith {
namespace {

bool is_left_out(const TermGraph &graph, const Term &term, Encoding encoding) {
    const bool arithmetic = encoding.theory == Theory::arithmetic;
    switch (term.op) {
    case Op::mul:
    case Op::div:
    case Op::mod:
    case Op::to_integer:
        return arithmetic && encoding.detail == Detail::linear && is_nonlinear(graph, term);
    case Op::pow2:
        return arithmetic && encoding.detail != Detail::full;
    case Op::popcount:
        return arithmetic || encoding.detail != Detail::full;
    case Op::bit_and:
    case Op::bit_or:
    case Op::bit_xor:
    case Op::smear:
        return arithmetic;
    case Op::round_to_float16:
    case Op::round_to_bfloat16:
    case Op::round_to_float32:
    case Op::round_to_float64:
        return !encoding.ignore_rounding;
    case Op::sqrt:
    case Op::exp:
    case Op::log:
    case Op::sin:
    case Op::cos:
    case Op::is_open:
    case Op::unspecified:
        return true;
    default:
        return false;
    }
}

Application application(const TermGraph &graph, TermId id) {
    const std::vector<TermId> &operands = graph[id].operands;
    return {graph.number(operands.front()), graph.number(operands.back()), graph.number(id)};
}

// Equal operands give equal results.
Cond congruent(const TermGraph &graph, TermId x, TermId y) {
    Cond equal_operands = true;
    for (size_t i = 0; i < graph[x].operands.size() && !equal_operands.is_false(); i++) {
        equal_operands =
            equal_operands && graph.number(graph[x].operands[i]) == graph.number(graph[y].operands[i]);
    }
    return equal_operands.is_false() ? true : implies(equal_operands, graph.number(x) == graph.number(y));
}

bool applies(const Fact &fact, Op op, Sort operand, Encoding encoding) {
    return fact.op == op && fact.domain.is_float() == (operand == Sort::real) &&
           fact.stated_in == encoding.theory && (!fact.is_last_resort || encoding.states_last_resorts);
}

Cond all_congruent(const TermGraph &graph, const std::vector<TermId> &uses) {
    Cond known = true;
    for (size_t x = 0; x < uses.size(); x++) {
        for (size_t y = 0; y < x; y++) {
            known = known && congruent(graph, uses[y], uses[x]);
        }
    }
    return known;
}

// What a fact says of several applications of its operation.
Cond instances_of(const Fact &fact, const TermGraph &graph, const std::vector<TermId> &uses, bool has_pairs) {
    Cond known = true;
    for (const TermId x : uses) {
        if (fact.of_one != nullptr) {
            known = known && fact.of_one(application(graph, x));
        }
        for (const TermId y : uses) {
            if (has_pairs && x != y && fact.of_two != nullptr) {
                known = known && fact.of_two(application(graph, x), application(graph, y));
            }
        }
    }
    return known;
}

} // namespace

bool is_nonlinear(const TermGraph &graph, const Term &term) {
    if (term.op == Op::to_integer) {
        return true;
    }
    const auto is_unknown = [&](size_t i) { return graph[term.operands[i]].op != Op::constant; };
    return ((term.op == Op::mul && is_unknown(0)) || term.op == Op::div || term.op == Op::mod) &&
           is_unknown(1);
}

Query make_query(TermGraph &graph, Cond condition, Encoding encoding) {
    Query query;
    std::map<std::pair<Op, Sort>, std::vector<TermId>> left_out;
    for (const TermId id : graph.reachable(condition.term())) {
        const Term &term = graph[id];
        query.treats_floats_as_reals |= term.op == Op::ignore_rounding;
        // Two equal numbers need not be equally open.
        if (is_left_out(graph, term, encoding) && term.op != Op::is_open) {
            left_out[{term.op, term.sort}].push_back(id);
            query.left_nonlinear_out |= is_nonlinear(graph, term);
        }
    }
    query.is_exact = left_out.empty();
    for (const auto &[kind, uses] : left_out) {
        // What is said of one floor defines it. What is said of two only helps, and there are too many of
        // those.
        constexpr size_t most_floors = 16;
        const bool has_pairs = kind.first != Op::to_integer || uses.size() <= most_floors;
        condition = condition && (has_pairs ? all_congruent(graph, uses) : true);
        const Sort operand = graph[graph[uses[0]].operands[0]].sort;
        for (const Fact &fact : facts()) {
            const Cond known =
                applies(fact, kind.first, operand, encoding)
                    ? instances_of(fact, graph, uses, has_pairs)
                    : true;
            condition = condition && known;
            if (!known.is_true()) {
                query.facts.insert(&fact);
            }
        }
    }

    const bool arithmetic = encoding.theory == Theory::arithmetic;
    const std::unique_ptr<Speller> speller =
        arithmetic ? arithmetic_speller(graph) : bit_vector_speller(graph);
    query.text = arithmetic ? "(set-logic ALL)\n" : "(set-logic QF_BV)\n";
    for (const TermId id : graph.reachable(condition.term())) {
        speller->add(id, is_left_out(graph, graph[id], encoding));
    }
    query.text += speller->asserting(condition.term()) + "(check-sat)\n";
    return query;
}

bool mentions(const TermGraph &graph, Cond condition, const std::function<bool(const Term &)> &kind) {
    const std::vector<TermId> ids = graph.reachable(condition.term());
    return std::any_of(ids.begin(), ids.end(), [&](TermId id) { return kind(graph[id]); });
}

} // namespace boundsmith
