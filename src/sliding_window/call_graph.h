// Which Func reads which, worked out once for a pipeline.
#pragma once

#include "src/ir/funcs.h"

namespace boundsmith::sliding {

class CallGraph {
public:
    explicit CallGraph(const FuncsByName &all) : funcs(all) {}

    const FuncsByName &funcs;

    // The other Funcs with storage that it reads, through any that are inlined.
    const std::set<std::string> &inputs_of(const std::string &func);
    // Adds those, and theirs.
    void add_upstream(const std::string &func, std::set<std::string> &found);

private:
    std::map<std::string, std::set<std::string>> inputs_;
};

} // namespace boundsmith::sliding
