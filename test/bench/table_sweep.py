"""Square gemms of every small size and of the powers of two, and the cliffs among them."""

import os
import statistics

import contestants
from race import Race, all_sound, print_summary
from rows import Group, Row
from table_libraries import enter_row, print_heading, print_peers, print_row, rival_in

GROUP = Group("sweep")
NEIGHBOURS = 4  # on each side
CLIFF = 0.8  # of the neighbours' median rate
BEHIND = 0.9  # of the best peer's speed


def sizes_in(text: str) -> list[int]:
    """The text is like 1-300,512."""
    ranges = ([int(end) for end in item.split("-")] for item in text.split(","))
    return sorted({size for ends in ranges for size in range(ends[0], ends[-1] + 1)})


def cliffs(rates: dict[int, float]) -> dict[int, float]:
    """The sizes that are much slower than both the sizes round them and those just below."""
    values = list(rates.values())
    shares = {}
    for at, (size, rate) in enumerate(rates.items()):
        below, above = values[max(0, at - NEIGHBOURS) : at], values[at + 1 : at + 1 + NEIGHBOURS]
        if below:
            shares[size] = rate / min(statistics.median(below), statistics.median(below + above))
    return {size: share for size, share in shares.items() if share < CLIFF}


def print_sizes(title: str, shares: dict[int, float]) -> None:
    worst_first = sorted(shares, key=lambda size: shares[size])
    print(f"{title}: {', '.join(f'{n} ({shares[n]:.2f})' for n in worst_first) or 'none'}")


def table() -> bool:
    contestants.harness_environment().setdefault("BENCH_SECONDS", "0")
    races: dict[int, Race] = {}
    print_heading()
    for size in sizes_in(os.environ.get("SIZES") or "1-300,512,1024,2048"):
        row = Row(GROUP, "gemm", (size, size, size))
        races[size] = enter_row(row, contestants.find_peers()[0], ["ours"]).run()
        print_row(races[size], GROUP)
    ratios = {n: ratio for n, r in races.items() if (ratio := r.ratio("ours", rival_in(r, GROUP)))}
    print()
    print_summary("sweep", ((races[n].title, ratio) for n, ratio in ratios.items()))
    rates = {n: races[n].flops / races[n].seconds["ours"] for n in ratios}
    print_sizes(f"Cliffs, under {CLIFF} of the GFLOP/s of nearby sizes", cliffs(rates))
    print_sizes(f"Under {BEHIND} of the best peer", {n: r for n, r in ratios.items() if r < BEHIND})
    print_peers(list(races.values()))
    return all_sound(races.values())
