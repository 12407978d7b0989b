"""One action with a weapon that has been chosen: pick its targets, pay, and attack each.

The weapon may differ from fight to fight. Only its own formulas are worked out weapon by weapon; their
results are merged, so that targets are chosen and wounded once.
"""

from trepsim import limits
from trepsim.compiler.fight.aim import Aim
from trepsim.compiler.fight.attack import attack
from trepsim.compiler.fight.costs import pay, shown_after_paying
from trepsim.compiler.fight.effects import run_effects, run_weapon_effects
from trepsim.compiler.fight.exhaustion import tire
from trepsim.compiler.fight.marks import mark
from trepsim.compiler.fight.weapons import Use, users_of
from trepsim.compiler.ir.value import Value, any_of, choose
from trepsim.compiler.scope import Scope


def act(scope: Scope, uses: list[Use]) -> None:
    """Weapons with several targets go apart from the rest, since a column can often skip them."""
    plain = [use for use in uses if not use.has_many_targets]
    sweeping = [use for use in uses if use.has_many_targets]
    if plain:
        _act_with(scope, plain)
    if sweeping:
        with scope.graph.provided(scope.mask & any_of(use.mask for use in sweeping)):
            _act_with(scope, sweeping)


def _act_with(scope: Scope, uses: list[Use]) -> None:
    scope = scope.of(users_of(scope, uses)).when(any_of(use.mask for use in uses))
    aim = Aim(scope, uses)
    targets = _count_targets(scope, uses, most=min(len(aim.left), limits.SIDE))
    aim.leave_to_player(scope, uses, targets)
    pay_for(scope, uses)
    once = {use: _begin_use(use.own(scope), use) for use in uses}
    run_effects(scope.knowing_common_rolls([(use.mask, using) for use, using in once.items()]), "use")
    for number in scope.graph.count_to(targets):
        attack(aim.at_next(scope.when(number <= targets), number), once)
    is_part = scope.graph.any_of(use.mask for use in uses if use.is_part)
    tire(scope.when(~scope.is_free & ~is_part))


def _count_targets(scope: Scope, uses: list[Use], most: int) -> Value:
    def count(use: Use) -> Value:
        return use.own(scope)(use.weapon.targets).max(0).min(most)

    return scope.mask * choose((use.mask, count(use)) for use in uses)


def pay_for(scope: Scope, uses: list[Use]) -> None:
    """Weapons that cost the same kind of thing are paid for in one go. A free action isn't paid for."""
    for name in dict.fromkeys(name for use in uses for name in use.payment):
        paying = [use for use in uses if name in use.payment]
        own = scope.of(users_of(scope, paying)).when(any_of(use.mask for use in paying) > scope.is_free)
        pay(own, {name: choose((use.mask, use.payment[name]) for use in paying)})


def _begin_use(scope: Scope, use: Use) -> Scope:
    """All that a weapon does between being paid for and attacking. Gives a scope that knows its `once` rolls."""
    record_use(scope, use)
    scope = scope.rolling(use.weapon.once)
    run_weapon_effects(scope, use.weapon, "use")
    return scope


def record_use(scope: Scope, use: Use) -> None:
    mark(scope, f"weapons.{use.name}")
    scope.count(f"total.uses.{use.name}", scope.graph.value(1))
    scope.tell_change("use", {"is_free": scope.is_free, **shown_after_paying(scope, use.payment)}, weapon=use.name)
