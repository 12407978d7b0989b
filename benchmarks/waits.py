"""How long a designer waits for an answer."""

import os
import sys
from functools import partial
from pathlib import Path
from random import Random

import workbench
from measuring import CASES, COMMAND, SCRATCH, case, output, say, seconds, unseen

import trepsim


def start():
    fight = [*COMMAND, "fight", "trep", "--fights", 1000]
    warm, numba = (seconds(lambda w=words: output(*w), 7) for words in (fight, [sys.executable, "-c", "import numba"]))
    say("A warm `trepsim fight` of 1,000, less `import numba`", f"{warm - numba:.2f} s", "0.5 s")
    say("`trepsim --help`", f"{seconds(lambda: output(*COMMAND, '--help')):.2f} s")
    empty = os.environ | {"NUMBA_CACHE_DIR": f"{SCRATCH.name}/cache"}
    say("The first run, which compiles", f"{seconds(lambda: output(*fight, env=empty), 1):.1f} s", "20 s")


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
