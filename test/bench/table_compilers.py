"""Our kernels against what Halide and IREE make of the same rows, on one thread."""

import hashlib
import shlex
import subprocess
from collections.abc import Callable
from pathlib import Path

import contestants
import iree_peer
from race import Race, all_sound, microseconds, print_summary, print_versions, ratio_text
from rows import COMPILED, Row, rows_of
from settings import CC, HERE, OPENMP, PYTHON
from table_libraries import enter_row, wanted_rows

PACKAGES = {"Halide": "halide", "IREE": "iree-base-compiler"}
SCHEDULERS = ["written", "Adams2019", "Mullapudi2016"]
COLUMNS = "{:28} {:>10} {:>12} {:>6} {:14} {:>10} {:>6}"


def version_of(package: str) -> str:
    """Empty if it is not installed."""
    code = "import importlib.metadata, sys; print(importlib.metadata.version(sys.argv[1]), end='')"
    return subprocess.run([PYTHON, "-c", code, package], capture_output=True, text=True).stdout


def kept(row: Row, recipe: str, suffix: str, build: Callable[[Path], None]) -> Path | None:
    """Builds once for each recipe. None if this way fails, which leaves the peer its others."""
    key = hashlib.sha256(f"{row.text()}{recipe}".encode()).hexdigest()[:10]
    file = Path(f"{contestants.stem_of(row)}.{key}{suffix}")
    try:
        if not file.exists():
            build(file)
    except subprocess.CalledProcessError as error:
        file.unlink(missing_ok=True)
        file.with_suffix(".log").write_bytes(error.stderr or b"")
        print(f"{row}: one way of a peer did not build; see {file.with_suffix('.log')}")
        return None
    return file


def halide_arguments(row: Row, scheduler: str, version: str) -> list[str]:
    script = HERE / "halide_peer.py"

    def build(library: Path) -> None:
        stem = library.with_suffix("")
        command = [PYTHON, str(script), scheduler, str(stem), row.family, *map(str, row.dims)]
        subprocess.run(command, check=True, capture_output=True)
        files = [f"{stem}.c", f"{stem}.a", "-lpthread", "-ldl", "-lm", "-o", str(library)]
        subprocess.run([*shlex.split(CC), "-O2", "-fPIC", "-shared", *files], check=True)

    library = kept(row, f"{version} {scheduler} {script.read_text()}", ".so", build)
    return ["--kernel", f"Halide {scheduler}", str(library), "caller"] if library else []


def iree_module(row: Row, source: Path, flags: list[str], version: str) -> Path | None:
    return kept(
        row, f"{version} {flags}", ".vmfb", lambda f: iree_peer.compile_file(source, flags, f)
    )


def measure(row: Row, versions: dict[str, str]) -> Race:
    race = enter_row(row, [], ["ours"])
    race.about = {name: version for name, version in versions.items() if version}
    if versions["Halide"]:
        for scheduler in SCHEDULERS:
            race.arguments += halide_arguments(row, scheduler, versions["Halide"])
    if not versions["IREE"]:
        return race.run()
    source = Path(f"{contestants.stem_of(row)}.mlir")
    flag_sets = iree_peer.flag_sets("linalg.conv" in row.text(), 1).values()
    modules = [iree_module(row, source, flags, versions["IREE"]) for flags in flag_sets]
    host = [PYTHON, HERE / "iree_host.py", contestants.make("harness.so"), source]
    return race.run(*map(str, [*host, *filter(None, modules), "--"]))


def best_of(race: Race, peer: str) -> str:
    return next((name for name in race.peers() if name.startswith(peer)), peer)


def print_row(race: Race) -> None:
    halide, iree = (
        (microseconds(race.seconds.get(name)), ratio_text(race.ratio("ours", name)))
        for name in (best_of(race, "Halide"), "IREE")
    )
    ours, scheduler = race.seconds.get("ours"), best_of(race, "Halide").partition(" ")[2]
    race.print(COLUMNS.format(race.title, microseconds(ours), *halide, scheduler, *iree))


def table() -> bool:
    rows = wanted_rows([COMPILED])
    if unknown := {row.family for row in rows} - {row.family for row in rows_of([COMPILED], "")}:
        raise SystemExit(f"there is no Halide pipeline for {', '.join(sorted(unknown))}")
    if OPENMP:
        raise SystemExit("the table of compilers is for one thread")
    versions = {name: version_of(package) for name, package in PACKAGES.items()}
    contestants.harness_environment()["HL_NUM_THREADS"] = "1"
    print("Ratios are our speed relative to each compiler's best.\n")
    print(
        COLUMNS.format("row", "ours (us)", "Halide (us)", "ratio", "schedule", "IREE (us)", "ratio")
    )
    races = []
    for row in rows:
        races.append(measure(row, versions))
        print_row(races[-1])
    print()
    for peer in PACKAGES:
        ratios = ((race.title, race.ratio("ours", best_of(race, peer))) for race in races)
        print_summary(f"against {peer}", ratios)
    missing = [name for name, version in versions.items() if not version]
    print_versions(races, missing, "install them with pip, and set PYTHON")
    return all_sound(races)
