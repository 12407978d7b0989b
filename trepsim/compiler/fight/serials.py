"""Counting what a fighter may do many times in a round, so that each time has its own dice."""

from trepsim.compiler.ir.value import Value
from trepsim.compiler.roster import Fighter
from trepsim.compiler.scope import Scope
from trepsim.compiler.stage import Stage
from trepsim.rules.schema import formulas

FREE_ACTIONS = "round.free_actions"
FALLS = "round.falls"
ALLIES_ATTACKED = "round.allies_attacked"


def serials_kept(stage: Stage, fighter: Fighter) -> list[str]:
    """Those that this fighter needs. Dice that Python supplies need none."""
    if stage.watch.outside_dice:
        return []
    is_needed = {
        FREE_ACTIONS: bool(stage.needs(fighter).granted),
        FALLS: _may_roll_at("fall", stage, fighter),
        ALLIES_ATTACKED: _may_roll_at("ally_attacked", stage, fighter),
    }
    return [name for name in is_needed if is_needed[name]]


def _may_roll_at(on: str, stage: Stage, fighter: Fighter) -> bool:
    effects = [effect for effect in stage.needs(fighter).effects if effect.on == on]
    return any(stage.may_roll(formula) for effect in effects for _, formula in formulas(effect))


def next_serial(scope: Scope, name: str) -> Value:
    scope.count(name, scope.graph.value(1))
    return scope.me.keeping(name)[name]


def forget_serials(scope: Scope) -> None:
    for fighter in scope.stage.fighters:
        for name in (FREE_ACTIONS, FALLS, ALLIES_ATTACKED):
            if name in fighter.state:
                fighter.state[name].write(0, scope.mask)
