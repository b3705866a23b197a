"""The folders, compilers and thread count of a run, from its environment."""

import os
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
BUILD = ROOT / os.environ.get("BUILD", "build")
THREADS = int(os.environ.get("THREADS") or 1)
OPENMP = ["-fopenmp"] if THREADS > 1 else []
OUT = BUILD / "bench" / ("threads" if OPENMP else "")
CC = os.environ.get("CC", "cc")
PYTHON = os.environ.get("PYTHON") or sys.executable
CLANG = os.environ.get("CLANG", "clang")
TARGET = ["--target", os.environ["TARGET"]] if os.environ.get("TARGET") else []


def program(name: str) -> str:
    return str(BUILD / "bin" / name)
