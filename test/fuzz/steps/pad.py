from choices import Choices
from commands import Command, Step, match, maybe, numbers


def planned(_: Choices) -> Command:
    return ["ir-pad"]


def by_dims(c: Choices) -> Command:
    return [
        *["ir-pad", *match(c), "--dims", numbers(c, [0, 1, 2, 3])],
        *maybe(c, 50, "--multiple-of", numbers(c, [4, 1, 3, 8])),
        *maybe(c, 40, "--nofold", numbers(c, [1, 0], 3)),
        *maybe(c, 50, "--hoist", numbers(c, [1, 0, 2, 3], 3)),
        *maybe(c, 10, "--values", numbers(c, [0, 1], 3)),
    ]


STEPS: list[Step] = [by_dims, by_dims, planned]
