"""Starts the workbench that this package carries."""

import os
import signal
import sys
from importlib import metadata
from pathlib import Path
from typing import NoReturn

_PREFIX = Path(__file__).parent / ("halide-19" if metadata.version("halide").startswith("19.") else "")
_HOME = _PREFIX / "lib" / "boundsmith"


def main() -> NoReturn:
    # Python ignores these, and the programs that we run would inherit that.
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, signal.SIG_DFL)
    if sys.argv[1:2] == ["setup"]:
        os.environ.setdefault("BOUNDSMITH_CMAKE", str(metadata.distribution("cmake").locate_file("cmake/data/bin/cmake")))
    os.execv(_HOME / "boundsmith", ["boundsmith", *sys.argv[1:]])
