// An extern stage's accesses cannot be seen. What it is handed can.
#pragma once

#include "src/sanitizer/tracker.h"

namespace boundsmith::sanitizer {

// Null unless the value runs an extern stage, or asks one for its bounds.
const ir::Call *as_extern_stage(const Expr &value);

// The lets that hold what extern stages have asked for are named like this.
bool is_a_bounds_query(const std::string &let);

// Checks that each crop lies inside its Func's storage, and that all which the stage asked for is computed.
// `queries` are those in scope, the innermost last.
void check_extern_stage(const ir::Call &call, const ir::Scope<Storage> &buffers, const FuncsByName &funcs,
                        const std::vector<std::string> &queries, Context &context, Steps &steps);

} // namespace boundsmith::sanitizer
