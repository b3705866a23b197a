"""The rows of the benchmark: the standard shapes, fresh ones like them, and the user's own."""

import random
import re
from typing import NamedTuple

from families import FAMILIES, dim_names


class Group(NamedTuple):
    """Rows that are summed up together."""

    name: str
    rows: str = ""
    rival: str = ""  # the contestant that ratios are to, if not the best peer
    options: tuple[str, ...] = ()  # of ir-compile
    least: tuple[int, ...] = ()  # the smallest dims that a fresh shape may have


def gemms(*families: str) -> str:
    shapes = "1024 1024 1024", "256 256 256", "250 387 129"
    return ",".join(f"{family} {shape}" for family in families for shape in shapes)


# Saturated rows are those where the best library is near the machine's limit.
STANDARD = [
    Group(
        "saturated",
        """gemm 1024 1024 1024, gemm 256 256 256, generic 256 256 256, gemm 250 387 129,
        gemm 32 32 32, bmm 12 128 64 128, dense 128 3072 768, dense 16 64 64, gemv 1024 1024,
        conv 58 64 64 3 1, conv 229 3 64 7 2, conv 14 256 1024 1 1""",
    ),
    Group(
        "ragged",
        """gemm 13 13 13, gemm 8 2048 512, gemm 2048 12 256, bmm 256 8 8 8, conv 34 8 16 3 1,
        dwconv 58 128 3 1, dwconv 31 96 5 2, softmax 512 512, softmax 4096 10, layernorm 128 768,
        gelu 128 3072, attention 12 128 64, attention 4 1024 32, transpose 1000 1000""",
    ),
    Group(
        "3x3 with --fp fast",
        "conv 58 64 64 3 1, conv 30 64 64 3 1, conv 30 128 128 3 1, conv 30 256 256 3 1",
        rival="oneDNN",
        options=("--fp", "fast"),
        least=(30, 64, 64),
    ),
    Group("dynamic sizes", gemms("gemm_dynamic")),
    Group("transposed operands", gemms("gemm_ta", "gemm_tb", "gemm_ta_tb")),
    Group("memrefs", gemms("gemm_memref")),
    Group("f64", gemms("gemm_f64")),
    Group("i8 against our f32", gemms("gemm_i8"), rival="f32"),
    Group(
        "NCHW convolution",
        """conv_nchw 58 64 64 3 1, conv_nchw 16 256 256 3 1, conv_nchw 229 3 64 7 2,
        conv_nchw 14 256 1024 1 1""",
    ),
    Group(
        "pooling",
        """maxpool 113 64 3 2, avgpool 56 128 2 2, avgpool 30 192 3 1, maxpool_nchw 113 64 3 2,
        avgpool_nchw 56 128 2 2""",
    ),
    Group("reductions", "rowsum 1024 1024, rowsum 4096 48, colsum 1024 1024, colsum 4096 48"),
    Group("two-stage blur", "blur 1080 1920, blur 256 256, blur_window 1080 1920"),
    Group(
        "4-D einsum", "einsum 16 16 16 16 16 16, einsum 24 20 12 40 10 28, scores 4 12 128 128 64"
    ),
]

# What the chart calls the groups whose names need the manual.
CAPTIONS = {
    "saturated": "libraries near the peak",
    "ragged": "small, odd or fused",
    "3x3 with --fp fast": "3x3 convolution, --fp fast",
    "dynamic sizes": "gemm, dynamic sizes",
    "transposed operands": "gemm, transposed",
    "memrefs": "gemm on memrefs",
    "f64": "gemm in f64",
    "i8 against our f32": "i8 gemm, against our f32",
}

# The rows of a run on several threads: large, and each one call of some peer.
LARGE = Group(
    "threads",
    """gemm 1024 1024 1024, gemm 512 512 512, dense 128 3072 768, bmm 48 128 128 128,
    conv 58 64 64 3 1, conv 229 3 64 7 2, conv 28 256 1024 1 1, dwconv 114 128 3 1,
    softmax 2048 1024, layernorm 2048 768, gelu 512 3072""",
)

