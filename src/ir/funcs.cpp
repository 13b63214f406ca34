#include "src/ir/funcs.h"

namespace boundsmith {

namespace ir = Halide::Internal;

void for_each_variant(const ir::Definition &definition,
                      const std::function<void(const ir::Definition &)> &visit) {
    visit(definition);
    for (const ir::Specialization &specialization : definition.specializations()) {
        for_each_variant(specialization.definition, visit);
    }
}

void for_each_stage(const ir::Function &func, const std::function<void(const ir::Definition &)> &visit) {
    if (func.has_pure_definition()) {
        for_each_variant(func.definition(), visit);
    }
    for (const ir::Definition &update : func.updates()) {
        for_each_variant(update, visit);
    }
}

bool has_call(const Expr &expr, const std::function<bool(const ir::Call &)> &is_it) {
    struct Finder : ir::IRGraphVisitor {
        const std::function<bool(const ir::Call &)> *is_it = nullptr;
        bool found = false;

        using IRGraphVisitor::visit;
        void visit(const ir::Call *call) override {
            found = found || (*is_it)(*call);
            IRGraphVisitor::visit(call);
        }
    } finder;
    finder.is_it = &is_it;
    expr.accept(&finder);
    return finder.found;
}

} // namespace boundsmith
