"""Paying for a weapon or an effect."""

from collections.abc import Mapping

from trepsim.compiler.ir.value import Value
from trepsim.compiler.scope import Scope
from trepsim.formulas.parse import Formula

Price = Mapping[str, Value]


def price_of(scope: Scope, cost: Mapping[str, Formula]) -> Price:
    return {name: scope(formula).max(0) for name, formula in cost.items()}


def can_pay(scope: Scope, price: Price) -> Value:
    enough = scope.graph.value(1)
    for name, amount in price.items():
        enough &= scope.me[name] >= amount
    return enough


def pay(scope: Scope, price: Price) -> None:
    for name, amount in price.items():
        payers = {fighter for fighter in scope.me.masks if not fighter.state[name].constant}  # or it is too little
        if payers and amount.high:
            own = scope.among(payers.__contains__)
            had = own.me[name]
            own.me.write(name, (had - own.mask * amount).max(min(0, had.low)))
