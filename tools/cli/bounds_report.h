// The result of `bounds`. A bound is text, and a missing one is nothing.
#pragma once

#include "tools/cli/output.h"

namespace boundsmith {

struct BoundsAnswer {
    enum class BoundsVerdict : uint8_t { holds, refuted, undecided, no_answer };
    BoundsVerdict verdict = BoundsVerdict::undecided;
    std::optional<std::string> min;
    std::optional<std::string> max;
    std::string reason;
    std::optional<Counterexample> counterexample;
};

struct BoundsStep {
    std::string node;
    std::string rule;
    std::optional<std::string> min;
    std::optional<std::string> max;
};

struct BoundsReport {
    std::string expression;
    Halide::Type type;
    BoundsAnswer stock{};
    BoundsAnswer ours{};
    std::optional<Counterexample::Bounds> exact{};
    std::string why_not_exact{};
    std::vector<BoundsStep> steps{};
    size_t steps_left_out = 0;
};

std::string as_text(const BoundsReport &report);
Json as_json(const BoundsReport &report);

} // namespace boundsmith
