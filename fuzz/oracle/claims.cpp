#include "fuzz/oracle/claims.h"

#include "rules/operators.h"
#include "src/ir/operation.h"

#include <fmt/format.h>

namespace boundsmith::fuzz {
namespace {

namespace ir = Halide::Internal;
using Points = std::vector<Reference::Point>;

constexpr size_t largest_inlined = 600;

// Rules take different paths for each, and lowering asks in all three ways.
enum class Bounds : uint8_t { symbolic, constant, missing };

class ClaimChecker {
public:
    ClaimChecker(const PipelineCase &pipeline, const BuiltPipeline &built, Reference &reference)
        : case_(pipeline), built_(built), reference_(reference), values_(built.value_bounds()) {}

    Outcome found;

    void check(const Expr &expr, Points points, Bounds bounds) {
        if (found.is_finding() || points.empty() || expr.as<ir::Variable>() != nullptr ||
            ir::is_const(expr)) {
            return;
        }
        ir::Scope<ir::Interval> scope;
        std::map<std::string, Expr> symbols;
        for (size_t i = 0; i < points.front().size(); i++) {
            const std::string name =
                i < pure_names.size() ? pure_names.at(i) : domain_names.at(i - pure_names.size());
            const auto [least, most] =
                std::minmax_element(points.begin(), points.end(), [&](const auto &a, const auto &b) {
                    return a.at(i) < b.at(i);
                });
            symbols[name + ".min"] = least->at(i);
            symbols[name + ".max"] = most->at(i);
            scope.push(
                name,
                bounds == Bounds::symbolic
                    ? ir::Interval(index_variable(name + ".min"), index_variable(name + ".max"))
                : bounds == Bounds::constant
                    ? ir::Interval(least->at(i), most->at(i))
                    : ir::Interval::everything());
        }
        const Expr real = case_.strict_float ? Halide::strict_float(built_.real(expr)) : built_.real(expr);
        const ir::Interval claimed = ir::bounds_of_expr_in_scope(real, scope, values_);
        const std::optional<Num> lo =
            claimed.has_lower_bound() ? value_of(claimed.min, symbols) : std::nullopt;
        const std::optional<Num> hi =
            claimed.has_upper_bound() ? value_of(claimed.max, symbols) : std::nullopt;
        const auto note_size = [&](const Num &value) {
            if (breaks_abs_of_ends(expr, value)) {
                past_sign_bit_.insert(to_string(expr));
            }
        };
        note_size(hi.value_or(0));
        reference_.evaluate(expr, points, [&](const Cell &cell) {
            note_size(cell.value);
            if (!found.is_finding() && (!cell.is_loose || judges_loose)) {
                found = escape_from(lo, hi, expr, cell.value);
            }
        });
        const auto is_past = [&](const ir::Call &call) { return past_sign_bit_.contains(to_string(&call)); };
        if (found.is_finding() && has_node<ir::Call>(expr, is_past)) {
            found.assumption = assumptions::abs_of_ends.name;
        }
    }

    bool judges_loose = false;

private:
    std::optional<Num> value_of(const Expr &bound, const std::map<std::string, Expr> &symbols) {
        std::optional<Num> value;
        try {
            reference_.evaluate(ir::substitute(symbols, bound), {{}}, [&](const Cell &cell) {
                value = cell.value;
            });
        } catch (const HasNoMeaning &) {
            return std::nullopt;
        }
        return names_only_params(bound, symbols) ? value : std::nullopt;
    }

    // A boundary condition's bounds name the sizes of its input, which the reference does not model.
    static bool names_only_params(const Expr &bound, const std::map<std::string, Expr> &symbols) {
        bool is_known = true;
        for_each_node(bound, [&](const Expr &node) {
            const auto *variable = node.as<ir::Variable>();
            is_known = is_known && (variable == nullptr || !variable->param.defined() ||
                                    !variable->param.is_buffer() || symbols.contains(variable->name));
        });
        return is_known;
    }

