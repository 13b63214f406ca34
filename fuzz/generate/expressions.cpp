#include "fuzz/generate/expressions.h"

#include "rules/core/syntax.h"
#include "verifier/audit/probes.h"

#include <rapidcheck.h>

namespace boundsmith::fuzz {
namespace {

namespace ir = Halide::Internal;

// Each step of the recipe adds a node to a pool. RapidCheck shrinks a case by dropping steps.
class Builder {
public:
    void step(Draw &sampler) {
        const std::vector<const Probe *> &choices =
            sampler.pick_leaning(probes_by_name(), [](const auto &group) { return group.front()->name; });
        const Probe *probe = choices.at(sampler.below(choices.size()));
        // Most steps build on the last, so that trees grow deep.
        for (int tries = 0; tries < 20 && !pool_.empty() && !takes(*probe, from_halide(pool_.back().type()));
             tries++) {
            probe = choices.at(sampler.below(choices.size()));
        }
        std::vector<Expr> operands;
        for (const Type type : probe->signature.operands()) {
            operands.push_back(operand(type, sampler));
        }
        Expr node = probe->build(operands);
        if (sampler.one_in(5) && !ranged_.problem.variables.empty()) {
            const RangedVariable hidden =
                ranged_.problem.variables.at(sampler.below(ranged_.problem.variables.size()));
            node = ir::Let::make(hidden.name, operand(hidden.type, sampler), node);
        }
        Evaluator evaluator;
        ranged_.problem.bind(evaluator, ranged_.values);
        try {
            if ((evaluator.evaluate(node).defined && evaluator.take_finite()).is_true()) {
                pool_.push_back(node);
            }
        } catch (const std::overflow_error &) {
            // The evaluator goes on past a value that is undefined or infinite, and may then fail.
            return;
        }
    }

    ExpressionCase finish() && {
        ranged_.problem.expr = pool_.empty() ? Expr(0) : pool_.back();
        return std::move(ranged_);
    }

private:
    // So that an operator with many signatures is no more likely than one with few.
    static const std::vector<std::vector<const Probe *>> &probes_by_name() {
        static const auto grouped = [] {
            std::vector<std::vector<const Probe *>> groups;
            for (const Probe &probe : probes()) {
                // Halide prints its literals as it does those of float16, so no case file could hold one.
                if (takes(probe, types::bfloat16) || probe.signature.result == types::bfloat16) {
                    continue;
                }
                if (groups.empty() || groups.back().front()->name != probe.name) {
                    groups.emplace_back();
                }
                groups.back().push_back(&probe);
            }
            return groups;
        }();
        return grouped;
    }

    static bool takes(const Probe &probe, Type type) {
        const auto operands = probe.signature.operands();
        return std::find(operands.begin(), operands.end(), type) != operands.end();
    }

    Expr operand(Type type, Sampler &sampler) {
        for (auto earlier = pool_.rbegin(); earlier != pool_.rend(); ++earlier) {
            if (from_halide(earlier->type()) == type && !sampler.one_in(3)) {
                return *earlier;
            }
        }
        if (!pool_.empty() && sampler.one_in(4)) {
            return ir::Cast::make(to_halide(type), pool_.back());
        }
        if (sampler.one_in(4)) {
            return make_literal(type, small_or_any(type, sampler));
        }
        Expr variable = new_variable(type, sampler);
        pool_.insert(pool_.begin(), variable);
        return variable;
    }

    static Num small_or_any(Type type, Sampler &sampler) {
        return type.is_float() || sampler.one_in(2) ? sampler.number(type) : wrapped(type, sampler.below(8));
    }

    Expr declare(Type type, const Num &value) {
        const std::string name = "v" + std::to_string(ranged_.problem.variables.size());
        ranged_.problem.variables.push_back({name, type, {}, {}});
        ranged_.values[name] = value;
        return ir::Variable::make(to_halide(type), name);
    }

    Expr bound_at(Type type, const Num &value, Sampler &sampler) {
        if (sampler.one_in(8)) {
            return {};
        }
        if (sampler.one_in(2)) {
            return make_literal(type, value);
        }
        const Expr symbol = declare(type, value);
        const Range around = hull(Range::of(value), Range::of(small_or_any(type, sampler)));
        const Expr clamped = ir::Max::make(
            ir::Min::make(symbol, make_literal(type, around.hi)), make_literal(type, around.lo));
        return sampler.one_in(2) ? symbol : clamped;
    }

    Expr new_variable(Type type, Sampler &sampler) {
        const Num one_bound = small_or_any(type, sampler);
        const Range range = hull(Range::of(one_bound), Range::of(small_or_any(type, sampler)));
        const size_t position = ranged_.problem.variables.size();
        Expr variable = declare(type, sampler.inside(type, range));
        if (!sampler.one_in(6)) {
            const Expr lo = bound_at(type, range.lo, sampler);
            const Expr hi = bound_at(type, range.hi, sampler);
            RangedVariable &declared = ranged_.problem.variables[position];
            declared.lo = lo;
            declared.hi = hi;
            ranged_.scoped.push_back(declared.name);
        }
        return variable;
    }

    ExpressionCase ranged_;
    std::vector<Expr> pool_;
};

} // namespace

std::ostream &operator<<(std::ostream &stream, const ExpressionCase &ranged) {
    stream << ranged.problem.expr;
    for (const RangedVariable &variable : ranged.problem.variables) {
        stream << "\n  " << variable.name << " = " << ranged.values.at(variable.name).to_string() << " in ["
               << variable.lo << ", " << variable.hi << "]";
    }
    return stream;
}

rc::Gen<ExpressionCase> expressions(const Focus &focus) {
    const auto seeds = rc::gen::noShrink(rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<uint64_t>()));
    return rc::gen::map(
        rc::gen::scale(0.12, rc::gen::container<std::vector<uint64_t>>(seeds)),
        [focus](const std::vector<uint64_t> &recipe) {
            Builder builder;
            Draw draw(0, focus);
            for (const uint64_t seed : recipe) {
                draw.reseed(seed);
                builder.step(draw);
            }
            return std::move(builder).finish();
        });
}

ExpressionCase expression_numbered(uint64_t seed, uint64_t number, const Focus &focus) {
    const rc::Random random({seed, number, 0, 0});
    ExpressionCase tried = expressions(focus)(random, 20 + static_cast<int>(number % 61)).value();
    tried.constant_mode = number % 5 == 0;
    return tried;
}

} // namespace boundsmith::fuzz
