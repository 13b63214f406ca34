#include "verifier/recorder/record.h"

#include "verifier/recorder/places_json.h"

namespace boundsmith {

// NOLINTBEGIN(misc-use-internal-linkage)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Orders, depth, stock, exceptions, judges_stock, explained)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Obligation::Variable, role, name, type, lo, hi, source)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(
    Obligation, variables, expr, lo, hi, other_lo, other_hi, is_approximate, interval, analysis)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(
    ClaimedInterval, about, func, claimed, other, is_bounded, is_other_bounded, lifted, can_harm, place)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(
    Record, id, unit, kind, pass, func, intervals, obligations, is_looser, obstacle, index_funcs, place)
// NOLINTEND(misc-use-internal-linkage)

std::string to_line(const Orders &orders) {
    return nlohmann::json(orders).dump();
}

std::string to_line(const Record &record) {
    return nlohmann::json(record).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

Orders orders_from(const std::string &line) {
    return nlohmann::json::parse(line);
}

Record record_from(const std::string &line) {
    return nlohmann::json::parse(line);
}

} // namespace boundsmith
