"""Starts the workbench that this package carries."""

import os
import signal
import sys
from importlib import metadata
from pathlib import Path
from typing import NoReturn

# The wheel holds a build for each of Halide's, and each loads the libHalide that lies beside this package.
_PACKAGE = Path(__file__).parent
_PREFIX = _PACKAGE / "halide-19" if any(_PACKAGE.parent.glob("halide-19.*.dist-info")) else _PACKAGE
_HOME = _PREFIX / "lib" / "boundsmith"


def main() -> NoReturn:
    # Python ignores these, and the programs that we run would inherit that.
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, signal.SIG_DFL)
    # Under `bisect --halide` the first folder is for the user's program. Ours must start on its own Halide.
    if os.environ.get("Halide_ROOT", "") == os.environ.get("BOUNDSMITH_HALIDE"):  # noqa: SIM112
        os.environ["LD_LIBRARY_PATH"] = os.environ.get("LD_LIBRARY_PATH", "").partition(":")[2]
    if sys.argv[1:2] == ["setup"]:
        os.environ.setdefault(
            "BOUNDSMITH_CMAKE", str(metadata.distribution("cmake").locate_file("cmake/data/bin/cmake"))
        )
    os.execv(_HOME / "boundsmith", ["boundsmith", *sys.argv[1:]])
