#include "src/sanitizer/hoisted_storage.h"

#include "src/ir/halide_version.h"
#include "src/sanitizer/ir_forms.h"
#include "src/sanitizer/storage.h"

namespace boundsmith::sanitizer {
namespace {

class SizeChecks : public ir::IRMutator {
public:
    explicit SizeChecks(Checks &checks) : checks_(checks) {}

    using IRMutator::mutate;

    Expr mutate(const Expr &expr) override { return expr; }

private:
    using IRMutator::visit;

    // Storage that was not hoisted has its halide_buffer_t right inside it.
    Stmt visit(const ir::Allocate *storage) override {
        const auto *let = storage->body.as<ir::LetStmt>();
        const std::string buffer = storage->name + ".buffer";
        const ir::ScopedBinding<const ir::Allocate *> inside(
            let == nullptr || let->name != buffer, hoisted_, buffer, storage);
        return IRMutator::visit(storage);
    }

    Stmt visit(const ir::For *loop) override {
        loops_.push_back(loop->name);
        Stmt result = IRMutator::visit(loop);
        loops_.pop_back();
        return result;
    }

    Stmt visit(const ir::LetStmt *let) override {
        Stmt rest = IRMutator::visit(let);
        const ir::Allocate *const *storage = hoisted_.find(let->name);
        if (storage == nullptr || is_a_twin((*storage)->name)) {
            return rest;
        }
        const std::string &name = (*storage)->name;
        Expr needed = 1;
        Expr held = 1;
        for (size_t i = 0; i < (*storage)->extents.size(); i++) {
            needed *= Halide::max(int_named(name + ".extent." + std::to_string(i)), 0);
            held *= Halide::max((*storage)->extents[i], 0);
        }
        const Fault fault = hoisted_storage_too_small(name, needed, held);
        return ir::Block::make(checks_.make(held < needed, fault, {{func_name(name)}, loops_}), rest);
    }

    static bool is_a_twin(const std::string &name) {
        return name.find_first_not_of(".0123456789", func_name(name).size()) != std::string::npos;
    }

    Checks &checks_;
    ir::Scope<const ir::Allocate *> hoisted_;
    std::vector<std::string> loops_;
};

} // namespace

Stmt with_hoisted_sizes_checked(const Stmt &stmt, Checks &checks) {
    return mutated(SizeChecks(checks), stmt);
}

} // namespace boundsmith::sanitizer
