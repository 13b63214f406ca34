#include "src/bounds/allocation_names.h"

#include "src/ir/dependencies.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;

thread_local const AllocationNames *current = nullptr;

class Sizes : public Dependencies {
    using Dependencies::visit;

    void visit(const ir::Realize *storage) override {
        storage->body.accept(this);
        for (const Halide::Range &dimension : storage->bounds) {
            if (storage->memory_type == Halide::MemoryType::Register) {
                use(dimension.extent);
            }
        }
    }

    void visit(const ir::Allocate *storage) override {
        storage->body.accept(this);
        for (const Halide::Expr &extent : storage->extents) {
            use(extent);
        }
    }
};

} // namespace

AllocationNames::AllocationNames(const ir::Stmt &stmt) : outer_(std::exchange(current, this)) {
    Sizes sizes;
    stmt.accept(&sizes);
    used_ = std::move(sizes.used);
}

AllocationNames::~AllocationNames() {
    current = outer_;
}

bool AllocationNames::is_unused(const Halide::Expr &expr) {
    if (current == nullptr || current->used_.contains(expr.get())) {
        return false;
    }
    // A loop's last value comes as min + extent - 1.
    const auto *last = expr.as<ir::Sub>();
    const auto *past = last == nullptr ? nullptr : last->a.as<ir::Add>();
    return past == nullptr || !current->used_.contains(past->b.get());
}

} // namespace boundsmith
