from choices import Choices
from commands import Command, Step, match, maybe


def lower(c: Choices) -> Command:
    return ["ir-lower-loops", *match(c), *maybe(c, 50, "--loop-type", "parallel")]


def reshape(c: Choices) -> Command:
    how: list[Command] = [
        ["--do", "forall", *maybe(c, 30, "--loop-type", "parallel")],
        ["--do", "coalesce"],
        ["--callee", "part"],
    ]
    return ["ir-lower-loops", *c.pick(how)]


STEPS: list[Step] = [lower, lower, reshape]
