"""What the sanitizer costs, and whether it leaves an app's output alone."""

from catalog import App
from compiles import Compiler
from runs import Pair
from tables import Miss, NoPass, Report, Row

TARGET = "AVX2"
# Each is a geometric mean over the apps.
MOST = {"bounds time": 2, "sanitized time": 10, "sanitized memory": 4, "sanitized over traced": 1 / 5}


class Sanitizing:
    def __init__(self, compiler: Compiler, report: Report, seconds: float) -> None:
        self.compiler, self.report, self.seconds = compiler, report, seconds

    def beside_plain(self, app: App, build: str) -> Row:
        result = Pair(self.compiler, app, TARGET, ("verified", build)).run(self.seconds)
        plain, ours = result["builds"]
        is_same = plain["outputs"] == ours["outputs"]
        return {
            **self.report.check(app.name, f"{build} output", is_same, "same" if is_same else "differs"),
            **self.report.ratio(
                app.name, f"{build} time", 1, result.get("ratio", ours["seconds"] / plain["seconds"])
            ),
            **self.report.ratio(app.name, f"{build} memory", plain["peak_bytes"], ours["peak_bytes"]),
        }

    def sanitizing(self, app: App) -> Row:
        try:
            self.compiler.product(app, "verified", TARGET, "object")
        except Miss as reason:
            raise NoPass(f"it does not compile without the sanitizer either: {reason}") from reason
        row = self.beside_plain(app, "sanitized") | self.beside_plain(app, "bounds")
        if row["sanitized output"] == "same":
            return row | {"under strict_float": "-"}
        # Otherwise Halide and LLVM may round as they like.
        plain, ours = Pair(self.compiler, app, TARGET, ("strict", "strict sanitized")).run(0)["builds"]
        is_same = plain["outputs"] == ours["outputs"]
        return row | self.report.check(
            app.name, "under strict_float", is_same, "same" if is_same else "differs"
        )

    def tracing(self, app: App) -> Row:
        """Tracing is slow enough that one run of it will do."""
        ours, traced = Pair(self.compiler, app, TARGET, ("sanitized", "traced")).run(0)["builds"]
        return self.report.ratio(app.name, "sanitized over traced", traced["seconds"], ours["seconds"])

    def overall(self) -> Row:
        row: Row = {}
        for what in MOST.keys() & self.report.ratios.keys():
            mean = self.report.mean(what)
            row |= self.report.check("all", f"mean {what}", mean <= MOST[what], f"{mean:.3f}")
        return dict(sorted(row.items()))
