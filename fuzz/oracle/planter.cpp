#include "fuzz/oracle/planter.h"

#include "src/ir/halide_version.h"
#include "src/ir/operation.h"

namespace boundsmith::fuzz {
namespace {

namespace ir = Halide::Internal;
using ir::Stmt;

Stmt with_a_short_allocation(const Stmt &stmt) {
    const auto *storage = stmt.as<ir::Realize>();
    if (storage == nullptr || storage->bounds.empty()) {
        return {};
    }
    Halide::Region bounds = storage->bounds;
    bounds.front().extent = Halide::max(bounds.front().extent - 1, 1);
    return ir::Realize::make(
        storage->name, storage->types, storage->memory_type, bounds, storage->condition, storage->body);
}

Stmt with_a_changed_loop(const Stmt &stmt, int more, ir::ForType kind) {
    const auto *loop = stmt.as<ir::For>();
    return loop == nullptr || loop->for_type != ir::ForType::Serial
               ? Stmt()
               : make_loop(loop->name, loop->min, extent_of(*loop) + more, kind, loop->partition_policy,
                           loop->device_api, loop->body);
}

Stmt without_its_guard(const Stmt &stmt) {
    const auto *test = stmt.as<ir::IfThenElse>();
    return test != nullptr && ir::Call::as_tag(test->condition) != nullptr ? test->then_case : Stmt();
}

Stmt with_shifted_loads(const Stmt &stmt) {
    struct Shifter : ir::IRMutator {
        using IRMutator::visit;
        Expr visit(const ir::Call *call) override {
            if ((call->call_type != ir::Call::Halide && call->call_type != ir::Call::Image) ||
                call->args.empty()) {
                return IRMutator::visit(call);
            }
            std::vector<Expr> site = call->args;
            site.back() += 1;
            return with_arguments(call, site);
        }
    };
    const Stmt shifted = stmt.as<ir::Provide>() != nullptr ? mutated(Shifter(), stmt) : stmt;
    return shifted.same_as(stmt) ? Stmt() : shifted;
}

// Each gives nothing for a statement that it does not fit.
struct FaultKind {
    const char *name;
    Stmt (*plant)(const Stmt &);
};

constexpr std::array<FaultKind, 6> fault_kinds{
    {{"an allocation is one short", with_a_short_allocation},
     {"a loop is one short",
      [](const Stmt &stmt) { return with_a_changed_loop(stmt, -1, ir::ForType::Serial); }},
     {"a loop is one long",
      [](const Stmt &stmt) { return with_a_changed_loop(stmt, 1, ir::ForType::Serial); }},
     {"a loop is made parallel",
      [](const Stmt &stmt) { return with_a_changed_loop(stmt, 0, ir::ForType::Parallel); }},
     {"a guard is dropped", without_its_guard},
     {"a store's loads are one off", with_shifted_loads}}};

class Sower : public ir::IRMutator {
public:
    Sower(const FaultKind &kind, uint64_t place) : kind_(kind), place_(place) {}

    uint64_t places = 0;

    using IRMutator::mutate;
    Expr mutate(const Expr &expr) override { return expr; }
    Stmt mutate(const Stmt &stmt) override {
        const Stmt planted = stmt.defined() ? kind_.plant(stmt) : stmt;
        return planted.defined() && places++ == place_ ? planted : IRMutator::mutate(stmt);
    }

private:
    const FaultKind &kind_;
    uint64_t place_;
};

} // namespace

void Planter::saw(const PassRun &run) {
    if (seed_ == 0 || run.pass != WatchedPass::add_image_checks) {
        return;
    }
    for (size_t i = 0; i < fault_kinds.size(); i++) {
        const FaultKind &kind = fault_kinds.at((seed_ + i) % fault_kinds.size());
        Sower counter(kind, UINT64_MAX);
        mutated(counter, run.after);
        if (counter.places > 0) {
            run.after = mutated(Sower(kind, seed_ / fault_kinds.size() % counter.places), run.after);
            planted_ = kind.name;
            return;
        }
    }
}

} // namespace boundsmith::fuzz
