"""The poison stack: adding a dose, counting down, and landing again."""

from trepsim.compiler.fight.credit import FOR_POISON, give_credit
from trepsim.compiler.fight.wounds import wound
from trepsim.compiler.ir.value import Value
from trepsim.compiler.program import Op, Stacking
from trepsim.compiler.scope import Scope

STACK = ("poison.doses", "poison.total", "poison.wait")


def add_dose(scope: Scope, dose: Value) -> Value:
    """Gives how much of it wounds at once."""
    graph, poison, victim = scope.graph, scope.game.poison, scope.target
    doses, total, wait = (victim[name] for name in STACK)
    delay = scope.stage.shared["poison.delay"].read()
    wounds, doses, total, wait = graph.emit(
        Op.DOSE,
        [dose, doses, total, wait, delay],
        *[(0, dose.high), (0, max(doses.high, dose.high)), (0, total.high + dose.high), (0, delay.high)],
        numbers=[Stacking[poison.stacking.upper()], poison.timer == "reset"],
    )
    for name, value in zip(STACK, (doses, scope.held(total, "poison.stacking"), wait), strict=True):
        victim.write(name, value)
    return wounds


def land_poison(scope: Scope) -> None:
    for fighter in scope.stage.fighters if scope.stage.stacks_poison else ():
        victim = scope.at(fighter).when(fighter.present)
        doses, total, wait = (fighter[name] for name in STACK)
        spans = [(0, total.high), (0, doses.high), (0, total.high)]
        due, doses, total = scope.graph.emit(Op.RELAPSE, [victim.mask, doses, total, wait], *spans)
        victim.target.write("poison.doses", doses)
        victim.target.write("poison.total", total)
        with scope.graph.provided(due):  # often only one side has poison
            lost = wound(victim, "poison", due)
            give_credit(victim.of(fighter), FOR_POISON, due, lost)
            victim.when(due).tell_change("relapse", {"wounds": due})


def age_poison(scope: Scope) -> None:
    for fighter in scope.stage.fighters if scope.stage.stacks_poison else ():
        fighter.state["poison.wait"].write((fighter["poison.wait"] - scope.mask).max(0))
