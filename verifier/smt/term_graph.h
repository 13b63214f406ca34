// The terms that a rule builds when it runs on unknown numbers.
#pragma once

#include "rules/core/num.h"

#include <map>
#include <vector>

namespace boundsmith {

struct Term {
    Op op = Op::constant;
    Sort sort = Sort::boolean;
    std::vector<TermId> operands;
    // Of a constant.
    Num value;
    // Of a variable: its name, and the two's complement width that holds it.
    std::string name;
    int width = 0;
};

// While one is alive, Num arithmetic on this thread builds its terms. Equal terms are one term.
class TermGraph final : public TermBuilder {
public:
    TermGraph();
    // It has the terms of `base` too, which must not change meanwhile.
    explicit TermGraph(const TermGraph *base);
    TermGraph(const TermGraph &) = delete;
    TermGraph &operator=(const TermGraph &) = delete;
    ~TermGraph() override;

    // Any value that a Wide can hold fits in this width.
    static constexpr int widest = 129;

    Num variable(const std::string &name, bool real, int width);
    // An unknown value of a type. The caller states that it lies within the type's limits.
    Num variable(const std::string &name, Type type);
    Cond flag(const std::string &name);
    // The same unknown value whenever the label and the operands are the same.
    Num unspecified(const std::string &label, Sort sort, std::span<const Num> operands);

    TermId constant(const Num &known) override;
    TermId apply(Op op, Sort sort, std::span<const TermId> operands) override;

    const Term &operator[](TermId id) const { return id < first_ ? (*base_)[id] : terms_[id - first_]; }
    Num number(TermId id) const;
    // The terms that `root` is built from, operands first.
    std::vector<TermId> reachable(TermId root) const;

private:
    TermId add(Term term);

    TermBuilder *outer_;
    const TermGraph *base_ = nullptr;
    TermId first_ = 0;
    std::vector<Term> terms_;
    std::map<std::string, TermId> constants_;
    std::map<std::string, int> labels_;
    std::map<std::pair<Op, std::vector<TermId>>, TermId> applications_;
};

} // namespace boundsmith
