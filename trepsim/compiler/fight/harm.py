"""Damage of one type, from a weapon or an effect: what gets through, and what becomes of it."""

from trepsim.compiler.fight.credit import for_condition, give_credit, note_dose
from trepsim.compiler.fight.poison import add_dose
from trepsim.compiler.fight.wounds import wound
from trepsim.compiler.ir.value import Operand, Value
from trepsim.compiler.program import Op
from trepsim.compiler.scope import Scope


def gets_through(scope: Scope, kind: str, amount: Value, hit: Operand = 1) -> Value:
    """How much of an amount of one type of damage the target takes."""
    landing = scope.when(hit).but(is_reaction=False, ally=None).knowing({"amount": amount})
    taken = landing(scope.game.damage.types[kind].taken)
    (damage,) = scope.graph.emit(Op.STRIKE, [scope.mask, hit, taken], (0, max(0, taken.high)))
    return damage


def inflict(scope: Scope, kind: str, damage: Value, amount: Value, condition: str = "") -> None:
    """Harm the target. `damage` is 0 in the fights where nothing happens, so it needs no mask.

    `condition` is the one whose effect does this, if any.
    """
    wounds = damage
    if kind == "poison" and scope.stage.stacks_poison:
        wounds = add_dose(scope, damage)
        note_dose(scope, wounds > 0, condition)
    lost = wound(scope, kind, wounds)
    is_foe = scope.me.is_foe_of(scope.target)
    scope.count("total.wounds", is_foe * lost)
    if condition:
        give_credit(scope.when(~is_foe), for_condition(condition), damage, lost)
    shown = {"amount": amount, "taken": damage, "wounds": wounds}
    scope.tell_change("damage", shown, type=kind, is_hurt=bool(scope.via))
