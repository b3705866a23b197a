from choices import Choices
from commands import Command, Step, match, maybe, numbers, permutation


def planned(_: Choices) -> Command:
    return ["ir-tile"]


def by_sizes(c: Choices) -> Command:
    return [
        *["ir-tile", *match(c), "--sizes", numbers(c, [2, 0, 1, 3, 4, 6, 8, 16], 5)],
        *maybe(c, 30, "--interchange", permutation(c)),
        *maybe(c, 40, "--peel", numbers(c, [0, 1, 2, 3])),
    ]


STEPS: list[Step] = [by_sizes, by_sizes, by_sizes, planned]
