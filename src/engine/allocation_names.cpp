#include "src/engine/allocation_names.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;

thread_local const AllocationNames *current = nullptr;

// Goes from the inside out. A name that hides another makes both count.
class Dependencies : public ir::IRVisitor {
public:
    explicit Dependencies(std::unordered_set<const void *> &used) : used_(used) {}

private:
    using IRVisitor::visit;

    void use(const Halide::Expr &expr) {
        const ir::ScopedValue<bool> inside(is_in_a_size_, true);
        used_.insert(expr.get());
        expr.accept(this);
    }

    void visit(const ir::Variable *variable) override {
        if (is_in_a_size_) {
            names_.insert(variable->name);
        }
    }

    void visit(const ir::LetStmt *outermost) override {
        std::vector<const ir::LetStmt *> chain;
        for (const auto *let = outermost; let != nullptr; let = let->body.as<ir::LetStmt>()) {
            chain.push_back(let);
        }
        chain.back()->body.accept(this);
        for (auto let = chain.rbegin(); let != chain.rend(); ++let) {
            if (names_.contains((*let)->name)) {
                use((*let)->value);
            }
        }
    }

    void visit(const ir::For *loop) override {
        loop->body.accept(this);
        if (names_.contains(loop->name)) {
            use(loop->min);
            use(loop->extent);
        }
    }

    void visit(const ir::Realize *storage) override {
        storage->body.accept(this);
        for (const Halide::Range &side : storage->bounds) {
            if (storage->memory_type == Halide::MemoryType::Register) {
                use(side.extent);
            }
        }
    }

    void visit(const ir::Allocate *storage) override {
        storage->body.accept(this);
        for (const Halide::Expr &extent : storage->extents) {
            use(extent);
        }
    }

    void visit(const ir::Store * /*write*/) override {}
    void visit(const ir::Provide * /*write*/) override {}
    void visit(const ir::AssertStmt * /*check*/) override {}

    std::unordered_set<const void *> &used_;
    std::unordered_set<std::string_view> names_;
    bool is_in_a_size_ = false;
};

} // namespace

AllocationNames::AllocationNames(const ir::Stmt &stmt) : outer_(std::exchange(current, this)) {
    Dependencies dependencies(used_);
    stmt.accept(&dependencies);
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
