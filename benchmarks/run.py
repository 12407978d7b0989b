"""Measures trepsim beside its baselines, as ratios from one run.

python benchmarks/run.py [NAME ...], where each name is a function in `EVERY`
"""

import json
import os
import platform
import shutil
import subprocess
import sys
import tempfile
import time
from functools import cache, partial
from itertools import count, product
from pathlib import Path
from random import Random

import workbench

import trepsim

HERE = Path(__file__).parent
CASES = HERE.parent / "tests" / "cases"
SCRATCH = tempfile.TemporaryDirectory()
TREP = trepsim.load("trep")
CELLS = [dict(zip(TREP.grid, values, strict=True)) for values in product(*TREP.grid.values())]
SOME_CELLS = CELLS[::37]  # 24 cells, which between them have every value of every lever
UNSEEN = count(500)  # limits on rounds, which make rules that have yet to be compiled
RELEASE = "0.2.0"
RELEASE_COMMIT = "e0b11b9"
AVX2_ONLY = {"NUMBA_CPU_NAME": "znver3", "NUMBA_CPU_FEATURES": "", "NUMBA_CACHE_DIR": f"{SCRATCH.name}/avx2"}
COMMAND = [sys.executable, "-m", "trepsim"]


def seconds(job, repeats=3):
    """The best of a few runs: noise only ever adds."""
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        job()
        times.append(time.perf_counter() - began)
    return min(times)


def output(*words, **options):
    return subprocess.run(list(map(str, words)), check=True, capture_output=True, text=True, **options).stdout


def say(what, figure, target=""):
    print(f"{what:78} {figure:>26}   {target}", flush=True)


def case(name, changes=None):
    return trepsim.load(CASES / f"{name}.toml").tweak(changes)


def unseen(rules):
    return rules.tweak({"turn.max_rounds": next(UNSEEN)})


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


@cache
def last_release():
    """Its folder, taken from this repository's history."""
    zipped = f"{SCRATCH.name}/release.zip"
    output("git", "archive", "--output", zipped, RELEASE_COMMIT, cwd=HERE.parent)
    shutil.unpack_archive(zipped, f"{SCRATCH.name}/release")
    return f"{SCRATCH.name}/release"


def against_release(work, turns, first=None, env=None):
    """The best seconds of this version and of the release, which take turns at a function of both_versions.py."""
    command = sys.executable, HERE / "both_versions.py"
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "env": os.environ | (env or {})}

    def timed(process, name):
        print(name, file=process.stdin, flush=True)
        return float(process.stdout.readline())

    with (
        subprocess.Popen(command, cwd=HERE.parent, **options) as ours,
        subprocess.Popen(command, cwd=last_release(), **options) as theirs,
    ):
        for process in (ours, theirs):  # neither is timed while the other may still be compiling its kernel
            timed(process, first or "new_rules")
        times = [(timed(ours, work), timed(theirs, work)) for _ in range(turns)]
    return tuple(map(min, zip(*times, strict=True)))


def release():
    for what, work, turns, each, target in [
        ("A tweak of srd-trolls' numbers and head counts, 2,000 fights", "tweaks", 3, 30, "4×, toward 10×"),
        ("The same with a new rule each time", "new_rules", 9, 1, ""),
        ("`worth` on srd-dragon, two cores", "worth", 2, 1, "3×"),
        ("The Trep duel, 20 million fights on one core", "long_duel", 4, 1, "no worse"),
    ]:
        ours, theirs = against_release(work, turns)
        say(f"{what}, against {RELEASE}", f"{theirs / ours:.2f}× ({1000 * ours / each:,.0f} ms)", target)
    for processor, env, target in [("this processor", None, ""), ("AVX2 only", AVX2_ONLY, "1.3×")]:
        if env and platform.machine() != "x86_64":
            continue
        ours, theirs = against_release("long_run", 7, first="warm_up", env=env)
        figure = f"{theirs / ours:.2f}× ({0.5 / ours:.2f} M/s)"
        say(f"A long run of srd-trolls with {processor}, against {RELEASE}", figure, target)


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


def start():
    fight = [*COMMAND, "fight", "trep", "--fights", 1000]
    warm, numba = (seconds(lambda w=words: output(*w), 7) for words in (fight, [sys.executable, "-c", "import numba"]))
    say("A warm `trepsim fight` of 1,000, less `import numba`", f"{warm - numba:.2f} s", "0.5 s")
    say("`trepsim --help`", f"{seconds(lambda: output(*COMMAND, '--help')):.2f} s")
    empty = os.environ | {"NUMBA_CACHE_DIR": f"{SCRATCH.name}/cache"}
    say("The first run, which compiles", f"{seconds(lambda: output(*fight, env=empty), 1):.1f} s", "20 s")


def megabytes(*words):
    meter = "import resource as r, subprocess as s, sys; s.run(sys.argv[1:], check=True, stdout=s.DEVNULL); "
    peak = output(sys.executable, "-c", meter + "print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)", *COMMAND, *words)
    return int(peak) / (2**20 if sys.platform == "darwin" else 2**10)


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


def everyday():
    """What a designer waits for, on games that nothing was tuned to."""
    for game in ("examples/percentile", "examples/srd-dragon"):
        questions(game)
        page = partial(output, *COMMAND, "report", game, "--notebook", "dossier", "--to", f"{SCRATCH.name}/reports")
        say(f"{game}: a dossier, as make writes it", f"{seconds(page, 2):.1f} s")


