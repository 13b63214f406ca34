// What Halide's bounds inference is shown of a pipeline.
#pragma once

#include "src/ir/funcs.h"

namespace boundsmith {

// A stored Func that is used only in an argument that an inlined Func ignores is never produced. Bounds
// inference crashes on it.
std::set<std::string> never_produced(const Halide::Internal::Stmt &stmt, const FuncsByName &funcs);

// Bounds inference relates each update that reads its own Func to every earlier stage. While one of these
// lives, a long run of updates that read it at constant sites is shown as one that reads the corners of them
// all.
class GatheredSelfReads {
public:
    explicit GatheredSelfReads(const FuncsByName &funcs);
    GatheredSelfReads(const GatheredSelfReads &) = delete;
    GatheredSelfReads &operator=(const GatheredSelfReads &) = delete;
    ~GatheredSelfReads();

private:
    void gather(const Halide::Internal::Function &func);

    std::vector<std::pair<Halide::Internal::Definition, std::vector<Expr>>> true_values_;
};

} // namespace boundsmith
