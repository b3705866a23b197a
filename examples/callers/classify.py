"""Calls scores.mlir through ctypes, and compares it with NumPy. Run `make scores.so` first."""

import ctypes
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float32]

# With these, ctypes refuses an array of another type, or one that is not dense and row-major.
FLOATS: Any = np.ctypeslib.ndpointer(np.float32, flags="C_CONTIGUOUS")
library = ctypes.CDLL(str(Path(__file__).resolve().with_name("scores.so")))
library.scores.argtypes = [FLOATS, ctypes.c_int64, FLOATS, FLOATS, FLOATS]


def scores(x: Floats, weights: Floats, bias: Floats) -> Floats:
    # The C sees only pointers, so it cannot check the static sizes.
    if (x.shape[1:], weights.shape, bias.shape) != ((20,), (20, 10), (10,)):
        raise ValueError("the shapes must be (rows, 20), (20, 10) and (10,)")
    y: Floats = np.empty((len(x), 10), np.float32)
    if status := library.scores(x, len(x), weights, bias, y):
        raise RuntimeError(f"scores failed with status {status}")
    return y


def main() -> None:
    random = np.random.default_rng(0)
    x = random.random((37, 20), np.float32)
    weights = random.random((20, 10), np.float32)
    bias = random.random(10, np.float32)
    np.testing.assert_allclose(scores(x, weights, bias), x @ weights + bias, rtol=1e-5)
    print("the kernel agrees with NumPy")


if __name__ == "__main__":
    main()
