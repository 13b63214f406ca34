#include "src/sanitizer/sanitizer.h"

#include "src/ir/halide_version.h"
#include "src/ir/unknown.h"
#include "src/sanitizer/assertions.h"
#include "src/sanitizer/hoisted_storage.h"
#include "src/sanitizer/hoisting.h"
#include "src/sanitizer/instrument.h"
#include "src/sanitizer/kernel_records.h"
#include "src/sanitizer/no_asserts.h"

#include <fstream>

namespace boundsmith::sanitizer {
namespace {

// An impure one would stop Halide from skipping a stage.
class PurePromises : public ir::IRMutator {
    using IRMutator::visit;

    Expr visit(const ir::Call *call) override {
        return call->is_intrinsic(ir::Call::promise_clamped)
                   ? ir::Call::make(call->type, call->name, mutate(call->args), ir::Call::PureIntrinsic)
                   : IRMutator::visit(call);
    }
};

// The program may catch the error, so `run` is told as well.
[[noreturn]] void refuse(std::string reason) {
    std::ranges::replace(reason, '\t', ' ');
    const std::string faults = ir::get_env_variable(faults_variable);
    if (ir::file_exists(faults)) {
        std::ofstream(faults, std::ios::app) << reason + "\tformat=1\tkind=" + unchecked_kind + "\n";
    }
    throw Halide::CompileError("boundsmith: " + reason + "\n");
}

} // namespace

Sanitizer::Sanitizer(const Mode &mode, const std::string &pipeline, const Halide::Target &target)
    : request_{mode, target.without_feature(Halide::Target::NoAsserts)},
      has_asserts_(!target.has_feature(Halide::Target::NoAsserts)), checks_(pipeline, target, mode.is_terse) {
}

std::optional<Sanitizer> Sanitizer::if_asked_for(const std::string &pipeline, const Halide::Target &target) {
    if (!is_asked_for()) {
        return std::nullopt;
    }
    const std::string list = ir::get_env_variable(mode_variable);
    const std::optional<Mode> mode = mode_named(list);
    if (!mode) {
        throw Halide::CompileError(
            std::string("boundsmith: ") + mode_variable + " is '" + list + "', but must be 0, 1, " +
            mode_choices + "\n");
    }
    return Sanitizer(*mode, pipeline, target);
}

void Sanitizer::note_stocks_claims(const ir::FuncValueBounds &values, const FuncsByName &funcs) {
    constexpr size_t largest = 200;
    const auto is_usable = [](const Expr &bound) {
        return is_no_larger_than(bound, largest) && !has_call(bound, [](const ir::Call &call) {
                   return call.is_intrinsic({ir::Call::signed_integer_overflow, ir::Call::undef});
               });
    };
    for (const auto &[element, bounds] : values) {
        const auto func = funcs.find(element.first);
        // Stock clamps only a value that has both bounds.
        if (func != funcs.end() && element.second >= 0 && bounds.is_bounded() &&
            func->second.output_types().at(static_cast<size_t>(element.second)).is_int_or_uint() &&
            is_usable(bounds.min) && is_usable(bounds.max)) {
            request_.claimed_values[buffer_name(func->second, element.second)] = bounds;
        }
    }
}

Stmt Sanitizer::keep_promises(const Stmt &stmt) {
    return mutated(PurePromises(), stmt);
}

Stmt Sanitizer::flatten(const Stmt &stmt, const std::vector<ir::Function> &outputs, FuncsByName funcs,
                        const std::function<Stmt(const Stmt &, const FuncsByName &)> &pass) {
    if (const std::string unknown = first_unknown_in(stmt); !unknown.empty()) {
        refuse("the sanitizer cannot check " + unknown + ", which this release does not know");
    }
    const auto as_asked = [&](const Stmt &some) { return has_asserts_ ? some : without_asserts(some); };
    checks_.places = mode().is_terse ? Places() : Places::of(funcs);
    Twins twins;
    Stmt checked = as_asked(instrumented(stmt, outputs, funcs, request_, checks_, twins));
    checked = mode().every_access ? checked : with_checks_hoisted(checked);
    funcs.merge(twins.funcs);
    const Stmt flat = with_hoisted_sizes_checked(as_asked(pass(checked, funcs)), checks_);
    return with_kernel_records(flat, outputs.front().name(), checks_);
}

Stmt Sanitizer::after_vectorizing(const Stmt &stmt) {
    return with_checks_as_code(stmt, checks_);
}

} // namespace boundsmith::sanitizer
