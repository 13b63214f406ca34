"""Faults in Halide 21's simplifier and code generator. It needs only Halide: python rewrites.py NAME"""

import sys
from collections.abc import Callable

import halide as hl

x, outer, inner = (hl.Var(name) for name in ("x", "outer", "inner"))


def great_divisor(out: hl.Func) -> list[int]:
    out[x] = x // -2147483646 + x
    return [0, 1, 2, 3]


def float_cast_twice(out: hl.Func) -> list[int]:
    level = hl.Buffer(hl.Float(32), [16])
    level.fill(159.0)
    out[x] = hl.i32(hl.i8(hl.u8(level[x])))
    out.vectorize(x, 16)
    return [-97] * 16


def negative_index_under_a_predicate(out: hl.Func) -> list[int]:
    source, mirror = hl.Func("source"), hl.Func("mirror")
    source[x] = x
    mirror[x] = source[-x]
    out[x] = mirror[x % 5]
    source.compute_root()
    mirror.compute_root().split(x, outer, inner, 5, hl.TailStrategy.Predicate)
    mirror.vectorize(inner, 2, hl.TailStrategy.RoundUp)
    return [0, -1, -2]


def offset_beside_a_great_param(out: hl.Func) -> list[int]:
    out[x] = hl.min(x - 1066 + hl.Param(hl.Int(32), "great", 2**31 - 1), 1)
    return [1, 1]


def comparison_with_a_nan(out: hl.Func) -> list[int]:
    out[x] = hl.select(hl.strict_float(hl.Param(hl.Float(32), "level", float("nan")) <= 1.0), 1, x)
    return [0]


def predicate_on_a_nan(out: hl.Func) -> list[int]:
    level, once = hl.Param(hl.Float(32), "level", float("nan")), hl.RDom([(1, 1)])
    once.where(level != level)
    out[x] = 0
    out[x] = once.x
    return [1]


def round_of_a_great_float(out: hl.Func) -> list[int]:
    out[x] = hl.i32(hl.round(hl.Param(hl.Float(32), "great", 2.0**31)) / 65536)
    return [32768]


def reduction_under_a_guard(out: hl.Func) -> list[int]:
    taps, rounds, lanes = hl.RDom([(0, 3)]), hl.RVar("rounds"), hl.RVar("lanes")
    out[x] = 1
    out[x] = hl.max(out[x], (x + taps.x) % 2)
    out.update().atomic().split(taps.x, rounds, lanes, 2, hl.TailStrategy.GuardWithIf).vectorize(lanes)
    return [1]


def rounding_shift_by_zero(out: hl.Func) -> list[int]:
    sites = hl.RDom([(0, 1)])
    out[x] = x
    out[0] = hl.i32(hl.rounding_mul_shift_right(hl.u8(sites.x), hl.u8(1), hl.u8(sites.x)))
    return [0]


def two_sizes_in_a_key(out: hl.Func) -> list[int]:
    small, large = hl.Param(hl.UInt(8), "small", 0), hl.Param(hl.Int(32), "large", 0)
    kept = hl.Func("kept")
    kept[x] = hl.i32(small) + large
    out[x] = kept[x]
    kept.compute_root().memoize()
    out.realize([1], hl.Target("x86-64-linux-sse41"))
    small.set(46)
    return [46]


CASES: list[Callable[[hl.Func], list[int]]] = [
    great_divisor,
    float_cast_twice,
    negative_index_under_a_predicate,
    offset_beside_a_great_param,
    comparison_with_a_nan,
    predicate_on_a_nan,
    round_of_a_great_float,
    reduction_under_a_guard,
    rounding_shift_by_zero,
    two_sizes_in_a_key,
]

if __name__ == "__main__":
    output = hl.Func("out")
    right = {case.__name__: case for case in CASES}[sys.argv[1]](output)
    print(f"right: {right}")
    # With SSE4.1, round is one instruction.
    features = {"round_of_a_great_float": "", "predicate_on_a_nan": "-strict_float"}.get(
        sys.argv[1], "-sse41"
    )
    target = hl.Target("x86-64-linux" + features)
    try:
        buffer = output.realize([len(right)], target)
    except hl.HalideError as error:
        sys.exit(f"got:   an internal error. {error}")
    got = [buffer[i] for i in range(len(right))]
    print(f"got:   {got}")
    sys.exit(got != right)
