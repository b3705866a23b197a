from choices import Choices
from commands import Command, Step, match


def whole(c: Choices) -> Command:
    return ["ir-vectorize", *match(c)]


STEPS: list[Step] = [whole]
