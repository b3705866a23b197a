"""Runs random programs before and after random schedules, and compares the results.

Each case is interpreted before and after. Cases are also compiled in batches, under ASan and
UBSan, and compared with the interpreted originals. A failure is shrunk and printed.
"""

import argparse
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from choices import Choices, shrink
from commands import Command
from networks import add_network
from programs import Program
from rewritables import provoke
from schedules import FILTERS, schedule
from steps.lower_vector import words_for_vectors
from steps.rewrite import rows_in
from steps.rewrite_conv import needs_convolution
from vectorizables import provoke_vectorizing
from vectors import add_vector_ops

# Caches this small make the cost model block and pack even these small cases.
TINY_CACHES = "l1-bytes: 256\nl2-bytes: 2048\n"
SANITIZED = "-O0 -fsanitize=address,undefined -fno-sanitize-recover=all"
# Too few lanes or workers for a dynamic extent are refused at run time, when that can be seen.
BROKEN_PROMISE = re.compile("is larger than its vector size|needs a worker for each tile")
CASES_PER_JOB = 250
# The globals and outlined functions that steps make have the same names in every case.
MADE_SYMBOL = re.compile(r"@(\w+_data|part)\w*")


@dataclass
class Case:
    record: list[int]
    source: str
    target: str
    fp: str
    steps: list[Command]
    result: str = ""
    is_transformed: bool = False


class Failure(Exception):
    pass


def generate(choices: Choices, name: str, options: argparse.Namespace) -> Case:
    target = choices.pick(options.targets) + ("" if choices.chance(60) else "-tiny.yaml")
    fp = choices.pick(["default", "strict"])
    steps = schedule(choices, options.focus)
    fp = "fast" if any("winograd" in step for step in steps) else fp
    more = [partial(provoke, row=row) for row in rows_in(steps)]
    if words := words_for_vectors(steps):
        more.append(partial(add_vector_ops, words=words))
    vectorizing = [word for step in steps if step[0] == "ir-vectorize" for word in step]
    more.append(partial(provoke_vectorizing, words=vectorizing))
    if any(step[0] == "ir-compile" for step in steps) and choices.chance(30):
        more.append(partial(add_network))
    program = Program(choices, fp == "strict", needs_convolution(steps), more)
    return Case(choices.record, program.text(name), target, fp, steps)


class Bench:
    """A folder to work in, holding the target files."""

    def __init__(self, folder: str, options: argparse.Namespace) -> None:
        self.folder, self.options = Path(folder), options
        for target in options.targets:
            (self.folder / f"{target}-tiny.yaml").write_text(f"extends: {target}\n{TINY_CACHES}")

    def run(self, command: Command, text: str) -> subprocess.CompletedProcess[str]:
        environment = {**os.environ, "CFLAGS": SANITIZED}
        try:
            return subprocess.run(
                command, input=text, capture_output=True, text=True, check=False,
                cwd=self.folder, env=environment, timeout=600,
            )  # fmt: skip
        except subprocess.TimeoutExpired as expired:
            raise Failure(f"{shlex.join(command)} does not end") from expired

    def expect(self, command: Command, text: str) -> str:
        done = self.run(command, text)
        if done.returncode != 0:
            raise Failure(f"{shlex.join(command)} gave status {done.returncode}:\n{done.stderr}")
        return done.stdout

    def compare(self, before: str, after: str, *flags: str) -> None:
        (self.folder / "before.mlir").write_text(before)
        self.expect(["ir-check", "before.mlir", *flags], after)

    def interpret(self, case: Case) -> None:
        """Applies the steps, of which any may refuse, and checks what comes out."""
        original = self.expect(["ir-fmt", "--target", case.target, "--fp", case.fp], case.source)
        text = original
        for step in case.steps:
            done = self.run([*step, "-v"], text)
            is_refusal = done.returncode == 1 and "bug" not in done.stderr and not done.stdout
            if done.returncode != 0 and not (is_refusal and " error: " in done.stderr):
                raise Failure(f"{shlex.join(step)} gave status {done.returncode}:\n{done.stderr}")
            if done.returncode == 0:
                case.is_transformed |= step[0] != "ir-lower-vector" and " applied " in done.stderr
                text = done.stdout
        if self.expect(["ir-fmt"], text) != text:
            raise Failure("ir-fmt changes the output")
        case.result = text
        try:
            self.compare(case.source, text, "--interpret")
        except Failure as failure:
            if not BROKEN_PROMISE.search(str(failure)):
                raise
            case.result, case.is_transformed = original, False

    def compile(self, cases: list[Case]) -> None:
        """The cases have one target and one --fp, so their functions fit one module."""
        head = cases[0].result.partition("\n")[0]
        functions = "".join(
            MADE_SYMBOL.sub(rf"\g<0>_of_{i}", case.result.partition("\n")[2].rstrip()[:-1])
            for i, case in enumerate(cases)
        )
        module = f"{head}\n{functions}}}\n"
        if self.options.mlir_opt:
            self.expect([self.options.mlir_opt], module)
        if not self.options.no_native:
            self.compare("".join(case.source for case in cases), module, "--native")

    def problem(self, case: Case, is_compiled: bool) -> str | None:
        try:
            self.interpret(case)
            if is_compiled:
                self.compile([case])
        except Failure as failure:
            return str(failure)
        return None

    def report(self, number: int, case: Case, is_compiled: bool) -> str:
        def size_if_failing(record: list[int]) -> int | None:
            smaller = generate(Choices(replay=record), "f", self.options)
            fails = self.problem(smaller, is_compiled)
            return len(smaller.source) + 10 * len(str(smaller.steps)) if fails else None

        tries = self.options.shrink // (10 if is_compiled else 1)
        case = generate(
            Choices(replay=shrink(case.record, size_if_failing, tries)), "f", self.options
        )
        pipe = [["ir-fmt", "--target", case.target, "--fp", case.fp], *case.steps]
        return (
            f"FAILED: --seed {self.options.seed} --first {number} --cases 1, shrunk to\n"
            f"{case.source}{' | '.join(map(shlex.join, pipe))}\n{self.problem(case, is_compiled)}"
        )

    def failing(self, numbered: list[tuple[int, Case]]) -> Iterator[str]:
        """Compiles a batch, and halves it until the failures stand alone."""
        try:
            self.compile([case for _, case in numbered])
        except Failure as failure:
            if len(numbered) == 1:
                yield self.report(*numbered[0], is_compiled=True)
                return
            half = len(numbered) // 2
            found = [*self.failing(numbered[:half]), *self.failing(numbered[half:])]
            yield from found or [f"FAILED only as a batch from case {numbered[0][0]}: {failure}"]


