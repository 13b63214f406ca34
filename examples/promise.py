"""Looks each code up in a table, on the promise that no code is above 99."""

import halide as hl

x = hl.Var("x")
codes = hl.ImageParam(hl.Int(32), 1, "codes")
squares, out = hl.Func("squares"), hl.Func("out")
squares[x] = x * x
out[x] = squares[hl.unsafe_promise_clamped(codes[x], 0, 99)]
squares.compute_root()
out.compile_to_module([codes], "promise")
