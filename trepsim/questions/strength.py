"""Whether a fight goes the same way for weak fighters as for strong ones, and at each level of a game with none."""

from trepsim.arguments.options import SEED
from trepsim.arguments.values import whole
from trepsim.questions.blows import lineup
from trepsim.questions.fight_table import fight_table
from trepsim.rules.keys import Key
from trepsim.rules.names import vital_stats
from trepsim.rules.rules import Rules, Source, load

SAMPLE = 1_000  # fights, to see what fighters usually start with


def scaled(rules: Source, percent: int) -> Rules:
    """The rules with each fighter's vital stats at some percentage of its own, and at least 1."""
    rules = load(rules)
    percent = whole("percent", percent, 1, 10_000)
    changes = {}
    for kind in sorted(rules.with_models(rules.matchup.named)):
        for stat in vital_stats(rules):
            key = str(Key.of("fighters", kind, stat))
            if rules.written(key) is not None:
                changes[key] = f"max(1, (({rules.written(key)}) * {percent} + 50) // 100)"
    return rules.tweak(changes)


def with_levels(rules: Source, *, seed: int = SEED) -> Rules:
    """The rules with a `level` param. If they have none, each level adds a tenth of the usual vital stat."""
    rules = load(rules)
    if "level" in rules.params:
        return rules
    vital = vital_stats(rules)
    starts = [f"{fighter}.start.{stat}" for fighter in lineup(rules).index for stat in vital]
    sample = fight_table(rules, SAMPLE, seed=seed)
    gain = max(1, round(sample[starts].to_numpy().mean() / 10))
    keys = [f"matchup.boost.{side}.{stat}" for side in "ab" for stat in vital]
    boosts = {key: f"({rules.written(key) or 0}) + {gain} * (level - 1)" for key in keys}
    says = f"The rules have no levels, so we assume that each gives everyone {gain} more {' and '.join(vital)}."
    about = {"label": "Level", "origin": "assumed", "description": says}
    return rules.tweak({"params.level": 1, "about.level": about, **boosts})
