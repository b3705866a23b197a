"""Builds the harness, finds the peers and compiles our kernels, all into the build folder."""

import ctypes
import functools
import hashlib
import os
import shlex
import shutil
import subprocess
import sysconfig
import time
from pathlib import Path
from typing import NamedTuple

from families import CALLERS, PROBLEMS
from rows import Row
from settings import CC, CLANG, HERE, OPENMP, OUT, ROOT, TARGET, THREADS, program

PIPE = ["ir-tile", "ir-fuse", "ir-pad", "ir-vectorize", "ir-lower-vector", "ir-emit-c"]

# Name, plugin, library file, and the flags that link it; a BLAS is loaded at run time instead.
# oneDNN comes first because the others may use its softmax.
PEERS = [
    ("oneDNN", "onednn", "libdnnl.so", "-ldnnl"),
    ("OpenBLAS", "blas", "libopenblas.so", ""),
    ("BLIS", "blas", "libblis.so", ""),
    ("MKL", "blas", "libmkl_rt.so", ""),
    ("LIBXSMM", "xsmm", "libxsmm.a", "-lxsmm -lxsmmnoblas -lpthread"),
]


def blis_kernels() -> str | None:
    """BLIS falls back to scalar code on a CPU that it does not know. This names better kernels."""
    found, cpu = find_library("libblis.so"), Path("/proc/cpuinfo")
    if not found or not cpu.exists():
        return None
    blis = ctypes.CDLL(str(found[1]))
    blis.bli_init()
    blis.bli_arch_string.restype = ctypes.c_char_p
    if blis.bli_arch_string(blis.bli_arch_query_id()) != b"generic":
        return None
    features = cpu.read_text().split()
    return "skx" if "avx512vl" in features else "haswell" if "avx2" in features else None


@functools.cache
def harness_environment() -> dict[str, str]:
    """Every peer has as many threads as we do and picks its own kernels."""
    environment = dict(os.environ, BENCH_THREADS=str(THREADS))
    environment["MKL_THREADING_LAYER"] = "GNU" if OPENMP else "SEQUENTIAL"
    # In milliseconds: threads spin from one call to the next, but rest before another's turn.
    environment["KMP_BLOCKTIME"] = "10"
    for library in "OMP", "OPENBLAS", "BLIS", "MKL":
        environment[f"{library}_NUM_THREADS"] = str(THREADS)
    for name in "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE":
        environment.pop(name, None)
    if kernels := blis_kernels():
        environment["BLIS_ARCH_TYPE"] = kernels
    return environment


def make(name: str, *variables: str) -> str:
    OUT.mkdir(parents=True, exist_ok=True)
    variables += f"OUT={OUT}", f"OPENMP={''.join(OPENMP)}"
    command = ["make", "-s", "-C", str(HERE), *variables, str(OUT / name)]
    subprocess.run(command, check=True, env=dict(os.environ, MAKEFLAGS=""))
    return str(OUT / name)


def find_library(file: str) -> tuple[Path, Path] | None:
    """The prefix that holds it, and its path."""
    if os.environ.get("PEERS") == "none":
        return None
    prefixes = [os.environ.get("PEERS"), os.environ.get("CONDA_PREFIX"), "/usr/local", "/usr"]
    for prefix in (Path(each).resolve() for each in prefixes if each):
        for folder in "lib", "lib64", f"lib/{sysconfig.get_config_var('MULTIARCH')}":
            if (prefix / folder / file).exists():
                return prefix, prefix / folder / file
    return None


@functools.cache
def find_peers() -> tuple[list[str], list[str]]:
    """The harness's arguments for the peers that are installed, and the names of the others."""
    arguments: list[str] = []
    missing: list[str] = []
    for name, plugin, file, link in PEERS:
        found = find_library(file)
        if not found:
            missing.append(name)
            continue
        prefix, library = found
        folder = library.parent
        paths = [f"-I{prefix}/include", f"-L{folder}", f"-Wl,-rpath,{folder}"]
        flags = f"{shlex.join(paths)} {link}" if link else ""
        version = hashlib.sha256(flags.encode()).hexdigest()[:8]
        try:
            built = make(f"peer-{plugin}-{version}.so", f"PEER_FLAGS={flags}")
            arguments += ["--peer", name, built, str(library)]
        except subprocess.CalledProcessError:
            missing.append(f"{name} (cannot build against {library})")
    return arguments, missing


def problem_of(row: Row) -> list[str]:
    return [PROBLEMS.get(row.family, row.family), *map(str, row.dims)]


def plain_loops(row: Row, name: str = "loops") -> list[str]:
    return ["--peer", name, make(f"loops-{'-'.join(problem_of(row)).upper()}.so"), ""]


def has_clang() -> bool:
    return bool(CLANG and shutil.which(shlex.split(CLANG)[0]))


class Build(NamedTuple):
    """A pipe of our programs that ends in C, and the compiler for that."""

    pipe: list[list[str]]
    compiler: str = CC


class Kernel(NamedTuple):
    arguments: list[str]  # of the harness
    pipe_seconds: float
    compiler_seconds: float


def our_builds(row: Row) -> dict[str, Build]:
    """Each of our contestants in the row."""
    default = [["ir-compile", *row.group.options, *(["--threads", str(THREADS)] if OPENMP else [])]]
    builds = {"ours": Build(default)}
    if OPENMP:
        return builds
    if has_clang():
        builds["clang"] = Build(default, CLANG)
    if row.family == "dense":
        builds["pipe"] = Build([[name] for name in PIPE])
    if row.schedule:
        schedule = ROOT / "examples" / f"{row.schedule}.yaml"
        builds["yaml"] = Build([["ir-compile", "-c", str(schedule)]])
    return builds


def compile_kernel(name: str, build: Build, stem: Path, text: str, caller: str = "") -> Kernel:
    """Runs the pipe on the text, then the C compiler. The IR and the C stay for reading."""
    Path(f"{stem}.mlir").write_text(text)
    start = time.perf_counter()
    for index, (tool, *flags) in enumerate(build.pipe):
        command = [program(tool), *flags, *([] if index else TARGET)]
        text = subprocess.check_output(command, input=text, text=True)
    piped = time.perf_counter()
    sources = {f"{stem}.{name}.c": text} | ({f"{stem}.caller.c": caller} if caller else {})
    for path, source in sources.items():
        Path(path).write_text(source)
    library = f"{stem}.{name}.so"
    flags = ["-O2", *OPENMP, "-fPIC", "-shared", *sources, "-lm", "-o", library]
    subprocess.run([*shlex.split(build.compiler), *flags], check=True)
    arguments = ["--kernel", name, library, "caller" if caller else "kernel"]
    return Kernel(arguments, piped - start, time.perf_counter() - piped)


def stem_of(row: Row) -> Path:
    OUT.mkdir(parents=True, exist_ok=True)
    return OUT / str(row).replace(" ", "-")


def our_kernel(row: Row, name: str, build: Build) -> Kernel:
    caller = CALLERS.get(row.family, "").format(*row.dims)
    return compile_kernel(name, build, stem_of(row), row.text(), caller)
