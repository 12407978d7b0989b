"""The smallest change to each of a game's numbers and traits: one more point, or a trait gained or lost."""

from dataclasses import dataclass

from trepsim.errors import TrepsimError, unknown
from trepsim.rules.keys import Key
from trepsim.rules.names import mentioned
from trepsim.rules.rules import Rules
from trepsim.search.sides import OTHER, kinds_on, with_fighters_apart


@dataclass(frozen=True)
class Step:
    kind: str  # stat, field, param or trait
    text: str  # "+1"; for a param, such as "4 → 5"; for a trait, "held" or "gained"
    rules: Rules  # with the step taken
    is_loss: bool = False  # it takes something away, so its price is the change reversed


def usual_names(rules: Rules) -> list[str]:
    """All that can be priced, but for the counters that effects keep and the params that nothing mentions."""
    idle = rules.params.keys() - mentioned(rules.in_play)  # as a variant may inherit from its base
    return [name for name in _kinds(rules) if name not in idle and not _is_counter(rules, name)]


def step_of(rules: Rules, name: str, side: str) -> Step:
    kinds = _kinds(rules)
    if name in rules.traits or (rules.traits and "." in name):
        return _trait_step(rules, name, side)
    if name not in kinds:
        raise TrepsimError(unknown("stat, field, param or trait", name, kinds))
    if is_switched_on(rules, name):
        return Step("param", "0 → 1", rules.tweak({name: 0}), is_loss=True)
    if name in rules.params:
        start = rules.params[name]
        return Step("param", f"{start} → {start + 1}", rules.tweak({name: start + 1}))
    key = f"matchup.boost.{side}.{name}"
    boost = rules.written(key)
    return Step(kinds[name], "+1", rules.tweak({key: 1 if boost is None else f"({boost}) + 1"}))


def _kinds(rules: Rules) -> dict[str, str]:
    tables = {"stat": rules.stats, "field": rules.fields, "param": rules.params, "trait": rules.traits}
    return {name: kind for kind, table in tables.items() for name in table}


def _is_counter(rules: Rules, name: str) -> bool:
    """A field such as `stunned`, which starts at 0 for everyone and is only ever set by effects."""
    if name not in rules.fields:
        return False
    if any(rules.numbers_of(fighter)[name].text != "0" for fighter in rules.fighters.values()):
        return False
    settings = tuple(f".set.{whose}{name}" for whose in ("", "target.", "attacker."))
    return any(key.endswith(settings) for key, _ in rules.every_formula)


def is_switched_on(rules: Rules, name: str) -> bool:
    return rules.params.get(name) == 1 and tuple(rules.grid.get(name, ())) in ((0, 1), (1, 0))


def _trait_step(rules: Rules, name: str, side: str) -> Step:
    """For `TRAIT` or `FIGHTER.TRAIT`. If anyone holds it they lose it, and otherwise all gain it."""
    who, _, trait = name.rpartition(".")
    if trait not in rules.traits:
        raise TrepsimError(unknown("trait", trait, rules.traits))
    apart = with_fighters_apart(rules)
    on_side = dict(zip(kinds_on(rules, side), kinds_on(apart, side), strict=True))  # each with its name in `apart`
    if who and who not in on_side:
        other = OTHER[side]
        if who in kinds_on(rules, other):
            raise TrepsimError(f"{who} fights for side {other}, so ask about that side, as with --side {other}")
        raise TrepsimError(f"side {side}: {unknown('fighter', who, on_side)}")

    kinds = [on_side[who]] if who else list(on_side.values())
    is_held = any(trait in apart.fighters[kind].traits for kind in kinds)
    changes = {}
    for kind in kinds:
        others = [held for held in apart.fighters[kind].traits if held != trait]
        changes[Key.of("fighters", kind, "traits").toml] = others if is_held else [*others, trait]
    return Step("trait", "held" if is_held else "gained", apart.tweak(changes), is_loss=is_held)
