#include "verifier/statements/flat_run.h"

#include "verifier/statements/instance.h"
#include "verifier/statements/term_run.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;
using ir::Stmt;

class FlatRun final : public TermRun {
public:
    FlatRun(Unknowns &unknowns, const BuffersByName &buffers, PathId start, const RunOptions &options)
        : TermRun(unknowns, options, start), buffers_(buffers) {}

    std::vector<FlatAccess> accesses_of(const Stmt &stmt) && {
        run(stmt);
        return std::move(accesses_);
    }

    Value value_of(const Expr &expr) override {
        if (const auto *load = expr.as<ir::Load>()) {
            const Num index = access(load->name, false, load->index, load->predicate);
            const bool is_input =
                !allocations_.contains(load->name) && buffers_.contains(load->name) &&
                buffers_.at(load->name).is_input;
            return {{loaded(load->name, 0, load->type, {index}, is_input)}};
        }
        if (const auto *ramp = expr.as<ir::Ramp>(); ramp != nullptr && !expr.type().is_float()) {
            return ramped(*ramp);
        }
        if (const auto *broadcast = expr.as<ir::Broadcast>()) {
            const int lanes = broadcast->value.type().lanes();
            return at_lane(evaluate(broadcast->value), lanes, lane_of(expr.type().lanes()) % lanes);
        }
        if (const auto *shuffle = expr.as<ir::Shuffle>(); shuffle != nullptr && !expr.type().is_float()) {
            return shuffled(*shuffle);
        }
        return TermRun::value_of(expr);
    }

private:
    Num lane_of(int lanes) {
        return lanes == 1
                   ? 0
                   : unknowns().named(" lane " + std::to_string(lanes),
                                      {Unknown::Kind::lane, "lane", types::int32, {}, Range{0, lanes - 1}});
    }

    Value at_lane(const Value &vector, int lanes, const Num &lane) {
        if (lanes == 1) {
            return vector;
        }
        Instance there(unknowns());
        there.bind(lane_of(lanes), lane);
        return {{there(scalar(vector))}, there(vector.defined)};
    }

    Value ramped(const ir::Ramp &ramp) {
        const int inner = ramp.base.type().lanes();
        const Num lane = lane_of(ramp.type.lanes());
        const Value base = at_lane(evaluate(ramp.base), inner, lane % inner);
        const Value stride = at_lane(evaluate(ramp.stride), inner, lane % inner);
        const Num ideal = scalar(base) + scalar(stride) * (inner == 1 ? lane : lane / inner);
        const Type type = from_halide(ramp.type);
        return {{type.wraps() ? wrapped(type, ideal) : ideal}, base.defined && stride.defined};
    }

    // One case for each run of indices that go in equal steps.
    Num position_in(const std::vector<int> &indices) {
        const Num lane = lane_of(static_cast<int>(indices.size()));
        // An interleave has many runs, each a step on from the one before.
        for (int ways = 2; ways <= std::ssize(indices) / 2; ways++) {
            const int along = indices[1] - indices[0];
            const int across = indices[static_cast<size_t>(ways)] - indices[0];
            int i = 0;
            const auto follows = [&](int index) {
                const int at = i++;
                return index == indices[0] + at % ways * along + at / ways * across;
            };
            if (across != ways * along && std::ranges::all_of(indices, follows)) {
                return indices[0] + lane % ways * along + lane / ways * across;
            }
        }
        Num position = 0;
        for (size_t first = 0, end = 0; first < indices.size(); first = end) {
            const int step = first + 1 < indices.size() ? indices[first + 1] - indices[first] : 0;
            for (end = first + 1; end < indices.size() && indices[end] - indices[end - 1] == step;) {
                end++;
            }
            const Num own = indices[first] + (lane - first) * step;
            position = first == 0 ? own : choose(lane >= first, own, position);
        }
        return position;
    }

