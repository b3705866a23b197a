from choices import Choices
from commands import Command, Step, match, maybe, numbers


def whole_vectors(c: Choices) -> Command:
    return ["ir-split", *match(c)]


def at_point(c: Choices) -> Command:
    return ["ir-split", *match(c), "--dim", str(c.below(4)), "--at", str(c.pick([1, 2, 3, 0, 5]))]


def multiway(c: Choices) -> Command:
    return ["ir-split", *match(c), "--dim", str(c.below(4)), "--chunks", numbers(c, [1, 2, 3, 4])]


def reduction(c: Choices) -> Command:
    return [
        *["ir-split", "--factor", str(c.pick([2, 3, 4, 1]))],
        *maybe(c, 20, "--dim", str(c.below(4))),
        *maybe(c, 30, "--insert-dim", str(c.below(3))),
        *maybe(c, 40, "--inner-parallel"),
        *maybe(c, 30, "--scaling"),
        *maybe(c, 20, "--use-alloc"),
    ]


STEPS: list[Step] = [at_point, multiway, reduction, reduction, whole_vectors]
