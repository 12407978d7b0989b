"""One action: choose a weapon and its targets, then attack each.

The weapon may differ from fight to fight. Only its own formulas are worked out weapon by weapon; their
results are merged, so that targets are chosen and wounded once.
"""

from trepsim import limits
from trepsim.compiler.aim import Aim, Use, choose_weapon
from trepsim.compiler.attack import attack
from trepsim.compiler.effects import run_effects
from trepsim.compiler.scope import Scope
from trepsim.compiler.value import Value, any_of, choose


def act(scope: Scope) -> None:
    stage, graph, game = scope.stage, scope.stage.graph, scope.stage.game
    uses = choose_weapon(scope)
    armed = any_of([graph.value(0), *(use.mask for use in uses)])
    scope.when(~armed).tell("idle")
    if not uses:
        return
    scope = scope.when(armed)
    aim = Aim(scope, uses)
    most = min(len(aim.left), limits.SIDE)
    reach = {use: use.own(scope)(use.weapon.targets).max(0).min(most) for use in uses}
    targets = scope.mask * choose((use.mask, reach[use]) for use in uses)

    for use in uses:
        run_effects(use.own(scope), use.weapon.effects, "use")
    run_effects(scope, game.effects, "use")

    def attack_next(number: Value, weapons: list[Use]) -> None:
        attack(aim.at_next(scope.when(number <= targets), number), weapons)

    attack_next(graph.value(1), uses)
    if targets.high > 1:
        with graph.provided(targets > 1):
            for number in graph.count_to(targets, first=2):
                attack_next(number, [use for use in uses if reach[use].high > 1])

    if stage.tires:
        fatigue = scope.me["fatigue"] + scope.mask * scope(game.exhaustion.cost)
        scope.me.write("fatigue", scope.held(fatigue, "exhaustion.cost").max(0))
