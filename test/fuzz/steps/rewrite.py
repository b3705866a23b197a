from choices import Choices
from commands import Command, Step, match, maybe

STRUCTURED_ROWS = ["generalize", "specialize", "flatten", "erase-inputs", "fold-transpose"]
STRUCTURED_ROWS += ["merge-loops", "to-tensors"]
OTHER_ROWS = [
    *["channels-last", "channels-last", "fold-scale", "fold-constants", "hoist-broadcast"],
    *["inline", "arith-to-generic"],
    *["erase-outputs", "hoist-asserts", "reuse-maximum"],
    *["decompose-interface", "dps", "insert-to-copy", "pad-to-generic", "pad-to-insert"],
    *["bubble-slice", "bubble-slice", "slice-reshape", "merge-slices", "fold-add"],
    *["fold-empty", "as-constant", "memref-copy"],
]


def on_structured(c: Choices) -> Command:
    return ["ir-rewrite", "--do", c.pick(STRUCTURED_ROWS), *match(c)]


def on_others(c: Choices) -> Command:
    return ["ir-rewrite", "--do", c.pick(OTHER_ROWS)]


def unit_dims(c: Choices) -> Command:
    via = c.pick(["reshapes", "slices"])
    return ["ir-rewrite", "--do", "unit-dims", "--via", via, *maybe(c, 50, "--interface", "linalg")]


def transposed(c: Choices) -> Command:
    return ["ir-rewrite", "--do", "transpose-matmul", "--input", c.pick(["lhs", "rhs"]), *match(c)]


def swapped(c: Choices) -> Command:
    return ["ir-rewrite", "--do", "swap-slice-pad", *maybe(c, 40, "--zero-guard=false")]


def rows_in(steps: list[Command]) -> list[str]:
    return [step[2] for step in steps if step[1:2] == ["--do"]]


STEPS: list[Step] = [*[on_structured] * 5, *[on_others] * 5, *[unit_dims] * 2, transposed, swapped]
