#pragma once

#include "src/boxes/deduced_box.h"

namespace boundsmith {

// A name's reads are gathered apart from its writes, so that the simplifier meets a stencil's bounds
// together.
struct Accessed {
    std::string name;
    bool is_written = false;

    auto operator<=>(const Accessed &) const = default;
};

// The region of each name that some stretch of code accesses.
class Footprints {
public:
    explicit Footprints(Abbreviations &abbreviations) : abbreviations_(&abbreviations) {}

    bool empty() const { return by_name_.empty(); }
    void add(const Accessed &name, DeducedBox region);
    void add(Footprints &&others);
    // Adds the two branches of a condition that does not vary.
    void add_choice(const Expr &condition, Footprints &&if_true, Footprints &&if_false);

    std::map<std::string, Box> boxes() &&;

private:
    struct Footprint {
        DeducedBox region;
        // Which bounds are new since it was last simplified.
        DeducedBox as_simplified;
        // The bounds that an unconditional access has brought already. A stencil repeats a few many times.
        std::vector<std::array<std::set<Expr, Halide::Internal::IRGraphDeepCompare>, 2>> counted{};
        size_t merges = 0;
    };

    static DeducedBox finished(Footprint &&footprint);

    Abbreviations *abbreviations_;
    std::map<Accessed, Footprint> by_name_;
};

} // namespace boundsmith
