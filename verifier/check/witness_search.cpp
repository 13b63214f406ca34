#include "verifier/check/witness_search.h"

#include "src/ir/children.h"
#include "verifier/eval/sampler.h"
#include "verifier/smt/query.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;
using Role = StatedClaim::Role;

constexpr int large_size = 1 << 20;

// Nothing, if some interval turns out to be empty or some condition false.
std::optional<Model> random_point(const StatedClaim &stated, int size, Sampler &sampler) {
    Evaluator evaluator;
    Model point;
    for (size_t i = 0; i < stated.roles.size(); i++) {
        const RangedVariable &variable = stated.claim.problem.variables[i];
        const bool is_size = variable.type == types::int32 && stated.roles[i] != Role::read;
        Range range = variable.type.is_float() ? Range{-1e3, 1e3} : limits(variable.type);
        range.lo = variable.lo.defined() ? evaluator.evaluate(variable.lo).lanes.at(0) : range.lo;
        range.hi = variable.hi.defined() ? evaluator.evaluate(variable.hi).lanes.at(0) : range.hi;
        if (!(range.lo <= range.hi).is_true()) {
            return std::nullopt;
        }
        const Num usual =
            Num(sampler.below(static_cast<uint64_t>(size))) - (sampler.one_in(4) ? size / 4 : 0);
        const bool is_free = is_size && (!variable.lo.defined() || !variable.hi.defined());
        point[variable.name] =
            is_free ? clamp(usual, range.lo, range.hi) : sampler.inside(variable.type, range);
        evaluator.bind(variable.name, point[variable.name]);
    }
    return point;
}

bool are_defined(const ir::Interval &bounds, const Claim &claim, const Model &point) {
    Evaluator evaluator;
    claim.problem.bind(evaluator, point);
    return Claim{claim.problem, bounds}.bounds_are_defined(evaluator).is_true();
}

std::optional<Model>
try_a_point(const StatedClaim &stated, const Claim &wrapping, int size, Sampler &sampler) try {
    const std::optional<Model> point = random_point(stated, size, sampler);
    // A product that overflows in the other engine's bounds too is one that both take to be affine.
    const bool escapes =
        point && wrapping.is_escaped_at(*point) &&
        (stated.claim.is_escaped_at(*point) ||
         (are_defined(stated.other, stated.claim, *point) &&
          !ir::equal(stated.other.max, stated.claim.bounds.max)));
    return escapes ? point : std::nullopt;
} catch (const std::overflow_error &) {
    // The evaluator goes on past a float that is not finite, and may then fail.
    return std::nullopt;
}

// Z3 takes floats for reals and is slow on products, so plain tries come first.
std::optional<Model> sampled_witness(const StatedClaim &stated, std::initializer_list<int> sizes) {
    const Claim wrapping{stated.claim.problem, with_wrapping_products(stated.claim.bounds)};
    const size_t tries = std::clamp<size_t>(1200 / (stated.roles.size() + 1), 4, 100);
    Sampler sampler(1);
    for (const int size : sizes) {
        for (size_t i = 0; i < tries; i++) {
            if (std::optional<Model> point = try_a_point(stated, wrapping, size, sampler)) {
                return point;
            }
        }
    }
    return std::nullopt;
}

// On products of reals, Z3 answers soon or never.
Solver suited_to(const StatedClaim &stated, Solver solver) {
    const auto is_from_floats = [](const Expr &expr) {
        return expr.defined() &&
               has_node<ir::Cast>(expr, [](const ir::Cast &cast) { return cast.value.type().is_float(); });
    };
    const bool has_floats =
        std::ranges::any_of(
            std::array{stated.claim.problem.expr, stated.claim.bounds.min, stated.claim.bounds.max},
            is_from_floats) ||
        std::ranges::any_of(stated.claim.problem.variables, [&](const RangedVariable &variable) {
            return is_from_floats(variable.lo) || is_from_floats(variable.hi);
        });
    return {solver.cache, has_floats ? std::max(solver.resources / 20, 20U) : solver.resources};
}

} // namespace

Search sample_for_witness(const StatedClaim &stated) {
    std::optional<Model> point = sampled_witness(stated, {4, 24, 600});
    return point ? Search{Answer::sat, std::move(*point)} : Search();
}

Search find_witness(const StatedClaim &stated, Solver given) {
    if (Search sampled = sample_for_witness(stated); sampled.answer == Answer::sat) {
        return sampled;
    }
    const Solver solver = suited_to(stated, given);
    const Search any = find_escape({&stated.claim, 1}, solver.cache, solver.resources);
    if (any.answer == Answer::sat) {
        const Claim ordinary = stated.limited_to(ordinary_size);
        const Search small = find_escape({&ordinary, 1}, solver.cache, solver.resources);
        return small.answer == Answer::sat ? small : any;
    }
    const ir::Interval wrapping = with_wrapping_products(stated.claim.bounds);
    const bool may_wrap =
        !wrapping.min.same_as(stated.claim.bounds.min) || !wrapping.max.same_as(stated.claim.bounds.max);
    std::optional<Model> point =
        may_wrap || any.answer == Answer::unknown
            ? sampled_witness(stated, {1 << 16, 1 << 17, large_size})
            : std::nullopt;
    return point ? Search{Answer::sat, std::move(*point)} : any;
}

Answer
can_be_wider(const StatedClaim &stated, const ir::Interval &outer, const ir::Interval &inner, Solver solver) {
    if ((inner.has_lower_bound() && !outer.has_lower_bound()) ||
        (inner.has_upper_bound() && !outer.has_upper_bound())) {
        return Answer::sat;
    }
    // Either bound of the outer interval is a value that the inner one should hold.
    std::vector<Claim> claims;
    if (inner.has_lower_bound()) {
        claims.push_back({{outer.min, stated.limited_to(large_size).problem.variables},
                          {inner.min, ir::Interval::pos_inf()}});
    }
    if (inner.has_upper_bound()) {
        claims.push_back({{outer.max, stated.limited_to(large_size).problem.variables},
                          {ir::Interval::neg_inf(), inner.max}});
    }
    return find_escape(claims, solver.cache, suited_to(stated, solver).resources).answer;
}

std::string as_smtlib(const Claim &claim) {
    TermGraph graph;
    Model terms;
    Evaluator evaluator(Latitude::typical, &graph);
    claim.problem.bind_unknowns(evaluator, graph, terms);
    const Cond escaped = claim.is_escaped(evaluator);
    const bool has_bits = mentions(graph, escaped, [](const Term &term) {
        return term.op == Op::bit_and || term.op == Op::bit_or || term.op == Op::bit_xor ||
               term.op == Op::pow2;
    });
    const bool has_reals = mentions(graph, escaped, [](const Term &term) { return term.sort == Sort::real; });
    return make_query(
               graph, escaped,
               {has_bits && !has_reals ? Theory::bit_vectors : Theory::arithmetic, Detail::full, false})
        .text;
}

} // namespace boundsmith
