// Why an access is unbounded. Most such accesses are harmless, so each is only noted, and explained if
// Halide then refuses the pipeline.
#pragma once

#include "src/bounds/value_table.h"
#include "src/ir/funcs.h"

namespace boundsmith {

struct Loss {
    std::string accessed;
    size_t dimension;
    Expr index;
    // Undefined if the index has both bounds, and they are too far apart.
    Expr lost_at;
    // Empty if the query does not say.
    std::string producer;
};

std::string explanation(const Loss &loss, const FuncValueBounds &func_bounds);

class Losses {
public:
    static Losses &of_this_thread();

    void record(Loss loss, const FuncValueBounds &func_bounds);
    // Runs one of Halide's passes. If it refuses an unbounded access, the error gains the reason.
    void explaining(const FuncValueBounds &func_bounds, const FuncsByName &funcs,
                    const std::function<void()> &pass);

private:
    bool is_listening_ = false;
    std::vector<Loss> recorded_;
};

} // namespace boundsmith
