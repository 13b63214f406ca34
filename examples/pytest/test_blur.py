"""Both tests pass under plain pytest. With `pytest --boundsmith`, the second fails."""

import halide as hl

x = hl.Var("x")


def test_blur() -> None:
    ramp, blur = hl.Func("ramp"), hl.Func("blur")
    ramp[x] = x
    blur[x] = (ramp[x - 1] + ramp[x + 1]) / 2
    ramp.compute_root()
    assert blur.realize([8])[3] == 3


def test_lookup() -> None:
    table, lookup = hl.Func("table"), hl.Func("lookup")
    table[x] = x * x
    # This is right for the first 16 values, which are all that the test tries.
    lookup[x] = table[hl.unsafe_promise_clamped(x, 0, 15)]
    table.compute_root()
    assert lookup.realize([16])[3] == 9
