"""Compiles ten of Halide's apps with stock's bounds and with the engine's, and compares the two."""

import argparse
import json
import math
import os
import re
import statistics
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ENGINES = ("stock", "verified")
APPS: dict[str, list[str]] = {
    "bgu": [],
    "bilateral_grid": [],
    "camera_pipe": [],
    "hist": [],
    "interpolate": [],
    "lens_blur": [],
    "local_laplacian": [],
    "max_filter": [],
    "resize": ["interpolation_type=cubic", "input.type=uint8", "upsample=false"],
    "stencil_chain": [],
}
AUTOSCHEDULERS: dict[str, list[str]] = {
    "Mullapudi2016": [],
    "Li2018": [],
    "Adams2019": ["autoscheduler.beam_size=1"],
}
PARTS = ("lowering", "running", "arm", "autoschedulers", "checking", "proving")
Row = dict[str, str]


@dataclass(frozen=True)
class Compile:
    folder: Path
    succeeded: bool
    lowering_seconds: float
    query_seconds: float
    queries: int
    peak_kilobytes: int


class Bench:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.library = next(options.halide.glob("lib*/libHalide.so")).parent
        self.misses: list[str] = []
        self.query_ratios: list[float] = []
        self.proofs: list[tuple[int, int]] = []

    def generator(self, app: str) -> Path:
        program: Path = self.options.work / app / "generator"
        if not program.exists():
            program.parent.mkdir(parents=True, exist_ok=True)
            tree, halide = self.options.tree, self.options.halide
            subprocess.run(
                [
                    *("g++", "-std=c++17", "-w", f"-I{halide}/include", f"-I{tree}/tools"),
                    *(tree / "apps" / app / f"{app}_generator.cpp", self.library / "libHalide_GenGen.a"),
                    *(f"-L{self.library}", f"-Wl,-rpath,{self.library}", "-lHalide", "-o", program),
                ],
                check=True,
            )
        return program

    def compile(self, app: str, engine: str, emit: str, *settings: str) -> Compile:
        folder = self.options.work / app / engine
        folder.mkdir(parents=True, exist_ok=True)
        command = [self.options.build / "boundsmith", "run", "--stats", "--engine", engine, "--"]
        command += [
            self.generator(app),
            "-g",
            app,
            "-f",
            "app",
            "-o",
            folder,
            "-e",
            emit,
            *settings,
            *APPS[app],
        ]
        with (folder / "log.txt").open("w+") as log:
            process = subprocess.Popen(
                command, stdout=log, stderr=log, env=os.environ | {"HL_TIME_LOWERING_PASSES": "1"}
            )
            _, status, usage = os.wait4(process.pid, 0)
            log.seek(0)
            text = log.read()
        lowering = sum(float(taken) for taken in re.findall(r"([\d.]+) ms in total", text)) / 1000
        queries, seconds = re.findall(r"answered (\d+) queries in ([\d.]+) s", text)[-1]
        return Compile(folder, status == 0, lowering, float(seconds), int(queries), usage.ru_maxrss)

    def both(self, app: str, emit: str, *settings: str) -> list[Compile]:
        compiles = [self.compile(app, engine, emit, *settings) for engine in ENGINES]
        for failed in (one for one in compiles if not one.succeeded):
            sys.exit(f"{app} did not compile: see {failed.folder / 'log.txt'}")
        return compiles

    def check(self, app: str, what: str, holds: bool, shown: str) -> Row:
        if not holds:
            self.misses.append(f"{app}: {what}: {shown}")
        return {what: shown}

    def ratio(self, app: str, what: str, stock: float, ours: float, most: float) -> Row:
        ratio = ours / stock if stock else 1.0 if ours == 0 else math.inf
        return self.check(app, what, ratio <= most, f"{ratio:.3f}")

    def lowering(self, app: str) -> Row:
        runs = [self.both(app, "stmt", "target=host") for _ in range(self.options.repeat)]

        def least(measure: Callable[[Compile], float]) -> list[float]:
            return [min(measure(run[side]) for run in runs) for side in (0, 1)]

        queries, lowering = least(lambda one: one.query_seconds), least(lambda one: one.lowering_seconds)
        memory = least(lambda one: one.peak_kilobytes)
        self.query_ratios.append(queries[1] / queries[0])
        stock, ours = ((one.folder / "app.stmt").read_text() for one in runs[0])
        slid = [len(set(re.findall(r"\w \((\S+\.\$n)[,.]", text))) for text in (stock, ours)]
        return {
            "queries": f"{runs[0][0].queries}/{runs[0][1].queries}",
            "query ms": f"{queries[0] * 1000:.1f}/{queries[1] * 1000:.1f}",
            "query time": f"{self.query_ratios[-1]:.3f}",
            **self.ratio(app, "lowering", lowering[0], lowering[1], 1),
            **self.ratio(app, "memory", memory[0], memory[1], 1.1),
            **self.check(app, "slid loops", slid[1] >= slid[0], f"{slid[0]}/{slid[1]}"),
            **self.check(
                app,
                "fixed sizes",
                keeps_fixed_sizes(stock, ours),
                "kept" if keeps_fixed_sizes(stock, ours) else "lost",
            ),
        }

    def running(self, app: str) -> Row:
        libraries = []
        for one in self.both(app, "object", "target=host"):
            libraries.append(one.folder / "app.so")
            subprocess.run(
                ["g++", "-shared", "-Wl,-Bsymbolic", one.folder / "app.o", "-o", libraries[-1]], check=True
            )
        driver = [self.options.build / "bench_app_driver", *libraries, str(self.options.seconds)]
        stock, ours = json.loads(subprocess.run(driver, check=True, stdout=subprocess.PIPE).stdout)
        sides = [
            pair
            for name in stock["inputs"]
            for pair in zip(stock["inputs"][name], ours["inputs"][name], strict=True)
        ]
        is_inside = all(theirs[0] <= mine[0] and mine[1] <= theirs[1] for theirs, mine in sides)
        inputs = "same" if stock["inputs"] == ours["inputs"] else "smaller" if is_inside else "larger"
        is_identical = stock["output"] == ours["output"]
        return {
            **self.check(app, "output", is_identical, "same" if is_identical else "differs"),
            **self.check(app, "inputs", is_inside, inputs),
            **self.ratio(app, "heap", stock["heap_bytes"], ours["heap_bytes"], 1),
            **self.ratio(app, "run time", stock["seconds"], ours["seconds"], 1.02),
        }

    def arm(self, app: str) -> Row:
        sizes = []
        for one in self.both(app, "object", "target=arm-64-linux-no_runtime"):
            sections = subprocess.run(
                ["size", "-A", one.folder / "app.o"], check=True, stdout=subprocess.PIPE, text=True
            ).stdout
            sizes.append(sum(int(size) for size in re.findall(r"^\.text\S*\s+(\d+)", sections, re.MULTILINE)))
        return self.ratio(app, "arm-64 code", sizes[0], sizes[1], 1.02)

    def autoschedulers(self, app: str) -> Row:
        row: Row = {}
        for name, settings in AUTOSCHEDULERS.items():
            plugin = str(self.library / f"libautoschedule_{name.lower()}.so")
            arguments = ("schedule", "-p", plugin, "target=host", f"autoscheduler={name}", *settings)
            if self.compile(app, "verified", *arguments).succeeded:
                row[name] = "ok"
            else:
                fails_anyway = not self.compile(app, "stock", *arguments).succeeded
                row |= self.check(app, name, fails_anyway, "stock fails too" if fails_anyway else "fails")
        return row

    def checked(self, app: str, *options: str) -> tuple[dict[str, Any], float, float]:
        """`boundsmith check` on one core with no stored answers, its seconds, and a plain compile's."""
        folder = self.generator(app).parent
        flags = ["-g", app, "-f", "app", "-e", "object", "target=host", *APPS[app]]
        plain = [str(self.generator(app)), "-o", str(folder), *flags]
        check = [str(self.options.build / "boundsmith"), "check", "--json", "--no-cache", "--jobs", "1"]
        start = time.monotonic()
        subprocess.run(plain, capture_output=True, check=True)
        middle = time.monotonic()
        report = subprocess.run([*check, *options, "--", *plain], capture_output=True, check=False).stdout
        seconds = time.monotonic() - middle
        (folder / f"check{''.join(options[:1])}.json").write_bytes(report)
        return json.loads(report), seconds, middle - start

    def proving(self, app: str) -> Row:
        result, seconds, _ = self.checked(app, "--pipeline", "--engine", "verified")
        (pipeline,) = result["pipelines"]
        self.proofs.append((pipeline["proved"], pipeline["accesses"]))
        return {
            **{name: str(pipeline[name]) for name in ("accesses", "proved", "refuted", "undecided")},
            "open claims": str(len(pipeline["faults"])),
            "seconds": f"{seconds:.1f}",
            "assumptions": " ".join(pipeline["assumptions"]),
        }

    def checking(self, app: str) -> Row:
        result, seconds, plain_seconds = self.checked(app)
        summary = result["summary"]
        decided = 1 - summary["undecided"] / summary["distinct"]
        return {
            **{name: str(summary[name]) for name in ("seen", "distinct", "confirmed", "looser", "refuted")},
            **self.check(app, "decided", decided >= 0.99, f"{decided:.1%}"),
            **{name: str(len(result[name])) for name in ("refused", "enlarged", "lifted")},
            **self.ratio(app, "time", plain_seconds, seconds, 10),
        }


