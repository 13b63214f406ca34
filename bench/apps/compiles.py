"""Compiles an app with stock's bounds or with the engine's."""

import hashlib
import os
import re
import resource
import shutil
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from catalog import App
from generators import Builder, first_error
from tables import Miss, NoPass

ENGINES = ("stock", "verified")
# The flags of `boundsmith run`, and the target's features, for each build that is compared.
BUILDS = {
    "stock": ("--engine stock", ""),
    "verified": ("", ""),
    "bounds": ("--sanitize=bounds", ""),
    "sanitized": ("--sanitize", ""),
    "strict": ("", "-strict_float"),
    "strict sanitized": ("--sanitize", "-strict_float"),
    "traced": ("", "-trace_loads-trace_stores"),
}
TARGETS = {
    "AVX2": "x86-64-linux-sse41-avx-f16c-fma-avx2",
    "AVX-512": "x86-64-linux-avx512_skylake",
    "arm-64": "arm-64-linux",
}
FILES = {"stmt": "app.stmt", "object": "app.o"}


@dataclass(frozen=True)
class Cost:
    lowering_seconds: float
    query_seconds: float
    queries: int
    peak_kilobytes: int
    seconds: float


def limited_to(seconds: int) -> Callable[[], None]:
    """For a child process. Processor time, unlike a time-out, is the same on a loaded machine."""
    return lambda: resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))


class Compiler:
    def __init__(self, builder: Builder, build: Path, limit: int) -> None:
        self.builder, self.build, self.limit = builder, build, limit
        self.made: set[Path] = set()

    def autoscheduler(self, name: str) -> list[str]:
        return [
            "-p",
            str(self.builder.library / f"libautoschedule_{name.lower()}.so"),
            f"autoscheduler={name}",
        ]

    def command(self, app: App, target: str) -> list[str]:
        return [
            *(str(self.builder.program(app.generator)), "-g", app.generator.name, "-f", "app"),
            f"target={target}{app.features}",
            *app.params,
            *(self.autoscheduler("Mullapudi2016") if app.is_autoscheduled else ()),
        ]

    def folder(self, app: App, engine: str, target: str) -> Path:
        return self.builder.work / "out" / app.name / target / engine

    def compile(self, app: App, engine: str, target: str, emit: str, *settings: str) -> Cost:
        folder = self.folder(app, engine, target)
        folder.mkdir(parents=True, exist_ok=True)
        clock = self.builder.make(
            self.builder.work / "cpu_clock.so",
            "-O2",
            "-shared",
            "-fPIC",
            Path(__file__).with_name("cpu_clock.cpp"),
        )
        flags, features = BUILDS[engine]
        command = [str(self.build / "boundsmith"), "run", "--stats", *flags.split(), "--"]
        command += [
            *self.command(app, f"{TARGETS[target]}{features}-no_runtime"),
            "-o",
            str(folder),
            "-e",
            emit,
            *settings,
        ]
        limit = limited_to(self.limit)
        with (folder / "log.txt").open("w+", errors="replace") as log:
            environment = os.environ | {"HL_TIME_LOWERING_PASSES": "1", "LD_PRELOAD": str(clock)}
            process = subprocess.Popen(command, stdout=log, stderr=log, env=environment, preexec_fn=limit)
            _, status, usage = os.wait4(process.pid, 0)
            log.seek(0)
            text = log.read()
        seconds = usage.ru_utime + usage.ru_stime
        if status != 0:
            reason = f"stopped after {self.limit} s" if seconds > 0.98 * self.limit else first_error(text)
            if engine == "stock":
                raise NoPass(f"stock cannot compile it for {target}: {reason}")
            raise Miss(f"the engine cannot compile it for {target}: {reason} (see {folder / 'log.txt'})")
        self.made |= {folder / FILES[kind] for kind in emit.split(",") if kind in FILES}
        lowering = sum(float(taken) for taken in re.findall(r"([\d.]+) ms in total", text)) / 1000
        queries, query_seconds = re.findall(r"answered (\d+) queries in ([\d.]+) s", text)[-1]
        return Cost(lowering, float(query_seconds), int(queries), usage.ru_maxrss, seconds)

    def product(self, app: App, engine: str, target: str, kind: str) -> Path:
        """A statement or an object. The engine's is from this run, but stock's may be an earlier one's."""
        path = self.folder(app, engine, target) / FILES[kind]
        command = self.command(app, TARGETS[target])
        inputs = [Path(command[0]), self.builder.library / "libHalide.so"]
        key = hashlib.sha256(repr((command, [one.stat().st_mtime for one in inputs])).encode()).hexdigest()
        kept = path.with_stem(key[:16])
        if engine == "stock" and kept.exists():
            return kept
        if path not in self.made:
            self.compile(app, engine, target, ",".join({"stmt", kind}) if engine in ENGINES else kind)
        if engine == "stock":
            shutil.copy(path, kept)
        return path

    def products(self, app: App, target: str, kind: str, builds: tuple[str, str] = ENGINES) -> list[Path]:
        return [self.product(app, engine, target, kind) for engine in builds]
