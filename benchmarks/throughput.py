"""How fast fights are run or solved: against the baselines, and as they grow."""

import json
import sys
from functools import cache, partial
from itertools import product

from measuring import CASES, HERE, SCRATCH, TREP, case, megabytes, output, say, seconds, unseen

import trepsim

CELLS = [dict(zip(TREP.grid, values, strict=True)) for values in product(*TREP.grid.values())]
SOME_CELLS = CELLS[::37]  # 24 cells, which between them have every value of every lever


@cache
def built(name):
    output("cc", "-O3", "-march=native", HERE / "baselines" / f"{name}.c", "-o", program := f"{SCRATCH.name}/{name}")
    return program


def c_seconds(cell, fights, name="scalar"):
    """By its own clock, which leaves out starting the program."""
    runs = [json.loads(output(built(name), fights, *cell.values())) for _ in range(2)]
    return fights / max(run["fights_per_second"] for run in runs)


def one_core(rules, fights):
    return seconds(lambda: trepsim.simulate(rules, fights, workers=1))


def long_run(rules):
    """Seconds a fight on one core, once it has run long enough to have generated code."""
    fights = int(0.4 * 20_000 / one_core(rules, 20_000))
    trepsim.simulate(rules, 25 * fights, workers=1)
    return one_core(rules, fights) / fights


def duel():
    ours, c = long_run(TREP), c_seconds(TREP.params, 5_000_000) / 5e6
    say("The Trep duel on one core, against scalar.c", f"{c / ours:.2f}× ({1e-6 / ours:.1f} M/s)")
    short = min(one_core(unseen(TREP), 500_000) for _ in range(3)) / 500_000
    say("  in a short run, on the interpreter", f"{c / short:.2f}× ({1e-6 / short:.1f} M/s)")
    pairs = [(one_core(TREP.tweak(cell), 1e6), c_seconds(cell, 1_000_000)) for cell in SOME_CELLS]
    ours, c = map(sum, zip(*pairs, strict=True))
    say(f"  over {len(pairs)} of the grid's settings", f"{c / ours:.2f}× ({len(pairs) / ours:.1f} M/s)", "5×")


def parties():
    for name, baseline, target in [("d20-skirmish", "party", "3×"), ("srd-trolls", "trolls", "2×")]:
        short, ours = one_core(case(name), 20_000) / 20_000, long_run(case(name))
        c = c_seconds({}, 500_000, baseline) / 500_000
        say(f"{name} on one core, against {baseline}.c", f"{c / ours:.2f}× ({1e-6 / ours:.2f} M/s)", target)
        say("  in a short run, on the interpreter", f"{c / short:.2f}× ({1e-6 / short:.2f} M/s)")


def per_attack(rules):
    """Nanoseconds on one core, in a run too short to generate code."""
    rules = unseen(rules)
    attacks = trepsim.fight_table(rules, 2_000).filter(like="total.attacks").sum(axis=1).mean()
    fights = max(2_048, int(0.05 * 2_048 / one_core(rules, 2_048)))
    return 1e9 * one_core(rules, fights) / fights / attacks


def encounters():
    """Against the first encounter alone."""
    heroes = {"matchup.a": [{"fighter": 10}, {"rogue": 10}], "fighters.fighter.HP": 120, "fighters.rogue.HP": 120}
    foes = {"matchup.b": [{"boss": 20}], "matchup.then": [[{"boss": 20}]] * 5, "turn.target": "random"}
    for name, rules in [("d20-day", case("d20-day")), ("six of 20 a side", case("d20-skirmish", heroes | foes))]:
        several, one = per_attack(rules), per_attack(rules.tweak({"matchup.then": []}))
        say(f"Time per attack over encounters, against one: {name}", f"{several / one:.2f}× ({several:.0f} ns)", "1.3×")


def sizes():
    times = {size: per_attack(case("volleys", {"red": size, "blue": size})) for size in (5, 10, 20, 50)}
    for size in (10, 20, 50):
        figure = f"{times[size] / times[5]:.1f}× ({times[size]:.0f} ns)"
        say(f"Time per attack in volleys at {size} a side, against 5 a side", figure, f"at most {size / 5:g}×")


