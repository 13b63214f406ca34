"""Faults in how Halide 21 lowers a schedule. It needs only Halide: python schedules.py NAME [avoid]"""

import sys
from collections.abc import Callable

import halide as hl

x, xo, xi, xoo, xoi = (hl.Var(name) for name in ("x", "xo", "xi", "xoo", "xoi"))
Tail = hl.TailStrategy


def ramp() -> hl.Func:
    source = hl.Func("source")
    source[x] = x + 1
    return source.compute_root()


def sliding_under_an_over_computing_tail(out: hl.Func, avoid: bool) -> list[int]:
    window = hl.Func("window")
    window[x] = ramp()[x]
    out[x] = window[20 - x] + window[21 - x]
    window.store_root().compute_at(out, x).vectorize(x, 8, Tail.GuardWithIf if avoid else Tail.PredicateLoads)
    return [43 - 2 * i for i in range(12)]


def registers_under_a_shifted_tile(out: hl.Func, avoid: bool) -> list[int]:
    window = hl.Func("window")
    window[x] = x * x
    out[x] = window[x - 1] + window[x + 1]
    window.store_root().compute_at(out, x)
    window.store_in(hl.MemoryType.Stack if avoid else hl.MemoryType.Register)
    window.split(x, x, xi, 8, Tail.ShiftInwards).vectorize(xi, 4).unroll(xi)
    out.vectorize(x, 4, Tail.RoundUp)
    return [2 * i * i + 2 for i in range(8)]


def update_only_func(out: hl.Func, avoid: bool) -> list[int]:
    r = hl.RDom([(3, 2)])
    if avoid:
        out[x] = 0
    out[r.x] += r.x
    return [0, 0, 0, 3, 4, 0, 0]


def predicated_loads_over_a_shifted_tile(out: hl.Func, avoid: bool) -> list[int]:
    out[x] = ramp()[x]
    out.split(x, xo, xi, 2, Tail.ShiftInwards)
    out.split(xo, xoo, xoi, 4, Tail.GuardWithIf if avoid else Tail.PredicateLoads)
    return [i + 1 for i in range(6)]


def blend_under_a_rounded_up_loop(out: hl.Func, avoid: bool) -> list[int]:
    out[x] = 0
    out[x] += 1
    out.update().split(x, xo, xi, 3, Tail.ShiftInwardsAndBlend)
    out.update().split(xo, xoo, xoi, 4, Tail.GuardWithIf if avoid else Tail.RoundUp)
    return [1] * 6


def fused_empty_loops(out: hl.Func, avoid: bool) -> list[int]:
    size = hl.Param(hl.Int(32), "size", -2)
    r = hl.RDom([(0, size), (0, size)])
    out[x] = 0
    out[x] += 1 + 0 * r.x
    if not avoid:
        out.update().fuse(r.x, r.y, hl.RVar("both"))
    return [0] * 3


def fused_scan(out: hl.Func, avoid: bool) -> list[int]:
    r = hl.RDom([(0, 2), (0, 2)])
    out[x] = 0
    out[x] = out[x] * 10 + (r.x + 2 * r.y)
    out.update().fuse(*((r.x, r.y) if avoid else (r.y, r.x)), hl.RVar("both"))
    return [123] * 3


CASES: list[Callable[[hl.Func, bool], list[int]]] = [
    sliding_under_an_over_computing_tail,
    registers_under_a_shifted_tile,
    update_only_func,
    predicated_loads_over_a_shifted_tile,
    blend_under_a_rounded_up_loop,
    fused_empty_loops,
    fused_scan,
]

if __name__ == "__main__":
    output = hl.Func("out")
    right = {case.__name__: case for case in CASES}[sys.argv[1]](output, "avoid" in sys.argv[2:])
    buffer = output.realize([len(right)])
    got = [buffer[i] for i in range(len(right))]
    print(f"right: {right}\ngot:   {got}")
    sys.exit(got != right)
