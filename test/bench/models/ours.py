"""Compiles a model with ir-compile and cc, and calls it as examples/model does."""

import ctypes
import functools
import hashlib
import mmap
import shlex
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from runtimes import Arrays, Call, Model, Way
from settings import CC, OPENMP, TARGET, THREADS, program

OPTIONS: dict[str, list[str]] = {"default": [], "--fp fast": ["--fp", "fast"]}


class Cost(NamedTuple):
    seconds: float
    peak_bytes: int


def cost_of(command: Sequence[str | Path], record: Path) -> Cost:
    """By GNU time: the peak memory of a child of this large process would include its own."""
    subprocess.run(["time", "-f", "%e %M", "-o", record, *command], check=True)
    return read_cost(record)


def read_cost(record: Path) -> Cost:
    seconds, kibibytes = record.read_text().split()
    return Cost(float(seconds), 1024 * int(kibibytes))


def compile_c(source: Path) -> tuple[Path, Cost]:
    """The same C is compiled only once, and its time is remembered."""
    command = [*shlex.split(CC), "-O2", *OPENMP, "-fPIC", "-shared", str(source), "-lm"]
    key = hashlib.sha256(source.read_bytes() + shlex.join(command).encode()).hexdigest()[:12]
    library, record = source.with_suffix(f".{key}.so"), source.with_suffix(".cc-time")
    if library.exists():
        return library, read_cost(record)
    for stale in source.parent.glob(f"{source.stem}.*.so"):
        stale.unlink()
    return library, cost_of([*command, "-o", library], record)


def load(name: str, model: Model, library: Path, weights_file: Path) -> Way:
    code = ctypes.CDLL(str(library))
    code.model_workspace_size.restype = ctypes.c_size_t
    workspace = np.empty(code.model_workspace_size(), np.uint8)
    with weights_file.open("rb") as file:
        weights = np.frombuffer(mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ), np.uint8)

    def bind(inputs: Arrays) -> Call:
        output = np.full_like(np.load(model.file("0.output.npy")), np.nan)
        operands = (array.ctypes for array in (*inputs, output, workspace))
        size = ctypes.c_size_t(weights.size)
        run = functools.partial(code.model_with_workspace, weights.ctypes, size, *operands)
        return Call(run, lambda: output)

    return Way(f"ours, {name}", "", bind)


def build(model: Model, name: str) -> Way:
    """Also prints what compiling cost."""
    stem = f"{name.split()[-1]}-{THREADS}"
    text, source, weights = (
        model.file("mlir"),
        model.file(f"{stem}.c"),
        model.file(f"{stem}.weights"),
    )
    options = [*OPTIONS[name], *TARGET, *(["--threads", str(THREADS)] if OPENMP else [])]
    command: list[str | Path] = [
        program("ir-compile"),
        *options,
        str(text),
        "-o",
        source,
        "--weights",
        weights,
    ]
    ours = cost_of(command, model.file(f"{stem}.time"))
    library, cc = compile_c(source)
    print(
        f"{name}: ir-compile {ours.seconds:.2f} s and {ours.peak_bytes / 1e6:.0f} MB, "
        f"{ours.peak_bytes / text.stat().st_size:.2f}x its input; "
        f"cc -O2 {cc.seconds:.1f} s for {source.stat().st_size / 1e3:.0f} kB of C; "
        f"{weights.stat().st_size / 1e6:.0f} MB of weights",
        flush=True,
    )
    return load(name, model, library, weights)