def questions(game):
    rules = trepsim.load(game)
    key = f"fighters.{rules.matchup.a[0]}.{rules.stats[0]}"
    asked = {
        "fight": trepsim.simulate,
        "replay": trepsim.replay,
        f"compare --set {key}=9": lambda rules: trepsim.compare(rules, rules.tweak({key: 9})),
        f"sweep --axis {key}=1..50 --fights 1e4": lambda rules: trepsim.sweep(rules, {key: "1..50"}, 1e4),
        "tune": trepsim.tune,
        "worth": trepsim.worth,
        "tournament": trepsim.tournament,
    }
    for line, ask in asked.items():
        name, *words = line.split()
        python = seconds(lambda ask=ask: ask(unseen(rules)))
        command = seconds(partial(output, *COMMAND, name, game, *words))
        say(f"{game}: {name}, in Python and as a command", f"{python:.2f} s, {command:.1f} s")


def play():
    for what, words, target in [
        ("`trepsim tactics` on srd-trolls", ["tactics", CASES / "srd-trolls.toml"], "10 s"),
        ("Pig to 100, with perfect play", ["fight", CASES / "pig.toml", "--exact", "--play", "perfect"], "60 s"),
    ]:
        say(what, f"{seconds(partial(output, *COMMAND, *words), 1):.1f} s", target)


def survey():
    """Thirty scenarios of one to three kinds of monster, at five levels, on rules that have yet to be compiled."""
    game = trepsim.load("examples/srd-bestiary")
    random = Random(1)
    kinds = [kind for kind, monster in game.fighters.items() if "XP" in monster.numbers]

    def group():
        picked = random.sample(kinds, random.randint(1, 3))
        each = 3_000 // len(picked)  # XP, which makes a fight that is worth asking about
        return [{kind: min(8, max(1, each // int(game.written(f"fighters.{kind}.XP"))))} for kind in picked]

    scenarios = {f"fight {number}": {"matchup": {"b": group()}} for number in range(30)}
    levels = {"params.level": 5, "matchup.boost.a": {"HP": "7 * (level - 5)", "aim": "(level - 5) // 2"}}
    game = game.tweak({"scenarios": False}).tweak({"scenarios": scenarios} | levels)
    taken = seconds(lambda: str(trepsim.survey(unseen(game), {"level": "3..7"}, 20_000, workers=2)), 1)
    say("A survey of 30 scenarios at 5 levels, 20,000 fights each, two cores", f"{taken:.1f} s", "15 s")


def bestiary_of(count):
    """A rule file whose tables have so many monsters, each with two attacks. The first two fight."""
    folder = Path(SCRATCH.name) / f"bestiary-{count}"
    folder.mkdir()
    monsters = [f"Beast {n},{10 + n % 9},{20 + n % 170}" for n in range(count)]
    attacks = [
        f"Beast {n},{name},{1 + n % 3}d{6 + n % 4 * 2}+{n % 7}" for n in range(count) for name in ("bite", "claw")
    ]
    (folder / "monsters.csv").write_text("\n".join(["name,AC,HP", *monsters]))
    (folder / "attacks.csv").write_text("\n".join(["fighter,name,damage", *attacks]))
    (folder / "game.toml").write_text(
        'extends = "examples/srd-trolls"\n'
        'tables = { fighters = "monsters.csv", attacks = "attacks.csv" }\n'
        'matchup.b = ["Beast 0", "Beast 1"]\n'
    )
    return folder / "game.toml"


def tweak_time(rules, changes_for):
    taken = seconds(lambda: [rules.tweak(changes_for(n)) for n in range(100)])
    return f"{10 * taken:.1f} ms"


def bestiary():
    small = bestiary_of(2)
    great = bestiary_of(1000)
    starts = [
        seconds(lambda file=file: output(*COMMAND, "fight", file, "--fights", 1000), 5) for file in (great, small)
    ]
    say("`fight` of two kinds from 1,000 rows, against from two", f"{starts[0] / starts[1]:.2f}×", "1×")
    numbers = tweak_time(case("srd-trolls"), lambda n: {"fighters.troll.HP": 50 + n, "goblins": n % 9})
    say("Checking a tweak of srd-trolls' numbers and head counts", numbers)
    group = tweak_time(trepsim.load(great), lambda n: {"matchup.b": [{f"Beast {n}": 2}, f"Beast {n + 500}"]})
    say("Checking a new group from 1,000 rows", group)


def sliders():
    for line in workbench.figures():
        say(*line)


EVERY = (
    release,
    duel,
    parties,
    encounters,
    sizes,
    compiling,
    cores,
    grid,
    cases,
    start,
    memory,
    exact,
    play,
    survey,
    rate,
    rate_one_by_one,
    rate_converted,
    bestiary,
    everyday,
    sliders,
)

if __name__ == "__main__":
    from llvmlite.binding import get_host_cpu_name

    processor = os.environ.get("NUMBA_CPU_NAME") or get_host_cpu_name()
    machine = f"Python {platform.python_version()}, {os.cpu_count()} × {processor}"
    say(f"trepsim {trepsim.__version__}, {machine}", "Measured", "Target")
    trepsim.sweep(TREP, fights=1)
    jobs = {job.__name__: job for job in EVERY}
    for name in sys.argv[1:] or jobs:
        jobs[name]()
