// What an audit asks Halide, and what each answer claims.
#pragma once

#include "verifier/audit/shapes.h"

namespace boundsmith {

struct Answered {
    Claim claim;
    // The query and its answer, where the claim does not show them.
    std::string statement{};
    // Where the claim is about bounds and not about a value: the expression that they are of. `statement` is
    // then what a witness shows.
    std::string bounded{};
};

struct Question {
    // An operator, or an analysis and an operator, as in "is_monotonic.div".
    std::string name;
    Type type;
    bool has_a_half = false;
    // Halide's maintainers hold that a cast to int32 or int64 must not overflow.
    bool is_outside_contract = false;
    std::function<Shapes()> shapes;
    // Throws what Halide throws.
    std::function<Answered(const Shape &)> ask;
    // Whether to pass over a shape whose answer fails at these values.
    std::function<bool(const Shape &, const Model &)> is_excused = [](const Shape &, const Model &) {
        return false;
    };
};

// About one probe, on the shapes that suit its signature.
Question
question_about(const Probe &probe, const std::string &analysis, std::function<Answered(const Shape &)> ask);

// For the analyses of ranges other than bounds: a Halide's own, or with none the engine's.
std::vector<Question> range_questions(const Stock *stock);

} // namespace boundsmith
