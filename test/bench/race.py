"""One run of the harness, what it found, and the wording that all tables share."""

import statistics
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import contestants
from contestants import Kernel


@dataclass
class Race:
    title: str
    arguments: list[str]  # of the harness
    kernels: dict[str, Kernel] = field(default_factory=dict)  # our contestants
    flops: float = 0
    peak: float = 0
    seconds: dict[str, float] = field(default_factory=dict)
    about: dict[str, str] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)

    @contextmanager
    def building(self, name: str) -> Iterator[None]:
        """A contestant that fails to build is a problem of the row, and the others still run."""
        try:
            yield
        except (subprocess.CalledProcessError, FileNotFoundError):
            self.problems.append(f"{name} FAILED to compile")

    def enter(self, name: str, kernel: Kernel) -> None:
        self.kernels[name] = kernel
        self.arguments += kernel.arguments

    def run(self, *harness: str) -> "Race":
        command = [*(harness or [contestants.make("harness")]), *self.arguments]
        environment = contestants.harness_environment()
        process = subprocess.run(command, stdout=subprocess.PIPE, text=True, env=environment)
        if process.returncode:
            self.problems.append(f"the harness FAILED with status {process.returncode}")
        else:
            for line in process.stdout.splitlines():
                self.read(line)
        return self

    def read(self, line: str) -> None:
        match line.split("\t"):
            case "flops", number:
                self.flops = float(number)
            case "peak", number:
                self.peak = float(number)
            case "about", name, text:
                self.about[name] = text.strip()
            case "time", name, number:
                self.seconds[name] = min(float(number), self.seconds.get(name, float("inf")))
            case "wrong", name:
                self.problems.append(f"{name} gave a WRONG result")

    def peers(self) -> list[str]:
        """The fastest comes first."""
        return sorted(set(self.seconds) - set(self.kernels), key=lambda name: self.seconds[name])

    def ratio(self, name: str, rival: str) -> float | None:
        """How many times as fast as its rival a contestant is."""
        if name in self.seconds and rival in self.seconds:
            return self.seconds[rival] / self.seconds[name]
        return None

    def print(self, line: str) -> None:
        print(line.rstrip(), *self.problems, sep="\n  ", flush=True)


def microseconds(seconds: float | None) -> str:
    return "-" if seconds is None else f"{seconds * 1e6:.{3 if seconds < 1e-5 else 1}f}"


def ratio_text(ratio: float | None) -> str:
    return f"{ratio:.2f}" if ratio else ""


def print_summary(title: str, ratios: Iterable[tuple[str, float | None]]) -> None:
    known = [(ratio, row) for row, ratio in ratios if ratio]
    if known:
        mean = statistics.geometric_mean(ratio for ratio, _ in known)
        least, row = min(known)
        print(f"{title}: geometric mean {mean:.2f} over {len(known)} rows, ", end="")
        print(f"minimum {least:.2f} ({row})")


def print_versions(races: list[Race], missing: list[str], advice: str) -> None:
    print(f"\nFMA peak: {max(race.peak for race in races) / 1e9:.1f} GFLOP/s")
    for name, text in {k: v for race in races for k, v in race.about.items()}.items():
        print(f"{name}: {text}")
    if missing:
        print(f"MISSING PEERS: {', '.join(missing)} ({advice})")


def all_sound(races: Iterable[Race]) -> bool:
    return not any(race.problems for race in races)
