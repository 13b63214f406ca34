// The terms of a statement's run, as they are in other iterations of its loops.
#pragma once

#include "verifier/statements/unknowns.h"

namespace boundsmith {

class Instance {
public:
    // Each loop's variable and each load from `first_own` on is replaced: by what it is bound to, or else by
    // a new unknown. The earlier ones are as `outer` has them, which must outlive this.
    explicit Instance(Unknowns &unknowns, TermId first_own = no_term, Instance *outer = nullptr);

    // Before any term that has the unknown is asked for.
    void bind(const Num &unknown, const Num &value) { known_[unknown.term()] = value.term(); }

    Num operator()(const Num &value);
    Cond operator()(Cond condition) { return Cond::from_term(replaced(condition.term())); }
    std::vector<Num> operator()(std::span<const Num> values);

private:
    TermId replaced(TermId id);
    TermId replaced_unknown(TermId id);
    TermId rebuilt(Op op, Sort sort, std::span<const TermId> operands);

    Unknowns &unknowns_;
    TermId first_own_;
    Instance *outer_;
    std::string mark_;
    std::unordered_map<TermId, TermId> known_;
};

Cond are_equal(std::span<const Num> a, std::span<const Num> b);

} // namespace boundsmith
