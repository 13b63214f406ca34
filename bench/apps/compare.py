"""Compiles Halide's apps with stock's bounds and with the engine's, and compares the two."""

import argparse
import sys
from collections.abc import Callable
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path

from catalog import CLASSICS, App, catalog
from compiles import Compiler
from generators import Builder, CannotBuild
from parts import Parts
from runs import CPU_FLAGS, can_run
from sanitizing import Sanitizing
from tables import Miss, NoPass, Report, Row

ON_ALL_APPS = ("lowering", "running", "loads", "sanitizing")
PARTS = (*ON_ALL_APPS, "arm", "autoschedulers", "checking", "proving", "tracing")


def parse() -> tuple[argparse.Namespace, list[App]]:
    def path(text: str) -> Path:
        return Path(text).resolve()

    parser = argparse.ArgumentParser(prog="bench/run apps", description=__doc__)
    parser.add_argument("tree", type=path, help="a Halide 21 source tree")
    parser.add_argument("--halide", type=path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--build", type=path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--work", type=path, required=True, help="where generators and their output are kept")
    parser.add_argument(
        "--apps",
        nargs="+",
        help=f"names, or patterns such as 'hannk.*'; by default ten, but all for {', '.join(ON_ALL_APPS)}",
    )
    parser.add_argument("--skip", nargs="+", default=[], help="names or patterns to leave out")
    parser.add_argument("--list", action="store_true", help="print the apps' names")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument(
        "--repeat",
        type=int,
        default=3,
        help="lowerings of each app, of which the fastest counts; fewer if long",
    )
    parser.add_argument(
        "--seconds",
        type=float,
        default=0.5,
        help="how long to time each app's two builds; longer after a miss",
    )
    parser.add_argument("--limit", type=int, default=60, help="processor seconds for a compile or a run")
    options = parser.parse_args()
    if options.repeat < 1 or options.limit < 1 or options.seconds < 0:
        parser.error("--repeat and --limit must be positive, and --seconds not negative")
    apps = catalog(options.tree)
    if not apps:
        parser.error(f"there is no generator under {options.tree / 'apps'}")

    def matching(patterns: list[str]) -> list[App]:
        return [app for app in apps if any(fnmatchcase(app.name, pattern) for pattern in patterns)]

    for pattern in [*(options.apps or []), *options.skip]:
        if not matching([pattern]):
            parser.error(f"no app is called {pattern}: see --list")
    skipped = matching(options.skip)
    return options, [app for app in matching(options.apps or ["*"]) if app not in skipped]


def main() -> int:
    options, apps = parse()
    if options.list:
        print(*(app.name for app in apps), sep="\n")
        return 0
    report = Report()
    compiler = Compiler(Builder(options.tree, options.halide, options.work), options.build, options.limit)
    parts = Parts(compiler, report, options)
    sanitizing = Sanitizing(compiler, report, options.seconds)
    unbuilt: set[App] = set()

    def table(title: str, chosen: list[App], row_of: Callable[[App], Row]) -> None:
        for app in (app for app in chosen if app not in unbuilt):
            misses = len(report.misses)
            try:
                report.print_row(app.name, row_of(app))
            except Miss as miss:
                report.misses.append(f"{app.name}: {title}: {miss}")
            except CannotBuild as reason:
                unbuilt.add(app)
                report.gaps.append(f"{app.name}: its generator does not build: {reason}")
                continue
            except NoPass as reason:
                report.gaps.append(f"{app.name}: {title}: {reason}")
                continue
            report.counts[title]["missed" if len(report.misses) > misses else "passed"] += 1

    print("A pair is stock's, then the engine's. A ratio is the engine's over stock's.")
    # In this order, later parts read the statements that `lowering` left.
    for part in (part for part in PARTS if part in options.parts):
        chosen = [app for app in apps if options.apps or part in ON_ALL_APPS or app.name in CLASSICS]
        if part != "running":
            table(part, chosen, getattr(parts if hasattr(parts, part) else sanitizing, part))
            continue
        for target in CPU_FLAGS:
            if can_run(target):
                table(f"running on {target}", chosen, partial(parts.running, target=target))
            else:
                report.gaps.append(f"all: running on {target}: not run, as this processor lacks it")
    if overall := parts.overall() | sanitizing.overall():
        report.print_row("all", overall)
    report.print_summary()
    return 1 if report.misses or not report.counts else 0


if __name__ == "__main__":
    sys.exit(main())
