"""The poison stack: adding a dose, counting down, and landing again."""

from trepsim.compiler.fight.credit import FOR_POISON, give_credit
from trepsim.compiler.fight.wounds import wound
from trepsim.compiler.ir.value import Value
from trepsim.compiler.program import Op, Stacking
from trepsim.compiler.scope import Scope

STACK = ("poison.doses", "poison.total", "poison.wait")  # `wait` is the rounds until it lands again


def add_dose(scope: Scope, dose: Value) -> Value:
    """Add a dose to the target's stack. Gives how much of it wounds at once."""
    poison = scope.game.poison
    victim = scope.target
    doses, total, wait = (victim[name] for name in STACK)
    delay = scope.stage.state["poison.delay"].read()
    spans = [(0, dose.high), (0, max(doses.high, dose.high)), (0, total.high + dose.high), (0, delay.high)]
    how = [Stacking[poison.stacking.upper()], poison.timer == "reset"]
    wounds, doses, total, wait = scope.graph.emit(Op.DOSE, [dose, doses, total, wait, delay], *spans, numbers=how)
    total = scope.held(total, "poison.stacking")
    victim.write("poison.doses", doses)
    victim.write("poison.total", total)
    victim.write("poison.wait", wait)
    return wounds


def land_poison(scope: Scope) -> None:
    if not scope.stage.stacks_poison:
        return
    for fighter in scope.stage.fighters:
        victim = scope.at(fighter).when(fighter.present)
        doses, total, wait = (fighter[name] for name in STACK)
        spans = [(0, total.high), (0, doses.high), (0, total.high)]
        due, doses, total = scope.graph.emit(Op.RELAPSE, [victim.mask, doses, total, wait], *spans)
        fighter.state["poison.doses"].write(doses)
        fighter.state["poison.total"].write(total)
        with scope.graph.provided(due):  # often only one side has poison
            lost = wound(victim, "poison", due)
            give_credit(victim.of(fighter), FOR_POISON, due, lost)
            victim.when(due).tell_change("relapse", {"wounds": due})


def age_poison(scope: Scope) -> None:
    if scope.stage.stacks_poison:
        for fighter in scope.stage.fighters:
            fighter.state["poison.wait"].write((fighter["poison.wait"] - scope.mask).max(0))
