// A term as a sum of products, so that a flat index can be divided by a stride.
#pragma once

#include "verifier/smt/term_graph.h"

#include <optional>
#include <unordered_map>

namespace boundsmith {

class Polynomial {
public:
    Polynomial() = default;
    explicit Polynomial(const Num &constant) { add({}, constant); }
    // Of one term that is no sum or product.
    static Polynomial of_factor(TermId factor);

    Polynomial operator+(const Polynomial &other) const;
    Polynomial operator-(const Polynomial &other) const { return *this + other * Polynomial(-1); }
    Polynomial operator*(const Polynomial &other) const;
    bool operator==(const Polynomial &other) const { return (*this - other).terms_.empty(); }

    // The quotient and the rest, which make this again whatever the factors are.
    std::pair<Polynomial, Polynomial> divided_by(const Polynomial &divisor) const;

    bool is_constant() const { return terms_.empty() || terms_.rbegin()->first.empty(); }
    size_t size() const { return terms_.size(); }
    Num value(const TermGraph &graph) const;

private:
    // From the youngest.
    using Factors = std::vector<TermId>;
    struct ByDegree {
        bool operator()(const Factors &a, const Factors &b) const {
            return a.size() != b.size() ? a.size() < b.size() : a < b;
        }
    };

    void add(const Factors &factors, const Num &coefficient);

    std::map<Factors, Num, ByDegree> terms_;
};

class Polynomials {
public:
    explicit Polynomials(const TermGraph &graph) : graph_(graph) {}

    const Polynomial &of(TermId id);

private:
    const TermGraph &graph_;
    std::unordered_map<TermId, Polynomial> known_;
};

} // namespace boundsmith
