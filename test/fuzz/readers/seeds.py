"""Writes one reader's first inputs, from the project's own files: seeds.py READER FOLDER"""

import hashlib
import itertools
import math
import re
import struct
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]


def contents(*patterns: str) -> Iterator[bytes]:
    for pattern in patterns:
        yield from (path.read_bytes() for path in sorted(ROOT.glob(pattern)))


def ir_seeds() -> Iterator[bytes]:
    """Small inputs mutate best, so each function goes alone, after its file's aliases."""
    for text in contents("test/data/**/*.mlir", "examples/**/*.mlir", "share/**/*.mlir"):
        yield text
        aliases = b"".join(re.findall(rb"(?m)^[#!]\w+ = .*\n", text))
        for function in re.findall(rb"(?ms)^( *)(func\.func .*?^\1})", text):
            yield aliases + function[1]


def options_seeds() -> Iterator[bytes]:
    """Option files and schedules, and each use of a filter in the tests as a schedule."""
    yield from contents("examples/**/*.yaml")
    for text in contents("test/*.bats"):
        for step, flags in re.findall(rb"ir-([a-z-]+)((?: --[a-z-]+ [\w.,]+)+)", text):
            entries = [
                key + b": " + (b"[%s]" % value if b"," in value else value)
                for key, value in re.findall(rb" --(\S+) (\S+)", flags)
            ]
            yield b"- %s: {%s}\n" % (step, b", ".join(entries))


def npy_seeds() -> Iterator[bytes]:
    elements = ["|b1", "|i1", "|u1", "<i2", ">i2", "<V2", "<f2", "<f4", ">i4", ">f8", "<i8"]
    shapes: list[tuple[int, ...]] = [(), (0,), (3,), (2, 3), (2, 1, 2)]
    for n, (descr, shape) in enumerate(itertools.product(elements, shapes)):
        version = 1 + n % 3
        header = repr({"descr": descr, "fortran_order": n % 2 == 0, "shape": shape}).encode()
        length = struct.pack("<H" if version == 1 else "<I", len(header))
        data = bytes(math.prod(shape) * int(descr[2]))
        yield b"\x93NUMPY" + bytes([version, 0]) + length + header + data


if __name__ == "__main__":
    for seed in {"ir": ir_seeds, "options": options_seeds, "npy": npy_seeds}[sys.argv[1]]():
        Path(sys.argv[2], hashlib.sha1(seed).hexdigest()).write_bytes(seed)
