#include "regions/interpreter.h"

#include "regions/statement_evaluator.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;
using ir::Stmt;

struct CannotGoOn {};

class Interpreter final : public StatementEvaluator {
public:
    explicit Interpreter(const Given &given) : given_(given) {}

    Outputs outputs_of(const Stmt &stmt) && {
        run(stmt);
        return std::move(stored_);
    }

    Value evaluate(const Expr &expr) override {
        take_a_step();
        return StatementEvaluator::evaluate(expr);
    }

private:
    void take_a_step() {
        constexpr size_t most_steps = 3'000'000;
        if (++steps_ > most_steps) {
            throw CannotGoOn();
        }
    }

    static Coordinates coordinates(const std::vector<Value> &site) {
        Coordinates at;
        for (const Value &index : site) {
            at.push_back(static_cast<int64_t>(scalar(index).integer().low_bits()));
        }
        return at;
    }

    // Another value for each seed.
    static Num arbitrary(Halide::Type type, size_t seed) {
        const Type ours = from_halide(type);
        return ours.is_integer() ? wrapped(ours, seed) : Num(static_cast<double>(seed % 1024) / 4);
    }

    Value symbol(const ir::Variable &variable) override {
        const Type type = from_halide(variable.type);
        return {{type.is_opaque() ? Num(0) : value_in(given_.symbols, variable.name, type)}};
    }

    Value read(const ir::Call &call, const std::vector<Value> &site) override {
        if (call.call_type == ir::Call::Image) {
            const Type type = from_halide(call.type);
            return {
                {type.is_opaque() ? throw CannotGoOn() : given_.input(call.name, type, coordinates(site))}};
        }
        const auto &cells = stored_[call.name];
        const auto cell = cells.find(coordinates(site));
        return {{cell != cells.end() ? cell->second.at(static_cast<size_t>(call.value_index))
                                     : arbitrary(call.type, 0x5555555555555555)}};
    }

    Value branch(const ir::Call &call) override {
        const bool is_taken = is_set(evaluate(call.args[0])).is_true();
        return evaluate(
            is_taken ? call.args[1]
            : call.args.size() > 2
                ? call.args[2]
                : ir::make_zero(call.type));
    }

    Value promise(const ir::Call &call) override { return evaluate(call.args[0]); }

    // Runs are only compared, so any function of the operands will do for a call with no stated meaning.
    Value opaque(const Expr &expr, const std::vector<Value> &operands) override {
        const auto *call = expr.as<ir::Call>();
        if (call != nullptr && (call->name == ir::Call::buffer_init || call->is_intrinsic(ir::Call::undef))) {
            throw CannotGoOn();
        }
        std::string text = call != nullptr ? call->name : "";
        for (const Value &operand : operands) {
            text += " " + scalar(operand).to_string();
        }
        return {{arbitrary(expr.type(), std::hash<std::string>()(text))}};
    }

    void run_loop(const ir::For &loop) {
        const Num min = scalar(evaluate(loop.min));
        const Num end = min + scalar(evaluate(loop.extent));
        for (Num at = min; (at < end).is_true(); at = at + 1) {
            const ir::ScopedBinding<Value> bound(scope(), loop.name, {{at}});
            take_a_step();
            run(loop.body);
        }
    }

    void run_store(const ir::Provide &store) {
        if (is_set(evaluate(store.predicate)).is_true()) {
            std::vector<Num> tuple;
            std::ranges::transform(evaluate_all(store.values), std::back_inserter(tuple), scalar);
            stored_[store.name][coordinates(evaluate_all(store.args))] = std::move(tuple);
        }
    }

    void run(const Stmt &stmt) {
        if (const auto *let = stmt.as<ir::LetStmt>()) {
            under_lets(let, [&](const Stmt &body) { run(body); });
        } else if (const auto *block = stmt.as<ir::Block>()) {
            run(block->first);
            run(block->rest);
        } else if (const auto *loop = stmt.as<ir::For>()) {
            run_loop(*loop);
        } else if (const auto *store = stmt.as<ir::Provide>()) {
            run_store(*store);
        } else if (const auto *test = stmt.as<ir::IfThenElse>()) {
            run(is_set(evaluate(test->condition)).is_true() ? test->then_case : test->else_case);
        } else if (const auto *storage = stmt.as<ir::Realize>()) {
            run(storage->body);
            stored_.erase(storage->name);
        } else if (const auto *stage = stmt.as<ir::ProducerConsumer>()) {
            if (stage->is_producer && given_.forgets) {
                stored_.erase(stage->name);
            }
            run(stage->body);
        } else if (const auto *check = stmt.as<ir::AssertStmt>()) {
            is_set(evaluate(check->condition)).is_true() ? void() : throw CannotGoOn();
        } else if (const auto *hoisted = stmt.as<ir::HoistedStorage>()) {
            run(hoisted->body);
        } else if (const auto *prefetch = stmt.as<ir::Prefetch>()) {
            run(prefetch->body);
        } else if (const auto *atomic = stmt.as<ir::Atomic>()) {
            run(atomic->body);
        }
    }

    const Given &given_;
    Outputs stored_;
    size_t steps_ = 0;
};

} // namespace

std::optional<Outputs> interpret(const Stmt &stmt, const Given &given) try {
    return Interpreter(given).outputs_of(stmt);
} catch (const CannotGoOn &) {
    return std::nullopt;
} catch (const std::overflow_error &) {
    return std::nullopt;
}

} // namespace boundsmith