# The rows for Halide and IREE.
COMPILED = Group(
    "compilers",
    """gemm 1024 1024 1024, gemm 250 387 129, bmm 12 128 64 128, dense 128 3072 768,
    conv 58 64 64 3 1, conv 14 256 1024 1 1, dwconv 58 128 3 1, maxpool 113 64 3 2, blur 1080 1920,
    softmax 512 512, layernorm 128 768, transpose 1000 1000""",
)

# These rows also run the schedule of this name in examples/, which is written for their shape.
EXAMPLES = {
    "packed-matmul": "gemm 250 387 129",
    "im2col": "conv 58 64 64 3 1",
    "winograd": "conv 58 64 64 3 1",
}


class Row(NamedTuple):
    group: Group
    family: str
    dims: tuple[int, ...]
    schedule: str = ""

    def __str__(self) -> str:
        prefix = self.schedule or "".join(self.group.options[-1:])
        return " ".join(map(str, (prefix, self.family, *self.dims))).strip()

    def label(self) -> str:
        """What a pattern is matched against."""
        is_product = self.family in ("gemm", "generic", "bmm", "dense")
        is_saturated = self.group.name == "saturated"
        return f"{self} {self.group.name}{' products' if is_product and is_saturated else ''}"

    def text(self) -> str:
        return FAMILIES[self.family](*self.dims)


def parse_row(group: Group, text: str) -> Row | None:
    """None unless the text is a family with all of its dims."""
    family, *dims = text.split() or [""]
    if family not in FAMILIES or not all(re.fullmatch(r"[1-9][0-9]*", dim) for dim in dims):
        return None
    return (
        Row(group, family, tuple(map(int, dims))) if len(dims) == len(dim_names(family)) else None
    )


def fresh_size(size: int, is_round: bool, least: int, chance: random.Random) -> int:
    """Within a factor of 1.5 of `size`: a multiple of a power of two, or an odd number."""
    drawn: int = round(size * 1.5 ** chance.uniform(-1, 1))
    unit = 16 if size >= 32 else 4 if size >= 8 else 1
    fresh = max(1, round(drawn / unit)) * unit if is_round else drawn | 1
    return fresh if fresh >= least else fresh_size(size, is_round, least, chance)


def fresh_row(row: Row, is_round: bool, seed: str) -> Row:
    # Drawn from the dims alone, so that the variations of a gemm keep its shape.
    chance = random.Random(f"{seed} {row.dims} {is_round}")
    floors = row.group.least + (1,) * len(row.dims)
    dims = (
        size if name in ("window", "stride") else fresh_size(size, is_round, least, chance)
        for name, size, least in zip(dim_names(row.family), row.dims, floors, strict=False)
    )
    return row._replace(dims=tuple(dims))


def rows_of(groups: list[Group], seed: str) -> list[Row]:
    parsed = (parse_row(group, text) for group in groups for text in group.rows.split(","))
    rows = [row for row in parsed if row]
    if seed:
        return [fresh_row(row, is_round, seed) for row in rows for is_round in (True, False)]
    return rows


def example_rows() -> list[Row]:
    group = Group("scheduled examples")
    parsed = {schedule: parse_row(group, text) for schedule, text in EXAMPLES.items()}
    return [row._replace(schedule=schedule) for schedule, row in parsed.items() if row]


def select_rows(wanted: str, seed: str, groups: list[Group] | None = None) -> list[Row]:
    """`wanted` has rows and patterns, split by commas. A pattern may also match a group."""
    known = rows_of(groups, seed) if groups else rows_of(STANDARD, seed) + example_rows()
    selected: list[Row] = []
    for item in map(str.strip, wanted.split(",")):
        fast = Group("given with --fp fast", options=("--fp", "fast"))
        group = fast if item.startswith("fast ") else Group("given")
        if given := parse_row(group, item.removeprefix("fast ")):
            selected.append(given)
        else:
            selected += [row for row in known if re.search(item, row.label())]
    return list(dict.fromkeys(selected))
