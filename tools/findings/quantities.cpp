#include "tools/findings/quantities.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <stdexcept>

namespace boundsmith::findings {
namespace {

// The sum of some numbers, each with a unit. Zero if it is anything else.
double sum_in(std::string text, const std::map<std::string, double> &units) {
    std::ranges::transform(text, text.begin(), [](unsigned char letter) { return std::tolower(letter); });
    double sum = 0;
    for (size_t at = 0; at < text.size();) {
        char *end = nullptr;
        const double number = std::strtod(&text[at], &end);
        const size_t first =
            std::min(text.find_first_not_of(' ', static_cast<size_t>(end - text.data())), text.size());
        const size_t next =
            std::min(text.find_first_not_of("abcdefghijklmnopqrstuvwxyz", first), text.size());
        const std::string unit = text.substr(first, next - first);
        if (end == &text[at] || number < 0 || !units.contains(unit) ||
            (unit.empty() && (at > 0 || next < text.size()))) {
            return 0;
        }
        sum += number * units.at(unit);
        at = next;
    }
    constexpr double most = 1e18;
    return sum < most ? sum : 0;
}

} // namespace

double seconds_in(const std::string &text) {
    const double seconds = sum_in(text, {{"", 1}, {"s", 1}, {"m", 60}, {"h", 3600}, {"d", 86'400}});
    if (seconds <= 0) {
        throw std::invalid_argument("'" + text + "' is no time, such as 90s, 10m or 1h30m");
    }
    return seconds;
}

uint64_t bytes_in(const std::string &text) {
    const double bytes = sum_in(
        text,
        {{"m", 0x1p20}, {"mb", 0x1p20}, {"mib", 0x1p20}, {"g", 0x1p30}, {"gb", 0x1p30}, {"gib", 0x1p30}});
    if (bytes < 1) {
        throw std::invalid_argument("'" + text + "' is no amount of memory, such as 512M or 4G");
    }
    return static_cast<uint64_t>(bytes);
}

} // namespace boundsmith::findings
