// Interval arithmetic on terms. It tells where an operation needs no case for wrapping or being undefined.
#pragma once

#include "verifier/statements/unknowns.h"

namespace boundsmith {

class TermSpans {
public:
    // A condition's is within [0, 1].
    struct Span {
        long double lo;
        long double hi;
    };

    // With a size, each int32 or int64 symbol is taken to be no larger, and floats to be reals. With a size
    // of zero, so is each loop's variable.
    explicit TermSpans(Unknowns &unknowns, std::optional<int> size = std::nullopt)
        : unknowns_(unknowns), size_(size) {}

    Span of(TermId id);
    bool is_sure(Cond condition) { return of(condition.term()).lo == 1; }

private:
    Span of_unknown(const Unknown &about);
    Span of_operation(const Term &term);

    Unknowns &unknowns_;
    std::optional<int> size_;
    std::unordered_map<TermId, Span> known_;
};

} // namespace boundsmith
