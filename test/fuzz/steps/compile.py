from choices import Choices
from commands import Command, Step, maybe


def planned(c: Choices) -> Command:
    return ["ir-compile", "--print-ir", *maybe(c, 15, "--threads", "3")]


STEPS: list[Step] = [planned]
