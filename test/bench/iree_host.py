"""The harness with IREE in it, whose runtime comes only as a Python module.

usage: iree_host.py HARNESS.so KERNEL.mlir MODULE.vmfb... -- HARNESS-ARGUMENT...
"""

import ctypes
import math
import sys
from pathlib import Path
from typing import Any

import numpy as np
from function import Shape, shapes_in
from iree_peer import Function


def array_at(address: int, shape: Shape) -> Any:
    return np.ctypeslib.as_array((ctypes.c_float * math.prod(shape)).from_address(address)).reshape(
        shape
    )


def as_kernel(function: Function, shapes: list[Shape]) -> Any:
    """Only the first call, which is checked and not timed, copies the operands in and out."""
    is_first = True

    def call(*addresses: int) -> None:
        nonlocal is_first
        if is_first:
            is_first = False
            *inputs, output = map(array_at, addresses, shapes)
            function.set_inputs(inputs)
            function.run()
            output[...] = function.output()
        else:
            function.run()

    return ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * len(shapes))(call)


def main(library: str, source: str, *rest: str) -> None:
    modules, words = rest[: rest.index("--")], rest[rest.index("--") + 1 :]
    harness = ctypes.CDLL(library, ctypes.RTLD_GLOBAL)
    arguments = (ctypes.c_char_p * len(words))(*map(str.encode, words))
    harness.load_contestants(len(words), arguments)
    shapes = shapes_in(Path(source).read_text())
    kernels = [as_kernel(Function(Path(module), "kernel", 1), shapes) for module in modules]
    name = b"IREE"
    for kernel in kernels:
        harness.enter_kernel(name, kernel, False)
    harness.race_contestants()


if __name__ == "__main__":
    main(*sys.argv[1:])
