#include "verifier/audit/tightness.h"

#include "src/bounds/expr_bounds.h"
#include "verifier/audit/probes.h"
#include "verifier/eval/claim.h"
#include "verifier/eval/sampler.h"
#include "verifier/support/parallel.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;

// The type that an operand's bounds are drawn from. An offset of extract_bits has no 8-bit form of its own.
Type drawn_as(const Probe &probe, size_t operand) {
    const Type type = probe.signature[operand];
    return probe.name == "extract_bits" && operand == 1 ? type.with_bits(8) : type;
}

// Every operand is bool or 8 bits wide, but for the wide side of a widen_right operator.
bool is_measured(const Probe &probe) {
    bool narrow = probe.is_plain && probe.signature.result.is_integer();
    for (size_t i = 0; i < probe.signature.arity(); i++) {
        const uint8_t widest = probe.name.starts_with("widen_right") && i == 0 ? 16 : 8;
        narrow = narrow && drawn_as(probe, i).is_integer() && drawn_as(probe, i).bits <= widest;
    }
    return narrow;
}

// The hull of the operator's meaning, by trying inputs. Trying stops early once the hull has reached
// `enough`, which is sound by proof, so the corners go first.
class TrueHull {
public:
    TrueHull(const Operation &operation, const std::vector<Range> &ranges, const Range &enough)
        : operation_(operation), ranges_(ranges), enough_(enough), values_(ranges.size()) {
        if (!visit(0, true)) {
            visit(0, false);
        }
    }

    std::optional<Range> found;

private:
    bool visit(size_t operand, bool only_corners) {
        if (operand == ranges_.size()) {
            return include(operation_.op->definition.meaning(operation_.signature, values_));
        }
        const Range &range = ranges_[operand];
        const Num step = only_corners ? max(range.hi - range.lo, 1) : 1;
        for (Num &value = values_[operand] = range.lo; (value <= range.hi).is_true(); value = value + step) {
            if (visit(operand + 1, only_corners)) {
                return true;
            }
        }
        return false;
    }

    bool include(const Meaning &meaning) {
        if (meaning.defined.is_false()) {
            return false;
        }
        const Range values = meaning.latitude.value_or(Range::of(meaning.value));
        found = hull(found.value_or(values), values);
        return found->contains(enough_).is_true();
    }

    const Operation &operation_;
    const std::vector<Range> &ranges_;
    Range enough_;
    std::vector<Num> values_;
};

// A missing bound is the type's limit. Nothing, if a bound is undefined.
std::optional<Range> evaluated(const HalideInterval &bounds, Type type) {
    Range range = limits(type);
    for (const bool upper : {false, true}) {
        if (upper ? bounds.has_upper_bound() : bounds.has_lower_bound()) {
            const Value bound =
                Evaluator(upper ? Latitude::highest : Latitude::lowest)
                    .evaluate(upper ? bounds.max : bounds.min);
            if (bound.defined.is_false()) {
                return std::nullopt;
            }
            (upper ? range.hi : range.lo) = bound.lanes.front();
        }
    }
    return range;
}

Tightness measure(const Probe &probe, size_t cases, uint64_t seed, double most_inputs) {
    const Expr expr = probe.on_variables();
    const Operation operation = as_operation(expr).value();
    const Type type = probe.signature.result;
    Sampler sampler(seed);
    Tightness tally{.signatures = 1};
    while (tally.cases < cases) {
        IntervalScope scope;
        std::vector<Range> ranges;
        double inputs = 1;
        for (const NamedType &operand : probe.operands()) {
            const Range &range = ranges.emplace_back(sampler.range(drawn_as(probe, ranges.size())));
            inputs *= (range.hi - range.lo + 1).real();
            scope.push(
                operand.name, {make_literal(operand.type, range.lo), make_literal(operand.type, range.hi)});
        }
        if (inputs > most_inputs) {
            continue;
        }
        const Range ours =
            evaluated(boundsmith::bounds_of_expr_in_scope(expr, scope), type).value_or(limits(type));
        // A case in which the operation is never defined has no hull, and is drawn again.
        const std::optional<Range> exact = TrueHull(operation, ranges, ours).found;
        if (!exact) {
            continue;
        }
        const std::optional<Range> stock = evaluated(ir::bounds_of_expr_in_scope(expr, scope), type);
        const bool stock_is_sound = stock && stock->contains(*exact).is_true();
        const auto one_if = [](bool counts) { return counts ? size_t{1} : 0; };
        tally +=
            {.cases = 1,
             .ours_exact = one_if(exact->contains(ours).is_true()),
             .stock_exact = one_if(stock_is_sound && exact->contains(*stock).is_true()),
             .stock_unsound = one_if(!stock_is_sound),
             .ours_looser = one_if(stock_is_sound && stock->contains(ours).is_false()),
             .ours_unsound = one_if(ours.contains(*exact).is_false())};
    }
    return tally;
}

} // namespace

void Tightness::operator+=(const Tightness &more) {
    for (const auto field :
         {&Tightness::signatures, &Tightness::cases, &Tightness::ours_exact, &Tightness::stock_exact,
          &Tightness::stock_unsound, &Tightness::ours_looser, &Tightness::ours_unsound}) {
        this->*field += more.*field;
    }
}

std::map<std::string, Tightness>
measure_tightness(size_t cases_per_signature, unsigned jobs, double most_inputs) {
    std::vector<Probe> measured;
    std::copy_if(probes().begin(), probes().end(), std::back_inserter(measured), is_measured);
    std::vector<Tightness> tallies(measured.size());
    in_parallel(measured.size(), jobs, [&](size_t i) {
        tallies[i] = measure(measured[i], cases_per_signature, i, most_inputs);
    });

    std::map<std::string, Tightness> by_operator;
    for (size_t i = 0; i < measured.size(); i++) {
        by_operator[measured[i].name] += tallies[i];
    }
    return by_operator;
}

} // namespace boundsmith
