#include "src/add_image_checks/empty_regions.h"

#include "src/bounds/lowering_notes.h"
#include "src/ir/halide_version.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;

// The checks on a real buffer keep the region as it is, which any buffer that holds the whole domain passes.
class Proposals : public ir::IRMutator {
public:
    using IRMutator::mutate;

    Expr mutate(const Expr &expr) override { return is_proposal_ ? IRMutator::mutate(expr) : expr; }

private:
    using IRMutator::visit;

    static bool is_required(const std::string &name, const char *field) {
        return name.ends_with(".required") && name.find(field) != std::string::npos;
    }

    ir::Stmt visit(const ir::ProducerConsumer *stage) override { return stage; }

    ir::Stmt visit(const ir::LetStmt *let) override {
        is_proposal_ = let->name.ends_with(".proposed") || is_required(let->name, ".stride.");
        const Expr value = mutate(let->value);
        is_proposal_ = false;
        return ir::LetStmt::make(let->name, value, mutate(let->body));
    }

    Expr visit(const ir::Variable *variable) override {
        return is_required(variable->name, ".extent.") ? Halide::max(variable, 0) : variable;
    }

    bool is_proposal_ = false;
};

} // namespace

ir::Stmt propose_no_negative_extent(const ir::Stmt &stmt) {
    return LoweringNotes::of_this_thread().may_have_empty_regions ? mutated(Proposals(), stmt) : stmt;
}

} // namespace boundsmith
