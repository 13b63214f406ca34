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


CASES: list[Callable[[hl.Func], list[int]]] = [great_divisor, float_cast_twice, negative_index_under_a_predicate]

if __name__ == "__main__":
    output = hl.Func("out")
    right = {case.__name__: case for case in CASES}[sys.argv[1]](output)
    print(f"right: {right}")
    try:
        buffer = output.realize([len(right)], hl.Target("x86-64-linux-sse41"))
    except hl.HalideError as error:
        sys.exit(f"got:   an internal error. {error}")
    got = [buffer[i] for i in range(len(right))]
    print(f"got:   {got}")
    sys.exit(got != right)
