from choices import Choices
from commands import Command, Step, loop_match


def loop(c: Choices) -> Command:
    how: list[Command] = [["--factor", "2"], ["--factor", "3"], ["--full"], []]
    return ["ir-unroll", *loop_match(c), *c.pick(how)]


def jam(c: Choices) -> Command:
    return ["ir-unroll", "--do", "jam", "--factor", str(2 + c.below(2))]


STEPS: list[Step] = [loop, loop, jam]
