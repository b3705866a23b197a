from choices import Choices
from commands import Command, Step, match, maybe


def any_row(c: Choices) -> Command:
    rows = ["auto", "consumer", "into-loop", "elementwise"]
    return ["ir-fuse", "--do", c.pick(rows), *maybe(c, 20, "--multi-use"), *maybe(c, 30, *match(c))]


STEPS: list[Step] = [any_row]
