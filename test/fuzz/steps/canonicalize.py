from choices import Choices
from commands import Command, Step, maybe


def enable(c: Choices) -> Command:
    parts = c.subset(["licm", "hoist-transfers", "hoist-tensor-transfers"], 20)
    return ["ir-canonicalize", *[f"--no-{part}" for part in parts]]


def one_part(c: Choices) -> Command:
    row = c.pick(["fold", "cse", "licm", "single-iteration", "remove-tags"])
    return ["ir-canonicalize", "--do", row, *maybe(c, 5, "--op", "scf.for")]


STEPS: list[Step] = [enable, one_part]