    const PipelineCase &case_;
    const BuiltPipeline &built_;
    Reference &reference_;
    ir::FuncValueBounds values_;
    // Each abs or absd that has broken the assumption abs-of-ends.
    std::set<std::string> past_sign_bit_;
};

void check_value(ClaimChecker &checker, const FuncSpec &func, const Points &points) {
    for (size_t i = 0; i < func.values.size(); i++) {
        const Type type = from_halide(func.values[i].type());
        checker.check(read_of(Element{func.name, i}.name(), type, pure_site(func.dimensions)), points,
                      Bounds::symbolic);
    }
}

} // namespace

bool breaks_abs_of_ends(const Expr &expr, const std::optional<Num> &value) {
    const ir::Call *call = ir::Call::as_intrinsic(expr, {ir::Call::abs, ir::Call::absd});
    if (!value || call == nullptr || !from_halide(expr.type()).as_signed().overflow_is_undefined()) {
        return false;
    }
    const Num most = limits(from_halide(expr.type())).hi;
    return (*value > most / 2 && *value < most).is_true();
}

Outcome
escape_from(const std::optional<Num> &lo, const std::optional<Num> &hi, const Expr &expr, const Num &value) {
    const bool is_below = lo && (value < *lo).is_true();
    if (!is_below && !(hi && (value > *hi).is_true())) {
        return {};
    }
    constexpr double rounding = 1e-5;
    const double passed = (is_below ? lo : hi).value().real();
    const bool is_rounding =
        value.is_real() && !operator_name(expr).starts_with("strict_") &&
        std::abs(value.real() - passed) <= rounding * std::max(std::abs(passed), 1.0);
    const std::string name = operator_name(expr);
    const std::string_view assumption =
        is_rounding ? assumptions::floats_as_reals.name
        : breaks_abs_of_ends(expr, value)
            ? assumptions::abs_of_ends.name
            : "";
    return {Symptom::outside_interval, name,
            fmt::format("{} is {}, outside the claimed {}", to_string(expr), value.to_string(),
                        to_string(Counterexample::Bounds{lo, hi})),
            std::string(assumption)};
}

Outcome check_func_values(const PipelineCase &pipeline, const BuiltPipeline &built, Reference &reference) {
    ClaimChecker checker(pipeline, built, reference);
    for (size_t i = 0; i + 1 < pipeline.funcs.size(); i++) {
        check_value(checker, pipeline.funcs[i], reference.points_of(i, 0));
    }
    return checker.found;
}

Outcome check_every_part(const PipelineCase &pipeline, const BuiltPipeline &built, Reference &reference) {
    ClaimChecker checker(pipeline, built, reference);
    checker.judges_loose = true;
    for (size_t i = 0; i < pipeline.funcs.size(); i++) {
        const FuncSpec &func = pipeline.funcs[i];
        size_t stage = 0;
        const auto check_parts = [&](Expr whole) {
            for (size_t earlier = i; earlier-- > 0;) {
                const FuncSpec &producer = pipeline.funcs[earlier];
                const Expr inlined = pipeline.is_inlined(producer) ? with_inlined(whole, producer) : whole;
                whole = is_no_larger_than(inlined, largest_inlined) ? inlined : whole;
            }
            innermost_wrong_part(whole, [&](const Expr &part) {
                for (const Bounds bounds : {Bounds::symbolic, Bounds::constant, Bounds::missing}) {
                    checker.check(part, reference.points_of(i, stage), bounds);
                }
                return checker.found.is_finding();
            });
        };
        std::for_each(func.values.begin(), func.values.end(), check_parts);
        for (const Update &update : func.updates) {
            stage++;
            for_each_expr_of(update, check_parts);
        }
        check_value(checker, func, reference.points_of(i, 0));
    }
    return checker.found;
}

} // namespace boundsmith::fuzz
