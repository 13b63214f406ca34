#include "verifier/statements/interpreter.h"

#include "src/ir/halide_version.h"
#include "verifier/statements/statement_evaluator.h"

#include <fmt/ranges.h>

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;
using ir::Stmt;

struct CannotGoOn {};

class Interpreter final : public StatementEvaluator {
public:
    Interpreter(const Given &given, bool forgets) : given_(given), forgets_(forgets) {}

    Outputs outputs_of(const Stmt &stmt) && {
        run(stmt);
        return std::move(stored_);
    }

    Value value_of(const Expr &expr) override {
        take_a_step();
        return StatementEvaluator::value_of(expr);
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

    void run_loop(const ir::For &loop) override {
        const Num min = scalar(evaluate(loop.min));
        const Num end = min + scalar(evaluate(extent_of(loop)));
        for (Num at = min; (at < end).is_true(); at = at + 1) {
            const ir::ScopedBinding<Value> bound(scope(), loop.name, {{at}});
            take_a_step();
            run(loop.body);
        }
    }

    void run_store(const ir::Provide &store) override {
        if (is_set(evaluate(store.predicate)).is_true()) {
            std::vector<Num> tuple;
            std::ranges::transform(values_of(store.values), std::back_inserter(tuple), scalar);
            stored_[store.name][coordinates(values_of(store.args))] = std::move(tuple);
        }
    }

    void run_branches(const ir::IfThenElse &test) override {
        run(is_set(evaluate(test.condition)).is_true() ? test.then_case : test.else_case);
    }

    void run_allocation(const ir::Realize &storage) override {
        run(storage.body);
        stored_.erase(storage.name);
    }

    void run_check(const ir::AssertStmt &check) override {
        if (!is_set(evaluate(check.condition)).is_true()) {
            throw CannotGoOn();
        }
    }

    // No stored value comes of one that is known.
    void run_expr(const Expr &expr) override {
        if (!is_known(expr)) {
            evaluate(expr);
        }
    }

    bool enters(const Stmt &stmt) override {
        if (const auto *stage = stmt.as<ir::ProducerConsumer>();
            stage != nullptr && stage->is_producer && forgets_) {
            stored_.erase(stage->name);
        }
        return true;
    }

    const Given &given_;
    // Whether a Func loses what it held each time that it is produced, as it may unless it slides.
    bool forgets_;
    Outputs stored_;
    size_t steps_ = 0;
};

std::optional<Outputs> interpret(const Stmt &stmt, const Given &given, bool forgets) try {
    return Interpreter(given, forgets).outputs_of(stmt);
} catch (const CannotGoOn &) {
    return std::nullopt;
} catch (const std::overflow_error &) {
    return std::nullopt;
}

// Outside its buffer an output may be garbage.
std::string first_difference(const Outputs &plain, const Outputs &slid, const Model &sizes) {
    for (const auto &[func, cells] : plain) {
        for (const auto &[site, tuple] : cells) {
            const std::string buffer = tuple.size() > 1 ? func + ".0" : func;
            bool is_inside = true;
            for (size_t i = 0; i < site.size(); i++) {
                const Num offset = Num(site[i]) - value_in(sizes, field_name(buffer, "min", i), types::int32);
                is_inside &=
                    (offset >= 0 && offset < value_in(sizes, field_name(buffer, "extent", i), types::int32))
                        .is_true();
            }
            const bool is_stored = slid.contains(func) && slid.at(func).contains(site);
            for (size_t i = 0; is_inside && i < tuple.size(); i++) {
                const std::string got = is_stored ? slid.at(func).at(site).at(i).to_string() : "not stored";
                if (got != tuple[i].to_string()) {
                    return fmt::format("{}({}) is {} before that pass, and {} after it", func,
                                       fmt::join(site, ", "), tuple[i].to_string(), got);
                }
            }
        }
    }
    return "";
}

} // namespace

std::optional<SlidingChange> change_by_sliding(const Lowering &lowering, const Given &given) {
    std::optional<Outputs> slid = interpret(lowering.slid, given, false);
    std::optional<Outputs> plain = slid ? interpret(lowering.inferred, given, true) : std::nullopt;
    if (!slid || !plain) {
        return std::nullopt;
    }
    std::string difference = first_difference(*plain, *slid, given.symbols);
    return difference.empty()
               ? std::nullopt
               : std::optional(SlidingChange{std::move(*plain), std::move(*slid), std::move(difference)});
}

} // namespace boundsmith
