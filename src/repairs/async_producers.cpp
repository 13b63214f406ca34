#include "src/repairs/async_producers.h"

#include "src/ir/extern_inputs.h"
#include "src/ir/halide_version.h"
#include "src/ir/productions.h"
#include "src/ir/schedule_forms.h"
#include "src/repairs/fragile_storage.h"

#include <ranges>

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;
using ir::Stmt;

bool has_a_ring(const ir::Function &func) {
    return func.schedule().ring_buffer().defined();
}

// What lies between a ring buffer's storage and each place that fills a slot.
class RingUses : public ir::IRVisitor {
public:
    explicit RingUses(const ir::HoistedStorage &ring) : name_(ring.name) { ring.body.accept(this); }

    bool lacks_a_loop = false;
    bool skips_slots = false;
    bool slots_differ_in_size = false;
    bool reads_itself = false;
    bool fills_a_slot_in_a_loop = false;
    bool has_a_loop_not_from_zero = false;
    std::set<std::string> inner_loops;

private:
    using IRVisitor::visit;

    bool varies(const Expr &expr) const { return ir::expr_uses_vars(expr, varying_); }

    void visit(const ir::LetStmt *let) override {
        const ir::ScopedBinding<> binding(varies(let->value), varying_, let->name);
        let->body.accept(this);
    }

    void visit(const ir::For *loop) override {
        const ir::ScopedValue<bool> uneven(is_uneven_, is_uneven_ || varies(extent_of(*loop)));
        const ir::ScopedBinding<> binding(varying_, loop->name);
        loops_.push_back(loop);
        loop->body.accept(this);
        loops_.pop_back();
    }

    void visit(const ir::IfThenElse *test) override {
        const ir::ScopedValue<bool> uneven(is_uneven_, is_uneven_ || varies(test->condition));
        IRVisitor::visit(test);
    }

    void visit(const ir::Provide *write) override {
        const auto reads_the_ring = [&](const Expr &expr) {
            return has_call(expr, [&](const ir::Call &call) { return call.name == name_; });
        };
        reads_itself |=
            write->name == name_ &&
            (std::ranges::any_of(write->values, reads_the_ring) ||
             std::ranges::any_of(write->args, reads_the_ring));
    }

    void visit(const ir::Realize *storage) override {
        if (storage->name != name_) {
            storage->body.accept(this);
            return;
        }
        slots_differ_in_size |= std::ranges::any_of(storage->bounds, [&](const Halide::Range &one) {
            return varies(one.extent);
        });
        lacks_a_loop |= loops_.empty();
        skips_slots |= is_uneven_;
        for (const ir::For *loop : loops_ | std::views::drop(1)) {
            inner_loops.insert(loop->name);
            has_a_loop_not_from_zero |= !ir::is_const_zero(loop->min);
        }
        loops_around_a_slot_ = loops_.size();
        storage->body.accept(this);
    }

    void visit(const ir::ProducerConsumer *stage) override {
        fills_a_slot_in_a_loop |= stage->name == name_ && loops_.size() > loops_around_a_slot_;
        stage->body.accept(this);
    }

    std::string name_;
    ir::Scope<> varying_;
    std::vector<const ir::For *> loops_;
    size_t loops_around_a_slot_ = 0;
    bool is_uneven_ = false;
};

// Null if it has none. Without async, any slot will do.
const char *fault_of_ring(const ir::HoistedStorage &ring, bool is_async) {
    const RingUses uses(ring);
    const std::array<std::pair<bool, const char *>, 6> faults{
        {{uses.lacks_a_loop, "no loop lies between its storage and its use"},
         {uses.reads_itself, "it reads itself"},
         {is_async && uses.skips_slots, "its loops would not take its slots in turn"},
         {is_async && uses.fills_a_slot_in_a_loop, "a loop lies between where it is stored and computed"},
         {is_async && uses.slots_differ_in_size, "its region changes size"},
         {is_async && productions_in(ring.body)[ring.name] > 1, "it is computed in more than one place"}}};
    const auto *found = std::ranges::find(faults, true, &std::pair<bool, const char *>::first);
    return found == faults.end() ? nullptr : found->second;
}

class ProducerChecker : public ir::IRVisitor {
public:
    explicit ProducerChecker(const FuncsByName &funcs)
        : funcs_(funcs), handed_on_(read_by_extern_stages(funcs)) {}

protected:
    // `fault` is null if there is none that only dropping the ring would mend.
    virtual void saw_ring(const ir::Function &func, const ir::HoistedStorage &ring, const char *fault) = 0;
    virtual void saw_unsound_async(const ir::Function &func, const char *fault) = 0;

private:
    using IRVisitor::visit;

