"""Encounters as separate programs. Each hands side a on to the next, so none pays for another's foes."""

from collections.abc import Mapping

from trepsim.compiler.fight.conditions import timers_kept
from trepsim.compiler.fight.marks import MARK
from trepsim.compiler.fight.poison import STACK
from trepsim.compiler.ir.graph import Variable
from trepsim.compiler.ir.value import Value
from trepsim.compiler.needs import Role, measures_over
from trepsim.compiler.roster import Fighter
from trepsim.compiler.stage import Stage
from trepsim.rules.schema import Game

CLEARED = "is.cleared"


def can_go_apart(game: Game) -> bool:
    """Whether a game's encounters can have a program each. They can't if a measure needs the foes of earlier ones."""
    foes = [Role("b", kind) for wave in game.matchup.groups[1:] for kind, _ in wave]
    return bool(game.matchup.then) and not any(measures_over(game, foe) for foe in foes)


def hand_on(stage: Stage) -> dict[str, Value]:
    """Whether side a cleared this encounter, and all that it takes to the next."""
    kept = {name: variable.read() for name, variable in _kept(stage).items()}
    return {CLEARED: stage.stands("a") > stage.stands("b")} | kept


def take_over(stage: Stage) -> None:
    """Begin with what the encounter before handed on. All else that side a has is rolled again, with the same dice."""
    for name, variable in _kept(stage).items():
        variable.write(stage.graph.take(name, variable.span))


def _kept(stage: Stage) -> Mapping[str, Variable]:
    kept = {
        f"{fighter.number}.{name}": fighter.state[name]
        for fighter in stage.on_side("a")
        for name in _changing(stage, fighter)
    }
    counted = [name for name in stage.state if name.startswith(("total.", MARK))]
    return kept | {name: stage.state[name] for name in (*stage.changing_shared, *counted)}


def _changing(stage: Stage, fighter: Fighter) -> list[str]:
    """The names of all that an encounter can change in a fighter."""
    game = stage.game
    needs = stage.needs(fighter)
    names = ["is.standing", *game.stats]
    names += sorted((needs.settable | needs.payable) & fighter.state.keys())
    names += needs.totals
    names += timers_kept(stage, fighter)
    for name in game.turn.budget:
        names += [name, f"start.{name}"]
    if "dead" in game.damage.model_fields_set:
        names.append("is.fallen")
    if stage.tires:
        names += ["fatigue", "resting"]
    if stage.stacks_poison:
        names += STACK
    return names
