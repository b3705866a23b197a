"""Checks and times every way to run each model, on $THREADS pinned cores. `run` starts this."""

import math
import os
import subprocess
import sys
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import ours
from runtimes import RUNTIMES, Model, Way, peer_ways
from settings import BUILD, ROOT, THREADS

MODELS = "timm/resnet18.a1_in1k sentence-transformers/all-MiniLM-L6-v2"
TRIALS, TOLERANCE = 3, 1e-4
ROUNDS_FOR_ALL, CALLS = 2, 2
COLUMNS = "{:36} {:>8} {:>6}  {}"


@dataclass
class Entrant:
    way: Way
    errors: list[float]
    seconds: float = math.inf

    def is_ours(self) -> bool:
        return self.way.runtime.startswith("ours")

    def is_right(self) -> bool:
        return all(error <= TOLERANCE for error in self.errors)


def exported(name: str) -> Model:
    folder = Path(os.environ.get("MODEL_CACHE") or BUILD / "models").resolve()
    model = Model(name, folder / name.split("/")[-1])
    if not model.file("mlir").exists():
        folder.mkdir(parents=True, exist_ok=True)
        script = ROOT / "examples" / "model" / "export.py"
        subprocess.run([sys.executable, script, name, model.stem], check=True)
    return model


def error_of(way: Way, model: Model, trial: int) -> float:
    """The largest difference from PyTorch's answer, over its largest element."""
    expected = np.load(model.file(f"{trial}.output.npy"))
    inputs = model.inputs(trial)
    call = way.bind(inputs)
    call.run()
    return float(np.abs(call.output() - expected).max() / np.abs(expected).max())


def wait_until_idle() -> None:
    """A runtime's threads spin for a while after a call, and would slow the next one's."""
    nap = 0.01
    for _ in range(100):
        before = time.process_time()
        time.sleep(nap)
        if time.process_time() - before < nap / 10:
            return
    raise SystemExit("some threads never rest: unset OMP_WAIT_POLICY")


def best_call(run: Callable[[], object]) -> float:
    """The first call only gets the caches and the threads back."""
    wait_until_idle()
    times = []
    for _ in range(CALLS + 1):
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return min(times[1:])


def best_peer(entrants: list[Entrant]) -> float:
    peers = (each.seconds for each in entrants if each.is_right() and not each.is_ours())
    return min(peers, default=math.nan)


def race(entrants: list[Entrant], model: Model) -> None:
    """Peers that are over twice as slow as the best peer stop after the first rounds."""
    inputs = model.inputs(0)
    runs = [entrant.way.bind(inputs).run for entrant in entrants]
    for turn in range(int(os.environ.get("ROUNDS") or 10)):
        limit = 2 * best_peer(entrants) if turn >= ROUNDS_FOR_ALL else math.inf
        for entrant, run in zip(entrants, runs, strict=True):
            if entrant.is_ours() or not entrant.seconds > limit:
                entrant.seconds = min(entrant.seconds, best_call(run))


def print_table(entrants: list[Entrant]) -> None:
    print(COLUMNS.format("", "ms", "ratio", "relative error on each input"))
    for each in entrants:
        name = ", ".join(filter(None, [each.way.runtime, each.way.name]))
        errors = " ".join(f"{error:.1e}" for error in each.errors)
        cells = f"{1e3 * each.seconds:.2f}", f"{best_peer(entrants) / each.seconds:.2f}"
        print(COLUMNS.format(name, *cells, errors + ("" if each.is_right() else "  WRONG")))
    entered = {each.way.runtime for each in entrants}
    if missing := [name for name, _, _ in RUNTIMES if name not in entered]:
        print(f"MISSING PEERS: {', '.join(missing)}")


def compare(name: str) -> bool:
    """Whether each of our builds compiles and is right."""
    print(f"\n{name}, on {THREADS} thread{'s' * (THREADS > 1)}", flush=True)
    model = exported(name)
    ways = peer_ways(model)
    wanted = (os.environ.get("FP") or "default fast").replace(",", " ").split()
    builds = [build for build in ours.OPTIONS if build.split()[-1] in wanted]
    for build in builds:
        try:
            ways.append(ours.build(model, build))
        except subprocess.CalledProcessError:
            print(f"{build}: FAILED to compile")
    entrants = [Entrant(way, [error_of(way, model, t) for t in range(TRIALS)]) for way in ways]
    race(entrants, model)
    print_table(entrants)
    return sum(each.is_ours() and each.is_right() for each in entrants) == len(builds)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    names = (os.environ.get("MODELS") or MODELS).replace(",", " ").split()
    sys.exit(0 if all([compare(name) for name in names]) else 1)
