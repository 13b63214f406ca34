#include "src/ir/dependencies.h"

#include "src/ir/halide_version.h"

namespace boundsmith {

namespace ir = Halide::Internal;

void Dependencies::use(const Halide::Expr &expr) {
    const ir::ScopedValue<bool> inside(is_in_use_, true);
    used.insert(expr.get());
    expr.accept(this);
}

void Dependencies::visit(const ir::Variable *variable) {
    if (is_in_use_) {
        names_.insert(variable->name);
    }
}

void Dependencies::visit(const ir::LetStmt *outermost) {
    std::vector<const ir::LetStmt *> chain;
    for (const auto *let = outermost; let != nullptr; let = let->body.as<ir::LetStmt>()) {
        chain.push_back(let);
    }
    chain.back()->body.accept(this);
    for (auto let = chain.rbegin(); let != chain.rend(); ++let) {
        if (is_wanted_for_itself((*let)->name) || names_.contains((*let)->name)) {
            use((*let)->value);
        }
    }
}

void Dependencies::visit(const ir::For *loop) {
    loop->body.accept(this);
    if (names_.contains(loop->name)) {
        use(loop->min);
        use(far_limit_of(*loop));
    }
}

} // namespace boundsmith
