from choices import Choices
from commands import Command, Step, match, maybe


def whole(c: Choices) -> Command:
    return [
        "ir-bufferize",
        *maybe(c, 30, "--no-function-boundaries"),
        *maybe(c, 20, "--no-dealloc"),
    ]


def to_allocation(c: Choices) -> Command:
    return [
        *["ir-bufferize", "--do", "to-allocation", *match(c)],
        *maybe(c, 50, "--copy", c.pick(["memref-copy", "linalg-copy"])),
        *maybe(c, 20, "--memory-space", "1"),
        *c.subset(["--alloca", "--destination-only", "--dealloc"], 25),
    ]


def eliminate_empty(_: Choices) -> Command:
    return ["ir-bufferize", "--do", "eliminate-empty"]


STEPS: list[Step] = [whole, whole, to_allocation, eliminate_empty]
