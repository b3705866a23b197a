"""Random schedules: each step is a filter's command line. Every transformation has a row here."""

from collections.abc import Callable

from choices import Choices

Command = list[str]
BARE_PIPE = [["ir-tile"], ["ir-fuse"], ["ir-pad"], ["ir-vectorize"], ["ir-lower-vector"]]


def joined(items: list[int]) -> str:
    return ",".join(map(str, items))


def numbers(c: Choices, among: list[int], most: int = 4) -> str:
    return joined([c.pick(among) for _ in range(1 + c.below(most))])


def maybe(c: Choices, percent: int, *words: str) -> Command:
    return list(words) if c.chance(percent) else []


def match(c: Choices) -> Command:
    """Usually every op that fits, but sometimes just one."""
    return maybe(c, 45, "--interface", "linalg", "--nth", str(c.below(4)))


def tile(c: Choices) -> Command:
    return [
        *["ir-tile", *match(c), "--sizes", numbers(c, [2, 0, 1, 3, 4, 6, 8, 16], 5)],
        *maybe(c, 30, "--interchange", joined(c.shuffled(range(2 + c.below(3))))),
        *maybe(c, 40, "--peel", numbers(c, [0, 1, 2, 3])),
    ]


def fuse(c: Choices) -> Command:
    rows = ["auto", "consumer", "into-loop", "elementwise"]
    return ["ir-fuse", "--do", c.pick(rows), *maybe(c, 20, "--multi-use"), *maybe(c, 30, *match(c))]


def pad(c: Choices) -> Command:
    return [
        *["ir-pad", *match(c), "--dims", numbers(c, [0, 1, 2, 3])],
        *maybe(c, 50, "--multiple-of", numbers(c, [4, 1, 3, 8])),
        *maybe(c, 40, "--nofold", numbers(c, [1, 0], 3)),
        *maybe(c, 50, "--hoist", numbers(c, [1, 0, 2, 3], 3)),
        *maybe(c, 10, "--values", numbers(c, [0, 1], 3)),
    ]


def bare(c: Choices) -> Command:
    return c.pick(BARE_PIPE)


STEPS: list[Callable[[Choices], Command]] = [tile, tile, tile, fuse, fuse, pad, bare, bare]


def schedule(c: Choices) -> list[Command]:
    """Some random steps, and then usually most of the pipe that leads to registers."""
    steps = [c.pick(STEPS)(c) for _ in range(c.below(5))]
    return steps + c.subset(BARE_PIPE, c.pick([0, 70, 100]) if steps else 100)
