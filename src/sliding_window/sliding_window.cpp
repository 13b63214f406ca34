#include "src/sliding_window/sliding_window.h"

#include "src/ir/halide_version.h"
#include "src/ir/schedule_forms.h"
#include "src/ranges/solver.h"
#include "src/sliding_window/slid_loop.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;
using ir::Stmt;

// Goes from the outermost loop inwards. An inner loop takes the new part of an outer window as its region.
class Slider : public ir::IRMutator {
public:
    explicit Slider(const FuncsByName &funcs) : calls_(funcs) {}

    using IRMutator::mutate;
    Expr mutate(const Expr &expr) override { return expr; }

private:
    using IRMutator::visit;

    Stmt visit(const ir::Realize *storage) override {
        const auto func = calls_.funcs.find(storage->name);
        if (func == calls_.funcs.end() || !slides(func->second)) {
            return IRMutator::visit(storage);
        }
        stored_outside_[storage->name];
        const Stmt body = mutate(storage->body);
        stored_outside_.erase(storage->name);
        return ir::Realize::make(storage->name, storage->types, func->second.schedule().memory_type(),
                                 storage->bounds, storage->condition, body);
    }

    bool produces_a_candidate(const Stmt &body) const {
        return !stored_outside_.empty() &&
               std::ranges::any_of(productions_in(body), [&](const auto &produced) {
                   return stored_outside_.contains(produced.first);
               });
    }

    // Such a loop is short, and early iterations would multiply the work at each level of a chain.
    bool covers_a_new_part(const ir::For &loop) const {
        return std::ranges::any_of(stored_outside_, [&](const auto &func) {
            return std::ranges::any_of(func.second, [&](size_t dimension) {
                const std::string &variable = calls_.funcs.at(func.first).args()[dimension];
                return loop.name.starts_with(func.first + ".s") &&
                       (loop.name + ".").find("." + variable + ".", func.first.size()) != std::string::npos;
            });
        });
    }

    Expr constant_value(const Expr &value) const {
        std::map<std::string, Expr> constants;
        constexpr size_t most_nodes = 32;
        if (value.type() != Halide::Int(32) || !is_repeatable(value, most_nodes, false)) {
            return {};
        }
        for (const auto &[name, type] : free_variables(value)) {
            const Expr *known = outside_.constants.find(name);
            if (known == nullptr || !known->defined()) {
                return {};
            }
            constants.emplace(name, *known);
        }
        const Expr simple = ir::simplify(ir::substitute(constants, value));
        return ir::is_const(simple) ? simple : Expr();
    }

    Stmt visit(const ir::LetStmt *let) override {
        const ir::ScopedBinding<Expr> binding(outside_.constants, let->name, constant_value(let->value));
        return IRMutator::visit(let);
    }

    Stmt visit(const ir::For *loop) override {
        const bool is_on_host =
            loop->device_api == Halide::DeviceAPI::None || loop->device_api == Halide::DeviceAPI::Host;
        const ir::ScopedValue<bool> can_assert(
            outside_.can_assert,
            outside_.can_assert && is_on_host && loop->for_type != ir::ForType::Vectorized);
        const bool is_in_order =
            loop->for_type == ir::ForType::Serial || loop->for_type == ir::ForType::Unrolled;
        if (!is_in_order || !produces_a_candidate(loop->body)) {
            return IRMutator::visit(loop);
        }
        const sliding::Survey survey(*loop, outside_, calls_.funcs);
        const std::vector<sliding::Window> windows = sliding::find_windows(survey, stored_outside_, calls_);
        if (windows.empty()) {
            return IRMutator::visit(loop);
        }
        const sliding::WarmUp warm_up =
            covers_a_new_part(*loop) ? sliding::WarmUp() : sliding::plan_warm_up(survey, windows, calls_);
        const ir::ScopedValue<sliding::SlidDimensions> outer(stored_outside_);
        for (const sliding::Window &window : windows) {
            if (window.rolls) {
                stored_outside_.erase(window.func().name());
            } else {
                stored_outside_[window.func().name()].insert(window.dimension);
            }
        }
        return sliding::slid_loop(survey, windows, warm_up, [&](const Stmt &body) { return mutate(body); });
    }

    sliding::CallGraph calls_;
    sliding::Outside outside_;
    sliding::SlidDimensions stored_outside_;
};

} // namespace

Stmt slide_windows(const Stmt &program, const FuncsByName &funcs) {
    if (std::ranges::none_of(funcs, [](const auto &entry) { return slides(entry.second); })) {
        return program;
    }
    const SolvingPass solving(program, SolvingPass::Results::safe_to_emit);
    return mutated(Slider(funcs), program);
}

} // namespace boundsmith
