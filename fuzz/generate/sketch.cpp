#include "fuzz/generate/sketch.h"

#include "rules/core/syntax.h"

namespace boundsmith::fuzz {

std::string Sketch::input(Type type, bool special_floats) {
    std::string name = "in" + std::to_string(case_.inputs.size() + 1);
    case_.inputs.push_back({name, type, 1, {}, "", special_floats});
    declared_.emplace(name, to_halide(type));
    return name;
}

std::string Sketch::param(Type type) {
    std::string name = "p" + std::to_string(case_.params.size() + 1);
    case_.params.push_back({name, type, {}});
    declared_.emplace(name, to_halide(type));
    return name;
}

std::string Sketch::func(const std::string &value) {
    std::string name = "f" + std::to_string(case_.funcs.size() + 1);
    case_.funcs.push_back({name, 1, {parsed(value)}, {}, {}});
    declared_.emplace(name, case_.funcs.back().values.front().type());
    return name;
}

void Sketch::update(const std::string &value, int steps, const std::string &where) {
    Update added{pure_site(1), {parsed(value)}, {}, where.empty() ? Expr() : parsed(where)};
    if (steps > 0) {
        added.domain.push_back({0, steps});
    }
    case_.funcs.back().updates.push_back(added);
}

} // namespace boundsmith::fuzz
