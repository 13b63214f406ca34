// Places, as they pass from a recorder to the program.
#pragma once

#include "src/ir/places.h"

#include <nlohmann/json.hpp>

namespace boundsmith {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SourceLine, file, line)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Mark, func, stage, what, place, reads, is_inlined)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Places, marks)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Culprit, func, stage, directives, accessed)

} // namespace boundsmith
