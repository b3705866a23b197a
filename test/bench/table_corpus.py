"""Every kernel of a folder, as ir-compile makes it and as plain loops under gcc -O3."""

import json
import math
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from race import microseconds, print_summary
from settings import CC, OUT, TARGET, program

LOOPS_CC = os.environ.get("PEER_CC", "gcc")
TIME_LIMIT = 120  # seconds, for each command
ELEMENTS = 1 << 16  # that an operand with dynamic sizes should have, roughly
SECOND_LOOK = 1.2  # a ratio under this is measured again, in turns
COLUMNS = "{:>8} {:>12} {:>12}  {}"


class Timing(NamedTuple):
    loops: float
    ours: float

    def ratio(self) -> float:
        return self.loops / self.ours


def output_of(*command: str | Path, **variables: str) -> str:
    environment = os.environ | variables
    return subprocess.run(
        command, check=True, capture_output=True, text=True, env=environment, timeout=TIME_LIMIT
    ).stdout


def entry_options(text: str) -> list[list[str]]:
    """Options that choose the last public function: with large dynamic sizes, then the defaults."""
    functions = re.findall(r"^\s*func\.func (?:public )?@([\w$.]+)\((.*)", text, re.MULTILINE)
    if not functions:
        return [[]]
    name, signature = functions[-1]
    dynamic = re.findall(r"%\w+: (?:tensor|memref)<([\dx]*\?[\dx?]*)x", signature)
    ranks = [shape.count("x") + 1 for shape in dynamic]
    side = str(round(ELEMENTS ** (1 / max(ranks)))) if dynamic else ""
    shapes = [word for shape in dynamic for word in ("--shape", shape.replace("?", side))]
    entry = ["--entry", name]
    return [entry + shapes, entry] if shapes and max(ranks) <= 3 else [entry]


def seconds(file: Path, options: list[str], **compiler: str) -> float:
    command = program("ir-bench"), "--json", "--no-peak", "--rounds", "1", "--round-ms", "60"
    return float(json.loads(output_of(*command, *options, file, **compiler))["seconds"])


def time_both(loops: Path, ours: Path, options: list[str]) -> Timing:
    best = Timing(math.inf, math.inf)
    for _ in range(2):
        latest = Timing(
            seconds(loops, options, CC=LOOPS_CC, CFLAGS="-O3 -march=native"),
            seconds(ours, options, CC=CC, CFLAGS=""),
        )
        best = Timing(*map(min, best, latest))
        if best.ratio() >= SECOND_LOOK:
            break
    return best


def measure(file: Path) -> Timing:
    """The IR of both stays for reading."""
    loops, ours = (OUT / "corpus" / f"{file.stem}.{name}.mlir" for name in ("loops", "ours"))
    loops.write_text(output_of(program("ir-fmt"), "--target", "scalar", file))
    ours.write_text(output_of(program("ir-compile"), "--print-ir", *TARGET, file))
    *hopes, last = entry_options(loops.read_text())
    for options in hopes:
        try:
            return time_both(loops, ours, options)
        except subprocess.CalledProcessError:
            pass  # the sizes do not fit each other
    return time_both(loops, ours, last)


def print_table(timings: dict[str, Timing]) -> None:
    print("Ratios are speeds relative to plain loops. The least improved come first.\n")
    print(COLUMNS.format("ratio", "ours (us)", "loops (us)", "file"))
    for name, each in sorted(timings.items(), key=lambda item: item[1].ratio()):
        times = microseconds(each.ours), microseconds(each.loops)
        print(COLUMNS.format(f"{each.ratio():.2f}", *times, name))
    print()
    print_summary("against plain loops", ((name, each.ratio()) for name, each in timings.items()))


def table() -> bool:
    folder, pattern = os.environ.get("CORPUS"), os.environ.get("ROWS", "").replace(",", "|")
    files = sorted(Path(folder).glob("*.mlir")) if folder else []
    files = [file for file in files if re.search(pattern, file.name)]
    if not files:
        raise SystemExit("CORPUS must name a folder with .mlir files that match ROWS")
    (OUT / "corpus").mkdir(parents=True, exist_ok=True)
    timings, failures = {}, []
    for count, file in enumerate(files):
        if sys.stderr.isatty():
            print(f"{count} of {len(files)}", end="\r", file=sys.stderr)
        try:
            timings[file.name] = measure(file)
        except subprocess.TimeoutExpired:
            failures.append(f"{file.name}: over {TIME_LIMIT} s")
        except subprocess.CalledProcessError as error:
            failures.append(f"{file.name}: {''.join(error.stderr.splitlines()[:1])}")
    print_table(timings)
    for failure in failures:
        print(f"NOT TIMED {failure}")
    return not failures
