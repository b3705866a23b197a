from choices import Choices
from commands import Command, Step, joined, match, maybe


def style(c: Choices) -> Command:
    return [*maybe(c, 25, "--no-to-contract"), *maybe(c, 25, "--no-permutation-maps")]


def whole(c: Choices) -> Command:
    return ["ir-vectorize", *style(c), *maybe(c, 30, "--padding"), *match(c)]


def masked(c: Choices) -> Command:
    """The sizes hold most dynamic extents, since a smaller one rightly fails at run time."""
    rank = 1 + c.below(2)
    sizes = ["--sizes", joined([c.pick([96, 100]) for _ in range(rank)])]
    scalable = ",".join(c.pick(["false", "true"]) for _ in range(rank))
    return ["ir-vectorize", *sizes, *maybe(c, 30, "--scalable", scalable), *style(c)]


def at_extents(c: Choices) -> Command:
    return ["ir-vectorize", "--do", "masked", *style(c)]


def conv(c: Choices) -> Command:
    return ["ir-vectorize", "--do", "conv", *maybe(c, 40, "--flatten-depthwise"), *style(c)]


def other_rows(c: Choices) -> Command:
    return [
        "ir-vectorize",
        "--do",
        *c.pick([["extract", "--nd-extract"], ["pad"], ["copy"], ["forward"]]),
    ]


STEPS: list[Step] = [whole, whole, masked, at_extents, conv, other_rows]
