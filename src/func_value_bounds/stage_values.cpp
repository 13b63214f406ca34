// An update is bounded by induction: bounds that hold before it, and that one step of it keeps, hold after.
#include "src/func_value_bounds/stage_values.h"

#include "rules/boxes.h"
#include "rules/func_values.h"
#include "rules/narrowing.h"
#include "rules/operators.h"
#include "src/bounds/compound_nodes.h"
#include "src/bounds/doubts.h"
#include "src/bounds/expr_bounds.h"
#include "src/bounds/func_definition.h"
#include "src/bounds/leaves.h"
#include "src/boxes/box_algebra.h"

#include <numeric>

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;
using Values = std::vector<Bounded>;

Bounded either_of(const Bounded &a, const Bounded &b) {
    const Type type = a.interval->type;
    return {.interval =
                type.is_opaque() ? any_value_of(type) : Deduced::by(box::hull, type, a.interval, b.interval),
            .sources = a.sources | b.sources};
}

Values bound_definition(const ir::Definition &definition, Walker &walker, Place place) {
    Values values;
    for (const Expr &value : definition.values()) {
        values.push_back(walker.bound(value, place));
    }
    for (auto special = definition.specializations().rbegin(); special != definition.specializations().rend();
         ++special) {
        const Deduced condition = walker.bound(special->condition, place).interval;
        const Values there = bound_definition(special->definition, walker, place);
        for (size_t i = 0; i < values.size(); i++) {
            Deduced &value = values[i].interval;
            if (!ir::graph_equal(definition.values()[i], special->definition.values()[i]) ||
                !special->definition.specializations().empty()) {
                value = value->type.is_opaque()
                            ? any_value_of(value->type)
                            : Deduced::by(values::merge, value->type, condition, there[i].interval, value);
                values[i].sources |= there[i].sources;
            }
        }
    }
    return values;
}

class Update {
public:
    Update(const ir::Function &func, const ir::Definition &definition, bool followed,
           const FuncValueBounds &func_bounds)
        : func_(func), definition_(definition), followed_(followed), func_bounds_(func_bounds) {}

    // What every site holds at every moment of the update, given what it held before.
    Values throughout(const Values &before) const {
        std::vector<bool> is_sum(before.size());
        Values claim = step(before);
        for (size_t i = 0; i < claim.size(); i++) {
            const std::optional<Bounded> sum = summed(i, before[i], false);
            is_sum[i] = sum.has_value();
            claim[i] = sum ? *sum : either_of(before[i], claim[i]);
        }
        // With no domain it takes one step. Otherwise each round drops a bound, or is nearly the last.
        while (!definition_.schedule().rvars().empty()) {
            const Values next = step(claim);
            bool is_kept = true;
            for (size_t i = 0; i < claim.size(); i++) {
                is_kept = (is_sum[i] || keep_what_holds(claim[i], next[i])) && is_kept;
            }
            if (is_kept) {
                break;
            }
        }
        return claim;
    }

    // What every site holds at the end: the result of a last step, if each is sure to get one.
    Values afterwards(const Values &before, const Values &meanwhile) const {
        if (!steps_everywhere()) {
            return meanwhile;
        }
        Values last = step(definition_.schedule().rvars().empty() ? before : meanwhile);
        for (size_t i = 0; i < last.size(); i++) {
            last[i] = summed(i, before[i], true).value_or(last[i]);
        }
        return last;
    }

private:
    template <class Use>
    auto walking(const Values &own, Use use) const {
        Walker walker(IntervalScope::empty_scope(), func_bounds_);
        const Environment::Frame frame(walker.environment());
        Place place = bind_arguments(func_, followed_, walker);
        for (size_t i = 0; i < own.size(); i++) {
            walker.suppose(func_.name(), static_cast<int>(i), own[i]);
        }
        for (const ir::ReductionVariable &rvar : definition_.schedule().rvars()) {
            const Deduced first = walker.bound(rvar.min).interval;
            const Deduced range = Deduced::by(
                loop::counted, types::int32, first, walker.bound(rvar.extent).interval,
                any_value_of(types::int32));
            walker.bind(rvar.var, {range}, place);
        }
        Guard predicate{definition_.predicate(), true, place};
        return use(walker, Walker::under(predicate));
    }

