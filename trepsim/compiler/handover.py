"""Encounters as separate programs. Each hands side a on to the next, so none pays for another's foes."""

from collections.abc import Mapping

from trepsim.compiler.fight.poison import STACK
from trepsim.compiler.ir.graph import Variable
from trepsim.compiler.ir.value import Value
from trepsim.compiler.needs import summing_over
from trepsim.compiler.stage import Stage
from trepsim.rules.schema import Game

CLEARED = "is.cleared"


def can_go_apart(game: Game) -> bool:
    """Not if a measure needs the foes of earlier encounters."""
    foes = [kind for wave in game.matchup.groups[1:] for kind, _ in wave]
    return bool(game.matchup.then) and not any(True for kind in foes for _ in summing_over(game, ("b", kind)))


def hand_on(stage: Stage) -> dict[str, Value]:
    kept = {name: variable.read() for name, variable in _kept(stage).items()}
    return {CLEARED: stage.stands("a") > stage.stands("b")} | kept


def take_over(stage: Stage) -> None:
    """All else that side a has is rolled again, with the same dice."""
    for name, variable in _kept(stage).items():
        variable.write(stage.graph.take(name, variable.span))


def _kept(stage: Stage) -> Mapping[str, Variable]:
    game, kept = stage.game, dict[str, Variable]()
    for fighter in (fighter for fighter in stage.fighters if fighter.side == "a"):
        needs = stage.needs(fighter)
        names = ["is.standing", *game.stats, *sorted((needs.settable | needs.payable) & fighter.state.keys())]
        names += [*needs.totals, *(f"{when}{name}" for name in game.turn.budget for when in ("", "start."))]
        names += ["is.fallen"] if "dead" in game.damage.model_fields_set else []
        names += [*(["fatigue", "resting"] if stage.tires else []), *(STACK if stage.stacks_poison else [])]
        kept |= {f"{fighter.number}.{name}": fighter.state[name] for name in names}
    return kept | {name: variable for name, variable in stage.shared.items() if name == "total.pauses"}