def compiling():
    """Preparing is all that a sweep of one fight a cell takes. Compiling is the part that a second such is spared."""
    trolls, skirmish = case("srd-trolls"), case("d20-skirmish")
    dice = [f"{number}d{faces} + 3" for number in (1, 2, 3, 4) for faces in (4, 6, 8, 10, 12)]
    kits = [[first, second] for first in ("sword", "mace", "dagger", "bolt") for second in ("fireball", "cure", "beak")]
    for name, rules, axes in [
        ("1 to 20 goblins", trolls, {"goblins": "1..20"}),
        ("20 dice", skirmish, {"weapons.sword.damage": dice}),
        ("12 kits of weapons", skirmish, {"fighters.fighter.weapon": kits}),
    ]:
        first = seconds(lambda rules=rules, axes=axes: trepsim.sweep(unseen(rules), axes, 20_000, workers=1), 2)
        least = seconds(lambda rules=rules, axes=axes: trepsim.sweep(unseen(rules), axes, 1, workers=1), 2)
        again = seconds(partial(trepsim.sweep, rules, axes, 1, workers=1))
        figure = f"{(least - again) / first:.0%} (of {first:.2f} s)"
        say(f"Compiling's share of a sweep of {name}", figure, "under 20%")
        say("  with checking each value, and all other preparing", f"{least / first:.0%}")


def cores():
    one, two = (seconds(lambda n=n: trepsim.simulate(TREP, 2e7, workers=n)) for n in (1, 2))
    say("Two cores, against one", f"{one / two:.2f}×", "1.8×")


def grid():
    long_runs = seconds(lambda: trepsim.sweep(TREP, fights=1e6, workers=1), 1) / 10
    large = seconds(lambda: trepsim.sweep(TREP, workers=1), 2)
    figure = f"{long_runs / large:.2f}× ({large:.1f} s)"
    say("The grid at 100,000 a cell, against its rate at 1,000,000", figure, "0.9×")
    c = sum(c_seconds(cell, 2_000) for cell in CELLS)
    small = seconds(lambda: trepsim.sweep(TREP, fights=2_000, workers=1))
    say("The grid at 2,000 a cell on one core, against scalar.c", f"{c / small:.2f}× ({small:.2f} s)", "over 1×")


def cases():
    base = per_attack(TREP)
    say("Time per attack: the duel", f"{base:.1f} ns")
    for name in ("trep-venom", "trep-fire", "monitors-firefight", "trep-troll", "d20-skirmish", "d20-day"):
        say(f"  {name}, against the duel", f"{per_attack(case(name)) / base:.1f}×")


def memory():
    million, billion = (megabytes("fight", "trep", "--fights", fights) for fights in ("1e6", "1e9"))
    say("Memory for a billion fights, against a million", f"{billion / million:.2f}× ({billion:.0f} MB)", "1×")
    sweep = ["sweep", "trep", "--out", f"{SCRATCH.name}/cells.parquet"]
    say("Memory for the grid", f"{megabytes(*sweep):.0f} MB", "500 MB")
    axes = ["--fights", 200, "--axis", "str_bonus=0..9", "--axis", "str_crit=0..99", "--axis"]
    small, large = (megabytes(*sweep, *axes, f"dex_crit=1..{n}") for n in (10, 100))
    say("Memory for 100,000 cells to Parquet, against 10,000", f"{large / small:.2f}× ({large:.0f} MB)", "1×")


def exact():
    sevens = case("trep-sevens")
    trepsim.simulate(CASES / "risus.toml", exact=True)  # load the solver
    for name, rules, target in [("icepool", sevens.tweak({"exhaustion.cost": 0}), "100×"), ("plain", sevens, "4×")]:
        baseline = sys.executable, HERE / "baselines" / f"{name}_exact.py"
        runs = [json.loads(output(*baseline)) for _ in range(3 if name == "plain" else 1)]  # icepool takes a minute
        theirs = min(run["seconds"] for run in runs)
        assert abs(trepsim.simulate(rules, exact=True).win_a - runs[0]["win_a"]) < 1e-9
        for workers in (2, 1):
            ours = seconds(partial(trepsim.simulate, rules, exact=True, workers=workers))
            what = f"All sevens exactly, on {workers} cores, against {name}_exact.py"
            say(what, f"{theirs / ours:.1f}× ({ours:.2f} s)", target if workers == 2 else "")