    void visit(const ir::HoistedStorage *hoisted) override {
        if (const ir::Function &func = funcs_.at(hoisted->name); has_a_ring(func)) {
            saw_ring(func, *hoisted,
                     handed_on_.contains(func.name())
                         ? "an extern stage would always be given its first slot"
                         : fault_of_ring(*hoisted, func.schedule().async()));
        }
        hoisted->body.accept(this);
    }

    const char *fault_of_async(const ir::Function &func, const ir::Realize &storage) const {
        if (productions_in(storage.body)[storage.name] > 1) {
            return "it is computed in more than one place";
        }
        // The producer's side of the fork would lack the stage's bounds queries.
        if (handed_on_.contains(func.name()) &&
            func.schedule().store_level() != func.schedule().compute_level()) {
            return "it is computed inside its storage for an extern stage";
        }
        return is_used_in(storage.body, storage.name) ? nullptr : "nothing uses it";
    }

    void visit(const ir::Realize *storage) override {
        const ir::Function &func = funcs_.at(storage->name);
        if (const char *fault = func.schedule().async() ? fault_of_async(func, *storage) : nullptr) {
            saw_unsound_async(func, fault);
        }
        storage->body.accept(this);
    }

    const FuncsByName &funcs_;
    std::set<std::string> handed_on_;
};

class ProducerMender final : public ProducerChecker {
public:
    explicit ProducerMender(const FuncsByName &funcs) : ProducerChecker(funcs), funcs_(funcs) {}

private:
    void saw_ring(const ir::Function &func, const ir::HoistedStorage & /*ring*/, const char *fault) override {
        if (fault != nullptr) {
            drop_ring_buffer(func, funcs_, fault);
        } else if (func.schedule().async()) {
            Expr &slots = ir::Function(func).schedule().ring_buffer();
            slots = ir::simplify(Halide::max(slots, 2));
        }
    }

    void saw_unsound_async(const ir::Function &func, const char *fault) override {
        drop_async(func, funcs_, fault);
    }

    const FuncsByName &funcs_;
};

class FaultLister final : public ProducerChecker {
public:
    using ProducerChecker::ProducerChecker;

    std::map<std::string, std::string> faults;

private:
    void saw_ring(const ir::Function &func, const ir::HoistedStorage &ring, const char *fault) override {
        if (fault == nullptr && func.schedule().async()) {
            fault = !ir::can_prove(func.schedule().ring_buffer() > 1) ? "it may have only one slot"
                    : RingUses(ring).has_a_loop_not_from_zero
                        ? "a loop that counts its slots does not start at zero"
                        : nullptr;
        }
        if (fault != nullptr) {
            faults.try_emplace(func.name(), fault);
        }
    }

    void saw_unsound_async(const ir::Function &func, const char *fault) override {
        faults.try_emplace(func.name(), fault);
    }
};

class Rebaser : public ir::IRMutator {
public:
    explicit Rebaser(const FuncsByName &funcs) : funcs_(funcs) {}

    using IRMutator::mutate;
    Expr mutate(const Expr &expr) override { return expr; }

private:
    using IRMutator::visit;

    Stmt visit(const ir::HoistedStorage *hoisted) override {
        const ir::Function &func = funcs_.at(hoisted->name);
        if (has_a_ring(func) && func.schedule().async()) {
            loops_.merge(RingUses(*hoisted).inner_loops);
        }
        return IRMutator::visit(hoisted);
    }

    Stmt visit(const ir::For *loop) override {
        if (!loops_.contains(loop->name) || ir::is_const_zero(loop->min)) {
            return IRMutator::visit(loop);
        }
        const Expr counter = ir::Variable::make(Halide::Int(32), loop->name);
        return make_loop(
            loop->name, 0, extent_of(*loop), loop->for_type, loop->partition_policy, loop->device_api,
            ir::substitute(loop->name, counter + loop->min, mutate(loop->body)));
    }

    const FuncsByName &funcs_;
    std::set<std::string> loops_;
};

} // namespace

void keep_sound_async_producers(const Stmt &stmt, const FuncsByName &funcs) {
    if (std::ranges::any_of(funcs, [](const auto &entry) {
            return has_a_ring(entry.second) || entry.second.schedule().async();
        })) {
        ProducerMender mender(funcs);
        stmt.accept(&mender);
    }
}

std::map<std::string, std::string> unsound_producers(const Stmt &stmt, const FuncsByName &funcs) {
    FaultLister lister(funcs);
    stmt.accept(&lister);
    for (const auto &[name, func] : funcs) {
        if (func.schedule().async() && shares_loops_with_another_func(func)) {
            lister.faults.try_emplace(name, "it is computed with another Func");
        }
    }
    return lister.faults;
}

Stmt with_ring_loops_from_zero(const Stmt &stmt, const FuncsByName &funcs) {
    return std::ranges::any_of(funcs, [](const auto &entry) { return has_a_ring(entry.second); })
               ? mutated(Rebaser(funcs), stmt)
               : stmt;
}

} // namespace boundsmith
