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
        held = scope.stage.state[name].read() if name in scope.game.shared else scope.me[name]
        has_enough &= held >= amount
    return has_enough


def pay(scope: Scope, payment: Payment) -> None:
    for name, amount in payment.items():
        if not amount.high:
            continue
        if name in scope.game.shared:
            pool = scope.stage.state[name]
            pool.write(_after_paying(pool.read(), scope.mask * amount))
        else:
            _pay_own(scope, name, amount)


def _pay_own(scope: Scope, name: str, amount: Value) -> None:
    payers = [fighter for fighter in scope.me.masks if not fighter.state[name].constant]  # the rest have too little
    if payers:
        own = scope.among(payers)
        own.me.write(name, _after_paying(own.me[name], own.mask * amount))


def _after_paying(had: Value, amount: Value) -> Value:
    """Nobody pays what it hasn't got, so the floor only tells the compiler the range."""
    return (had - amount).max(min(0, had.low))


def shown_after_paying(scope: Scope, payment: Payment) -> dict[str, Value]:
    """For a replay: what was paid, and how the shared numbers now stand."""
    return {f"paid.{name}": amount for name, amount in payment.items()} | scope.stage.shared_numbers()