    Values step(const Values &own) const {
        Values next = walking(own, [&](Walker &walker, Place place) {
            return bound_definition(definition_, walker, place);
        });
        for (Bounded &value : next) {
            value.sources |=
                std::accumulate(own.begin(), own.end(), Sources{0}, [](Sources all, const Bounded &one) {
                    // A doubt reaches only the elements that use it.
                    return all | (one.sources & ~sources::doubts);
                });
        }
        return next;
    }

    // Drops each bound of the claim that a step can pass. True if there is none.
    static bool keep_what_holds(Bounded &claim, const Bounded &next) {
        const Type type = claim.interval->type;
        const auto holds = [&](bool lower) {
            const Interval &claimed = *claim.interval;
            const Bound none = Bound::missing(type);
            const Interval one_bound{
                type, lower ? claimed.lo : none, lower ? none : claimed.hi, anything(type)};
            return !(lower ? claimed.lo : claimed.hi).present.is_true() ||
                   (!type.is_opaque() && provably_contains(one_bound, *next.interval));
        };
        const bool lower_holds = holds(true);
        const bool upper_holds = holds(false);
        // Only the bounds were checked, so the range must come from them alone.
        const Deduced checked = claim.interval.with_only(lower_holds, upper_holds);
        const bool is_unchanged =
            lower_holds && upper_holds &&
            (type.is_opaque() || claim.interval->range.contains(checked->range).is_true());
        claim = {.interval = checked, .sources = claim.sources | next.sources};
        return is_unchanged;
    }

    // The number of steps, if that is a constant.
    std::optional<int64_t> step_count() const {
        int64_t count = 1;
        for (const ir::ReductionVariable &rvar : definition_.schedule().rvars()) {
            const std::optional<int64_t> extent = ir::as_const_int(ir::simplify(rvar.extent));
            if (!extent || *extent < 1 || __builtin_mul_overflow(count, *extent, &count)) {
                return std::nullopt;
            }
        }
        return count;
    }

    bool steps_everywhere() const {
        bool everywhere =
            ir::is_const_one(definition_.predicate()) && !definition_.schedule().allow_race_conditions();
        for (size_t i = 0; i < func_.args().size(); i++) {
            const auto *variable = definition_.args()[i].as<ir::Variable>();
            everywhere = everywhere && variable != nullptr && variable->name == func_.args()[i];
        }
        for (const ir::ReductionVariable &rvar : definition_.schedule().rvars()) {
            everywhere = everywhere && ir::can_prove(rvar.extent > 0);
        }
        return everywhere && !has_call(definition_.values().front(), [](const ir::Call &call) {
                   return call.is_intrinsic(ir::Call::undef);
               });
    }

