"""Finds, builds and runs the correctness and error tests of a Halide source tree."""

import os
import shlex
import signal
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

Verdict = Literal["passed", "skipped", "failed", "reported", "timed out", "not built"]
GROUPS = ("correctness", "error")


@dataclass(frozen=True)
class Test:
    source: Path

    @property
    def name(self) -> str:
        return f"{self.source.parent.name}/{self.source.stem}"

    @property
    def must_fail(self) -> bool:
        return self.source.parent.name == "error"


def find_tests(tree: Path) -> list[Test]:
    return [Test(source) for group in GROUPS for source in sorted((tree / "test" / group).glob("*.cpp"))]


class BuildError(Exception):
    pass


class Builder:
    """Builds each test once, against an installed Halide. Both engines run the same binary."""

    def __init__(self, tree: Path, halide: Path, work: Path) -> None:
        self.tree = tree
        self.work = work
        self.library = next(halide.glob("lib*/libHalide.so")).parent
        self.compiler = [
            *shlex.split(os.environ.get("CXX", "g++")),
            "-std=c++17",
            "-w",
            "-DHALIDE_KEEP_MACROS",
            *(f"-I{folder}" for folder in (work, halide / "include", tree / "test/common", tree / "tools")),
        ]
        self.header = halide / "include/Halide.h"

    def make(self, output: Path, *arguments: str | Path) -> Path:
        if not output.exists():
            output.parent.mkdir(parents=True, exist_ok=True)
            partial = output.with_name(output.name + ".partial")
            done = subprocess.run(
                [*self.compiler, *arguments, "-o", partial], capture_output=True, check=False
            )
            if done.returncode != 0:
                raise BuildError(f"cannot build {output}:\n{done.stderr.decode(errors='replace')}")
            partial.rename(output)
        return output

    def prepare(self) -> None:
        self.make(self.work / "Halide.h.gch", "-x", "c++-header", self.header)
        for helper in ("terminate_handler", "expect_abort"):
            self.make(self.work / f"{helper}.o", "-c", self.tree / f"test/common/{helper}.cpp")
        (self.work / "Halide.h").write_text(f'#include "{self.header}"\n')

    def binary(self, test: Test) -> Path:
        helpers = ["terminate_handler.o", *(["expect_abort.o"] if test.must_fail else [])]
        return self.make(
            self.work / test.name,
            *("-include", "Halide.h", test.source),
            *(self.work / helper for helper in helpers),
            *("-rdynamic", f"-L{self.library}", f"-Wl,-rpath,{self.library}"),
            *("-lHalide", "-lpng", "-ljpeg", "-lpthread", "-ldl"),
        )


def run_test(test: Test, command: list[str], target: str, limit: float, log: Path) -> Verdict:
    """Judges as Halide's own build does, except that an error test must not crash."""
    log.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder, log.open("wb") as output:
        settings = {"HL_TARGET": target, "HL_JIT_TARGET": target, "TMPDIR": folder}
        process = subprocess.Popen(
            command,
            cwd=folder,
            env=os.environ | settings,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
        try:
            status = process.wait(limit)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()
            return "timed out"
    printed = log.read_bytes()
    if b"boundsmith: the sanitizer found" in printed:
        return "reported"
    if b"[SKIP" in printed:
        return "skipped"
    succeeded = b"Success!" in printed
    passed = status == 1 and not succeeded if test.must_fail else status == 0 and succeeded
    return "passed" if passed else "failed"