    Value shuffled(const ir::Shuffle &shuffle) {
        const Num position = position_in(shuffle.indices);
        Value result;
        int start = 0;
        for (const Expr &part : shuffle.vectors) {
            const int lanes = part.type().lanes();
            const Value own = at_lane(evaluate(part), lanes, position - start);
            result = start == 0 ? own : arithmetic().chosen({{as_number(position >= start)}}, own, result);
            start += lanes;
        }
        return result;
    }

    // Any other name is of the compiler's own scratch memory, such as a semaphore or a cache's key.
    Num access(const std::string &name, bool is_store, const Expr &index, const Expr &predicate) {
        const Value at = evaluate(index);
        const Value is_on = evaluate(predicate);
        const auto note = [&] {
            FlatAccess made{name, is_store, at, path(), {}};
            if (const FlatAccess *allocation = allocations_.find(name)) {
                made.extents = allocation->extents;
                made.padding = is_store ? 0 : allocation->padding;
                made.is_allocated = allocation->is_allocated;
            } else if (buffers_.contains(name)) {
                for (size_t i = 0; i < buffers_.at(name).dimensions; i++) {
                    made.extents.push_back(named(field_name(name, "extent", i)));
                    made.strides.push_back(named(field_name(name, "stride", i)));
                }
            } else {
                return;
            }
            accesses_.push_back(std::move(made));
        };
        const Cond is_made = arithmetic().truth(is_on);
        is_made.is_true() ? note() : under({is_made, is_on.defined}, note);
        return scalar(at);
    }

    Value opaque(const Expr &expr, const std::vector<Value> &operands) override {
        static const std::map<std::string, const char *> fields{
            {ir::Call::buffer_get_min, "min"},
            {ir::Call::buffer_get_extent, "extent"},
            {ir::Call::buffer_get_stride, "stride"}};
        const auto *call = expr.as<ir::Call>();
        if (call != nullptr && fields.contains(call->name) && scalar(operands.at(1)).is_known()) {
            if (const std::string buffer = buffer_named_by(call->args[0]);
                !buffer.empty() && !scope().contains(buffer + ".buffer")) {
                return {{named(field_name(
                    buffer, fields.at(call->name), static_cast<size_t>(scalar(operands[1]).real())))}};
            }
        }
        return TermRun::opaque(expr, operands);
    }

    // Only a texture is still read by its coordinates.
    Value read(const ir::Call &call, const std::vector<Value> &site) override {
        return TermRun::opaque(&call, site);
    }
    Value promise(const ir::Call &call) override { return evaluate(call.args[0]); }
    void run_store(const ir::Provide & /*store*/) override {
        throw HasNoMeaning("a store was never flattened");
    }

    void run_check(const ir::AssertStmt &check) override { pass(check, evaluate(check.condition)); }

    void run_other(const Stmt &stmt) override {
        if (const auto *store = stmt.as<ir::Store>()) {
            evaluate(store->value);
            access(store->name, true, store->index, store->predicate);
            note_a_store();
        } else if (const auto *storage = stmt.as<ir::Allocate>()) {
            const ir::ScopedBinding<FlatAccess> bound(
                allocations_, storage->name,
                {.extents = scalars(values_of(storage->extents)),
                 .padding = storage->padding,
                 .is_allocated = arithmetic().truth(evaluate(storage->condition))});
            note_a_store();
            run(storage->body);
        } else if (const auto *fork = stmt.as<ir::Fork>()) {
            // Neither side waits for the other's checks.
            under({true}, [&] { run(fork->first); });
            under({true}, [&] { run(fork->rest); });
        } else {
            run_parts(stmt);
        }
    }

    const BuffersByName &buffers_;
    ir::Scope<FlatAccess> allocations_;
    std::vector<FlatAccess> accesses_;
};

} // namespace

std::vector<FlatAccess> run_flat(
    const Stmt &stmt, Unknowns &unknowns, const BuffersByName &buffers, PathId start, RunOptions options) {
    // A coordinate that is known to lie inside is multiplied by its stride here.
    options.data_can_overflow = false;
    return FlatRun(unknowns, buffers, start, options).accesses_of(stmt);
}

} // namespace boundsmith
