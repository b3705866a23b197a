from choices import Choices
from commands import Command, Step


def pointwise(c: Choices) -> Command:
    how: list[Command] = [[], [], ["--multiplicity", "2"], ["--multiplicity", "1,2"]]
    return ["ir-distribute", *c.pick(how)]


def to_loop(c: Choices) -> Command:
    return ["ir-distribute", "--do", "to-loop", "--multiplicity", c.pick(["2", "3", "4"])]


def warp(c: Choices) -> Command:
    return ["ir-distribute", "--warp-size", c.pick(["2", "2", "3", "4"])]


def moves(c: Choices) -> list[Command]:
    rows = ["hoist-uniform", "write", "propagate", "reduction", "write", "propagate", "to-if"]
    return [["ir-distribute", "--do", row] for row in c.subset(rows, 75)]


def with_company(c: Choices, step: Command) -> list[Command]:
    """The step, after those that give it vectors and before those that work on its warps."""
    if step[0] != "ir-distribute":
        return [step]
    if "--warp-size" not in step:
        return [["ir-vectorize"], *c.subset([["ir-bufferize"]], 50), step]
    return [["ir-vectorize"], ["ir-bufferize"], step, *moves(c)]


STEPS: list[Step] = [pointwise, pointwise, to_loop, warp, warp]
