#include "rules/residues.h"

namespace boundsmith {
namespace {

using Nums = std::span<const Num>;
using Ranges = std::span<const Range>;

std::vector<Signature> of_values(size_t count) {
    Signature signature(types::integer, {types::integer});
    for (size_t i = 0; i < 3 * count; i++) {
        signature.push_back(types::integer);
    }
    return {signature};
}

// Zero divides only zero, and makes the value a constant.
Cond divides(const Num &part, const Num &whole) {
    return whole == part * (whole / part);
}

// All but each operand's k.
Cond are_constants(Ranges operands) {
    Cond all = operands.back().is_single();
    for (size_t i = 0; i + 1 < operands.size(); i += 3) {
        all = all && operands[i + 1].is_single() && operands[i + 2].is_single();
    }
    return all;
}

Cond divides_each_modulus(const Signature & /*types*/, Ranges operands) {
    Cond all = are_constants(operands);
    for (size_t i = 1; i + 1 < operands.size(); i += 3) {
        all = all && divides(operands.back().lo, operands[i].lo);
    }
    return all;
}

Num value_of(Nums operand) {
    return operand[1] * operand[0] + operand[2];
}

// How many of the result's modulus its k stands for.
Num count_of(Nums operand, const Num &modulus) {
    return (operand[1] / modulus) * operand[0];
}

} // namespace

const RangeRule residue::coarsened{{
    .name = "residue.coarsened",
    .signatures = of_values(1),
    .precondition = divides_each_modulus,
    .meaning = [](const Signature & /*types*/,
                  Nums a) { return value_of(a) - a[3] * (count_of(a, a[3]) + a[2] / a[3]); },
    .body = [](const Signature & /*types*/,
               Ranges a) { return Range::of(a[2].lo - a[3].lo * (a[2].lo / a[3].lo)); },
}};

const RangeRule residue::sum{{
    .name = "residue.sum",
    .signatures = of_values(2),
    .precondition = divides_each_modulus,
    .meaning =
        [](const Signature & /*types*/, Nums a) {
            const Nums b = a.subspan(3);
            return value_of(a) + value_of(b) - a[6] * (count_of(a, a[6]) + count_of(b, a[6]));
        },
    .body = [](const Signature & /*types*/, Ranges a) { return Range::of(a[2].lo + a[5].lo); },
}};

const RangeRule residue::difference{{
    .name = "residue.difference",
    .signatures = of_values(2),
    .precondition = divides_each_modulus,
    .meaning =
        [](const Signature & /*types*/, Nums a) {
            const Nums b = a.subspan(3);
            return value_of(a) - value_of(b) - a[6] * (count_of(a, a[6]) - count_of(b, a[6]));
        },
    .body = [](const Signature & /*types*/, Ranges a) { return Range::of(a[2].lo - a[5].lo); },
}};

// (m i + r)(n j + s) is mn ij + ms i + nr j + rs.
const RangeRule residue::product{{
    .name = "residue.product",
    .signatures = of_values(2),
    .precondition =
        [](const Signature & /*types*/, Ranges a) {
            const Num &modulus = a[6].lo;
            return are_constants(a) && divides(modulus, a[1].lo * a[4].lo) &&
                   divides(modulus, a[1].lo * a[5].lo) && divides(modulus, a[4].lo * a[2].lo);
        },
    .meaning =
        [](const Num &i, const Num &m, const Num &r, const Num &j, const Num &n, const Num &s,
           const Num &modulus) {
            const auto multiple = [&](const Num &part) { return modulus * (part / modulus); };
            return (m * i + r) * (n * j + s) -
                   (multiple(m * n) * i * j + multiple(m * s) * i + multiple(n * r) * j);
        },
    .body = [](const Signature & /*types*/, Ranges a) { return Range::of(a[2].lo * a[5].lo); },
}};

const RangeRule residue::quotient{{
    .name = "residue.quotient",
    .signatures = of_values(1),
    .precondition = divides_each_modulus,
    .meaning = [](const Signature & /*types*/, Nums a) { return value_of(a) / a[3] - count_of(a, a[3]); },
    .body = [](const Signature & /*types*/, Ranges a) { return Range::of(a[2].lo / a[3].lo); },
}};

} // namespace boundsmith
