"""Paying for a weapon or an effect."""

from collections.abc import Mapping

from trepsim.compiler.ir.value import Value
from trepsim.compiler.scope import Scope
from trepsim.formulas.parse import Formula

Payment = Mapping[str, Value]  # how much to take from each number


def payment_for(scope: Scope, cost: Mapping[str, Formula]) -> Payment:
    return {name: scope(formula).max(0) for name, formula in cost.items()}


def can_pay(scope: Scope, payment: Payment) -> Value:
    has_enough = scope.graph.value(1)
    for name, amount in payment.items():
        has_enough &= scope.me[name] >= amount
    return has_enough


def pay(scope: Scope, payment: Payment) -> None:
    for name, amount in payment.items():
        payers = [fighter for fighter in scope.me.masks if not fighter.state[name].constant]  # the rest have too little
        if payers and amount.high:
            own = scope.among(payers)
            own.me.write(name, _after_paying(own.me[name], own.mask * amount))


def _after_paying(had: Value, amount: Value) -> Value:
    """Nobody pays what it hasn't got, so the floor only tells the compiler the range."""
    return (had - amount).max(min(0, had.low))


def shown_as_paid(payment: Payment) -> dict[str, Value]:
    """For a replay."""
    return {f"paid.{name}": amount for name, amount in payment.items()}
