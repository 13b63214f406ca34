// Which rules and types a command is asked about.
#pragma once

#include "rules/core/type.h"

#include <optional>
#include <set>
#include <stdexcept>

namespace boundsmith {

class NothingSelected : public std::invalid_argument {
public:
    using std::invalid_argument::invalid_argument;
};

struct Selection {
    // A name; or else a glob; or else part of a name. Empty is everything.
    std::string pattern;
    std::optional<Type> type;

    // Throws NothingSelected, with the nearest name, if there is none.
    std::set<std::string> names_among(const std::set<std::string> &known) const;
    // A proof with no width counts for every type of its kind.
    bool includes(Type subject) const;
    [[noreturn]] void reject_type() const;
};

} // namespace boundsmith
