// Which Funcs slide along one loop.
//
// Each is judged by the region that it would be asked for if nothing in the loop slid, and after each
// iteration it holds all of that. So no window depends on how another is filled.
#pragma once

#include "rules/windows.h"
#include "src/sliding_window/call_graph.h"
#include "src/sliding_window/survey.h"

namespace boundsmith::sliding {

using window::Way;

struct Window {
    const Site *site;
    size_t dimension;
    Way way;
    // The end of the region that never goes back, and the other.
    Expr trail;
    Expr lead;
    // An iteration that computes anything computes at least so many points, if this is defined.
    Expr least_extent{};
    // Whether its values are moved along in registers, and its loops stay as they are.
    bool rolls = false;

    const ir::Function &func() const { return site->func; }
};

// For each Func that is stored outside the loop, the dimensions along which it slides already.
using SlidDimensions = std::map<std::string, std::set<size_t>>;

// In the order of their sites. A Func that cannot safely slide has its storage made fit for that.
std::vector<Window> find_windows(const Survey &survey, const SlidDimensions &candidates, CallGraph &calls);

// The lets whose values the windows replace.
std::unordered_set<const Value *> overridden_by(const std::vector<Window> &windows);

// An expression in the loop's variable, at another iteration.
Expr at(const Expr &iteration, const Survey &survey, const Expr &expr);

} // namespace boundsmith::sliding
