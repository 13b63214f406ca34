// A loop, rewritten so that its windows slide.
#pragma once

#include "src/sliding_window/warm_up.h"

namespace boundsmith::sliding {

// `finish` is given the new body.
ir::Stmt slid_loop(const Survey &survey, const std::vector<Window> &windows, const WarmUp &warm_up,
                   const std::function<ir::Stmt(const ir::Stmt &)> &finish);

} // namespace boundsmith::sliding
