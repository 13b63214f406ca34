#include "rules/core/range.h"

#include <limits>

namespace boundsmith {

Range limits(Type type) {
    if (!type.is_integer()) {
        const double most =
            type == types::float32 ? std::numeric_limits<float>::max() : std::numeric_limits<double>::max();
        return {-most, most};
    }
    const uint64_t all_ones = UINT64_MAX >> (64 - type.bits);
    if (type.is_unsigned()) {
        return {0, all_ones};
    }
    return {-static_cast<int64_t>(all_ones >> 1) - 1, all_ones >> 1};
}

Range anything(Type type) {
    const Range whole = limits(type);
    const bool open = !type.is_integer() || type.bits > 16;
    return {whole.lo.with_open(open && !type.is_unsigned()), whole.hi.with_open(open)};
}

} // namespace boundsmith
