"""Passes arrays of every type, version, order and byte order from NumPy through ir-run and back."""

import itertools
import subprocess
from pathlib import Path

import numpy as np

ELEMENTS = {
    **{f"f{size}": f"f{8 * size}" for size in (2, 4, 8)},
    **{f"i{size}": f"i{8 * size}" for size in (1, 2, 4, 8)},
    **{f"u{size}": f"ui{8 * size}" for size in (1, 2, 4, 8)},
    "b1": "i1",
}
SHAPES = [(2, 3, 4), (5,), (), (3, 0)]


def round_trip(code: str, element: str) -> None:
    random = np.random.default_rng(1)
    forms = itertools.product([1, 2, 3], [False, True], "<>", SHAPES)
    arrays, types, flags = [], [], []
    for n, (version, is_fortran, byte_order, shape) in enumerate(forms):
        dtype = np.dtype(byte_order + code)
        raw = random.integers(0, 2 if code == "b1" else 256, (*shape, dtype.itemsize), np.uint8)
        arrays.append(raw.view(dtype).reshape(shape).copy("F" if is_fortran else "C"))
        with open(f"in{n}.npy", "wb") as file:
            np.lib.format.write_array(file, arrays[-1], (version, 0))
        types.append(f"tensor<{'?x' * len(shape)}{element}>")
        flags += ["--input", f"in{n}.npy", "--output", f"out{n}.npy"]

    values = [f"%a{n}" for n in range(len(types))]
    arguments = ", ".join(map("{}: {}".format, values, types))
    results = ", ".join(types)
    Path("same.mlir").write_text(
        f"func.func @same({arguments}) -> ({results}) {{ return {', '.join(values)} : {results} }}"
    )
    subprocess.run(["ir-run", "same.mlir", *flags], check=True)

    for n, array in enumerate(arrays):
        back, expected = np.load(f"out{n}.npy"), array.astype("<" + code)
        assert (back.dtype, back.shape) == (expected.dtype, expected.shape), (code, n)
        assert back.tobytes() == expected.tobytes(), (code, n)


for pair in ELEMENTS.items():
    round_trip(*pair)
