"""Reads a table at a shifted index. With stock Halide 21 the table is too small, and the values are wrong."""

import sys

import halide as hl

x = hl.Var("x")
table, out = hl.Func("table"), hl.Func("out")
table[x] = x
out[x] = table[(x - 8) << (x % 4)]
table.compute_root()

values = out.realize([16])
for i in range(16):
    if values[i] != (i - 8) << i % 4:
        sys.exit(f"out[{i}] is wrong")
print("All 16 values are right")
