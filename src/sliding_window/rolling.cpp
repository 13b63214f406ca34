#include "src/sliding_window/rolling.h"

#include "src/ir/halide_version.h"

namespace boundsmith::sliding {
namespace {

namespace ir = Halide::Internal;
using Halide::Expr;

class Roller : public ir::IRMutator {
public:
    explicit Roller(const Roll &roll) : roll_(roll) {}

private:
    using IRMutator::visit;

    std::vector<Expr> place_of(std::vector<Expr> site, const Expr &origin) const {
        site[roll_.dimension] -= origin;
        return site;
    }

    Expr visit(const ir::Call *call) override {
        if (call->call_type != ir::Call::Halide || call->name != roll_.func.name()) {
            return IRMutator::visit(call);
        }
        return make_read(roll_.func, place_of(mutate(call->args), roll_.origin), call->value_index);
    }

    ir::Stmt visit(const ir::Provide *write) override {
        if (write->name != roll_.func.name()) {
            return IRMutator::visit(write);
        }
        const Expr &point = write->args[roll_.dimension];
        std::vector<Expr> values;
        for (const Expr &value : write->values) {
            const Expr kept = make_read(
                roll_.func, place_of(write->args, roll_.last_origin), static_cast<int>(values.size()));
            values.push_back(ir::Call::make(
                value.type(), ir::Call::if_then_else, {roll_.first_new <= point, value, Halide::likely(kept)},
                ir::Call::PureIntrinsic));
        }
        if (const auto *variable = point.as<ir::Variable>()) {
            own_loop_ = variable->name;
        }
        return ir::Provide::make(write->name, values, place_of(write->args, roll_.origin), write->predicate);
    }

    // Counted from zero, it cancels the origin, and the storage is seen to have a constant size.
    ir::Stmt visit(const ir::For *loop) override {
        ir::Stmt whole = IRMutator::visit(loop);
        if (loop->name != own_loop_) {
            return whole;
        }
        const std::string place = loop->name + ".place";
        const ir::Stmt body = ir::substitute(
            loop->name, ir::Variable::make(Halide::Int(32), place) + loop->min, whole.as<ir::For>()->body);
        return make_loop(
            place, 0, extent_of(*loop), loop->for_type, loop->partition_policy, loop->device_api, body);
    }

    const Roll &roll_;
    std::string own_loop_;
};

} // namespace

ir::Stmt rolled(const ir::Stmt &body, const Roll &roll) {
    return mutated(Roller(roll), body);
}

} // namespace boundsmith::sliding
