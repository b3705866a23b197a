from choices import Choices
from commands import Command, Step, match, maybe, numbers, permutation

SIZES = [2, 0, 1, 3, 4, 6, 8, 16]
THREADS = [2, 0, 3, 1, 4, 7]


def planned(_: Choices) -> Command:
    return ["ir-tile"]


def row(c: Choices, name: str, *options: str) -> Command:
    return ["ir-tile", *match(c), "--do", name, *options]


def nest(c: Choices) -> Command:
    return [
        *["--sizes", numbers(c, SIZES, 5)],
        *maybe(c, 30, "--interchange", permutation(c)),
        *maybe(c, 10, "--scalable", ",".join(c.pick(["true", "false"]) for _ in range(3))),
    ]


def peel(c: Choices) -> Command:
    return maybe(c, 40, "--peel", numbers(c, [0, 1, 2, 3]))


def by_sizes(c: Choices) -> Command:
    return row(c, "for", *nest(c), *peel(c))


def overlap(c: Choices) -> Command:
    return row(c, "overlap", *nest(c), *peel(c), "--overlap", numbers(c, [0, 1, 2], 2))


def parallel(c: Choices) -> Command:
    return row(c, "parallel", *nest(c), *peel(c))


def forall(c: Choices) -> Command:
    return row(c, "forall", c.pick(["--num-threads", "--sizes"]), numbers(c, THREADS, 3))


def cyclic(c: Choices) -> Command:
    # Few workers would break the promise of ge at run time, and most counts that of eq.
    workers = [("cyclic", "2"), ("cyclic", "3"), ("none", "0"), ("ge", "70"), ("eq", "0")]
    methods, procs = zip(*[c.pick(workers) for _ in range(1 + c.below(2))], strict=True)
    return row(c, "cyclic", *nest(c), "--distribute", ",".join(methods), "--procs", ",".join(procs))


def reduction(c: Choices) -> Command:
    sizes = ["--sizes", ",".join(str(c.pick([0, *SIZES])) for _ in range(5))]
    if c.chance(50):
        return row(c, "reduction-for", *sizes)
    threads = ",".join(str(c.pick([0, 0, 2, 3, 5])) for _ in range(4))
    return row(c, "reduction-forall", "--num-threads", threads, *maybe(c, 40, *sizes))


def exact(c: Choices) -> Command:
    options = ["--dim", str(c.below(3)), "--target-size", str(c.pick([3, 1, 4, 9, 12]))]
    return row(c, c.pick(["multi-size", "continuous"]), *options)


def scalarize(c: Choices) -> Command:
    return row(c, "scalarize")


def map_copy(c: Choices) -> Command:
    threads, bits = c.pick(["32", "8", "100"]), c.pick(["128", "64"])
    return ["ir-tile", "--total-threads", threads, "--bit-alignment", bits]


STEPS: list[Step] = [
    *[by_sizes] * 8,
    *[planned, forall, cyclic, reduction, exact] * 2,
    *[overlap, parallel, scalarize, map_copy],
]
