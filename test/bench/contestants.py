"""Builds the harness, finds the peers and compiles our kernels, all into the build folder."""

import ctypes
import functools
import hashlib
import os
import shlex
import subprocess
import sysconfig
from pathlib import Path

from kernels import FAMILIES
from rows import Row

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
BUILD = ROOT / os.environ.get("BUILD", "build")
OUT = BUILD / "bench"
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
    """Every peer runs on one thread and picks its own kernels."""
    environment = dict(os.environ, MKL_THREADING_LAYER="SEQUENTIAL")
    for library in "OMP", "OPENBLAS", "BLIS", "MKL":
        environment[f"{library}_NUM_THREADS"] = "1"
    for name in "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE":
        environment.pop(name, None)
    if kernels := blis_kernels():
        environment["BLIS_ARCH_TYPE"] = kernels
    return environment


def make(name: str, *variables: str) -> str:
    OUT.mkdir(parents=True, exist_ok=True)
    command = ["make", "-s", "-C", str(HERE), f"OUT={OUT}", *variables, str(OUT / name)]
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
    return ["gemm" if row.family == "generic" else row.family, *map(str, row.dims)]


def plain_loops(row: Row) -> list[str]:
    return ["--peer", "loops", make(f"loops-{'-'.join(problem_of(row)).upper()}.so"), ""]


def our_pipes(row: Row) -> dict[str, list[list[str]]]:
    """The commands of each of our contestants in the row."""
    pipes = {"ours": [["ir-compile"]]}
    if row.family == "dense":
        pipes["pipe"] = [[program] for program in PIPE]
    if row.schedule:
        pipes["yaml"] = [["ir-compile", "-c", str(ROOT / "examples" / f"{row.schedule}.yaml")]]
    return pipes


def our_kernel(row: Row, name: str, pipe: list[list[str]]) -> list[str]:
    """Runs the pipe, then the C compiler. The IR and the C stay for reading."""
    stem = OUT / str(row).replace(" ", "-")
    text = FAMILIES[row.family](*row.dims)
    stem.with_suffix(".mlir").write_text(text)
    options = ["--target", os.environ["TARGET"]] if os.environ.get("TARGET") else []
    for program, *flags in pipe:
        command = [str(BUILD / "bin" / program), *flags, *options]
        text = subprocess.check_output(command, input=text, text=True)
        options = []
    source, library = stem.with_suffix(f".{name}.c"), stem.with_suffix(f".{name}.so")
    source.write_text(text)
    compiler = shlex.split(os.environ.get("CC", "cc"))
    flags = ["-O2", "-fPIC", "-shared", str(source), "-lm", "-o", str(library)]
    subprocess.run([*compiler, *flags], check=True)
    return ["--kernel", name, str(library), "kernel"]
