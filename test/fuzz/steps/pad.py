from choices import Choices
from commands import Command, Step, match, maybe, numbers


def planned(_: Choices) -> Command:
    return ["ir-pad"]


def listed(c: Choices) -> Command:
    return ["ir-pad", *match(c), "--pack", c.pick(["1", "0", "0,1"])]


def by_dims(c: Choices) -> Command:
    orders = [c.pick([[], [1, 0], [1, 0], [2, 0, 1]]) for _ in range(1 + c.below(3))]
    return [
        *["ir-pad", *match(c), "--dims", numbers(c, [0, 1, 2, 3])],
        *maybe(c, 60, "--multiple-of", numbers(c, [4, 1, 3, 8])),
        *maybe(c, 40, "--nofold", numbers(c, [1, 0], 3)),
        *maybe(c, 50, "--hoist", ",".join(str(c.below(4)) for _ in range(3))),
        *maybe(c, 15, "--values", numbers(c, [0, 1], 3)),
        *maybe(c, 20, "--transpose", str(orders)),
        *maybe(c, 40, "--copy-back", c.pick(["none", "linalg-copy"])),
    ]


def hoist(c: Choices) -> Command:
    return ["ir-pad", "--loops", str(1 + c.below(3)), *maybe(c, 30, "--transpose", "1,0")]


def packing_nest(c: Choices) -> Command:
    return ["ir-pad", "--above", f"{{op: scf.for, nth: {c.below(2)}}}"]


STEPS: list[Step] = [*[by_dims] * 5, hoist, hoist, packing_nest, listed, planned]
