"""The main table: our kernels against the best library, row by row."""

import os
import sys

import chart
import contestants
from race import Race, all_sound, microseconds, print_summary, print_versions, ratio_text
from rows import CAPTIONS, LARGE, Group, Row, select_rows
from settings import OPENMP, OUT, THREADS

OURS = ["ours", "clang", "pipe", "yaml"]
COLUMNS = "{:32} {:>10} {:>8} {:>5}  {:>16} {:>10} {:>5} {:>5} {:>5} {:>5}  {}"
FLOAT_LOOPS = "f32 loops"


def wanted_rows(groups: list[Group] | None) -> list[Row]:
    rows = select_rows(os.environ.get("ROWS", ""), os.environ.get("SEED", ""), groups)
    if not rows:
        print("no row matches ROWS", file=sys.stderr)
        sys.exit(2)
    return rows


def enter_row(row: Row, peers: list[str], names: list[str]) -> Race:
    """Plain loops, the peers, and those of our builds that are named."""
    race = Race(str(row), contestants.problem_of(row) + contestants.plain_loops(row) + peers)
    for name, build in contestants.our_builds(row).items():
        if name in names:
            with race.building(name):
                race.enter(name, contestants.our_kernel(row, name, build))
    return race


def measure(row: Row) -> Race:
    race = enter_row(row, contestants.find_peers()[0], OURS)
    if row.family == "gemm_i8":
        floats = row._replace(family="gemm")
        race.arguments += [*contestants.problem_of(floats)]
        race.arguments += contestants.plain_loops(floats, FLOAT_LOOPS)
        with race.building("f32"):
            build = contestants.our_builds(floats)["ours"]
            race.enter("f32", contestants.our_kernel(floats, "f32", build))
    race.run()
    race.seconds.pop(FLOAT_LOOPS, None)
    race.about.pop(FLOAT_LOOPS, None)
    return race


def rival_in(race: Race, group: Group) -> str:
    return group.rival or "".join(race.peers()[:1])


def print_heading() -> None:
    titles = "row", "ours (us)", "GFLOP/s", "peak", "rival", "(us)", *OURS, "other peers"
    print("Ratios are speeds relative to the rival: the best peer, unless the group has its own.")
    print(f"\n{COLUMNS.format(*titles)}")


def print_row(race: Race, group: Group) -> None:
    rival, ours = rival_in(race, group), race.seconds.get("ours")
    rate = race.flops / ours if ours else 0
    speed = (f"{rate / 1e9:.1f}", f"{rate / race.peak:.0%}") if rate else ("-", "-")
    ratios = [ratio_text(race.ratio(name, rival)) for name in OURS]
    others = [name for name in race.peers() if name != rival and "+" not in name]
    others += ["f32"] if "f32" in race.seconds and rival != "f32" else []
    rest = ", ".join(f"{name} {ratio_text(race.ratio(name, rival))}" for name in others)
    peer = rival, microseconds(race.seconds.get(rival))
    race.print(COLUMNS.format(race.title, microseconds(ours), *speed, *peer, *ratios, rest))


def print_compile_times(races: list[Race]) -> None:
    built = [(race.title, race.kernels["ours"]) for race in races if "ours" in race.kernels]
    for tool, times in {
        "ir-compile": sorted((kernel.pipe_seconds, title) for title, kernel in built),
        "cc -O2": sorted((kernel.compiler_seconds, title) for title, kernel in built),
    }.items():
        if times:
            slowest = ", ".join(f"{1e3 * time:.0f} ms ({row})" for time, row in times[:-4:-1])
            print(f"{tool}: median {1e3 * times[len(times) // 2][0]:.0f} ms, slowest {slowest}")


def print_peers(races: list[Race]) -> None:
    missing = contestants.find_peers()[1]
    print_versions(races, missing, "install them, and set PEERS to their prefix")


def print_groups(groups: dict[Group, list[Race]]) -> None:
    for group, races in groups.items():
        for name in "ours", "pipe", "yaml":
            ratios = ((race.title, race.ratio(name, rival_in(race, group))) for race in races)
            print_summary(f"{group.name}, {name}", ratios)


def draw_chart(groups: dict[Group, list[Race]]) -> None:
    bars = {}
    for group, races in groups.items():
        ratios = [ratio for race in races if (ratio := race.ratio("ours", rival_in(race, group)))]
        if ratios and group.rows:
            bars[CAPTIONS.get(group.name, group.name)] = ratios
    if bars:
        path = OUT / "chart.svg"
        path.write_text(chart.draw(bars, THREADS))
        print(f"The chart is in {os.path.relpath(path)}")


def table() -> bool:
    rows = wanted_rows([LARGE] if OPENMP else None)
    print_heading()
    groups: dict[Group, list[Race]] = {}
    for row in rows:
        race = measure(row)
        print_row(race, row.group)
        groups.setdefault(row.group, []).append(race)
    races = [race for members in groups.values() for race in members]
    print()
    print_groups(groups)
    print_summary("clang against cc", ((race.title, race.ratio("clang", "ours")) for race in races))
    print_compile_times(races)
    print_peers(races)
    if not contestants.has_clang() and not OPENMP:
        print("MISSING COMPILER: clang (install it, or set CLANG)")
    draw_chart(groups)
    return all_sound(races)
