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
        for fighter, is_it in scope.me.masks.items() if amount.high else ():
            had = fighter[name]
            if not fighter.state[name].constant:  # which can only be too little
                left = had - (is_it & scope.mask) * amount
                fighter.state[name].write(left.max(min(0, had.low)))
