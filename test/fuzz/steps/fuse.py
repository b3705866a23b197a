from choices import Choices
from commands import Command, Step, match, maybe, numbers, permutation

from steps.tile import SIZES

MERGING = ["elementwise", "all", "expand-input", "expand-result", "collapse-input"]


def into(c: Choices) -> Command:
    return ["--into", c.pick(["{}", "{op: scf.for, nth: 0}", "{nth: 1}", "{op: scf.forall}"])]


def automatic(c: Choices) -> Command:
    return ["ir-fuse", *maybe(c, 20, "--multi-use"), *maybe(c, 30, *match(c))]


def consumer(c: Choices) -> Command:
    return ["ir-fuse", "--do", "consumer", *maybe(c, 20, *into(c)), *maybe(c, 30, *match(c))]


def into_loop(c: Choices) -> Command:
    return ["ir-fuse", "--do", "into-loop", *into(c), *match(c)]


def tile(c: Choices) -> Command:
    options = [*match(c), "--sizes", numbers(c, SIZES, 5)]
    workers = ["--distribute", c.pick(["cyclic", "cyclic,cyclic", "none,cyclic"]), "--procs", "2,3"]
    order = maybe(c, 30, "--interchange", permutation(c))
    return ["ir-fuse", *options, *order, *maybe(c, 30, *workers)]


def merging(c: Choices) -> Command:
    options = [*maybe(c, 30, "--multi-use"), *maybe(c, 20, *match(c))]
    return ["ir-fuse", "--do", c.pick(MERGING), *options]


def operands(c: Choices) -> Command:
    return ["ir-fuse", "--do", c.pick(["splat", "fill", "outs", "const-transpose", "sibling"])]


def reshapes(_: Choices) -> Command:
    return ["ir-fuse", "--do", "reshapes"]


STEPS: list[Step] = [*[automatic, tile, merging, reshapes] * 2, consumer, into_loop, operands]
