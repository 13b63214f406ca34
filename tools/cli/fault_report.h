// How `check` and `bisect` tell of a wrong bound.
#pragma once

#include "tools/cli/output.h"
#include "verifier/check/verdicts.h"

namespace boundsmith {

// "bounds_inference, for out (boxes_required)".
std::string place_of(const Record &query);
Json to_json(const Record &query, const IntervalVerdict &verdict);
// Indented, on several lines.
std::string describe(const IntervalVerdict &verdict, bool by_stock);

} // namespace boundsmith
