"""What is compared: each generator in each of its forms, with the settings that it needs."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from generators import Generator, discover

# The default of the parts that take minutes for an app.
CLASSICS = (
    *("bgu", "bilateral_grid", "camera_pipe", "hist", "interpolate", "lens_blur", "local_laplacian"),
    *("max_filter", "resize", "stencil_chain"),
)

FFT = "size0=16 size1=16 direction={} input_number_type={} output_number_type={}"
YUV = "input_y.type=uint8 input_uv.type=uint8 output_y.type=uint8 output_uv.type=uint8"

# Generator params, as the apps' own builds give them. What follows a colon names a further form.
PARAMS = {
    "HelloPyTorch.add": "input_a.type=float32 input_b.type=float32 output.type=float32",
    "HelloPyTorch.add_grad": " ".join(
        f"{name}.type=float32" for name in ("input_a", "input_b", "d_input_a", "d_input_b", "d_output")
    ),
    "auto_viz:complex": "schedule_type=complex upsample=true",
    "fft": FFT.format("samples_to_frequency", "real", "complex"),
    "fft:c2c": FFT.format("samples_to_frequency", "complex", "complex"),
    "fft:c2r": FFT.format("frequency_to_samples", "complex", "real"),
    "hannk.Conv": "output.type=uint8",
    "hannk.Copy": "input.type=uint8 output.type=uint8",
    "hannk.DepthwiseConv:broadcast": "inv_depth_multiplier=0",
    "hannk.DepthwiseConv:shallow": "shallow=true",
    "hannk.Elementwise": "inputs.size=5 inputs.type=uint8 output1_type=uint8",
    "hannk.Elementwise:int16": "inputs.size=5 inputs.type=int16 output1_type=uint8 output2_type=int16",
    "hexagon_dma.pipeline_raw_linear_interleaved_basic": "schedule=fold use_dma_for_output=false",
    "hexagon_dma.pipeline_yuv_linear_basic": f"schedule=split_async use_dma_for_output=false {YUV}",
    "linear_algebra.dgemv": "parallel=false",
    "linear_algebra.dger": "parallel=false",
    "linear_algebra.sgemm:transposed": "transpose_A=true transpose_B=true",
    "linear_algebra.sgemv": "parallel=false",
    "linear_algebra.sgemv:transposed": "parallel=false transpose=true",
    "linear_algebra.sger": "parallel=false",
    "linear_blur.linear_to_srgb": "linear.type=float32 linear.dim=3 srgb.type=float32 srgb.dim=3",
    "linear_blur.simple_blur": "input.type=float32 input.dim=3 output.type=float32 output.dim=3",
    "linear_blur.srgb_to_linear": "linear.type=float32 linear.dim=3 srgb.type=float32 srgb.dim=3",
    "resize": "interpolation_type=cubic input.type=uint8 upsample=false",
    "resize:up": "interpolation_type=lanczos input.type=float32 upsample=true",
}
# Target features that a generator's own schedule needs, by its name or its folder's.
FEATURES = {
    "c_backend.pipeline_cpp": "-c_plus_plus_name_mangling",
    "cuda_mat_mul": "-cuda-cuda_capability_50",
    "hexagon_dma": "-hexagon_dma",
    "linear_algebra": "-no_bounds_query",
    **{
        f"linear_algebra.{name}": "-no_bounds_query-no_asserts" for name in ("sdot", "ddot", "sasum", "dasum")
    },
}
# These have no schedule of their own, and say so.
ONLY_AUTOSCHEDULED = ("linear_blur.linear_blur",)


@dataclass(frozen=True)
class App:
    name: str
    generator: Generator
    params: tuple[str, ...]
    features: str = ""
    is_autoscheduled: bool = False


def catalog(tree: Path) -> list[App]:
    """An app is named for its folder, and for its generator too where the folder has several."""
    generators = discover(tree)
    in_folder = Counter(generator.folder for generator in generators)
    apps = []
    for generator in generators:
        name = generator.folder + (f".{generator.name}" if in_folder[generator.folder] > 1 else "")
        forms = {name: PARAMS.get(name, "")} | {
            form: params for form, params in PARAMS.items() if form.startswith(f"{name}:")
        }
        features = FEATURES.get(name, FEATURES.get(generator.folder, ""))
        if name not in ONLY_AUTOSCHEDULED:
            apps += [App(form, generator, tuple(params.split()), features) for form, params in forms.items()]
        if "set_estimate" in generator.source.read_text():
            apps.append(App(f"{name}:auto", generator, tuple(forms[name].split()), is_autoscheduled=True))
    return apps
