"""Effects: work out every value, then set, then hurt."""

from collections.abc import Mapping
from contextlib import nullcontext

from trepsim.compiler.harm import gets_through, inflict
from trepsim.compiler.roster import Who
from trepsim.compiler.scope import Scope
from trepsim.compiler.value import Value, select
from trepsim.rules.schema import Effect


def run_effects(scope: Scope, effects: Mapping[str, Effect], on: str) -> None:
    for name, effect in effects.items():
        if effect.on != on:
            continue
        moment = scope.when(scope(effect.when))
        scope.when(~moment.mask).tell("no effect", name=name)
        if moment.mask.high:
            with scope.stage.graph.provided(moment.mask) if effect.hurt else nullcontext():  # wounds are costly
                _run(moment, name, effect)


def run_attack_effects(scope: Scope, effects: Mapping[str, Effect], hit: Value) -> None:
    for on, happened in (("hit", hit), ("miss", ~hit)):
        if any(effect.on == on for effect in effects.values()):
            run_effects(scope.when(happened), effects, on)


def _run(scope: Scope, name: str, effect: Effect) -> None:
    def whose(key: str) -> tuple[Who, str]:
        return scope.target if key.startswith("target.") else scope.me, key.removeprefix("target.")

    values = [(*whose(key), scope(formula)) for key, formula in effect.set.items()]
    hurts = [(*whose(key), scope(formula), f"{formula.key}/") for key, formula in effect.hurt.items()]
    for who, number, value in values:
        who.write(number, select(scope.mask, value.max(0) if number in scope.stage.game.stats else value, who[number]))
        scope.stage.shaken |= who.masks.keys()
    scope.tell("effect", name=name, hurts=bool(hurts))
    taken = [gets_through(scope.at(who), kind, amount, via=via) for who, kind, amount, via in hurts]
    for (who, kind, amount, _), damage in zip(hurts, taken, strict=True):
        inflict(scope.at(who), kind, damage, amount)
