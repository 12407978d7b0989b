"""Keys that nothing reads, and promises about nothing."""

import math
from collections.abc import Iterator

from trepsim.errors import RuleError
from trepsim.formulas.dependencies import summed_over
from trepsim.rules.checks.idle.finding import ANY_RULE, IdleRule
from trepsim.rules.checks.idle.impossible import weapons_at_hand
from trepsim.rules.keys import Key
from trepsim.rules.names import mentioned
from trepsim.rules.schema import Game, Promises
from trepsim.rules.shares import shares_of

WHO_FIGHTS = ("matchup", "fighters")


def unread_rules(game: Game) -> Iterator[IdleRule]:
    if game.poison.stacking == "plain":
        for key in sorted(game.poison.model_fields_set & {"delay", "timer"}):
            problem = (
                'plain poison is ordinary damage, so no stack lands again. Write poison.stacking = "full" '
                f"or another way to stack, or drop poison.{key}"
            )
            yield IdleRule(RuleError(problem, f"poison.{key}"), switch="poison.stacking")
    if game.exhaustion.limit is None and "pause" in game.exhaustion.model_fields_set:
        problem = "nobody ever pauses, since there is no exhaustion.limit. Give one, or drop exhaustion.pause"
        yield IdleRule(RuleError(problem, "exhaustion.pause"), switch="exhaustion.limit", is_setting=True)
    yield from _misread_units(game)
    for name, promises in game.promises.items():
        if not promises.set and not promises.scenario:  # any other is about rules that are made only when it is checked
            yield from _about_nobody(game, name, promises)
            yield from _over_nothing(game, name, promises)


def _misread_units(game: Game) -> Iterator[IdleRule]:
    """The bands that take a share for a mean, or a mean for a share."""
    shares = shares_of(game) if game.difficulty else set()
    for band, statements in game.difficulty.items():
        for statement in (statement for statement in statements if statement.is_of_measure):
            measure = statement.figure
            is_past_one = any(1 < end < math.inf for end in (statement.low - 0.001, statement.high))
            if statement.unit and measure not in shares:
                problem = f"{measure} is no test, so it is a mean. Leave out the %, or measure `… > 0`"
            elif not statement.unit and measure in shares and is_past_one:
                problem = f"{measure} is only ever 0 or 1, so it is a share. Write it with %"
            else:
                continue
            yield IdleRule(RuleError(problem, f"difficulty.{band}"), causes=("measures", "define"))


def _about_nobody(game: Game, name: str, promises: Promises) -> Iterator[IdleRule]:
    fighting = game.matchup.named
    for promise in promises.that:
        measure = game.measures.get(promise.figure) if promise.is_of_measure else None
        about = summed_over(measure, game.define) if measure else set()
        if about and all(kind in game.fighters and kind not in fighting for kind in about):
            kind = min(about)
            alike = [other for other in fighting if game.fighters[other].like == kind]
            cure = f"{alike[0]} is like {kind}, but is a kind of its own: write sum({alike[0]}, …)" if alike else ""
            cure = cure or "Sum over a kind that fights, or over a side, as in sum(a, …)"
            problem = f"'{promise.text}' is about nobody, since no {kind} fights. {cure} in measures.{promise.figure}"
            yield IdleRule(RuleError(problem, f"promises.{name}.that"), causes=(*WHO_FIGHTS, "measures", "define"))


def _over_nothing(game: Game, name: str, promises: Promises) -> Iterator[IdleRule]:
    """Other axes may bring a key into play, so they must be params, which can't."""
    for key, values in promises.over.items():
        is_alone = promises.over.keys() - {key} <= game.params.keys()
        reason = _why_unread(game, key) if len(values) > 1 and is_alone else ""
        if reason:
            problem = f"this changes no fight, since {reason}"
            yield IdleRule(RuleError(problem, f"promises.{name}.over.{key}"), causes=(*WHO_FIGHTS, *ANY_RULE))


def _why_unread(game: Game, key: str) -> str:
    """Why nobody in the matchup can feel a change to a key, with what to write; or nothing, if somebody may."""
    fighters = {kind: game.fighters[kind] for kind in game.matchup.named}
    first = next(iter(fighters))
    match ["params", key] if key in game.params else Key.read(key):
        case ["params", param] if param in game.params and param not in mentioned(game):
            return f"no formula mentions {param}. Use it in a rule, or vary another key"
        case ["fields", field] if all(field in fighter.numbers for fighter in fighters.values()):
            return f"each fighter has its own {field}, in place of this default. Vary fighters.{first}.{field}"
        case ["fighters", kind, _] if kind in game.fighters and kind not in game.with_models(fighters):
            return f"no {kind} fights. Vary one who does, such as fighters.{first}"
        case ["weapons", weapon, *_] if weapon in game.weapons and weapon not in weapons_at_hand(game, fighters):
            return f"nobody in the matchup has the weapon {weapon}. Give it to a fighter, or vary another"
        case ["traits", trait, *_] if trait in game.traits and all(trait not in f.traits for f in fighters.values()):
            return f"nobody in the matchup has the trait {trait}. Give it to a fighter, or vary another"
    return ""