def run_job(numbers: range, options: argparse.Namespace) -> tuple[int, list[str]]:
    """Returns how many cases were really transformed, and the reports of those that failed."""
    batches: dict[tuple[str, str], list[tuple[int, Case]]] = defaultdict(list)
    transformed, reports = 0, []
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(folder, options)
        for number in numbers:
            case = generate(Choices(f"{options.seed}:{number}"), f"f{number}", options)
            if bench.problem(case, is_compiled=False):
                reports.append(bench.report(number, case, is_compiled=False))
            else:
                batches[case.target.removesuffix("-tiny.yaml"), case.fp].append((number, case))
            transformed += case.is_transformed
        for batch in batches.values():
            reports += bench.failing(batch)
    return transformed, reports


def runnable_targets() -> list[str]:
    module = subprocess.check_output(["ir-fmt", "--target", "native"], input=b"module {}").decode()
    is_arm = os.uname().machine == "aarch64"
    ladder = ["scalar", "neon", "sve"] if is_arm else ["scalar", "sse4", "avx2", "avx512"]
    best = next(i for i, name in enumerate(ladder) if f'ir.target = "{name}"' in module)
    return ladder[best::-1]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--first", type=int, default=0, help="number of the first case")
    parser.add_argument("--cases", type=int, default=200)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--shrink", type=int, default=400, help="attempts to shrink a failure")
    parser.add_argument("--no-native", action="store_true", help="only interpret")
    parser.add_argument("--mlir-opt", help="a program that must also accept each output")
    parser.add_argument(
        "--focus", action="append", default=[], choices=sorted(FILTERS), help="a filter to favour"
    )
    parser.add_argument(
        "--target",
        action="append",
        dest="targets",
        help="instead of the host's; to emulate, set CC, RUNNER and LDFLAGS=-fno-sanitize=address",
    )
    options = parser.parse_args()
    options.targets = options.targets or runnable_targets()
    end = options.first + options.cases
    starts = range(options.first, end, CASES_PER_JOB)
    jobs = [range(start, min(start + CASES_PER_JOB, end)) for start in starts]
    transformed = failed = 0
    with ProcessPoolExecutor(options.jobs) as pool:
        for count, reports in pool.map(run_job, jobs, [options] * len(jobs)):
            transformed, failed = transformed + count, failed + len(reports)
            for report in reports:
                print(report, flush=True)
    print(f"{options.cases} cases, {transformed} transformed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
