"""One action: choose a weapon and its targets, pay, and attack each.

The weapon may differ from fight to fight. Only its own formulas are worked out weapon by weapon; their
results are merged, so that targets are chosen and wounded once.
"""

from trepsim import limits
from trepsim.compiler.fight.aim import Aim
from trepsim.compiler.fight.attack import attack
from trepsim.compiler.fight.costs import pay
from trepsim.compiler.fight.effects import run_effects, run_weapon_effects
from trepsim.compiler.fight.exhaustion import tire
from trepsim.compiler.fight.free_actions import FreeAction
from trepsim.compiler.fight.weapons import Use, choose_weapon
from trepsim.compiler.ir.value import Value, any_of, choose
from trepsim.compiler.scope import Scope


def act(scope: Scope, free: FreeAction | None) -> Value:
    """Gives the mask of the fights in which the fighter has a weapon to use."""
    graph = scope.graph
    uses = choose_weapon(scope, free) if scope.mask.high else []
    armed = any_of([graph.value(0), *(use.mask for use in uses)])
    if not scope.game.turn.budget:
        scope.when(~armed & ~scope.is_free).tell("idle")
    if not uses:
        return armed
    scope = scope.when(armed)
    aim = Aim(scope, uses)
    most = min(len(aim.left), limits.SIDE)
    reach = {use: use.own(scope)(use.weapon.targets).max(0).min(most) for use in uses}
    targets = scope.mask * choose((use.mask, reach[use]) for use in uses)
    aim.leave_to_player(scope, uses, targets)

    once = {use: _use(use.own(scope), use) for use in uses}
    run_effects(scope.knowing_shared([(use.mask, using) for use, using in once.items()]), "use")

    attack(aim.at_next(scope.when(targets), graph.value(1)), once)
    if targets.high > 1:
        with graph.provided(targets > 1):
            for number in graph.count_to(targets, first=2):
                many = {use: rolls for use, rolls in once.items() if reach[use].high > 1}
                attack(aim.at_next(scope.when(number <= targets), number), many)
    tire(scope.when(~scope.is_free))
    return armed


def _use(scope: Scope, use: Use) -> Scope:
    """All that a weapon does before it attacks. Gives a scope that knows its `once` rolls."""
    pay(scope.when(~scope.is_free), use.price)
    scope.count(f"total.uses.{use.name}", scope.graph.value(1))
    shown = {"is_free": scope.is_free, **{f"paid.{name}": amount for name, amount in use.price.items()}}
    scope.tell_change("use", shown, weapon=use.name)
    scope = scope.rolling(use.weapon.once)
    run_weapon_effects(scope, use.weapon, "use")
    return scope
