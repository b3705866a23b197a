"""The rows of the benchmark: the standard shapes, fresh ones like them, and the user's own."""

import inspect
import random
import re
from typing import NamedTuple

from kernels import FAMILIES

# Saturated rows are those where the best library is near the machine's limit.
STANDARD = {
    "saturated products": """gemm 1024 1024 1024, gemm 256 256 256, generic 256 256 256,
        gemm 250 387 129, gemm 32 32 32, bmm 12 128 64 128, dense 128 3072 768, dense 16 64 64""",
    "saturated others": """gemv 1024 1024, conv 58 64 64 3 1, conv 229 3 64 7 2,
        conv 14 256 1024 1 1""",
    "ragged": """gemm 13 13 13, gemm 8 2048 512, gemm 2048 12 256, bmm 256 8 8 8,
        conv 34 8 16 3 1, dwconv 58 128 3 1, dwconv 31 96 5 2, softmax 512 512, softmax 4096 10,
        layernorm 128 768, gelu 128 3072, attention 12 128 64, attention 4 1024 32,
        transpose 1000 1000""",
}

# These rows also run the schedule of this name in examples/, which is written for their shape.
EXAMPLES = {
    "packed-matmul": "gemm 250 387 129",
    "im2col": "conv 58 64 64 3 1",
    "winograd": "conv 58 64 64 3 1",
}


class Row(NamedTuple):
    group: str
    family: str
    dims: tuple[int, ...]
    schedule: str = ""

    def __str__(self) -> str:
        return " ".join(map(str, (self.schedule, self.family, *self.dims))).strip()


def parse_row(group: str, text: str) -> Row | None:
    """None unless the text is a family with all of its dims."""
    family, *dims = text.split() or [""]
    if family not in FAMILIES or not all(re.fullmatch(r"[1-9][0-9]*", dim) for dim in dims):
        return None
    if len(dims) != len(inspect.signature(FAMILIES[family]).parameters):
        return None
    return Row(group, family, tuple(map(int, dims)))


def fresh_size(size: int, is_round: bool, chance: random.Random) -> int:
    """Within a factor of 1.5 of `size`: a multiple of a power of two, or an odd number."""
    drawn = round(size * 1.5 ** chance.uniform(-1, 1))
    unit = 16 if size >= 32 else 4 if size >= 8 else 1
    return max(1, round(drawn / unit)) * unit if is_round else drawn | 1


def fresh_row(row: Row, is_round: bool, seed: str) -> Row:
    # Drawn from the dims alone, so that the generic row keeps the shape of its gemm.
    chance = random.Random(f"{seed} {row.dims} {is_round}")
    drawn = len(row.dims) - 2 if row.family.endswith("conv") else len(row.dims)
    sizes = [fresh_size(size, is_round, chance) for size in row.dims[:drawn]]
    return row._replace(dims=(*sizes, *row.dims[drawn:]))


def select_rows(wanted: str, seed: str) -> list[Row]:
    """`wanted` has rows and patterns, split by commas. A pattern may also match a group."""
    parsed = (parse_row(group, text) for group in STANDARD for text in STANDARD[group].split(","))
    known = [row for row in parsed if row]
    if seed:
        known = [fresh_row(row, is_round, seed) for row in known for is_round in (True, False)]
    for schedule, text in EXAMPLES.items():
        if row := parse_row("scheduled examples", text):
            known.append(row._replace(schedule=schedule))
    selected: list[Row] = []
    for item in map(str.strip, wanted.split(",")):
        if given := parse_row("given", item):
            selected.append(given)
        else:
            selected += [row for row in known if re.search(item, f"{row} {row.group}")]
    return list(dict.fromkeys(selected))
