"""Marking the rules that come into play in a fight. Without `Watch.marks`, nothing here adds a step."""

from trepsim.compiler.ir.graph import Variable
from trepsim.compiler.ir.value import Value
from trepsim.compiler.scope import Scope
from trepsim.compiler.stage import Stage
from trepsim.rules.schema import Effect, Game, effects

MARK = "mark of "  # before a rule's key, in `Stage.state`


def effect_keys(game: Game) -> dict[int, str]:
    """Each effect's dotted key, by the effect's identity. A weapon's `set` is an effect too."""
    weapons = {f"weapons.{name}" for name in game.weapons}
    return {id(effect): f"{key}.set" if key in weapons else key for key, effect in effects(game)}


def clear_marks(stage: Stage) -> None:
    for key in stage.watch.marks or ():
        stage.state[MARK + key] = Variable(stage.graph, 0, (0, 1))


def mark(scope: Scope, key: str) -> None:
    variable = scope.stage.state.get(MARK + key)
    if variable:
        variable.write(variable.read() | scope.mask)


def mark_effect(scope: Scope, effect: Effect, values: dict[str, Value]) -> None:
    """An effect that runs, and each condition that its `set` gives."""
    if not scope.stage.watch.marks:
        return
    mark(scope, effect_keys(scope.game)[id(effect)])
    for key, value in values.items():
        mark(scope.when(value > 0), f"conditions.{key.rpartition('.')[2]}")


def marks_row(stage: Stage) -> dict[str, Value]:
    """The last encounter that began, and then each mark."""
    if stage.watch.marks is None:
        return {}
    names = ["encounter", *(MARK + key for key in stage.watch.marks)]
    return {f"last {name}": stage.state[name].read() for name in names}