    // For `f(site) += term` or `-= term`, where the term does not read f.
    std::optional<Bounded> summed(size_t element, const Bounded &before, bool every_step_adds) const {
        const Type type = before.interval->type;
        std::vector<const ir::Let *> lets;
        Expr sum = definition_.values()[element];
        for (; sum.as<ir::Let>() != nullptr; sum = lets.back()->body) {
            lets.push_back(sum.as<ir::Let>());
        }
        const bool subtracts = sum.as<ir::Sub>() != nullptr;
        std::vector<Expr> terms =
            subtracts || sum.as<ir::Add>() != nullptr ? children_of(sum) : std::vector<Expr>();
        const auto is_own_site = [&](const Expr &term) {
            const auto *call = term.as<ir::Call>();
            return call != nullptr && call->name == func_.name() &&
                   std::cmp_equal(call->value_index, element) &&
                   std::equal(call->args.begin(), call->args.end(), definition_.args().begin(),
                              [](const Expr &a, const Expr &b) { return ir::graph_equal(a, b); });
        };
        if (!terms.empty() && !subtracts && is_own_site(terms[1])) {
            std::swap(terms[0], terms[1]);
        }
        if (terms.empty() || !is_own_site(terms[0]) || type.is_opaque() || type.is_bool()) {
            return std::nullopt;
        }
        Expr term = terms[1];
        for (auto let = lets.rbegin(); let != lets.rend(); ++let) {
            term = ir::Let::make((*let)->name, (*let)->value, term);
        }
        const std::optional<int64_t> count = step_count();
        if (!count || has_call(term, [&](const ir::Call &call) { return call.name == func_.name(); })) {
            return std::nullopt;
        }
        const Bounded each =
            walking({}, [&](Walker &walker, Place place) { return walker.bound(term, place); });
        const Deduced adds = any_value_in(types::boolean, {every_step_adds ? 1 : 0, 1});
        const Deduced nothing = literal_interval(ir::make_zero(to_halide(type)));
        // The greatest sum may overflow where no real one does.
        const Deduced one =
            type.overflow_is_undefined() ? each.interval.adjusted(narrow::saturating) : each.interval;
        const Deduced total =
            reduced(ops::add, Deduced::by(values::maybe_add, type, adds, nothing, one), *count);
        Bounded result{Deduced::by(subtracts ? ops::sub : ops::add, type, before.interval, total)};
        result.sources = before.sources | each.sources | doubts_of_sum(*result.interval);
        return result;
    }

    const ir::Function &func_;
    const ir::Definition &definition_;
    bool followed_;
    const FuncValueBounds &func_bounds_;
};

// Whether a Func's own value can reach an index or a condition of its updates. Halide then needs bounds
// that hold at every moment, and there is one entry for all uses.
bool steers_by(const Expr &expr, const std::string &func) {
    const auto is_own = [&](const ir::Call &call) { return call.name == func; };
    const auto *call = expr.as<ir::Call>();
    const auto *let = expr.as<ir::Let>();
    if (let != nullptr) {
        return has_call(let->value, is_own) || steers_by(let->body, func);
    }
    const std::vector<Expr> children = children_of(expr);
    const bool is_arithmetic =
        expr.as<ir::Select>() == nullptr &&
        (call == nullptr || (as_operation(expr) && !call->is_intrinsic(ir::Call::if_then_else)));
    return std::any_of(children.begin(), children.end(), [&](const Expr &child) {
        return is_arithmetic ? steers_by(child, func) : has_call(child, is_own);
    });
}

bool steers_by_itself(const ir::Function &func) {
    const auto is_own = [&](const ir::Call &call) { return call.name == func.name(); };
    bool steers = false;
    for (const ir::Definition &update : func.updates()) {
        steers = steers || has_call(update.predicate(), is_own);
        for (const Expr &argument : update.args()) {
            steers = steers || has_call(argument, is_own);
        }
        for (const Expr &value : update.values()) {
            steers = steers || steers_by(value, func.name());
        }
    }
    return steers;
}

Values bound_pure_stage(const ir::Function &func, bool followed, const FuncValueBounds &func_bounds) {
    Walker walker(IntervalScope::empty_scope(), func_bounds);
    const Environment::Frame frame(walker.environment());
    return bound_definition(func.definition(), walker, bind_arguments(func, followed, walker));
}

} // namespace

Values bound_stages(const ir::Function &func, bool followed, const FuncValueBounds &func_bounds) {
    Values values = bound_pure_stage(func, followed, func_bounds);
    const bool needs_every_moment = steers_by_itself(func);
    for (const ir::Definition &definition : func.updates()) {
        std::optional<Values> after;
        for_each_variant(definition, [&](const ir::Definition &variant) {
            const Update update(func, variant, followed, func_bounds);
            const Values meanwhile = update.throughout(values);
            const Values here = needs_every_moment ? meanwhile : update.afterwards(values, meanwhile);
            after = after.value_or(here);
            std::transform(here.begin(), here.end(), after->begin(), after->begin(), either_of);
        });
        values = std::move(after).value();
    }
    return values;
}

} // namespace boundsmith
