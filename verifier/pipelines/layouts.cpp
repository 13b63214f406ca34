#include "verifier/pipelines/layouts.h"

#include "verifier/smt/refinement.h"

namespace boundsmith {
namespace {

// A shuffle chooses between whole indices.
Cond in_each_case(const TermGraph &graph, TermId index, const std::function<Cond(TermId)> &holds,
                  int levels = 64) {
    // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): the graph grows below.
    const Term term = graph[index];
    if (term.op != Op::choose || levels == 0) {
        return holds(index);
    }
    const Cond test = Cond::from_term(term.operands[0]);
    return implies(test, in_each_case(graph, term.operands[1], holds, levels - 1)) &&
           implies(!test, in_each_case(graph, term.operands[2], holds, levels - 1));
}

} // namespace

Limits addresses_of(const FlatAccess &access) {
    Num elements = 1;
    for (const Num &extent : access.extents) {
        elements = elements * extent;
    }
    return {0, elements - 1 + access.padding};
}

Cond Layouts::is_inside(const FlatAccess &access, Guess guess) {
    const TermGraph &graph = unknowns_.graph;
    const TermId whole = access.index.lanes.at(0).term();
    Cond holds = access.is_allocated;
    if (guess == Guess::own_strides) {
        return holds &&
               in_each_case(graph, whole, [&](TermId index) { return has_its_own_strides(index, access); });
    }
    std::vector<Axis> axes = axes_of(access, holds);
    Limits span{0, access.padding};
    std::erase_if(axes, [&](const Axis &axis) {
        if (axis.stride.is_constant()) {
            const Num reach = ((axis.extent - Polynomial(1)) * axis.stride).value(graph);
            Num &end = (axis.stride.value(graph) < 0).is_true() ? span.lo : span.hi;
            end = end + reach;
            holds = holds && axis.extent.value(graph) > 0;
        }
        return axis.stride.is_constant();
    });
    return holds && in_each_case(graph, whole, [&](TermId index) {
               return decomposes(polynomials_.of(index), axes, span, guess);
           });
}

// Constraints and specializations put another term in place of a field. These are facts on the path.
const std::map<TermId, TermId> &Layouts::equalities_on(PathId path) {
    const auto [entry, is_new] = equalities_.try_emplace(path);
    if (!is_new || path == 0) {
        return entry->second;
    }
    entry->second = equalities_on(unknowns_.before(path));
    for (const TermId part : conjuncts_of(unknowns_.graph, unknowns_.last_fact(path).holds)) {
        const Term &term = unknowns_.graph[part];
        for (size_t i = 0; term.op == Op::equal && i < 2; i++) {
            if (unknowns_.graph[term.operands[i]].op == Op::variable) {
                entry->second[term.operands[i]] = term.operands[1 - i];
                break;
            }
        }
    }
    return entry->second;
}

std::vector<Layouts::Axis> Layouts::axes_of(const FlatAccess &access, Cond &holds) {
    const auto pinned = [&](const Num &field) {
        const auto &equalities = equalities_on(access.path);
        TermId term = field.term();
        for (int steps = 0; steps < 2 && equalities.contains(term); steps++) {
            term = equalities.at(term);
        }
        return polynomials_.of(term);
    };
    std::vector<Axis> axes;
    Polynomial dense(1);
    for (size_t i = 0; i < access.extents.size(); i++) {
        const Polynomial stride = access.strides.empty() ? dense : pinned(access.strides[i]);
        const Axis axis{pinned(access.extents[i]), stride, stride == dense};
        dense = axis.stride * axis.extent;
        // Halide multiplies a constant extent out.
        if (!axes.empty() && axes.back().extent.is_constant() &&
            axes.back().stride * axes.back().extent == axis.stride) {
            holds = holds && axes.back().extent.value(unknowns_.graph) > 0;
            axes.back().extent = axes.back().extent * axis.extent;
        } else {
            axes.push_back(axis);
        }
    }
    return axes;
}

Cond Layouts::decomposes(const Polynomial &index, std::span<const Axis> axes, const Limits &span,
                         Guess guess) {
    if (axes.empty()) {
        return span.contains(index.value(unknowns_.graph));
    }
    const Axis &axis = axes.back();
    const auto [coordinate, rest] = index.divided_by(axis.stride);
    Cond any = false;
    for (const int off : guess == Guess::one_off && axis.is_dense ? std::vector{0, -1, 1} : std::vector{0}) {
        const Num at = (coordinate + Polynomial(off)).value(unknowns_.graph);
        any = any ||
              (at >= 0 && at < axis.extent.value(unknowns_.graph) &&
               decomposes(rest - axis.stride * Polynomial(off), axes.first(axes.size() - 1), span, guess));
    }
    return any;
}

// Any factor of a product in the index may be a stride.
Cond Layouts::has_its_own_strides(TermId index, const FlatAccess &access) {
    constexpr size_t most_strides = 4;
    const TermGraph &graph = unknowns_.graph;
    std::vector<Polynomial> strides;
    std::set<TermId> seen;
    for (std::vector waiting{index}; !waiting.empty();) {
        const Term &term = graph[waiting.back()];
        const bool is_new = seen.insert(waiting.back()).second;
        waiting.pop_back();
        if (!is_new || (term.op != Op::add && term.op != Op::sub && term.op != Op::mul)) {
            continue;
        }
        waiting.insert(waiting.end(), term.operands.begin(), term.operands.end());
        const auto is_constant = [&](TermId id) { return polynomials_.of(id).is_constant(); };
        if (term.op == Op::mul && std::ranges::none_of(term.operands, is_constant)) {
            for (const TermId factor : term.operands) {
                const Polynomial &stride = polynomials_.of(factor);
                if (graph[factor].op != Op::variable && std::ranges::count(strides, stride) == 0) {
                    strides.push_back(stride);
                }
            }
        }
    }
    return access.strides.empty() && !strides.empty() && strides.size() <= most_strides
               ? packs(polynomials_.of(index), access.extents, strides, access.padding)
               : false;
}

// With 0 <= s <= e and 0 <= x < e, x + s * y lies in [0, e * n) if y lies in [0, n).
Cond Layouts::packs(const Polynomial &index, std::span<const Num> extents, std::vector<Polynomial> strides,
                    int padding) {
    const TermGraph &graph = unknowns_.graph;
    // The index has no product for a constant extent, so that goes with the next.
    Num size = 1;
    for (; !extents.empty() && (size.is_known() || std::ranges::all_of(extents, &Num::is_known));
         extents = extents.subspan(1)) {
        size = size * extents.front();
        if (!size.is_known() && !strides.empty() && extents.size() > 1) {
            extents = extents.subspan(1);
            break;
        }
    }
    const auto fits = [&](const Polynomial &x) {
        return size > 0 && Limits{0, size - 1 + padding}.contains(x.value(graph));
    };
    Cond any = extents.empty() ? fits(index) : fits(index) && packs({}, extents, {}, 0);
    for (size_t i = 0; i < strides.size() && !extents.empty(); i++) {
        const auto [y, x] = index.divided_by(strides[i]);
        std::vector<Polynomial> others = strides;
        others.erase(others.begin() + static_cast<ptrdiff_t>(i));
        for (const int off : y.is_constant() ? std::vector<int>() : std::vector{0, -1, 1}) {
            any = any ||
                  (Limits{0, size}.contains(strides[i].value(graph)) &&
                   fits(x - strides[i] * Polynomial(off)) && packs(y + Polynomial(off), extents, others, 0));
        }
    }
    return any;
}

} // namespace boundsmith
