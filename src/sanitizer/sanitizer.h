// The sanitizer's part in one lowering. Each step stands around one of Halide's passes, in this order.
#pragma once

#include "src/ir/funcs.h"
#include "src/sanitizer/checks.h"
#include "src/sanitizer/request.h"

namespace boundsmith::sanitizer {

class Sanitizer {
public:
    // Nothing unless the environment asks for one. Throws Halide::CompileError if it asks for nonsense.
    static std::optional<Sanitizer> if_asked_for(const std::string &pipeline, const Halide::Target &target);

    Halide::Target target() const { return request_.target; }
    const Mode &mode() const { return request_.mode; }

    void note_stocks_claims(const ir::FuncValueBounds &values, const FuncsByName &funcs);
    // In place of the pass that would drop the compiler's promises.
    static Stmt keep_promises(const Stmt &stmt);
    Stmt flatten(const Stmt &stmt, const std::vector<ir::Function> &outputs, FuncsByName funcs,
                 const std::function<Stmt(const Stmt &, const FuncsByName &)> &pass);
    Stmt after_vectorizing(const Stmt &stmt);
    void finish(Halide::Module &module) const { checks_.routine.add_to(module); }

private:
    Sanitizer(const Mode &mode, const std::string &pipeline, const Halide::Target &target);

    Request request_;
    bool has_asserts_;
    Checks checks_;
};

} // namespace boundsmith::sanitizer
