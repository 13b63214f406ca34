"""Finds the generators in a Halide source tree's apps/, and builds a program of each file that has some."""

import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

EXTRA_SOURCES = {"fft": ["fft.cpp"], "hannk": ["halide/common_halide.cpp"]}


class CannotBuild(Exception):
    pass


@dataclass(frozen=True)
class Generator:
    folder: str
    name: str
    source: Path


def discover(tree: Path) -> list[Generator]:
    apps = tree / "apps"
    return [
        Generator(source.relative_to(apps).parts[0], name, source)
        for source in sorted([*apps.rglob("*.cpp"), *apps.rglob("*.cc")])
        for name in re.findall(
            r"^HALIDE_REGISTER_GENERATOR\(\s*[^,]+,\s*(\w+)", source.read_text(errors="replace"), re.MULTILINE
        )
    ]


def first_error(log: str) -> str:
    """The gist of a failed command's output, fit for a table."""
    found = re.search(r"(?:error|exception|(?=Assertion))\b:?\s*(?:at \S+\s+)?(.+)", log, re.IGNORECASE)
    lines = [line for line in log.splitlines() if line and " queries in " not in line] or ["no message"]
    return re.sub(r"^Error:\s*", "", found[1] if found else lines[-1]).replace("|", "/")[:140]


class Builder:
    """Keeps all that it builds, so each file is compiled once for a work folder."""

    def __init__(self, tree: Path, halide: Path, work: Path) -> None:
        self.tree, self.halide, self.work = tree, halide, work
        self.library = next(halide.glob("lib*/libHalide.so")).parent

    def make(self, product: Path, *arguments: str | Path) -> Path:
        if not product.exists():
            product.parent.mkdir(parents=True, exist_ok=True)
            partial = product.with_name(f"{product.name}.{os.getpid()}")
            command = ["g++", "-std=c++17", "-w", "-O0", *arguments, "-o", partial]
            done = subprocess.run(command, capture_output=True, text=True, check=False)
            if done.returncode != 0:
                raise CannotBuild(first_error(done.stderr))
            partial.rename(product)
        return product

    def object(self, folder: str, source: Path) -> Path:
        header = self.make(
            self.work / "pch/Halide.h.gch", "-x", "c++-header", self.halide / "include/Halide.h"
        )
        own = self.work / "generators" / folder
        paths = (
            header.parent,
            self.halide / "include",
            self.tree / "tools",
            self.tree / "apps" / folder,
            own,
        )
        # GCC takes a precompiled header only if it comes first.
        flags = ["-include", "Halide.h", *(f"-I{path}" for path in paths)]
        forwarder = header.with_suffix("")
        if not forwarder.exists():
            forwarder.symlink_to(self.halide / "include/Halide.h")
        return self.make(own / f"{source.stem}.o", *flags, "-c", source)

    def program(self, generator: Generator) -> Path:
        own = self.work / "generators" / generator.folder
        program = own / generator.source.stem
        if program.exists():
            return program
        extra = EXTRA_SOURCES.get(generator.folder, [])
        sources = [generator.source, *(self.tree / "apps" / generator.folder / name for name in extra)]
        for name in re.findall(r'#include "(\w+)\.stub\.h"', generator.source.read_text()):
            used = next(one for one in discover(self.tree) if one.name == name)
            subprocess.run([self.program(used), "-g", name, "-e", "cpp_stub", "-o", own], check=True)
            sources.append(used.source)
        return self.make(
            program,
            *(self.object(generator.folder, source) for source in sources),
            *(
                self.library / "libHalide_GenGen.a",
                f"-L{self.library}",
                f"-Wl,-rpath,{self.library}",
                "-lHalide",
            ),
        )
