from choices import Choices
from commands import Command, Step, loop_match, maybe


def loops(c: Choices) -> Command:
    return ["ir-peel", *loop_match(c), *maybe(c, 30, "--skip-partial"), *maybe(c, 25, "--front")]


STEPS: list[Step] = [loops]
