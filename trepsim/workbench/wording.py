"""What both hosts tell the front end about some rules, for it to put their answers into words."""

from typing import Any

from trepsim.estimates.statistics import STALLING
from trepsim.rules.keys import Key
from trepsim.rules.rules import Rules
from trepsim.words.keys import label
from trepsim.words.sentences import listing
from trepsim.words.sides import sides

BUILT_IN = {"mean_rounds": "Rounds", "mean_pauses": "Pauses for breath"}


def wording(rules: Rules, tolerance: float) -> dict[str, Any]:
    """The part of an answer that needs no fights."""
    measures = {name: label(rules, str(Key.of("measures", name))) for name in rules.measures}
    return {
        "sides": sides(rules),
        "labels": BUILT_IN | measures,
        "own_measures": list(measures),
        "tolerance": tolerance,
        "stalling": STALLING,
    }


def matchup_in_words(rules: Rules) -> str:
    """Such as `knight and squire against 4 × goblin, then ogre`."""
    waves = [listing(rules.head_count(wave)) for wave in rules.matchup.waves]
    return f"{listing(rules.head_count(rules.matchup.a))} against {', then '.join(waves)}"
