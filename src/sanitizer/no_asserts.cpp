#include "src/sanitizer/no_asserts.h"

#include "src/ir/halide_version.h"

namespace boundsmith::sanitizer {
namespace {

class Stripper : public ir::IRMutator {
    using IRMutator::visit;

    Stmt visit(const ir::AssertStmt *assertion) override {
        static const std::set<std::string> dropped{
            "halide_error_access_out_of_bounds",
            "halide_error_bad_extern_fold",
            "halide_error_bad_fold",
            "halide_error_constraints_make_required_region_smaller",
            "halide_error_explicit_bounds_too_small",
            "halide_error_fold_factor_too_small",
            "halide_error_requirement_failed",
            "halide_error_storage_bound_too_small"};
        const auto *error = assertion->message.as<ir::Call>();
        return error != nullptr && dropped.contains(error->name) ? ir::Evaluate::make(0) : assertion;
    }

    Expr visit(const ir::Call *call) override {
        return call->is_intrinsic(ir::Call::require) ? mutate(call->args[1]) : IRMutator::visit(call);
    }
};

} // namespace

Stmt without_asserts(const Stmt &stmt) {
    return mutated(Stripper(), stmt);
}

} // namespace boundsmith::sanitizer
