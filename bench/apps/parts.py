"""The parts of the comparison. Each gives one app's row, and holds it to the targets."""

import argparse
import json
import re
import subprocess
import time
from collections import Counter
from collections.abc import Callable
from typing import Any

from catalog import App
from compiles import ENGINES, Compiler, Cost
from runs import CPU_FLAGS, Pair
from statements import are_alike, keeps_fixed_sizes, loads, slid_loops, worse_loads
from tables import Miss, NoPass, Report, Row

AUTOSCHEDULERS: dict[str, list[str]] = {
    "Mullapudi2016": [],
    "Li2018": [],
    "Adams2019": ["autoscheduler.beam_size=1"],
}
MOST_RUN_TIME = 1.02
MOST_QUERY_TIME = 0.33


class Parts:
    def __init__(self, compiler: Compiler, report: Report, options: argparse.Namespace) -> None:
        self.compiler, self.report, self.options = compiler, report, options
        self.proofs: list[tuple[int, int]] = []

    def lowering(self, app: App) -> Row:
        rounds: list[list[Cost]] = []

        def measure(count: int, seconds: float) -> None:
            # A long compile evens out its own noise, and needs fewer rounds.
            for _ in range(count):
                rounds.append([self.compiler.compile(app, engine, "AVX2", "stmt") for engine in ENGINES])
                seconds -= sum(cost.seconds for cost in rounds[-1])
                if seconds < 0:
                    break

        def least(of: Callable[[Cost], float]) -> tuple[float, float]:
            return min(of(stock) for stock, _ in rounds), min(of(ours) for _, ours in rounds)

        repeat = self.options.repeat
        measure(repeat, repeat / 2)
        lowering = least(lambda cost: cost.lowering_seconds)
        if lowering[1] > lowering[0]:
            measure(2 * repeat, repeat)
            lowering = least(lambda cost: cost.lowering_seconds)
        queries = least(lambda cost: cost.query_seconds)
        stock, ours = (path.read_text() for path in self.compiler.products(app, "AVX2", "stmt"))
        slid = slid_loops(stock), slid_loops(ours)
        is_kept = keeps_fixed_sizes(stock, ours)
        return {
            "queries": f"{rounds[0][0].queries}/{rounds[0][1].queries}",
            "query ms": f"{queries[0] * 1000:.1f}/{queries[1] * 1000:.1f}",
            **self.report.ratio(app.name, "query time", *queries),
            "lowering ms": f"{lowering[0] * 1000:.1f}/{lowering[1] * 1000:.1f}",
            **self.report.ratio(app.name, "lowering", *lowering, 1),
            **self.report.ratio(app.name, "memory", *least(lambda cost: cost.peak_kilobytes), 1.1),
            **self.report.check(app.name, "slid loops", slid[1] >= slid[0], f"{slid[0]}/{slid[1]}"),
            **self.report.check(app.name, "fixed sizes", is_kept, "kept" if is_kept else "lost"),
        }

    def loads(self, app: App) -> Row:
        row: Row = {}
        for target in CPU_FLAGS:
            stock, ours = (loads(path.read_text()) for path in self.compiler.products(app, target, "stmt"))
            totals = [sum(side.values(), Counter[str]()) for side in (stock, ours)]
            for kind in ("dense", "strided", "gather"):
                row[f"{target} {kind}"] = f"{totals[0][kind]}/{totals[1][kind]}"
            worse = worse_loads(stock, ours)
            verdict = "worse" if worse else "same" if stock == ours else "no worse"
            self.report.counts[f"{target} loads"][verdict] += 1
            row |= self.report.check(app.name, f"{target} loads", not worse, verdict, ", ".join(worse))
        return row

    def running(self, app: App, target: str) -> Row:
        # Generating code is most of what this part costs.
        if are_alike(*(path.read_text() for path in self.compiler.products(app, target, "stmt"))):
            self.report.counts[f"{target} run time"]["same statement"] += 1
            columns = (f"{target} output", f"{target} inputs", f"{target} heap", "stock's ms")
            return dict.fromkeys(columns, "-") | {f"{target} run time": "same statement"}
        pair = Pair(self.compiler, app, target)
        seconds = 0 if pair.is_same_code else self.options.seconds
        result = pair.run(seconds)
        for longer in (3, 6):
            if result.get("ratio", 1) > MOST_RUN_TIME:
                result = pair.run(longer * seconds)
        stock, ours = result["builds"]
        sides = [
            side
            for name in stock["inputs"]
            for side in zip(stock["inputs"][name], ours["inputs"][name], strict=True)
        ]
        is_inside = all(theirs[0] <= mine[0] and mine[1] <= theirs[1] for theirs, mine in sides)
        inputs = "same" if stock["inputs"] == ours["inputs"] else "smaller" if is_inside else "larger"
        is_identical = stock["outputs"] == ours["outputs"]
        untimed = "same code" if pair.is_same_code else "not timed"
        self.report.counts[f"{target} run time"]["timed" if "ratio" in result else untimed] += 1
        return {
            **self.report.check(
                app.name, f"{target} output", is_identical, "same" if is_identical else "differs"
            ),
            **self.report.check(app.name, f"{target} inputs", is_inside, inputs),
            **self.report.ratio(app.name, f"{target} heap", stock["heap_bytes"], ours["heap_bytes"], 1),
            "stock's ms": f"{stock['seconds'] * 1000:.3g}",
            **(
                self.report.ratio(app.name, f"{target} run time", 1, result["ratio"], MOST_RUN_TIME)
                if "ratio" in result
                else {f"{target} run time": untimed}
            ),
        }

    def arm(self, app: App) -> Row:
        sizes = []
        for code in self.compiler.products(app, "arm-64", "object"):
            sections = subprocess.run(
                ["size", "-A", code], check=True, stdout=subprocess.PIPE, text=True
            ).stdout
            sizes.append(sum(int(size) for size in re.findall(r"^\.text\S*\s+(\d+)", sections, re.MULTILINE)))
        return self.report.ratio(app.name, "arm-64 code", sizes[0], sizes[1], 1.02)

    def autoschedulers(self, app: App) -> Row:
        def schedules(engine: str, name: str) -> bool:
            settings = [*self.compiler.autoscheduler(name), *AUTOSCHEDULERS[name]]
            try:
                self.compiler.compile(app, engine, "AVX2", "schedule", *settings)
            except (Miss, NoPass):
                return False
            return True

        if app.is_autoscheduled:
            raise NoPass("it names its own autoscheduler")
        row: Row = {}
        for name in AUTOSCHEDULERS:
            if schedules("verified", name):
                row[name] = "ok"
            else:
                fails_anyway = not schedules("stock", name)
                row |= self.report.check(
                    app.name, name, fails_anyway, "stock fails too" if fails_anyway else "fails"
                )
        return row

    def checked(self, app: App, cores: int, *options: str) -> tuple[dict[str, Any], float, float]:
        """`boundsmith check` with no stored answers, its seconds, and a plain compile's."""
        folder = self.compiler.folder(app, "check", "host")
        folder.mkdir(parents=True, exist_ok=True)
        plain = [*self.compiler.command(app, "host"), "-o", str(folder), "-e", "object"]
        check = [str(self.compiler.build / "boundsmith"), "check", "--json", "--no-cache", f"--jobs={cores}"]
        start = time.monotonic()
        if subprocess.run(plain, capture_output=True, check=False).returncode != 0:
            raise NoPass("stock cannot compile it for this host")
        middle = time.monotonic()
        report = subprocess.run([*check, *options, "--", *plain], capture_output=True, check=False).stdout
        seconds = time.monotonic() - middle
        if not report:
            raise Miss("check gave no report")
        (folder / f"check{''.join(options[:1])}.json").write_bytes(report)
        return json.loads(report), seconds, middle - start

    def proving(self, app: App) -> Row:
        result, seconds, plain_seconds = self.checked(app, 2, "--pipeline", "--engine", "verified")
        (pipeline,) = result["pipelines"]
        self.proofs.append((pipeline["proved"], pipeline["accesses"]))
        return {
            **{name: str(pipeline[name]) for name in ("accesses", "proved", "refuted", "undecided")},
            **{topic: f"{count['proved']}/{count['goals']}" for topic, count in pipeline["goals"].items()},
            **self.report.check(
                app.name, "open claims", not pipeline["faults"], str(len(pipeline["faults"]))
            ),
            "seconds": f"{seconds:.1f}",
            **self.report.ratio(app.name, "time to prove", plain_seconds, seconds, 20),
            "assumptions": " ".join(pipeline["assumptions"]),
        }

    def checking(self, app: App) -> Row:
        result, seconds, plain_seconds = self.checked(app, 1)
        summary = result["summary"]
        decided = 1 - summary["undecided"] / summary["distinct"]
        return {
            **{name: str(summary[name]) for name in ("seen", "distinct", "confirmed", "looser", "refuted")},
            **self.report.check(app.name, "decided", decided >= 0.99, f"{decided:.1%}"),
            **{name: str(len(result[name])) for name in ("refused", "enlarged", "lifted")},
            **self.report.ratio(app.name, "time to check", plain_seconds, seconds, 10),
        }

    def overall(self) -> Row:
        """The targets that are set on all apps together."""
        row: Row = {}
        if "query time" in self.report.ratios:
            mean = self.report.mean("query time")
            row |= self.report.check("all", "mean query time", mean <= MOST_QUERY_TIME, f"{mean:.3f}")
        if self.proofs:
            share = sum(proved for proved, _ in self.proofs) / sum(accesses for _, accesses in self.proofs)
            row |= self.report.check("all", "accesses proved", share >= 0.99, f"{share:.1%}")
        return row