def keeps_fixed_sizes(stock: str, ours: str) -> bool:
    """Whether each allocation's constant extents, which are what folding makes, are there and no larger."""

    def allocations(text: str) -> dict[str, tuple[int, int]]:
        worst: dict[str, tuple[int, int]] = {}
        for name, shape in re.findall(r"allocate (\S+)\[\w+((?: \* .*)?)\]", text):
            fixed = [int(extent) for extent in re.findall(r" \* (\d+)(?= \* |$)", shape)]
            size = (shape.count(" * ") - len(fixed), math.prod(fixed))
            worst[name] = max(size, worst.get(name, size))
        return worst

    theirs = allocations(stock)
    return all(size <= theirs.get(name, size) for name, size in allocations(ours).items())


def print_table(rows: dict[str, Row]) -> None:
    columns = list(Counter(column for row in rows.values() for column in row))
    print("| app | " + " | ".join(columns) + " |\n|" + "---|" * (len(columns) + 1))
    for app, row in rows.items():
        print(f"| {app} | " + " | ".join(row[column] for column in columns) + " |", flush=True)
    print()


def main() -> int:
    def path(text: str) -> Path:
        return Path(text).resolve()

    parser = argparse.ArgumentParser(prog="bench/run apps", description=__doc__)
    parser.add_argument("tree", type=path, help="a Halide 21 source tree")
    parser.add_argument("--halide", type=path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--build", type=path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--work", type=path, required=True, help="where generators and their output are kept")
    parser.add_argument("--apps", nargs="+", choices=APPS, default=list(APPS))
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument(
        "--repeat", type=int, default=7, help="lowerings of each app, of which the fastest counts"
    )
    parser.add_argument("--seconds", type=float, default=5, help="how long to run each app's two builds")
    options = parser.parse_args()
    bench = Bench(options)
    print("A pair is stock's, then the engine's. A ratio is the engine's over stock's.\n")
    for part in options.parts:
        print_table({app: getattr(bench, part)(app) for app in options.apps})
    if bench.query_ratios:
        mean = statistics.geometric_mean(bench.query_ratios)
        print("Query time, geometric mean:", *bench.ratio("all", "query time", 1, mean, 0.5).values())
    if bench.proofs:
        share = sum(proved for proved, _ in bench.proofs) / sum(accesses for _, accesses in bench.proofs)
        whole = sum(proved == accesses for proved, accesses in bench.proofs)
        print("Accesses proved:", *bench.check("all", "proved", share >= 0.95, f"{share:.1%}").values())
        print("Apps proved whole:", *bench.check("all", "whole", whole >= 6, str(whole)).values())
    for miss in bench.misses:
        print("MISSED", miss)
    return 1 if bench.misses else 0


if __name__ == "__main__":
    sys.exit(main())
