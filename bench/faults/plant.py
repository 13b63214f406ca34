"""Plants one fault at a time in a copy of the engine, and times how soon the fuzzer finds it."""

import argparse
import json
import shlex
import shutil
import subprocess
import sys
import tempfile
import tomllib
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
ENGINE = "libboundsmith_engine.so"
TARGET = 0.95


@dataclass(frozen=True)
class Fault:
    name: str
    file: str
    right: str
    wrong: str

    def planted(self) -> str:
        source = (ROOT / self.file).read_text()
        if self.right not in source:
            sys.exit(f"'{self.name}' no longer applies to {self.file}")
        return source.replace(self.right, self.wrong, 1)


def build_with(fault: Fault, build: Path, folder: Path) -> Path:
    """Compiles the one changed file as the build does, and links the engine again."""
    listing = ["ninja", "-C", str(build), "-t", "commands", ENGINE]
    commands = subprocess.run(listing, check=True, capture_output=True, text=True).stdout.splitlines()
    original = str(ROOT / fault.file)
    compiler = next(words for words in map(shlex.split, commands) if words[-1] == original)
    source, planted = folder / "planted.cpp", str(folder / "planted.o")
    source.write_text(fault.planted())
    replaced = compiler[compiler.index("-o") + 1]
    names = {original: str(source), replaced: planted, f"{replaced}.d": f"{planted}.d", "-Werror": "-w"}
    subprocess.run([names.get(word, word) for word in compiler], cwd=build, check=True)
    linker = [
        word
        for word in shlex.split(commands[-1])
        if word not in (":", "&&") and "dependency-file" not in word
    ]
    names[ENGINE] = str(folder / ENGINE)
    subprocess.run([names.get(word, word) for word in linker], cwd=build, check=True)
    for name in ("boundsmith", "libboundsmith.so"):
        shutil.copy(build / name, folder)
    return folder / "boundsmith"


def catch(fault: Fault, options: argparse.Namespace) -> tuple[float, str] | None:
    """The first finding that is laid at the engine's door, and that passes without the fault."""
    with tempfile.TemporaryDirectory() as work:
        program = build_with(fault, options.build, Path(work))
        flags = ["--for", "60s", "--fail-fast", "--json", "--jobs", options.jobs, "--seed", options.seed]
        done = subprocess.run([program, "fuzz", "--out", f"{work}/campaign", *flags], capture_output=True)
        if not done.stdout:
            sys.exit(done.stderr.decode())
        for finding in sorted(json.loads(done.stdout)["findings"], key=lambda one: one["first_seconds"]):
            replay = [options.build / "boundsmith", "replay", finding["case"]]
            if finding["owner"] == "verified" and subprocess.run(replay, capture_output=True).returncode == 0:
                return finding["first_seconds"], f"{finding['symptom']}, in {finding['kind']}s"
    return None


def main() -> int:
    parser = argparse.ArgumentParser(prog="bench/run faults", description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--jobs", default="2")
    parser.add_argument("--seed", default="1")
    parser.add_argument("--check", action="store_true", help="only see that each fault still applies")
    parser.add_argument(
        "words", nargs="*", help="only the faults that have one of these in their name or file"
    )
    options = parser.parse_args()
    listed = tomllib.loads(Path(__file__).with_name("faults.toml").read_text())["fault"]
    faults = [Fault(**fields) for fields in listed]
    for fault in faults:
        fault.planted()
    if options.check:
        return 0
    faults = [one for one in faults if any(word in one.name + one.file for word in options.words or [""])]
    print("| Fault | File | Seconds | Seen as |\n|---|---|---:|---|")
    caught = 0
    for fault in faults:
        found = catch(fault, options)
        caught += found is not None
        result = f"{found[0]:.0f} | {found[1]}" if found else "**Missed** |"
        print(f"| {fault.name} | `{fault.file}` | {result} |", flush=True)
    print(f"Caught {caught} of {len(faults)}; the target is {TARGET:.0%}.")
    return 0 if faults and caught >= TARGET * len(faults) else 1


if __name__ == "__main__":
    sys.exit(main())
