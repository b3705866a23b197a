from choices import Choices
from commands import Command, Step, match, maybe


def lower(c: Choices) -> Command:
    return ["ir-lower-loops", *match(c), *maybe(c, 50, "--loop-type", "parallel")]


STEPS: list[Step] = [lower]
