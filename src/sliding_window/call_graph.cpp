#include "src/sliding_window/call_graph.h"

namespace boundsmith::sliding {

const std::set<std::string> &CallGraph::inputs_of(const std::string &func) {
    const auto [entry, is_new] = inputs_.try_emplace(func);
    if (!is_new) {
        return entry->second;
    }
    for (const auto &[name, callee] : Halide::Internal::find_direct_calls(funcs.at(func))) {
        if (name == func) {
            continue;
        }
        if (callee.can_be_inlined() && callee.schedule().compute_level().is_inlined()) {
            const std::set<std::string> &further = inputs_of(name);
            entry->second.insert(further.begin(), further.end());
        } else {
            entry->second.insert(name);
        }
    }
    return entry->second;
}

void CallGraph::add_upstream(const std::string &func, std::set<std::string> &found) {
    for (const std::string &input : inputs_of(func)) {
        if (found.insert(input).second) {
            add_upstream(input, found);
        }
    }
}

} // namespace boundsmith::sliding
