// An obligation, read back as expressions.
#pragma once

#include "verifier/eval/claim.h"
#include "verifier/eval/supported.h"
#include "verifier/recorder/record.h"

namespace boundsmith {

struct StatedClaim {
    using Role = Obligation::Variable::Role;

    // Throws ParseError.
    explicit StatedClaim(const Obligation &obligation, const Supported &supported = {});

    Claim claim;
    Halide::Internal::Interval other;
    std::string analysis;
    // For each of the problem's variables.
    std::vector<Role> roles;

    // With each let's value in place of its name.
    Expr spelled_out(const Expr &expr) const;
    // With every size and Param held to this magnitude.
    Claim limited_to(int most) const;
};

// A product of two unknowns is no affine bound, so nothing says that it fits. This has it wrap, as machines
// do.
Halide::Internal::Interval with_wrapping_products(const Halide::Internal::Interval &bounds);

} // namespace boundsmith
