"""Effects: whose run, in which order, and what one does."""

from collections.abc import Iterator, Mapping
from contextlib import nullcontext

from trepsim.compiler.fight.choices import take_or_leave, tests_of
from trepsim.compiler.fight.costs import Price, can_pay, pay, price_of
from trepsim.compiler.fight.credit import note_condition
from trepsim.compiler.fight.free_actions import can_be_granted, grant
from trepsim.compiler.fight.harm import gets_through, inflict
from trepsim.compiler.fight.marks import mark_effect
from trepsim.compiler.ir.value import Value, any_of, select
from trepsim.compiler.roster import Fighter, Who
from trepsim.compiler.scope import Scope
from trepsim.compiler.view import Blow
from trepsim.rules.schema import Effect, Weapon


def run_for_all(scope: Scope, on: str) -> None:
    for own in scope.each(lambda fighter: fighter.present) if on in scope.stage.moments else ():
        run_effects(own, on)


def run_weapon_effects(scope: Scope, weapon: Weapon, on: str) -> None:
    for name, effect in _on(on, weapon.all_effects):
        _try(scope, name, effect)


def run_effects(scope: Scope, on: str) -> None:
    """A fighter's traits' in its own order, then its conditions', then the file's."""
    game = scope.game
    if on not in scope.stage.moments:
        return
    traits = {f: [t for t in f.sheet.traits if any(_on(on, game.traits[t].effects))] for f in scope.me.masks}
    for place, trait in sorted({pair for own in traits.values() for pair in enumerate(own)}):
        holders = {fighter for fighter, own in traits.items() if own[place : place + 1] == [trait]}
        for name, effect in _on(on, game.traits[trait].effects):
            _try(scope.among(holders.__contains__), name, effect)
    for title, condition in game.conditions.items():
        for name, effect in _on(on, condition.effects):
            _try(scope.having(title), name, effect, condition=title)
    for name, effect in _on(on, game.effects):
        _try(scope, name, effect)


def react(scope: Scope, on: str) -> None:
    """The target's effects, in answer to this fighter."""
    run_effects(scope.but(pinned=scope.occasion, me=scope.target, target=scope.me, is_reaction=True), on)


def react_to_wounds(scope: Scope, taken: dict[str, Value]) -> None:
    if "wounded" in scope.stage.moments and taken:
        is_wounded = any_of(taken.values()) & scope.target.pick(lambda victim: victim.present)
        react(scope.when(is_wounded).but(blow=Blow(scope.blow.hit, taken)), "wounded")


def _on(on: str, effects: Mapping[str, Effect]) -> Iterator[tuple[str, Effect]]:
    return ((name, effect) for name, effect in effects.items() if effect.on == on)


def _try(scope: Scope, name: str, effect: Effect, condition: str = "") -> None:
    if effect.use is not None:
        scope = scope.when(can_be_granted(scope))
    if not scope.mask.high:
        return
    scope.tell("try")
    wanted = scope.rolling(effect.rolls)
    for test in tests_of(scope, effect):
        wanted = wanted.when(wanted(test))
    price = price_of(wanted, effect.cost)
    running = take_or_leave(wanted.when(can_pay(wanted, price)), name, effect)
    scope.when(~running.mask).tell("no effect", name=name, effect=effect)
    if running.mask.high:
        is_costly = effect.hurt and effect.on not in ("attack", "attacked")  # the blow's numbers can't be skipped
        with scope.graph.provided(running.mask) if is_costly else nullcontext():
            _run(running, name, effect, price, condition)


def _run(scope: Scope, name: str, effect: Effect, price: Price, condition: str) -> None:
    """Work out every value, pay, set, and then hurt."""
    values = {key: scope(formula) for key, formula in effect.set.items()}
    damage = {kind: scope(formula) for kind, formula in effect.damage.items()}
    hurts = {key: scope(formula) for key, formula in effect.hurt.items()}
    mark_effect(scope, effect, values)
    pay(scope, price)
    for key, value in values.items():
        _set(scope, key, value)
    _change_blow(scope, values, damage)
    shown = {"hit": scope.blow.hit, **{f"paid.{k}": v for k, v in price.items()}}
    shown |= {f"added.{kind}": amount for kind, amount in damage.items()}
    shown |= {key: scope.blow.taken[key.removeprefix("taken.")] for key in values if key.startswith("taken.")}
    scope.tell_change("effect", shown, name=name, effect=effect)
    _hurt(scope, effect, hurts, condition)
    if effect.use is not None:
        grant(scope, effect.use, effect.on)


def _whose(scope: Scope, key: str) -> tuple[Who, str]:
    prefix, _, rest = key.partition(".")
    return (scope.target, rest) if prefix in ("target", "attacker") and rest else (scope.me, key)


def _set(scope: Scope, key: str, value: Value) -> None:
    who, name = _whose(scope, key)

    def can_change(fighter: Fighter) -> bool:
        return name in fighter.state and name in scope.stage.needs(fighter).settable

    note_condition(scope, who, name, value)
    stops_at_0 = name in scope.game.stats or name in scope.game.conditions
    who.those(can_change).write(name, value.max(0) if stops_at_0 else value, scope.mask)


def _change_blow(scope: Scope, values: Mapping[str, Value], damage: Mapping[str, Value]) -> None:
    blow, zero = scope.blow, scope.graph.value(0)
    for kind, amount in damage.items():
        where, so_far = blow.added.get(kind, (zero, zero))
        blow.added[kind] = where | scope.mask, scope.held(so_far + scope.mask * amount, "effects")
    if "hit" in values and not any("hit" in fighter.state for fighter in scope.me.masks):
        hit = values["hit"].differs(0)
        blow.hit = select(scope.mask, blow.hit & hit if scope.is_reaction else hit, blow.hit)
        blow.taken = {kind: blow.hit * taken for kind, taken in blow.taken.items()}
    for key, value in values.items():
        if (kind := key.removeprefix("taken.")) != key:
            blow.taken[kind] = select(scope.mask & blow.hit, value.max(0), blow.taken.get(kind, zero))


def _hurt(scope: Scope, effect: Effect, hurts: Mapping[str, Value], condition: str) -> None:
    """It is damage like any other, with the effect's owner as the attacker."""
    blows = []
    for key, amount in hurts.items():
        victim, kind = _whose(scope, key)
        aimed = scope.arising(effect.hurt[key].key).at(victim)
        blows.append((aimed, kind, gets_through(aimed, kind, amount), amount))
    for aimed, kind, taken, amount in blows:
        inflict(aimed, kind, taken, amount, condition)
        if aimed.target is not scope.me:
            aimed.count("total.damage", aimed.me.is_foe_of(aimed.target) * taken)
    if not blows or effect.on == "wounded" or "wounded" not in scope.stage.moments:
        return
    own, theirs = ({k: t for aimed, k, t, _ in blows if (aimed.target is scope.me) == is_own} for is_own in (1, 0))
    if own and theirs:  # the two may be one fighter, which is wounded once
        is_same = scope.me.key.equals(scope.target.key)
        for kind, taken in theirs.items():
            own[kind], theirs[kind] = scope.held(own.get(kind, 0) + is_same * taken, "effects"), ~is_same * taken
    key = next(iter(effect.hurt.values())).key
    react_to_wounds(scope.arising(f"{key}/own").at(scope.me), own)
    react_to_wounds(scope.arising(f"{key}/other"), theirs)
