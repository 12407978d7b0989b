"""Work that is timed in this version and in the last release. It uses only what both have.

It is run in either's folder, so that it imports that one. For each name on its input, it prints seconds.
"""

import sys
import time
from itertools import count
from pathlib import Path
from random import Random

sys.path.insert(0, str(Path.cwd()))

import trepsim

TROLLS = trepsim.load("tests/cases/srd-trolls.toml")
DRAGON = trepsim.load("examples/srd-dragon")
UNSEEN = count(500)  # limits on rounds, which make rules that have yet to be compiled
RANDOM = Random(1)
TWEAKS = 30


def unseen(rules):
    return rules.tweak({"turn.max_rounds": next(UNSEEN)})


def tweaks():
    """One after another, from rules that are new, so that all the compiling that they need is counted."""
    rules = unseen(TROLLS)
    for _ in range(TWEAKS):
        heads = {"trolls": RANDOM.randint(1, 3), "goblins": RANDOM.randint(2, 7)}
        numbers = {"fighters.troll.HP": RANDOM.randint(60, 110), "fighters.goblin.AC": RANDOM.randint(12, 17)}
        trepsim.simulate(rules.tweak(heads | numbers), 2_000)


def new_rules():
    trepsim.simulate(unseen(TROLLS), 2_000)


def worth():
    trepsim.worth(unseen(DRAGON), workers=2)


def warm_up():
    """Long enough to have generated code for `long_run`."""
    trepsim.simulate(TROLLS, 5_000_000, workers=1)


def long_run():
    trepsim.simulate(TROLLS, 500_000, workers=1)


def long_duel():
    trepsim.simulate("trep", 20_000_000, workers=1)


if __name__ == "__main__":
    trepsim.simulate(TROLLS, 1)
    for name in sys.stdin:
        began = time.perf_counter()
        globals()[name.strip()]()
        print(time.perf_counter() - began, flush=True)
