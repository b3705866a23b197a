from choices import Choices
from commands import Command, Step, match, maybe, numbers


def placement(c: Choices) -> Command:
    mapping = ["--mapping", c.pick(["workgroup", "private"])]
    places: list[Command] = [[], [], ["--memory-space", "3"], mapping]
    return c.pick(places)


def promote(c: Choices) -> Command:
    return [
        *["ir-promote", *match(c)],
        *maybe(c, 40, "--operands", numbers(c, [0, 1, 2], 3)),
        *maybe(c, 25, "--full-tiles", numbers(c, [1, 0], 3)),
        *maybe(c, 60, "--full-tiles-default"),
        *maybe(c, 20, "--alloca"),
        *maybe(c, 20, "--alignment", c.pick(["16", "64", "256"])),
        *placement(c),
    ]


STEPS: list[Step] = [promote]
