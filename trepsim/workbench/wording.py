"""What both hosts tell the front end about some rules, for it to put their answers into words."""

import math
from typing import Any

from trepsim.estimates.difficulty import NO_BAND
from trepsim.estimates.statistics import STALLING
from trepsim.rules.keys import dotted
from trepsim.rules.promise import Promise
from trepsim.rules.rules import Rules
from trepsim.words.keys import label
from trepsim.words.sentences import listing
from trepsim.words.sides import sides
from trepsim.words.verdicts import band_meaning

BUILT_IN = {"mean_rounds": "Rounds", "mean_pauses": "Pauses for breath"}


def wording(rules: Rules, tolerance: float) -> dict[str, Any]:
    """The part of an answer that needs no fights."""
    return {
        "sides": sides(rules),
        "labels": figure_labels(rules),
        "own_measures": list(rules.measures),
        "tolerance": tolerance,
        "stalling": STALLING,
        "bands": [_band(rules, name) for name in rules.difficulty],
        "no_band": NO_BAND,
    }


def figure_labels(rules: Rules) -> dict[str, str]:
    return BUILT_IN | {name: label(rules, dotted("measures", name)) for name in rules.measures}


def _band(rules: Rules, name: str) -> dict[str, Any]:
    statements = [_statement(statement) for statement in rules.difficulty[name]]
    return {"name": name, "meaning": band_meaning(rules, name), "statements": statements}


def _statement(statement: Promise) -> dict[str, Any]:
    """An end that is open is None, since JSON has no infinity."""
    return {
        "figure": "win_a" if statement.figure == "wins_a" else statement.figure,
        "scale": 100 if statement.unit == "%" else 1,
        "low": statement.low if math.isfinite(statement.low) else None,
        "high": statement.high if math.isfinite(statement.high) else None,
    }


def matchup_in_words(rules: Rules) -> str:
    """Such as `knight and squire against 4 × goblin, then ogre`."""
    waves = [listing(rules.head_count(wave)) for wave in rules.matchup.waves]
    return f"{listing(rules.head_count(rules.matchup.a))} against {', then '.join(waves)}"
