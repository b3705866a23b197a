from choices import Choices
from commands import Command, Step, numbers

ROWS = ["im2col", "im2col", "decompose", "transpose-conv"]


def exactly(c: Choices) -> Command:
    return ["ir-rewrite", "--do", c.pick(ROWS)]


def by_winograd(c: Choices) -> Command:
    m, r = c.pick([("2", "3"), ("4", "3"), ("4", "3"), ("2", "5")])
    return ["ir-rewrite", "--do", "winograd", "--m", m, "--r", r]


def decomposed(_: Choices) -> Command:
    return ["ir-rewrite", "--do", "decompose-winograd"]


def tiled_transform(c: Choices) -> Command:
    op = f"linalg.winograd_{c.pick(['output', 'input', 'filter'])}_transform"
    sizes = f"0,0,{numbers(c, [1, 2, 0, 3])}"
    return [c.pick(["ir-tile", "ir-fuse"]), "--op", op, "--sizes", sizes]


def fused_product(c: Choices) -> Command:
    """Slices of the reshapes round a product, whether or not they hold whole rows."""
    sizes = numbers(c, [0, 1, 2, 3, 4, 6, 9, 14])
    return [c.pick(["ir-tile", "ir-fuse"]), "--interface", "contraction", "--sizes", sizes]


def needs_convolution(steps: list[Command]) -> bool:
    """Few programs would have one by chance."""
    return any(word in (*ROWS, "winograd") for step in steps for word in step)


STEPS: list[Step] = [*[exactly, by_winograd, fused_product] * 2, decomposed, tiled_transform]
