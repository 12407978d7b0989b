"""Damage of one type, from a weapon or an effect: what gets through, and what becomes of it."""

from trepsim.compiler.poison import add_dose
from trepsim.compiler.program import Op
from trepsim.compiler.scope import Scope
from trepsim.compiler.value import Operand, Value
from trepsim.compiler.wounds import wound


def gets_through(scope: Scope, kind: str, amount: Value, hit: Operand = 1, via: str = "") -> Value:
    """How much of an amount of one type of damage the target takes."""
    taken = scope.when(hit).knowing({"amount": amount})(scope.stage.game.damage.types[kind].taken, via)
    (damage,) = scope.stage.graph.emit(Op.STRIKE, [scope.mask, hit, taken], (0, max(0, taken.high)))
    return damage


def inflict(scope: Scope, kind: str, damage: Value, amount: Value) -> None:
    """Harm the target. `damage` is 0 in the fights where nothing happens, so it needs no mask."""
    wounds = add_dose(scope, damage) if kind == "poison" and scope.stage.stacks_poison else damage
    wound(scope, kind, wounds)
    scope.tell("damage", {"amount": amount, "taken": damage, "wounds": wounds}, type=kind)
