"""Runs each ./boundsmith command that the README shows, and compares what it prints with what is shown."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def without_times(text: str) -> str:
    return re.sub(r"[0-9.]+ s\b", "... s", text).strip()


def shown_commands(readme: str) -> list[tuple[str, str | None]]:
    """Each command, with its output if the README has that."""
    commands: list[tuple[str, str | None]] = []
    for kind, block in re.findall(r"^```(sh|console)\n(.*?)^```", readme, re.MULTILINE | re.DOTALL):
        if kind == "console":
            command, _, output = block.removeprefix("$ ").partition("\n")
            commands.append((command, output))
        else:
            commands += [(line, None) for line in block.splitlines() if line.startswith("./boundsmith")]
    return commands


def complaint_about(command: str, output: str | None, folder: Path) -> str:
    done = subprocess.run(
        ["bash", "-c", command],
        cwd=folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    if output is not None:
        return "" if without_times(done.stdout) == without_times(output) else f"it printed\n{done.stdout}"
    expected = 1 if "exits 1" in command else 0
    return "" if done.returncode == expected else f"it exited with {done.returncode}\n{done.stdout}"


def main() -> int:
    commands = shown_commands((ROOT / "README.md").read_text())
    failures = 0
    with tempfile.TemporaryDirectory() as folder:
        for name in ("boundsmith", "examples"):
            os.symlink(ROOT / name, Path(folder) / name)
        for command, output in commands:
            complaint = complaint_about(command, output, Path(folder))
            print(f"{command}\n    {complaint or 'ok'}", flush=True)
            failures += complaint != ""
    return 1 if failures or not commands else 0


if __name__ == "__main__":
    sys.exit(main())
