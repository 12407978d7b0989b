"""Keeps one process as busy as a long day in a notebook would, and checks that it lives and that its memory is flat.

python benchmarks/soak.py [LAPS]

Each lap has some tweaks, a long run, a run that fails, a fork while code is being generated, and a collection.
"""

import gc
import multiprocessing
import sys
from itertools import count

import psutil

import trepsim

TWEAKS = 25  # in a lap
MOST_GROWTH = 0.05  # of memory over the last half of the laps, once the caches have filled
PATIENCE = 120  # seconds to wait for a forked process
GAME = trepsim.load("examples/starter")
RARELY_FAILS = {"weapons.sword.damage": "1d8 + (1001 if 9d6 == 54 else 0)d6"}
NUMBERS = count(1)


def unseen(changes=None):
    """Rules that differ from all before them in more than a number, so that they compile afresh."""
    number = next(NUMBERS)
    sides = {"matchup.a": ["knight"] * (1 + number % 3), "matchup.b": ["duellist"] * 2}
    return GAME.tweak(sides | {f"measures.wins_{number}": "a_won"} | (changes or {}))


def wins(fights):
    return trepsim.simulate(unseen(), fights, workers=2).win_a


def tweak():
    for number in range(TWEAKS):
        numbers = {"fighters.knight.HP": 10 + next(NUMBERS) % 200}
        trepsim.simulate(GAME.tweak(numbers) if number % 2 else unseen(numbers), 100)


def fail():
    """Too many dice turn up about once in a million fights, by when code is being generated."""
    try:
        trepsim.simulate(unseen(RARELY_FAILS), 10**10, workers=2)
    except trepsim.RuleError:
        return
    raise AssertionError("the run should have failed")


def fork():
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert 0 <= pool.apply_async(wins, [1000]).get(PATIENCE) <= 1


def lap():
    """Gives the megabytes in use after it."""
    tweak()
    wins(5_000_000)
    fail()
    if "fork" in multiprocessing.get_all_start_methods():
        fork()
    gc.collect()
    return psutil.Process().memory_info().rss / 2**20


def soak(laps):
    """Gives the megabytes in use after each lap."""
    return [lap() for _ in range(laps)]


if __name__ == "__main__":
    laps = int(sys.argv[1]) if sys.argv[1:] else 120
    used = soak(laps)
    halfway = max(used[: laps // 2])
    print(f"{laps * TWEAKS:,} tweaks, and {laps} each of long runs, failed runs, forks and collections.")
    print("Megabytes in use:", *(f"{each:.0f}" for each in used[:: max(1, laps // 12)]), f"{used[-1]:.0f}")
    if used[-1] > halfway * (1 + MOST_GROWTH):
        sys.exit(f"Memory grew from {halfway:.0f} MB to {used[-1]:.0f} MB in the last half.")
