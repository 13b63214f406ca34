#include "verifier/statements/product_lemmas.h"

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

Cond order_lemma(const Num &a, const Num &b, const Num &divisor) {
    return implies(divisor > 0 && a <= b, a / divisor <= b / divisor);
}

Cond order_lemmas(const TermGraph &graph, Cond condition) {
    constexpr size_t most_quotients = 12;
    std::map<TermId, std::vector<Num>> dividends;
    for (const TermId id : graph.reachable(condition.term())) {
        if (const Term &term = graph[id];
            term.op == Op::div && term.sort == Sort::integer && graph[term.operands[1]].op == Op::constant) {
            dividends[term.operands[1]].push_back(graph.number(term.operands[0]));
        }
    }
    Cond known = true;
    for (const auto &[divisor, all] : dividends) {
        for (size_t i = 0; all.size() <= most_quotients && i < all.size() * all.size(); i++) {
            const Num &a = all[i / all.size()];
            const Num &b = all[i % all.size()];
            known = known && (&a == &b ? true : order_lemma(a, b, graph.number(divisor)));
        }
    }
    return known;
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
