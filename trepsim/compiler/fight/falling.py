"""A check: who falls, who stands up, and who dies."""

from collections.abc import Callable

from trepsim.compiler.fight.effects import run_effects
from trepsim.compiler.fight.free_actions import release_free_actions
from trepsim.compiler.fight.serials import FALLS, next_serial
from trepsim.compiler.ir.value import Value, any_of
from trepsim.compiler.roster import Fighter
from trepsim.compiler.scope import Scope
from trepsim.compiler.stage import Stage
from trepsim.formulas.dependencies import SIDES
from trepsim.formulas.parse import Formula
from trepsim.rules.names import BREATH, CLOCK, STATE


def check_who_is_down(scope: Scope) -> None:
    stage = scope.stage
    if not scope.mask.high:
        return
    suspects = _suspects(stage)
    # Where nothing has changed, a check changes nothing. So most need no mask.
    is_masked = stage.game.turn.simultaneous or stage.granted or changes_by_itself(stage)
    scope = Scope.opening(stage).but(is_free=scope.is_free).when(scope.mask if is_masked else 1)
    lying = [fighter for fighter in suspects if fighter.can_lie_fallen]

    _let_die(scope, lying)
    _let_rise(scope, lying)
    _run_fall_effects(scope, suspects)
    _let_fall(scope, suspects)
    _let_die(scope, lying)

    stage.checked = {fighter: _writes(stage, fighter) for fighter in stage.fighters}
    release_free_actions(scope)


def _holds(
    scope: Scope, formula: Formula, fighters: list[Fighter], is_asked: Callable[[Fighter], Value]
) -> dict[Fighter, Value]:
    """Where a formula holds for each of some fighters. It is worked out for all before anything comes of it."""
    asked = {fighter: scope.of(fighter).when(is_asked(fighter)) for fighter in fighters}
    return {fighter: own.mask & own(formula) for fighter, own in asked.items()}


def _let_die(scope: Scope, fighters: list[Fighter]) -> None:
    dying = _holds(scope, scope.game.damage.dead, fighters, lambda fighter: fighter.fallen)
    for fighter, dies in dying.items():
        fighter.state["is.fallen"].write(fighter.fallen & ~dies)
        if "is.dead" in fighter.state:
            fighter.state["is.dead"].write(fighter["is.dead"] | dies)
        scope.of(fighter).when(dies).tell("death")


def _let_rise(scope: Scope, fighters: list[Fighter]) -> None:
    staying_down = _holds(scope, scope.game.damage.down, fighters, lambda fighter: fighter.fallen)
    for fighter, stays in staying_down.items():
        rises = scope.mask & fighter.fallen & ~stays
        fighter.state["is.fallen"].write(fighter.fallen & ~rises)
        fighter.state["is.standing"].write(fighter.standing | rises)
        scope.of(fighter).when(rises).tell("rise")


def _run_fall_effects(scope: Scope, fighters: list[Fighter]) -> None:
    owners = [fighter for fighter in fighters if scope.stage.needs(fighter).has_effects_at("fall")]
    falling = _holds(scope, scope.game.damage.down, owners, lambda fighter: fighter.standing)
    for fighter, falls in falling.items():
        own = scope.of(fighter).when(falls)
        run_effects(own.but(serial=next_serial(own, FALLS)), "fall")


def _let_fall(scope: Scope, fighters: list[Fighter]) -> None:
    """All at once, and again until nobody else does."""
    loop = scope.graph.begin_loop() if fighters and _depends_on_others(scope.stage) else None
    falling = _holds(scope, scope.game.damage.down, fighters, lambda fighter: fighter.standing)
    for fighter, falls in falling.items():
        own = scope.of(fighter).when(falls)
        fighter.state["is.standing"].write(fighter.standing > falls)
        if fighter.can_lie_fallen:
            fighter.state["is.fallen"].write(fighter.fallen | falls)
        own.count("total.falls", falls)
        own.tell("down", can_lie_fallen=fighter.can_lie_fallen)
    if loop:
        scope.graph.again(loop, any_of(falling.values()))


def _suspects(stage: Stage) -> list[Fighter]:
    """Those for whom this check may find something new."""
    changed = [fighter for fighter in stage.fighters if _writes(stage, fighter) != stage.checked.get(fighter)]
    if stage.game.turn.simultaneous or changes_by_itself(stage) or (changed and _others_can_change(stage)):
        return stage.fighters
    return changed


def _writes(stage: Stage, fighter: Fighter) -> int:
    """How many steps of the program so far may change whether this fighter is down."""
    own = [fighter.state[name] for name in fighter.state.keys() & {*stage.vital, "is.standing"}]
    shared = [stage.state[name] for name in stage.vital.intersection(stage.changing_shared)]
    return sum(variable.writes for variable in (*own, *shared))


def _others_can_change(stage: Stage) -> bool:
    """Whether what happens to one fighter within a check can change whether another is down."""
    return not stage.vital.isdisjoint([*SIDES, *stage.changing_shared])


def _depends_on_others(stage: Stage) -> bool:
    return not stage.vital.isdisjoint(SIDES)


def changes_by_itself(stage: Stage) -> bool:
    """Whether a check can find something new though no stat or field has changed since the last."""
    changing = {*CLOCK, *BREATH} | ({*STATE} - stage.declared)
    can_rise = any(fighter.can_lie_fallen for fighter in stage.fighters)  # which comes early in a check
    return not stage.vital.isdisjoint(changing) or (can_rise and _others_can_change(stage))
