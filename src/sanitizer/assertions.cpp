#include "src/sanitizer/assertions.h"

#include "src/ir/halide_version.h"
#include "src/sanitizer/ir_forms.h"
#include "src/sanitizer/kernel_records.h"

namespace boundsmith::sanitizer {
namespace {

// Not every GPU backend can reduce a vector.
Expr reduced(ir::VectorReduce::Operator op, const Expr &vector, bool is_in_a_kernel) {
    if (!is_in_a_kernel) {
        return ir::VectorReduce::make(op, vector, 1);
    }
    const std::string name = ir::unique_name('t');
    const Expr named = ir::Variable::make(vector.type(), name);
    Expr all = ir::Shuffle::make_extract_element(named, 0);
    for (int lane = 1; lane < vector.type().lanes(); lane++) {
        const Expr one = ir::Shuffle::make_extract_element(named, lane);
        all = op == ir::VectorReduce::Min ? Halide::min(all, one) : all + one;
    }
    return ir::Let::make(name, vector, all);
}

// The same check, of the first lane that fails.
Check of_one_lane(Check check, bool is_in_a_kernel) {
    const int lanes = check.failed.type().lanes();
    if (lanes == 1) {
        return check;
    }
    const auto all = [&](const Expr &scalar) { return ir::Broadcast::make(scalar, lanes); };
    const Expr each = ir::Ramp::make(0, 1, lanes);
    const Expr first =
        reduced(ir::VectorReduce::Min, ir::Select::make(check.failed, each, all(lanes)), is_in_a_kernel);
    for (Expr &number : check.numbers) {
        number = ir::simplify(number);
        const int repeats = lanes / number.type().lanes();
        number = repeats > 1 ? ir::Broadcast::make(number, repeats) : number;
        const auto *broadcast = number.as<ir::Broadcast>();
        const auto *ramp = number.as<ir::Ramp>();
        if (broadcast != nullptr && broadcast->value.type().is_scalar()) {
            number = broadcast->value;
        } else if (ramp != nullptr && ramp->base.type().is_scalar()) {
            number = ramp->base + ramp->stride * first;
        } else {
            number = reduced(
                ir::VectorReduce::Add, ir::Select::make(each == all(first), number, all(0)), is_in_a_kernel);
        }
    }
    check.failed =
        is_in_a_kernel ? first < lanes : ir::VectorReduce::make(ir::VectorReduce::Or, check.failed, 1);
    return check;
}

// Outside a loop over threads, Halide would put a barrier after each statement, even under a condition.
Stmt on_one_thread(Halide::DeviceAPI api, const Stmt &body) {
    return make_loop(ir::unique_name('t') + ir::gpu_thread_name(0), 0, 1, ir::ForType::GPUThread,
                     Halide::Partition::Never, api, body);
}

class Expander : public ir::IRMutator {
public:
    explicit Expander(Checks &checks) : checks_(checks) {}

    using IRMutator::mutate;

    Expr mutate(const Expr &expr) override { return expr; }

    Stmt mutate(const Stmt &stmt) override {
        const auto is_a_check = [](const ir::Store &store) { return as_check(store).has_value(); };
        const auto is_on_the_gpu = [](const ir::For &loop) { return ir::is_gpu(loop.for_type); };
        if (!between_threads_ || !stmt.defined() || has_statement<ir::For>(stmt, is_on_the_gpu) ||
            has_statement<ir::Allocate>(stmt, [](const ir::Allocate &) { return true; }) ||
            !has_statement<ir::Store>(stmt, is_a_check)) {
            return IRMutator::mutate(stmt);
        }
        const Halide::DeviceAPI api = *between_threads_;
        const ir::ScopedValue<std::optional<Halide::DeviceAPI>> inside(between_threads_, std::nullopt);
        return on_one_thread(api, IRMutator::mutate(stmt));
    }

private:
    using IRMutator::visit;

    Stmt expanded(const ir::Store &store, const Check &whole, const Stmt &guarded) {
        const std::optional<KernelRecord> record = KernelRecord::named(store.name);
        const Check check = of_one_lane(whole, record.has_value());
        if (record) {
            const Stmt write = record->write(check);
            return ir::IfThenElse::make(
                check.failed, between_threads_ ? on_one_thread(*between_threads_, write) : write, guarded);
        }
        const Stmt assertion =
            ir::AssertStmt::make(opaque(!check.failed), checks_.report(check.number, check.numbers));
        return guarded.defined() ? ir::Block::make(assertion, guarded) : assertion;
    }

    Stmt visit(const ir::Store *store) override {
        const std::optional<Check> check = as_check(*store);
        return check ? expanded(*store, *check, {}) : store;
    }

    Stmt visit(const ir::Block *block) override {
        const std::optional<Check> check = as_check(block->first);
        return check ? expanded(*block->first.as<ir::Store>(), *check, mutate(block->rest))
                     : IRMutator::visit(block);
    }

    Stmt visit(const ir::For *loop) override {
        const auto is_over_threads = [](const ir::For &one) {
            return ir::is_gpu(one.for_type) && one.for_type != ir::ForType::GPUBlock;
        };
        const ir::ScopedValue<std::optional<Halide::DeviceAPI>> restored(between_threads_);
        if (ir::is_gpu(loop->for_type)) {
            const bool is_between =
                loop->for_type == ir::ForType::GPUBlock &&
                has_statement<ir::For>(loop->body, is_over_threads);
            between_threads_ = is_between ? std::optional(loop->device_api) : std::nullopt;
        }
        return IRMutator::visit(loop);
    }

    Checks &checks_;
    // In a block of a kernel, but outside its loops over threads.
    std::optional<Halide::DeviceAPI> between_threads_;
};

} // namespace

Stmt with_checks_as_code(const Stmt &stmt, Checks &checks) {
    return mutated(Expander(checks), stmt);
}

} // namespace boundsmith::sanitizer
