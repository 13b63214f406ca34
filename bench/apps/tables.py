"""Tables, the targets that were missed, and the summary."""

import math
import statistics
from collections import Counter, defaultdict

Row = dict[str, str]


class NoPass(Exception):
    """There is nothing to compare the engine with."""


class Miss(Exception):
    """Stock did what the engine could not."""


class Report:
    def __init__(self) -> None:
        self.misses: list[str] = []
        self.gaps: list[str] = []
        self.ratios: dict[str, dict[str, float]] = defaultdict(dict)
        self.counts: dict[str, Counter[str]] = defaultdict(Counter)
        self.columns: list[str] = []

    def check(self, app: str, what: str, holds: bool, shown: str, why: str = "") -> Row:
        if not holds:
            self.misses.append(f"{app}: {what}: {why or shown}")
        return {what: shown if holds else f"**{shown}**"}

    def ratio(self, app: str, what: str, stock: float, ours: float, most: float = math.inf) -> Row:
        ratio = ours / stock if stock else 1.0 if ours == 0 else math.inf
        self.ratios[what][app] = ratio
        return self.check(app, what, ratio <= most, f"{ratio:.3f}")

    def mean(self, what: str) -> float:
        return statistics.geometric_mean(max(ratio, 1e-3) for ratio in self.ratios[what].values())

    def print_row(self, app: str, row: Row) -> None:
        if list(row) != self.columns:
            self.columns = list(row)
            print("\n| app | " + " | ".join(row) + " |\n|" + "---|" * (len(row) + 1))
        print(f"| {app} | " + " | ".join(row.values()) + " |", flush=True)

    def print_summary(self) -> None:
        print("\n| ratio | apps | geometric mean | worst |\n|---|---|---|---|")
        for what, ratios in self.ratios.items():
            worst = sorted(ratios.items(), key=lambda item: -item[1])[:3]
            shown = ", ".join(f"{app} {ratio:.3f}" for app, ratio in worst)
            print(f"| {what} | {len(ratios)} | {self.mean(what):.3f} | {shown} |")
        print()
        for what, counts in self.counts.items():
            print(f"{what}:", ", ".join(f"{count} {outcome}" for outcome, count in counts.items()))
        for gap in self.gaps:
            print("NO PASS", gap)
        for miss in self.misses:
            print("MISSED", miss)
        print(f"{len(self.misses)} missed, {len(self.gaps)} not compared")
