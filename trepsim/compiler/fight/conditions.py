"""Conditions fading. What they add to fields is part of reading a field, and their effects run with the others.

For a condition that is timed by its giver, the bearer keeps `giver.NAME`: the giver's number in the roster. With
`giver_end` it also keeps `fresh.NAME`: whether the condition was set since the giver's latest turn began.
"""

from trepsim.compiler.ir.value import Range, Value
from trepsim.compiler.roster import Fighter, Who
from trepsim.compiler.scope import Scope
from trepsim.compiler.stage import Stage
from trepsim.rules.moments import BY_GIVER


def timers_kept(stage: Stage, bearer: Fighter) -> dict[str, Range]:
    """What a fighter keeps for the conditions that are timed by their givers, with the spans."""
    spans = {}
    for name, condition in stage.game.conditions.items():
        if condition.fades in BY_GIVER and name in stage.needs(bearer).settable:
            spans[f"giver.{name}"] = 0, stage.last_number
            if condition.fades == "giver_end":
                spans[f"fresh.{name}"] = 0, 1
    return spans


def note_giver(scope: Scope, bearer: Who, name: str, value: Value) -> None:
    """As this fighter sets a condition."""
    if scope.game.conditions[name].fades in BY_GIVER:
        is_given = scope.mask & (value > 0)
        bearer.keeping(f"giver.{name}").write(f"giver.{name}", scope.me.number, is_given)
        bearer.keeping(f"fresh.{name}").write(f"fresh.{name}", 1, is_given)


def fade(scope: Scope, moment: str) -> None:
    """All that fades as this fighter's `turn` begins, at that turn's `end`, or with this fighter's `round`."""
    for name, condition in scope.game.conditions.items():
        if condition.fades == moment:
            _drop(scope.having(name), name, moment)
        elif condition.fades in BY_GIVER and moment == "round":
            own = scope.having(name)
            _drop(own.when(~_giver_is_present(own, name)), name, moment)
        elif condition.fades in BY_GIVER:
            _fade_as_giver(scope, name, moment)


def _fade_as_giver(scope: Scope, name: str, moment: str) -> None:
    """At the beginning or the end of this fighter's turn, for all to whom it gave a condition."""
    fades_at = BY_GIVER[str(scope.game.conditions[name].fades)]
    giver = scope.among(_givers(scope.stage, name))
    if not giver.me.masks or (fades_at, moment) == ("turn", "end"):
        return
    for bearer in scope.stage.fighters:
        if f"giver.{name}" not in bearer.state:
            continue
        given = giver.of(bearer).when(bearer[f"giver.{name}"].equals(giver.me.number))
        if fades_at == "turn":
            _drop(given.when(bearer.present).having(name), name, moment)
        elif moment == "turn":
            bearer.state[f"fresh.{name}"].write(0, given.mask)
        else:
            _drop(given.when(bearer.present & ~bearer[f"fresh.{name}"]).having(name), name, moment)


def _drop(bearer: Scope, name: str, moment: str) -> None:
    bearer.me.write(name, (bearer.me[name] - bearer.mask).max(0))
    bearer.tell_change("fade", name=name, moment=moment)


def _giver_is_present(bearer: Scope, name: str) -> Value:
    giver = bearer.me[f"giver.{name}"]
    return bearer.graph.any_of(each.present & giver.equals(each.number) for each in _givers(bearer.stage, name))


def _givers(stage: Stage, name: str) -> list[Fighter]:
    """Those who have some effect that sets a condition."""

    def sets_it(fighter: Fighter) -> bool:
        return any(key.rpartition(".")[2] == name for effect in stage.needs(fighter).effects for key in effect.set)

    return list(filter(sets_it, stage.fighters))
