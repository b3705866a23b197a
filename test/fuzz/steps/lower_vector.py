from choices import Choices
from commands import Command, Step, maybe, numbers, permutation

ROWS = [
    *["contract", "outerproduct", "transpose", "transpose-avx2", "multi-reduction", "scan", "mask"],
    *["shape-cast", "broadcast", "unroll", "permutation-maps", "transfer", "split-transfer"],
    *["to-scf", "flatten", "drop-unit-dims", "collapse-inner", "forward", "bitcast"],
    *["leading-ones", "to-contract", "rows", "interleave", "narrow-types", "materialize-masks"],
    *["fold-extension", "to-outerproduct", "sink", "sink-memory", "squeeze"],
]
STRATEGIES = {
    "contract": ["outerproduct", "dot", "matmul", "parallel-arith"],
    "transpose": ["eltwise", "shuffle"],
    "multi-reduction": ["inner-parallel", "inner-reduction"],
}


def options(c: Choices, row: str) -> Command:
    if row in STRATEGIES:
        return [f"--{row}", c.pick(STRATEGIES[row])]
    if row == "split-transfer":
        return ["--split", c.pick(["linalg-copy", "vector-transfer"])]
    if row == "to-scf":
        return ["--lower-tensors", *maybe(c, 50, "--full-unroll")]
    if row == "transfer":
        return maybe(c, 60, "--max-rank", str(1 + c.below(3)))
    if row == "unroll":
        shape = numbers(c, [1, 2, 4], 3)
        return ["--rules", f"[{{shape: [{shape}], order: [{permutation(c)}]}}]"]
    return []


def one_row(c: Choices) -> Command:
    row = c.pick(ROWS)
    return ["ir-lower-vector", "--do", row, *options(c, row)]


def several(c: Choices) -> Command:
    rows = c.shuffled(ROWS)[: 1 + c.below(6)]
    given = [word for row in rows for word in options(c, row)]
    return ["ir-lower-vector", "--do", "all", *maybe(c, 60, "--stages", ",".join(rows)), *given]


def words_for_vectors(steps: list[Command]) -> list[str]:
    """What the steps that need a program with vector ops say."""
    return [word for step in steps if step[0] == "ir-lower-vector" for word in step[1:]]


STEPS: list[Step] = [one_row, one_row, several]
