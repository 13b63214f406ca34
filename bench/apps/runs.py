"""Links an app's two objects and runs them beside each other."""

import json
import signal
import subprocess
from pathlib import Path
from typing import Any

from catalog import App
from compiles import ENGINES, Compiler, limited_to
from generators import first_error
from tables import Miss, NoPass
from workloads import workload

CPU_FLAGS = {
    "AVX2": {"avx2", "fma", "f16c"},
    "AVX-512": {"avx512f", "avx512cd", "avx512vl", "avx512bw", "avx512dq"},
}


def can_run(target: str) -> bool:
    return CPU_FLAGS[target] <= set(Path("/proc/cpuinfo").read_text().split())


def runtime(compiler: Compiler, app: App) -> Path:
    """One for all apps, as it takes longer to compile than most of them."""
    builder = compiler.builder
    folder = builder.work / "runtime"
    if not (folder / "runtime.o").exists():
        folder.mkdir(exist_ok=True)
        flags = ["-r", "runtime", "-e", "object", "-o", str(folder), "target=x86-64-linux"]
        subprocess.run([builder.program(app.generator), *flags], check=True)
    return builder.make(folder / "runtime.so", "-shared", folder / "runtime.o")


class Pair:
    def __init__(self, compiler: Compiler, app: App, target: str, builds: tuple[str, str] = ENGINES) -> None:
        self.compiler, self.app = compiler, app
        self.libraries = [compiler.folder(app, engine, target) / "app.so" for engine in builds]
        for code, library in zip(
            compiler.products(app, target, "object", builds), self.libraries, strict=True
        ):
            # Stripped, so that the same code gives the same file.
            flags = ["-shared", "-s", "-Wl,-Bsymbolic,--build-id=none,--no-as-needed"]
            subprocess.run(["gcc", *flags, code, runtime(compiler, app), "-lm", "-o", library], check=True)
        self.is_same_code = self.libraries[0].read_bytes() == self.libraries[1].read_bytes()

    def drive(self, libraries: list[Path], seconds: float) -> dict[str, Any] | str:
        """What the driver found, or why it failed."""
        driver = self.compiler.build / "bench_app_driver"
        command = [str(driver), *map(str, libraries), str(seconds), json.dumps(workload(self.app.name))]
        limit = self.compiler.limit + round(10 * seconds)
        done = subprocess.run(
            command, capture_output=True, text=True, check=False, preexec_fn=limited_to(limit)
        )
        if done.returncode == -signal.SIGKILL:
            return f"stopped after {limit} s"
        if done.returncode != 0:
            return f"signal {-done.returncode}" if done.returncode < 0 else first_error(done.stderr)
        return dict(json.loads(done.stdout))

    def run(self, seconds: float) -> dict[str, Any]:
        result = self.drive(self.libraries, seconds)
        if not isinstance(result, str):
            return result
        alone = self.drive([self.libraries[0]] * 2, 0)
        if isinstance(alone, str):
            code = "the same" if self.is_same_code else "different"
            raise NoPass(f"stock's build does not run here, and the engine's code is {code}: {alone}")
        raise Miss(f"the engine's build does not run: {result}")
