"""Random schedules. Each file in steps/ lists, as STEPS, the command lines of one filter."""

import importlib
import pkgutil
from pathlib import Path

from choices import Choices
from commands import BARE_PIPE, Command, Step
from steps.distribute import with_company

FILTERS: dict[str, list[Step]] = {
    module.name: importlib.import_module(f"steps.{module.name}").STEPS
    for module in pkgutil.iter_modules([str(Path(__file__).parent / "steps")])
}


def schedule(c: Choices, focus: list[str]) -> list[Command]:
    """Some random steps, and then usually most of the pipe that leads to registers."""
    # Most filters need loops to work on, so tiling comes up more often.
    names = ["tile", "tile", *sorted(FILTERS), *focus * len(FILTERS)]
    steps = [c.pick(FILTERS[c.pick(names)])(c) for _ in range(c.below(6))]
    steps = [command for step in steps for command in with_company(c, step)]
    return steps + c.subset(BARE_PIPE, c.pick([0, 70, 100]) if steps else 100)
