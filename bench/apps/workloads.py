"""The arguments that an app is run on, where its estimates and the driver's defaults will not do.

A workload maps patterns for arguments' names to a scalar's value, or to a buffer's `extents`, the `values`
that it repeats or the `scale` of its random floats. The first pattern that matches counts. The driver then
gives each buffer the shape that a bounds query asks for.
"""

from fnmatch import fnmatchcase
from typing import Any

Workload = list[tuple[str, Any]]


def sized(*extents: int) -> dict[str, Any]:
    return {"extents": extents}


QUANTIZED: Workload = [
    ("*_zero", 3),
    ("output_min", 0),
    ("output_max", 255),
    ("stride_?", 1),
    ("dilation_?", 1),
]
TENSORS: Workload = [*QUANTIZED, ("input", sized(64, 58, 58, 1)), ("output", sized(64, 56, 56, 1))]
CONVOLUTION: Workload = [
    ("output_multiplier", 1 << 30),
    ("output_shift", 10),
    ("bias", {"extents": [64], "values": [5, -900]}),
]

# By patterns for apps' names, without the ":auto".
WORKLOADS: dict[str, Workload] = {
    "HelloPyTorch.*": [("*", sized(64, 64, 8, 4))],
    "HelloWasm.*": [("mouse_?", 100)],
    "auto_viz:complex": [("scale_factor", 2)],
    "compositing": [("ops", {"values": [0, 1, 2, 3, 4]}), ("*", sized(512, 256, 4))],
    "depthwise_separable_conv": [
        ("input", sized(32, 112, 112, 4)),
        ("depthwise_filter", sized(1, 32, 3, 3)),
        ("pointwise_filter", sized(16, 32)),
        ("output", sized(16, 112, 112, 4)),
    ],
    "fft": [("input", sized(16, 16, 1)), ("output", sized(16, 9, 2))],
    "fft:*": [("*", sized(16, 16, 2))],
    "hannk.Add": [*QUANTIZED, ("*_multiplier", 500)],
    "hannk.Conv": [("filter", sized(2, 8, 32, 8, 3, 3)), *CONVOLUTION, *TENSORS],
    "hannk.DepthwiseConv:shallow": [
        ("input_stride_x", 64),
        ("input", sized(128, 3, 58, 1)),
        ("output", sized(64, 1, 56, 1)),
        ("filter", sized(64, 3, 3)),
        *CONVOLUTION,
        *QUANTIZED,
    ],
    "hannk.DepthwiseConv*": [("filter", sized(64, 3, 3)), *CONVOLUTION, *TENSORS],
    "hannk.Elementwise*": [("program", {"extents": [5, 2], "values": [1, -1, -2, 3, 0, 7, 1, -3, 0, 0]})],
    "hannk.L2Normalization": QUANTIZED,
    "hannk.Mean": [("?_min", 0), ("[xy]_extent", 3), *TENSORS],
    "hannk.Mul": [*QUANTIZED, ("output_multiplier", 1 << 30), ("output_shift", 12)],
    "hannk.Softmax": [*QUANTIZED, ("*_multiplier", 1 << 14), ("*_shift", 4)],
    "hannk.TileConvFilter": [
        *QUANTIZED,
        ("input", sized(64, 3, 3, 64)),
        ("output", sized(2, 8, 32, 8, 3, 3)),
    ],
    "hannk.*": [("filter_*", 3), ("factor", 2), *TENSORS],
    "hexagon_benchmarks.conv3x3": [("mask", sized(3, 3))],
    "linear_algebra.?ge*": [("*", sized(256, 256))],
    "linear_algebra.*": [("*", sized(16384))],
    "linear_blur.simple_blur": [("width", 768), ("height", 768)],
    "nl_means": [("input", sized(384, 256, 3)), ("non_local_means", sized(384, 256, 3))],
    "resize:up": [("scale_factor", 2)],
    "resnet_50": [
        ("input", sized(3, 224, 224)),
        ("final_output", sized(1000)),
        ("*_weights*", {"scale": 0.002}),
    ],
    "wavelet.inverse_*": [("in", sized(512, 768, 2))],
    "wavelet.*": [("out", sized(512, 768, 2))],
}


def workload(app: str) -> Workload:
    name = app.removesuffix(":auto")
    return next((found for pattern, found in WORKLOADS.items() if fnmatchcase(name, pattern)), [])
