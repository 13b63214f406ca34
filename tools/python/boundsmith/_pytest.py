"""`pytest --boundsmith`: sanitizes and checks the pipelines that each test compiles, and fails that test."""

from __future__ import annotations

import ctypes
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Generator
from pathlib import Path

import pytest

from . import _HOME


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("boundsmith")
    group.addoption(
        "--boundsmith", action="store_true", help="sanitize and check each test's Halide pipelines"
    )
    group.addoption(
        "--boundsmith-engine",
        choices=("stock", "verified"),
        default="stock",
        help="whose bounds (default: stock)",
    )
    group.addoption("--boundsmith-options", default="", metavar="OPTIONS", help="more for `check --pipeline`")


# This comes before any conftest.py, which may import halide.
@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    options = early_config.known_args_namespace
    if not options.boundsmith:
        return
    if "halide" in sys.modules:
        raise pytest.UsageError(
            "--boundsmith must come before halide is imported, and another plugin has done that"
        )
    checker = Checker(options.boundsmith_engine, shlex.split(options.boundsmith_options))
    early_config.add_cleanup(checker.close)
    early_config.pluginmanager.register(checker)


class Checker:
    def __init__(self, engine: str, options: list[str]) -> None:
        self.command = [
            str(_HOME / "boundsmith"),
            "check",
            "--pipeline",
            "--engine",
            engine,
            *options,
            "--recorded",
        ]
        self.environment = dict(os.environ)
        self.folder = Path(tempfile.mkdtemp(prefix="boundsmith-"))
        self.faults = self.folder / "faults"
        self.faults.touch()
        self.pipelines = 0
        front = _HOME / "libboundsmith.so"
        # LD_PRELOAD, which is for the processes that a test starts, has no way to quote a space.
        preloaded = self.folder / "front.so"
        preloaded.symlink_to(front)
        os.environ.update(
            LD_PRELOAD=f"{os.environ.get('LD_PRELOAD', '')} {preloaded}".strip(),
            BOUNDSMITH_ENGINE=engine,
            BOUNDSMITH_CHOSEN_ENGINE=engine,
            BOUNDSMITH_RECORDER=str(self.folder),
            BOUNDSMITH_FAULTS=str(self.faults),
            BOUNDSMITH_SANITIZE=os.environ.get("BOUNDSMITH_SANITIZE", "all"),
        )
        ctypes.CDLL(str(front), os.RTLD_GLOBAL)

    def close(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def complaint(self) -> str:
        """About all that has been compiled or run since it was last asked for."""
        lowerings = list(self.folder.glob("*.lowering"))
        if not lowerings and self.faults.stat().st_size == 0:
            return ""
        self.pipelines += len(lowerings)
        with tempfile.TemporaryDirectory(dir=self.folder) as own:
            for lowering in lowerings:
                for part in self.folder.glob(f"{lowering.stem}.*"):
                    part.rename(Path(own) / part.name)
            self.faults.rename(Path(own) / self.faults.name)
            self.faults.touch()
            done = subprocess.run(
                [*self.command, own],
                env=self.environment,
                capture_output=True,
                text=True,
                errors="replace",
                check=False,
            )
        return (
            "" if done.returncode == 0 else done.stderr.strip() or f"boundsmith exited with {done.returncode}"
        )

    def judge(self, report: pytest.TestReport | pytest.CollectReport) -> None:
        complaint = self.complaint()
        if complaint and report.failed:
            report.sections.append(("boundsmith", complaint))
        elif complaint:
            report.outcome = "failed"
            report.longrepr = complaint
            # pytest would not count it as a failure.
            vars(report).pop("wasxfail", None)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        # What a fixture compiles is laid to the first test that uses it.
        if report.when != "setup" or not report.passed:
            self.judge(report)
        return report

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(self) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        report = yield
        self.judge(report)
        return report

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        # Under xdist the tests run in other processes.
        if not terminalreporter.config.pluginmanager.has_plugin("dsession"):
            terminalreporter.write_line(f"boundsmith: pipelines checked: {self.pipelines}")
