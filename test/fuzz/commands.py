"""Pieces of random command lines, shared by the files in steps/."""

from collections.abc import Callable

from choices import Choices

Command = list[str]
Step = Callable[[Choices], Command]
BARE_PIPE = [["ir-tile"], ["ir-fuse"], ["ir-pad"], ["ir-vectorize"], ["ir-lower-vector"]]


def joined(items: list[int]) -> str:
    return ",".join(map(str, items))


def numbers(c: Choices, among: list[int], most: int = 4) -> str:
    return joined([c.pick(among) for _ in range(1 + c.below(most))])


def permutation(c: Choices) -> str:
    return joined(c.shuffled(range(2 + c.below(3))))


def maybe(c: Choices, percent: int, *words: str) -> Command:
    return list(words) if c.chance(percent) else []


def match(c: Choices) -> Command:
    """Usually every op that fits, but sometimes just one."""
    return maybe(c, 45, "--interface", "linalg", "--nth", str(c.below(4)))


def loop_match(c: Choices) -> Command:
    """The innermost loops, or all, or those round one op; and sometimes others of their nests."""
    round_one = ["--interface", "linalg", "--nth", str(c.below(4))]
    matches: list[Command] = [[], ["--op", "scf.for"], round_one]
    return c.pick(matches) + maybe(c, 30, "--loops", numbers(c, [0, 1, 2], 3))
