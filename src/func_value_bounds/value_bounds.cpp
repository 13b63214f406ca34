#include "src/func_value_bounds/value_bounds.h"

#include "rules/boxes.h"
#include "rules/func_values.h"
#include "src/bounds/doubts.h"
#include "src/bounds/expr_bounds.h"
#include "src/bounds/func_definition.h"
#include "src/bounds/leaves.h"
#include "src/func_value_bounds/inlined_definition.h"
#include "src/func_value_bounds/stage_values.h"
#include "src/func_value_bounds/steering_funcs.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;

// An ordinary entry may mention Params, and so grow along a chain as a summary does.
constexpr size_t largest_entry = 4096;
constexpr size_t largest_left_to_grow = 8;

bool mentions_arguments(const Expr &bound, size_t count) {
    ir::Scope<> arguments;
    for (size_t i = 0; i < count; i++) {
        arguments.push(argument_name(i));
    }
    return ir::expr_uses_vars(bound, arguments);
}

bool fits(const HalideInterval &bounds, size_t budget) {
    return is_no_larger_than(bounds.min, budget) && is_no_larger_than(bounds.max, budget);
}

// Halide's simplifier subtracts one bound from the other, and refuses a program in which constants overflow.
bool has_a_great_offset(const HalideInterval &bounds) {
    const auto is_great = [](const ir::IntImm &literal) {
        return literal.type.bits() == 32 && std::abs(literal.value) >= int64_t{1} << 30;
    };
    return !bounds.is_single_point() && has_node<ir::IntImm>(bounds.min, is_great) &&
           has_node<ir::IntImm>(bounds.max, is_great);
}

HalideInterval simplified_bounds(const Deduced &bounds, Halide::Type type) {
    return to_halide(*bounds.simplified().unified(), type);
}

IntervalScope any_region(size_t argument_count) {
    std::vector<std::string> names;
    names.reserve(argument_count);
    for (size_t i = 0; i < argument_count; i++) {
        names.push_back(argument_name(i));
    }
    return any_region_of(names);
}

// At one site a summary is its own bound, and shows no doubt.
Sources doubts_over_a_region(const HalideInterval &summary, size_t argument_count) {
    const IntervalScope region = any_region(argument_count);
    Walker walker(region, ir::empty_func_value_bounds());
    Sources doubts = 0;
    for (const Expr &bound : {summary.min, summary.max}) {
        doubts |= bound.type().is_handle() ? 0 : walker.bound(bound).sources & sources::hope;
    }
    return doubts;
}

// Whether two summaries give the same bounds over any region. The simplifier's cancelling can tighten them.
bool bound_alike(const HalideInterval &a, const HalideInterval &b, size_t argument_count) {
    const IntervalScope region = any_region(argument_count);
    const auto over_region = [&](const HalideInterval &summary) {
        const HalideInterval lower = boundsmith::bounds_of_expr_in_scope(summary.min, region);
        const HalideInterval upper =
            summary.max.same_as(summary.min)
                ? lower
                : boundsmith::bounds_of_expr_in_scope(summary.max, region);
        return HalideInterval(ir::simplify(lower.min), ir::simplify(upper.max));
    };
    const HalideInterval first = over_region(a);
    const HalideInterval second = over_region(b);
    return ir::equal(first.min, second.min) && ir::equal(first.max, second.max);
}

HalideInterval entry_for(const Deduced &bounds, Halide::Type type) {
    if (bounds->type.is_opaque()) {
        return to_halide(*bounds, type);
    }
    const HalideInterval entry = simplified_bounds(bounds, type);
    return fits(entry, largest_entry)
               ? entry
               : to_halide(*Deduced::by(values::fall_back, bounds->type, bounds), type);
}

// Stock has no summaries, and no bounds for a Func with updates. Where ours rest on a doubt, a clamp to them
// could change a value that stock leaves alone, so they are withheld unless an access has no other bound.
class FuncBounder {
public:
    FuncBounder(const ir::Function &func, FuncValueBounds &table, bool is_needed)
        : func_(func), table_(table), choice_(value_bounds_of(func)),
          is_wary_(!is_needed && choice_ != ValueBounds::transparent) {}

    // Whether it withheld anything.
    bool run(bool is_wanted) {
        const bool is_bounded =
            is_wanted && func_.has_pure_definition() && !func_.has_extern_definition() &&
            (func_.is_pure() || choice_ != ValueBounds::opaque);
        if (!is_bounded) {
            for (size_t i = 0; i < func_.output_types().size(); i++) {
                enter(i, unknown(i));
            }
            return false;
        }
        // Most Funcs hold pixels, whose bounds have nothing to do with the arguments. One walk serves those.
        const bool is_followed = choice_ != ValueBounds::opaque;
        const std::vector<Bounded> values = bound_stages(func_, is_followed, table_);
        std::optional<std::vector<Bounded>> anywhere;
        for (size_t i = 0; i < values.size(); i++) {
            if (!func_.is_pure() && withholds(values[i], sources::doubts)) {
                entries_.push_back(unknown(i));
            } else if (is_followed && (summarize_as_written(i, values[i]) || summarize(i, values[i]))) {
                anywhere = anywhere ? anywhere : bound_stages(func_, false, table_);
                entries_.push_back(anywhere->at(i));
                Sources &from = entries_.back().sources;
                if (!summaries_.empty() && summaries_.back().first == i) {
                    from = (from & ~sources::doubts) |
                           doubts_over_a_region(summaries_.back().second, func_.args().size());
                }
                from |= values[i].sources;
            } else {
                entries_.push_back(values[i]);
            }
        }
        for (size_t i = 0; i < values.size(); i++) {
            enter(i, entries_[i]);
        }
        for (const auto &[element, summary] : summaries_) {
            add_note(table_, Note::summary, func_.name(), element, summary);
        }
        return has_withheld_;
    }

private:
    Bounded unknown(size_t element) const {
        return {unknown_interval(from_halide(func_.output_types()[element]))};
    }

