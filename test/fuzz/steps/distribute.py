from choices import Choices
from commands import Command, Step


def pointwise(c: Choices) -> Command:
    how: list[Command] = [[], [], ["--multiplicity", "2"], ["--multiplicity", "1,2"]]
    return ["ir-distribute", *c.pick(how)]


def to_loop(c: Choices) -> Command:
    return ["ir-distribute", "--do", "to-loop", "--multiplicity", c.pick(["2", "3", "4"])]


def warp(c: Choices) -> Command:
    return ["ir-distribute", "--warp-size", c.pick(["2", "2", "3", "4"])]


def move(c: Choices) -> Command:
    rows = ["hoist-uniform", "write", "write", "propagate", "reduction", "to-if"]
    return ["ir-distribute", "--do", c.pick(rows)]


STEPS: list[Step] = [pointwise, pointwise, to_loop, warp, move]
