// Looks for values at which a stated claim is false.
#pragma once

#include "verifier/check/stated_claim.h"

namespace boundsmith {

// A witness has ordinary sizes if there is one that does. It is a witness against the claim
// `with_wrapping_products`.
Search find_witness(const StatedClaim &stated, Solver given);
// The same without Z3, so it never says that there is none.
Search sample_for_witness(const StatedClaim &stated);

// Whether, for sizes and Params of a million at most, `outer` reaches beyond `inner`.
Answer can_be_wider(const StatedClaim &stated, const Halide::Internal::Interval &outer,
                    const Halide::Internal::Interval &inner, Solver solver);

// Asks whether the claim can be escaped.
std::string as_smtlib(const Claim &claim);

} // namespace boundsmith
