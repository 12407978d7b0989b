"""How long `rate` takes, and how good its costs are."""

import os
import time
from functools import partial
from pathlib import Path
from random import Random

from measuring import COMMAND, SCRATCH, megabytes, output, say, seconds

import trepsim


def rate():
    taken = seconds(partial(output, *COMMAND, "rate", "examples/srd-bestiary", "--listed", "XP", "--workers", 2), 1)
    say("`trepsim rate` on srd-bestiary, two cores", f"{taken:.1f} s", "15 s")


def rate_one_by_one():
    """The error that `rate` reports, beside that of 300 more groups, each drawn here and simulated by itself."""
    game = trepsim.load("examples/srd-bestiary")
    rating = trepsim.rate(game, listed="XP")
    arms = sorted(rating.costs_high[name] / cost - 1 for name, cost in rating.costs.items() if cost)
    say("Costs of srd-bestiary: the middle ±; the widest", f"±{arms[len(arms) // 2]:.1%}; ±{arms[-1]:.1%}", "±4%")
    random = Random(1)
    misses = []
    while len(misses) < 300:
        group = {kind: random.randint(1, 12) for kind in random.sample(list(rating.costs), random.randint(1, 3))}
        if sum(group.values()) <= rating.most and 70 < rating.total(group) < 140:
            wins = trepsim.simulate(game.tweak({"matchup.b": [group]}), 2_000, seed=len(misses) + 2).win_a
            if 0.05 <= wins <= 0.95:
                misses.append(100 * abs(wins - rating.predict(group)))
    errors = f"{rating.error:.1f}; {sum(misses) / len(misses):.1f}; {rating.listed_error:.1f}"
    say("Its error: as reported; one by one; and for XP", errors, "7; 7; over twice that")


def rate_converted():
    """MONSTERS names a fifth-edition monster file, such as the 5e-bits database's, which we don't ship."""
    what = "`trepsim rate` on a converted monster file, two cores"
    if "MONSTERS" not in os.environ:
        return say(what, "needs MONSTERS=FILE")
    rules = trepsim.convert(os.environ["MONSTERS"], Path(SCRATCH.name, "converted")).rules
    began = time.perf_counter()
    peak = megabytes("rate", rules, "--listed", "XP", "--workers", 2)
    say(what, f"{time.perf_counter() - began:.0f} s, {peak:.0f} MB", "120 s, 2,000 MB")
