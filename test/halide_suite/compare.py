"""Runs Halide's own tests with stock's bounds and with the engine's or the sanitizer, and compares them."""

import argparse
import hashlib
import os
import re
import sqlite3
import sys
import threading
import tomllib
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from suite import Builder, BuildError, Test, Verdict, find_tests, run_test

# The flags of `boundsmith run` for each way to run a test beside stock.
FLAGS = {
    "verified": [],
    "sanitized": ["--sanitize", "--engine", "stock"],
    "verified-sanitized": ["--sanitize"],
}
HOST = "host"
Key = tuple[str, str]  # the test's name and the target
Verdicts = dict[Key, dict[str, Verdict]]


class Results:
    """Verdicts so far. One of the engine's counts only for the build of the engine that earned it."""

    def __init__(self, path: Path) -> None:
        self.lock = threading.Lock()
        self.store = sqlite3.connect(path, check_same_thread=False, isolation_level=None, timeout=60)
        self.store.execute(
            "CREATE TABLE IF NOT EXISTS verdicts(test, target, engine, verdict, seconds_allowed,"
            " PRIMARY KEY(test, target, engine))"
        )

    def find(self, key: Key, engine: str, limit: float) -> Verdict | None:
        with self.lock:
            row = self.store.execute(
                "SELECT verdict FROM verdicts WHERE test = ? AND target = ? AND engine = ?"
                " AND (verdict != 'timed out' OR seconds_allowed >= ?)",
                (*key, engine, limit),
            ).fetchone()
        return row[0] if row else None

    def keep(self, key: Key, engine: str, verdict: Verdict, limit: float) -> None:
        with self.lock:
            self.store.execute("REPLACE INTO verdicts VALUES(?, ?, ?, ?, ?)", (*key, engine, verdict, limit))


class Comparison:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        options.work.mkdir(parents=True, exist_ok=True)
        self.builder = Builder(options.tree, options.halide, options.work / "built")
        self.results = Results(options.work / "verdicts.sqlite")
        self.prefixes: dict[str, list[str]] = {"stock": []}
        self.builds = {"stock": "stock"}
        library = options.boundsmith.with_name("libboundsmith_engine.so")
        for engine in FLAGS.keys() & options.engines:
            self.prefixes[engine] = [str(options.boundsmith), "run", *FLAGS[engine], "--"]
            self.builds[engine] = engine + hashlib.sha256(library.read_bytes()).hexdigest()

    def verdict(self, test: Test, target: str, engine: str) -> Verdict:
        key, limit = (test.name, target), self.options.timeout
        verdict = self.results.find(key, self.builds[engine], limit)
        if verdict is None:
            try:
                command = [*self.prefixes[engine], str(self.builder.binary(test))]
            except BuildError as error:
                print(error, file=sys.stderr)
                return "not built"
            log = self.options.work / "logs" / engine / target / f"{test.name}.txt"
            verdict = run_test(test, command, target, limit, log)
            self.results.keep(key, self.builds[engine], verdict, limit)
            print(f"{test.name} on {target}, {engine}: {verdict}", file=sys.stderr, flush=True)
        return verdict

    def verdicts_of(self, test: Test) -> Verdicts:
        def on(target: str) -> dict[str, Verdict]:
            return {engine: self.verdict(test, target, engine) for engine in self.options.engines}

        found = {(test.name, HOST): on(HOST)}
        needs_a_device = "gpu" in test.name or "skipped" in found[test.name, HOST].values()
        if self.options.device and needs_a_device:
            target = f"{HOST}-{self.options.device}"
            found[test.name, target] = on(target)
        return found

    def run(self, tests: list[Test]) -> Verdicts:
        self.builder.prepare()
        with ThreadPoolExecutor(self.options.jobs) as pool:
            return {key: both for found in pool.map(self.verdicts_of, tests) for key, both in found.items()}


def report(verdicts: Verdicts, engines: list[str]) -> bool:
    """Prints the counts and the differences. True if every difference is excused."""
    for target in sorted({target for _, target in verdicts}):
        for engine in engines:
            counts = Counter(both[engine] for (_, on), both in verdicts.items() if on == target)
            print(
                f"{target}, {engine}: " + ", ".join(f"{n} {verdict}" for verdict, n in counts.most_common())
            )
    others = [engine for engine in engines if engine != "stock" and "stock" in engines]
    return all([is_as_stock(verdicts, engine) for engine in others])


def is_as_stock(verdicts: Verdicts, engine: str) -> bool:
    tables = tomllib.loads(Path(__file__).with_name("excuses.toml").read_text())
    excuses: dict[tuple[str, str], str] = {}
    for part in engine.split("-"):
        for verdict, reasons in tables[part].items():
            excuses |= {(name, verdict): reason for name, reason in reasons.items()}
    agreed = True
    for (name, target), each in verdicts.items():
        stock, ours = each["stock"], each[engine]
        if stock != "passed" and ours != "reported":
            if stock != "skipped":
                print(f"not compared: {name} on {target}: stock {stock}, {engine} {ours}")
        elif (name, ours) in excuses:
            print(f"excused: {name} on {target}, {engine}: {excuses[name, ours]}")
        elif ours != "passed":
            print(f"BROKEN: {name} on {target}: stock {stock}, {engine} {ours}")
            agreed = False
    return agreed


def parse_options() -> argparse.Namespace:
    def path(text: str) -> Path:
        return Path(text).resolve()

    parser = argparse.ArgumentParser(prog="test/halide_suite/run", description=__doc__)
    parser.add_argument("tree", type=path, help="the source tree of that Halide")
    parser.add_argument("--halide", type=path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--boundsmith", type=path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--work", type=path, required=True, help="where binaries, logs and verdicts are kept")
    parser.add_argument(
        "--only", type=re.compile, default="", metavar="REGEX", help="tests whose names match"
    )
    parser.add_argument("--engines", nargs="+", choices=["stock", *FLAGS], default=["stock", "verified"])
    parser.add_argument("--device", default="opencl", help="the target feature for GPU tests, or '' for none")
    parser.add_argument("--timeout", type=float, default=1800, metavar="SECONDS", help="for one test")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    tests = [test for test in find_tests(options.tree) if options.only.search(test.name)]
    if not tests:
        print(f"no test under {options.tree}/test matches", file=sys.stderr)
        return 2
    try:
        verdicts = Comparison(options).run(tests)
    except BuildError as error:
        print(error, file=sys.stderr)
        return 2
    print(f"Logs are in {options.work / 'logs'}")
    if all("not built" in each.values() for each in verdicts.values()):
        return 2
    return 0 if report(verdicts, options.engines) else 1


if __name__ == "__main__":
    sys.exit(main())
