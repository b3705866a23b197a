from choices import Choices
from commands import Command, Step, joined, match, maybe, numbers


def planned(_: Choices) -> Command:
    return ["ir-pack"]


def by_sizes(c: Choices) -> Command:
    return ["ir-pack", *match(c), "--sizes", numbers(c, [2, 0, 1, 3, 4, 8])]


def greedy(c: Choices) -> Command:
    sizes = [c.pick([2, 0, 3, 8]) for _ in range(3)]
    multiples = [0 if size else c.pick([0, 4]) for size in sizes]
    return [
        *["ir-pack", "--sizes", joined(sizes), "--next-multiple-of", joined(multiples)],
        *maybe(c, 60, "--inner-order", joined(c.shuffled(range(3)))),
    ]


def transpose(c: Choices) -> Command:
    flag = c.pick(["--outer-perm", "--inner-perm"])
    return ["ir-pack", "--operand", str(c.below(3)), flag, c.pick(["1,0", "1,0", "2,0,1"])]


def lower(c: Choices) -> Command:
    return ["ir-pack", "--do", c.pick(["lower-pack", "lower-unpack", "absorb"])]


def pairs(c: Choices) -> Command:
    return ["ir-pack", "--do", "pairs", *maybe(c, 50, "--op", "linalg.matmul")]


STEPS: list[Step] = [*[by_sizes] * 3, greedy, transpose, transpose, lower, planned, pairs]
