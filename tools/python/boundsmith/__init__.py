"""Starts the workbench that this package carries."""

import os
import signal
import sys
from pathlib import Path
from typing import NoReturn

_HOME = Path(__file__).parent / "lib" / "boundsmith"


def main() -> NoReturn:
    # Python ignores these, and the programs that we run would inherit that.
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, signal.SIG_DFL)
    os.execv(_HOME / "boundsmith", ["boundsmith", *sys.argv[1:]])
