from choices import Choices
from commands import Command, Step, match


def tag(c: Choices) -> Command:
    """A tag must survive on any op, and keeps a loop of one trip from being inlined."""
    others = ["--op", "scf.for,arith.constant,tensor.empty,tensor.extract_slice,affine.min"]
    return ["ir-match", *c.pick([match(c), others]), "--set-tag", "marked"]


STEPS: list[Step] = [tag]