    bool withholds(const Bounded &value, Sources doubts) {
        const bool does = is_wary_ && (value.sources & doubts) != 0 && !says_nothing(*value.interval);
        has_withheld_ |= does;
        return does;
    }

    // A cast that wraps for some arguments has no bounds that hold for all. Where an access needs them, the
    // definition itself is bounded at each call.
    bool summarize_as_written(size_t element, const Bounded &value) {
        const bool is_lost_at_a_cast =
            value.lost_at != nullptr && value.interval->type.is_integer() && func_.is_pure() &&
            Expr(value.lost_at).as<ir::Cast>() != nullptr && (value.sources & sources::doubts) == 0;
        has_withheld_ |= is_lost_at_a_cast && is_wary_;
        const Expr definition =
            is_lost_at_a_cast && !is_wary_
                ? inlined_definition(func_, element, settings().value_budget)
                : Expr();
        if (definition.defined()) {
            summaries_.emplace_back(element, HalideInterval::single_point(definition));
        }
        return definition.defined();
    }

    // False if the bounds do not depend on the arguments. Within the budget a summary keeps the bounds
    // that inlining would give, so it is simplified only where that leaves them alone.
    bool summarize(size_t element, const Bounded &value) {
        const Halide::Type type = func_.output_types()[element];
        if (value.interval->is_constant().is_true() || (value.sources & sources::func_arguments) == 0) {
            return false;
        }
        HalideInterval bounds = to_halide(*value.interval, type);
        if (!mentions_arguments(bounds.min, func_.args().size()) &&
            !mentions_arguments(bounds.max, func_.args().size())) {
            return false;
        }
        if (value.interval->type.is_opaque() || withholds(value, sources::users_word | sources::changeable)) {
            return true;
        }
        if (is_wary_ && has_a_great_offset(bounds)) {
            has_withheld_ = true;
            return true;
        }
        const size_t budget = settings().value_budget;
        const bool may_grow =
            (value.sources & sources::func_values) != 0 && value.interval->type.is_integer() &&
            !fits(bounds, largest_left_to_grow);
        if (may_grow || !fits(bounds, budget)) {
            const HalideInterval simple = simplified_bounds(value.interval, type);
            bounds =
                !fits(bounds, budget) || bound_alike(bounds, simple, func_.args().size()) ? simple : bounds;
        }
        if (choice_ == ValueBounds::transparent || fits(bounds, budget)) {
            summaries_.emplace_back(element, bounds);
        } else {
            add_note(table_, Note::cut, func_.name(), element);
        }
        return true;
    }

    void enter(size_t element, const Bounded &value) {
        table_.insert_or_assign({func_.name(), static_cast<int>(element)},
                                entry_for(value.interval, func_.output_types()[element]));
        note_doubts(table_, func_.name(), element, value.sources & sources::doubts);
        if ((value.sources & sources::func_values) != 0) {
            add_note(table_, Note::leans_on_reads, func_.name(), element);
        }
    }

    const ir::Function &func_;
    FuncValueBounds &table_;
    ValueBounds choice_;
    bool is_wary_;
    bool has_withheld_ = false;
    // Held back until the end, since an update's reads of its own Func must not see them.
    std::vector<Bounded> entries_;
    std::vector<std::pair<size_t, HalideInterval>> summaries_;
};

} // namespace

FuncValueBounds compute_function_value_bounds(
    const std::vector<std::string> &order, const FuncsByName &funcs, bool is_for_lowering) {
    const std::set<std::string> steering =
        is_for_lowering ? funcs_behind_accesses(funcs) : std::set<std::string>();
    std::set<std::string> withheld;
    const auto table_granting = [&](const std::set<std::string> &needed) {
        FuncValueBounds table;
        for (const std::string &name : order) {
            if (FuncBounder(funcs.at(name), table, needed.contains(name))
                    .run(!is_for_lowering || steering.contains(name))) {
                withheld.insert(name);
            }
        }
        return table;
    };
    FuncValueBounds wary = table_granting({});
    if (withheld.empty()) {
        return wary;
    }
    const std::set<std::string> needed = funcs_behind_unbounded_accesses(funcs, wary);
    const auto is_needed = [&](const std::string &name) { return needed.contains(name); };
    return std::any_of(withheld.begin(), withheld.end(), is_needed) ? table_granting(needed) : wary;
}

} // namespace boundsmith
