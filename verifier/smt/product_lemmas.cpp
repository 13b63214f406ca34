#include "verifier/smt/product_lemmas.h"

namespace boundsmith {

Cond quotient_lemma(const Num &a, const Num &b) {
    const Num rest = a - a / b * b;
    return implies(b > 0, rest >= 0 && rest < b && rest == a % b);
}

Cond multiples_lemma(const Num &factor, const Num &a, const Num &a_times, const Num &b, const Num &b_times) {
    const auto scales = [&](const Num &count, const Num &multiple) {
        return implies(factor > 0 && count > 0, multiple >= factor) && implies(count == 0, multiple == 0) &&
               implies(count == 1, multiple == factor) &&
               implies(factor > 0 && count > 1, multiple >= 2 * factor);
    };
    return scales(b - a, b_times - a_times) && scales(a + b, a_times + b_times) &&
           scales(0 - a - b, 0 - a_times - b_times);
}

Cond tangent_lemma(const Application &product, const Num &at_a, const Num &at_b) {
    const auto &[a, b, result] = product;
    // With no product of two constants, which would be rounded.
    const Num plane = a * at_b + (b - at_b) * at_a;
    return implies((a <= at_a && b <= at_b) || (a >= at_a && b >= at_b), result >= plane) &&
           implies((a <= at_a && b >= at_b) || (a >= at_a && b <= at_b), result <= plane);
}

Cond fraction_lemma(const Application &product) {
    const auto by = [&](const Num &a, const Num &factor) {
        return implies(factor >= 0 && factor <= 1, (a < 0 || Range{0, a}.contains(product.result)) &&
                                                       (a > 0 || Range{a, 0}.contains(product.result)));
    };
    return by(product.a, product.b) && by(product.b, product.a);
}

Cond floor_sign_lemma(const Application &floor) {
    return implies(floor.a >= 0, floor.result >= 0) && implies(floor.a < 0, floor.result < 0) &&
           implies(floor.a < 1, floor.result < 1);
}

Cond wrap_lemma(Type type, const Application &wrap) {
    return limits(type).contains(wrap.result) &&
           implies(limits(type).contains(wrap.a), wrap.result == wrap.a);
}

Cond mask_lemma(const Application &x) {
    return implies(x.a >= 0, Range{0, x.a}.contains(x.result)) &&
           implies(x.b >= 0, Range{0, x.b}.contains(x.result));
}

Cond product_lemmas(const TermGraph &graph, Cond condition) {
    // There is a lemma for each pair of these.
    constexpr size_t most_multiples = 16;
    const auto is_by_an_unknown = [&](const Term &term) {
        return term.sort == Sort::integer && graph[term.operands.at(1)].op != Op::constant;
    };
    Cond known = true;
    for (const TermId id : graph.reachable(condition.term())) {
        if (const Term &term = graph[id];
            (term.op == Op::div || term.op == Op::mod) && is_by_an_unknown(term)) {
            known = known && quotient_lemma(graph.number(term.operands[0]), graph.number(term.operands[1]));
        }
    }
    // For each factor, what it is multiplied by and the product.
    std::map<TermId, std::vector<std::pair<Num, Num>>> multiples;
    for (const TermId id : graph.reachable((condition && known).term())) {
        const Term &term = graph[id];
        for (size_t i = 0; i < 2 && term.op == Op::mul && is_by_an_unknown(term) &&
                           graph[term.operands[0]].op != Op::constant;
             i++) {
            multiples[term.operands[i]].emplace_back(graph.number(term.operands[1 - i]), graph.number(id));
        }
    }
    for (auto &[factor, products] : multiples) {
        products.resize(std::min(products.size(), most_multiples));
        products.emplace_back(0, 0);
        for (const auto &a : products) {
            for (const auto &b : products) {
                known =
                    known &&
                    (&a == &b ? true
                              : multiples_lemma(graph.number(factor), a.first, a.second, b.first, b.second));
            }
        }
    }
    return known;
}

} // namespace boundsmith
