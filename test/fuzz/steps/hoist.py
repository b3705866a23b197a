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


def prefetching(c: Choices) -> Command:
    return ["ir-hoist", "--do", c.pick(["prefetch-weights", "prefetch-rows"])]


STEPS: list[Step] = [prefetching, transfers, transfers, transfers, prefetch, others]
