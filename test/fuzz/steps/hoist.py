from choices import Choices
from commands import Command, Step, maybe


def transfers(c: Choices) -> Command:
    return ["ir-hoist", "--do", c.pick(["transfers", "tensor-transfers"])]


def prefetch(c: Choices) -> Command:
    return [
        *["ir-hoist", "--do", "prefetch"],
        *maybe(c, 50, "--distance", str(c.below(40))),
        *maybe(c, 50, "--non-temporal"),
    ]


def others(c: Choices) -> Command:
    return ["ir-hoist", "--do", c.pick(["broadcasts", "allocations"])]


def weights(_: Choices) -> Command:
    return ["ir-hoist", "--do", "prefetch-weights"]


STEPS: list[Step] = [weights, transfers, transfers, transfers, prefetch, others]
