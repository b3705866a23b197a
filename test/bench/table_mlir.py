"""Kernels that come with a transform script: what MLIR and LLVM make of them, and what we do."""

import math
import os
import shlex
import subprocess
import time
from pathlib import Path

import contestants
from contestants import Build
from function import shapes_in
from race import Race, all_sound, microseconds, print_summary, ratio_text
from settings import CC, OUT, TARGET, program

MLIR_OPT = os.environ.get("MLIR_OPT", "/usr/lib/llvm-22/bin/mlir-opt")
BUILDS = {"ours": Build([["ir-compile"]]), "script": Build([["ir-transform"], ["ir-emit-c"]])}
SPEED = "{:24} {:>10} {:>10} {:>6} {:>12} {:>6}"
COMPILING = "{:24} {:>15} {:>14} {:>6} {:>12}"


def measure(file: Path) -> Race:
    """MLIR's code comes first, so it is the reference for ours."""
    text, stem = file.read_text(), OUT / f"scheduled-{file.stem}"
    race = Race(file.name, ["buffers", *(str(math.prod(shape)) for shape in shapes_in(text))])
    with race.building("MLIR"):
        subprocess.run([file.parent / "build", file, f"{stem}.o"], check=True)
        link = [*shlex.split(CC), "-shared", f"{stem}.o", "-lm", "-o", f"{stem}.so"]
        subprocess.run(link, check=True)
        race.arguments += ["--procedure", "MLIR", f"{stem}.so", "kernel"]
        for name, build in BUILDS.items():
            with race.building(name):
                race.enter(name, contestants.compile_kernel(name, build, stem, text))
        race.run()
    return race


def best_seconds(*commands: list[str]) -> list[float]:
    """The commands take turns, and each keeps its best wall time."""
    best = [math.inf] * len(commands)
    for _ in range(10):
        for index, command in enumerate(commands):
            start = time.perf_counter()
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
            best[index] = min(best[index], time.perf_counter() - start)
    return best


def print_compile_times(files: list[Path], races: list[Race]) -> None:
    print("\nir-compile plans and writes C; mlir-opt only applies the script.\n")
    print(COMPILING.format("file", "ir-compile (ms)", "mlir-opt (ms)", "ratio", "cc -O2 (ms)"))
    ratios = []
    for file, race in zip(files, races, strict=True):
        if kernel := race.kernels.get("ours"):
            ours, theirs = best_seconds(
                [program("ir-compile"), *TARGET, str(file)],
                [MLIR_OPT, "--transform-interpreter", str(file)],
            )
            ratios.append((file.name, theirs / ours))
            cells = f"{1e3 * ours:.1f}", f"{1e3 * theirs:.1f}", ratio_text(theirs / ours)
            print(COMPILING.format(file.name, *cells, f"{1e3 * kernel.compiler_seconds:.0f}"))
    print()
    print_summary("ir-compile against mlir-opt", ratios)


def table() -> bool:
    if not os.environ.get("BASELINE"):
        print("MISSING PEER: MLIR (set BASELINE to a folder of schedules)")
        return True
    folder = Path(os.environ["BASELINE"]).resolve()
    files = sorted(folder.glob("*.mlir"))
    if not files or not (folder / "build").is_file():
        raise SystemExit(f"{folder} needs .mlir files and the program `build`")
    contestants.make("harness")
    print("Ratios are speeds relative to MLIR. `script` is ir-transform | ir-emit-c.\n")
    print(SPEED.format("file", "MLIR (us)", "ours (us)", "ratio", "script (us)", "ratio"))
    races = []
    for race in map(measure, files):
        cells = [race.title, microseconds(race.seconds.get("MLIR"))]
        for name in BUILDS:
            cells += [microseconds(race.seconds.get(name)), ratio_text(race.ratio(name, "MLIR"))]
        race.print(SPEED.format(*cells))
        races.append(race)
    print()
    for name in BUILDS:
        print_summary(f"{name} against MLIR", ((r.title, r.ratio(name, "MLIR")) for r in races))
    print_compile_times(files, races)
    return all_sound(races)
