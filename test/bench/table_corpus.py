"""Every kernel of a folder, as ir-compile makes it and as plain loops under gcc -O3."""

import json
import math
import os
import re
import subprocess
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from race import microseconds, print_summary
from settings import CC, OUT, TARGET, program

LOOPS_CC = os.environ.get("PEER_CC", "gcc")
TIME_LIMIT = 60  # seconds, for each command
ELEMENTS = 1 << 16  # that an operand with dynamic sizes should have, roughly
SECOND_LOOK = 1.2  # a ratio under this is measured again, in turns
COLUMNS = "{:>8} {:>12} {:>12}  {}"


class Timing(NamedTuple):
    loops: float
    ours: float

    def ratio(self) -> float:
        return self.loops / self.ours


def output_of(*command: str | Path, **variables: str) -> str:
    """timeout(1) also stops the compiler and the kernel that the command has started."""
    limited = ["timeout", str(TIME_LIMIT), *command]
    return subprocess.check_output(
        limited, stderr=subprocess.PIPE, text=True, env=os.environ | variables
    )


def entry_of(text: str) -> tuple[list[str], list[str]]:
    """The option that chooses the last public function, and large shapes for its dynamic sizes."""
    functions = re.findall(r"^\s*func\.func (?:public )?@([\w$.]+)\((.*)", text, re.MULTILINE)
    if not functions:
        return [], []
    name, signature = functions[-1]
    dynamic = re.findall(r"%\w+: (?:tensor|memref)<([\dx]*\?[\dx?]*)x", signature)
    rank = max((shape.count("x") + 1 for shape in dynamic), default=1)
    side = str(round(ELEMENTS ** (1 / rank)))
    return ["--entry", name], [shape.replace("?", side) for shape in dynamic]


def report_on(file: Path, options: list[str], **compiler: str) -> Any:
    command = program("ir-bench"), "--json", "--no-peak", "--rounds", "1", "--round-ms", "60"
    return json.loads(output_of(*command, *options, file, **compiler))


def shape_options(shapes: Iterable[str]) -> list[str]:
    return [word for shape in shapes for word in ("--shape", shape)]


def time_both(loops: Path, ours: Path, entry: list[str], shapes: list[str]) -> Timing:
    """Ours gets the shapes that the loops ran on, even if ir-bench chose them."""
    best = Timing(math.inf, math.inf)
    for _ in range(2):
        options = entry + shape_options(shapes)
        plain = report_on(loops, options, CC=LOOPS_CC, CFLAGS="-O3 -march=native")
        compiled = report_on(ours, entry + shape_options(plain["shapes"]), CC=CC, CFLAGS="")
        best = Timing(min(best.loops, plain["seconds"]), min(best.ours, compiled["seconds"]))
        if best.ratio() >= SECOND_LOOK:
            break
    return best


def measure(file: Path) -> Timing:
    """The IR of both stays for reading."""
    loops, ours = (OUT / "corpus" / f"{file.stem}.{name}.mlir" for name in ("loops", "ours"))
    loops.write_text(output_of(program("ir-fmt"), "--target", "scalar", file))
    ours.write_text(output_of(program("ir-compile"), "--print-ir", *TARGET, file))
    entry, large_shapes = entry_of(loops.read_text())
    if large_shapes:
        # Equal sizes may not fit each other, and a kernel that says so gets the default ones.
        with suppress(subprocess.CalledProcessError):
            return time_both(loops, ours, entry, large_shapes)
    return time_both(loops, ours, entry, [])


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
        except subprocess.CalledProcessError as error:
            reason = error.stderr.partition("\n")[0] or f"over {TIME_LIMIT} s"
            failures.append(f"{file.name}: {reason}")
    print_table(timings)
    for failure in failures:
        print(f"NOT TIMED {failure}")
    return not failures
