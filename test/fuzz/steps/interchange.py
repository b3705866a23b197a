from choices import Choices
from commands import Command, Step, match, maybe, permutation


def iterators(c: Choices) -> Command:
    return ["ir-interchange", *match(c), *maybe(c, 85, "--order", permutation(c))]


STEPS: list[Step] = [iterators]
