"""Random choices that are recorded, so that a failing case shrinks by editing the record."""

import random
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")


class Choices:
    """Draws from a seed, or replays a record. Zero always means the simplest choice."""

    def __init__(self, seed: str = "", replay: Sequence[int] | None = None) -> None:
        self.random = random.Random(seed)
        self.replay = replay
        self.record: list[int] = []

    def below(self, limit: int) -> int:
        if self.replay is None:
            drawn = self.random.randrange(limit)
        else:
            at = len(self.record)
            drawn = min(self.replay[at], limit - 1) if at < len(self.replay) else 0
        self.record.append(drawn)
        return drawn

    def chance(self, percent: int) -> bool:
        return self.below(100) >= 100 - percent

    def pick(self, items: Sequence[T]) -> T:
        return items[self.below(len(items))]

    def shuffled(self, items: Sequence[T]) -> list[T]:
        rest = list(items)
        return [rest.pop(self.below(len(rest))) for _ in items]

    def subset(self, items: Sequence[T], percent: int = 50) -> list[T]:
        return [item for item in items if self.chance(percent)]


def simpler(record: list[int]) -> Iterator[list[int]]:
    for width in (16, 8, 4, 2, 1):
        for at in reversed(range(0, len(record), width)):
            yield record[:at] + record[at + width :]
            if any(record[at : at + width]):
                yield record[:at] + [0] * width + record[at + width :]
    for at, drawn in enumerate(record):
        if drawn > 1:
            yield [*record[:at], drawn // 2, *record[at + 1 :]]


def shrink(
    record: list[int], size_if_failing: Callable[[list[int]], int | None], tries: int
) -> list[int]:
    """The smallest failing record found in `tries` attempts."""
    best, improved = size_if_failing(record), True
    while improved and best is not None:
        improved = False
        for candidate in simpler(record):
            if tries == 0:
                break
            tries -= 1
            size = size_if_failing(candidate)
            if size is not None and size < best:
                record, best, improved = candidate, size, True
                break
    return record
