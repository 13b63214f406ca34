#include "verifier/pipelines/polynomial.h"

#include <algorithm>
#include <numeric>
#include <ranges>

namespace boundsmith {

Polynomial Polynomial::of_factor(TermId factor) {
    Polynomial result;
    result.add({factor}, 1);
    return result;
}

void Polynomial::add(const Factors &factors, const Num &coefficient) {
    Num &sum = terms_[factors];
    sum = sum + coefficient;
    if ((sum == 0).is_true()) {
        terms_.erase(factors);
    }
}

Polynomial Polynomial::operator+(const Polynomial &other) const {
    Polynomial sum = *this;
    for (const auto &[factors, coefficient] : other.terms_) {
        sum.add(factors, coefficient);
    }
    return sum;
}

Polynomial Polynomial::operator*(const Polynomial &other) const {
    Polynomial product;
    for (const auto &[ours, our_coefficient] : terms_) {
        for (const auto &[theirs, their_coefficient] : other.terms_) {
            Factors both;
            std::ranges::merge(ours, theirs, std::back_inserter(both), std::greater());
            product.add(both, our_coefficient * their_coefficient);
        }
    }
    return product;
}

std::pair<Polynomial, Polynomial> Polynomial::divided_by(const Polynomial &divisor) const {
    const auto &[lead, scale] = *divisor.terms_.rbegin();
    Polynomial quotient;
    Polynomial rest;
    for (Polynomial left = *this; !left.terms_.empty();) {
        const auto [factors, coefficient] = *left.terms_.rbegin();
        Polynomial part;
        if (std::ranges::includes(factors, lead, std::greater()) && (coefficient % scale == 0).is_true()) {
            Factors others;
            std::ranges::set_difference(factors, lead, std::back_inserter(others), std::greater());
            part.add(others, coefficient / scale);
            quotient = quotient + part;
            left = left - part * divisor;
        } else {
            rest.add(factors, coefficient);
            left.terms_.erase(factors);
        }
    }
    return {quotient, rest};
}

// A common factor is taken out again, as it is in the bounds that the value is compared with.
Num Polynomial::value(const TermGraph &graph) const {
    std::map<TermId, int> weights;
    for (const auto &[factors, coefficient] : terms_) {
        for (const TermId factor : factors) {
            weights[factor] += factors.size() > 1 ? 2 : 1;
        }
    }
    const auto commonest =
        std::ranges::max_element(weights, {}, [](const auto &entry) { return entry.second; });
    if (commonest != weights.end() && commonest->second > 1) {
        const auto [quotient, rest] = divided_by(of_factor(commonest->first));
        int64_t common = 0;
        for (const auto &[factors, coefficient] : quotient.terms_) {
            common = std::gcd(
                common, coefficient.integer().signed_width() < 64
                            ? static_cast<int64_t>(coefficient.integer().low_bits())
                            : 1);
        }
        return quotient.divided_by(Polynomial(common)).first.value(graph) * graph.number(commonest->first) *
                   common +
               rest.value(graph);
    }
    Num sum = 0;
    for (const auto &[factors, coefficient] : std::views::reverse(terms_)) {
        sum = sum + (factors.empty() ? coefficient : graph.number(factors.front()) * coefficient);
    }
    return sum;
}

const Polynomial &Polynomials::of(TermId id) {
    constexpr size_t most_terms = 2000;
    if (const auto found = known_.find(id); found != known_.end()) {
        return found->second;
    }
    const Term &term = graph_[id];
    Polynomial result = term.op == Op::constant ? Polynomial(term.value) : Polynomial::of_factor(id);
    if (term.op == Op::add || term.op == Op::sub || term.op == Op::mul) {
        const Polynomial &a = of(term.operands[0]);
        const Polynomial &b = of(term.operands[1]);
        if (term.op != Op::mul) {
            result = term.op == Op::add ? a + b : a - b;
        } else if (a.size() * b.size() <= most_terms) {
            result = a * b;
        }
    }
    return known_[id] = std::move(result);
}

} // namespace boundsmith
