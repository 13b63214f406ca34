#include "verifier/prove/selection.h"

#include <fnmatch.h>

#include <algorithm>
#include <numeric>
#include <vector>

namespace boundsmith {
namespace {

size_t edit_distance(const std::string &a, const std::string &b) {
    std::vector<size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : a) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < b.size(); j++) {
            const size_t replaced = diagonal + (letter == b[j] ? 0 : 1);
            diagonal = row[j + 1];
            row[j + 1] = std::min({replaced, row[j] + 1, diagonal + 1});
        }
    }
    return row.back();
}

} // namespace

std::set<std::string> Selection::names_among(const std::set<std::string> &known) const {
    if (known.contains(pattern)) {
        return {pattern};
    }
    const bool is_glob = pattern.find_first_of("*?[") != std::string::npos;
    std::set<std::string> names;
    std::copy_if(known.begin(), known.end(), std::inserter(names, names.end()), [&](const std::string &name) {
        return is_glob ? fnmatch(pattern.c_str(), name.c_str(), 0) == 0
                       : name.find(pattern) != std::string::npos;
    });
    if (names.empty()) {
        const auto nearest = std::min_element(known.begin(), known.end(), [&](const auto &a, const auto &b) {
            return edit_distance(pattern, a) < edit_distance(pattern, b);
        });
        throw NothingSelected("no rule matches '" + pattern + "'; the nearest is '" + *nearest + "'");
    }
    return names;
}

bool Selection::includes(Type subject) const {
    return !type || subject == *type || (subject.is_ideal() && subject.is_float() == type->is_float());
}

void Selection::reject_type() const {
    throw NothingSelected(
        "no rule that matches '" + pattern + "' applies to " + type.value_or(Type{}).name());
}

} // namespace boundsmith
