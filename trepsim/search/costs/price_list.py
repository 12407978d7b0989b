"""Who is to be rated: some of the file's fighters, and one of them with each trait and each pair of traits."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from trepsim import limits
from trepsim.errors import RuleError, TrepsimError, unknown
from trepsim.formulas.dependencies import direct_mentions
from trepsim.rules.keys import Key
from trepsim.rules.rules import Rules
from trepsim.rules.uses import names_in
from trepsim.search.sides import kinds_on, with_only

HARM = "harm_done_by_side_b"  # a measure, which tells a healer from a weakling
OF_A_FIGHT = (
    *("fields", "define", "turn", "attack", "damage", "exhaustion"),
    *("weapons", "traits", "conditions", "effects", "fighters", "measures"),
)
Traits = tuple[str, ...]  # those that a fighter gains, or loses if it had them


@dataclass(frozen=True)
class PriceList:
    rules: Rules  # with a fighter for each name, and just the first encounter
    fighters: Mapping[str, str]  # each name on the list, and its fighter in those rules
    kinds: Sequence[str]  # the fighters to rate: of several that fight just alike, the first
    places: Mapping[str, int]  # each name's place among the kinds
    with_traits: Mapping[Traits, str]  # the names of the fighter whose traits are priced. With none, it is itself
    held: frozenset[str]  # the traits that that fighter has already
    unpriced: Mapping[str, str]  # each trait that it can't gain or lose, and why
    faulty_rows: Sequence[str]  # the fighters who would be on a list of everyone, but for faults in their tables

    def name_of(self, kind: int) -> str:
        return next(name for name, place in self.places.items() if place == kind)


def price_list(rules: Rules, named: Sequence[str], armies: bool, bearer: str | None, pairs: bool) -> PriceList:
    """`bearer` is the fighter whose traits are priced. Then `named` may have traits in it, to price only those."""
    _refuse_unknown(rules, named, bearer)
    fighters = [name for name in named if name in rules.fighters]
    faulty_rows = []
    if not fighters and (armies or not bearer):
        fighters = _everyone(rules, armies)
        faulty_rows = rules.faulty_rows
    names = {name: name for name in ([bearer, *fighters] if bearer else fighters)}
    dropped = {"promises": False, "choices": False, "matchup.then": []}
    rules = with_only(rules.tweak(dropped), [*names, *named])
    with_traits: dict[Traits, str] = {}
    unpriced: dict[str, str] = {}
    new: dict[str, Any] = {}
    if bearer:
        asked = [name for name in named if name not in rules.fighters] or list(rules.traits)
        unpriced = _faults(rules, bearer, asked)
        singles = [trait for trait in asked if trait not in unpriced]
        with_traits[()] = bearer
        for traits in [*combinations(singles, 1), *(combinations(singles, 2) if pairs else ())]:
            name = with_traits[traits] = _name_with(rules, bearer, traits)
            names[name] = f"with traits {len(new) + 1}"
            new[names[name]] = _fighter_with(rules, bearer, traits)
    if len(rules.fighters) + len(new) > limits.ENTRIES:
        problem = f"these traits and their pairs make {len(new):,} kinds, and a game may have {limits.ENTRIES:,}"
        raise TrepsimError(f"{problem}. Name fewer traits, or leave out the pairs with --no-pairs")
    rules = rules.tweak({"fighters": new, f"measures.{HARM}": "sum(b, total.wounds)"})
    alike = _first_alike(rules, list(names.values()))
    kinds = {kind: place for place, kind in enumerate(dict.fromkeys(alike.values()))}
    places = {name: kinds[alike[fighter]] for name, fighter in names.items()}
    held = frozenset(rules.fighters[bearer].traits if bearer else ())
    return PriceList(rules, names, list(kinds), places, with_traits, held, unpriced, faulty_rows)


def _refuse_unknown(rules: Rules, named: Sequence[str], bearer: str | None) -> None:
    if bearer and bearer not in rules.fighters:
        raise TrepsimError(f"traits are priced on a fighter: {unknown('fighter', str(bearer), rules.fighters)}")
    if bearer and not rules.traits:
        raise RuleError("there are no [traits] to price", file=rules.source)
    known = [*rules.fighters, *(rules.traits if bearer else ())]
    for name in named:
        if name in rules.traits and name not in known:
            raise TrepsimError(f"{name} is a trait. Say which fighter to price it on, with --traits FIGHTER")
        if name not in known:
            raise TrepsimError(unknown("fighter or trait" if bearer else "fighter", name, known))


def _everyone(rules: Rules, armies: bool) -> list[str]:
    """The fighters that are rated if none is named."""
    if armies:
        return list(rules.fighters)
    party = set(kinds_on(rules, "a")) - set(kinds_on(rules, "b"))
    return [kind for kind in rules.fighters if kind not in party]


def _fighter_with(rules: Rules, bearer: str, traits: Traits) -> dict[str, Any]:
    had = rules.fighters[bearer].traits
    kept = [trait for trait in had if trait not in traits]
    gained = [trait for trait in traits if trait not in had]
    return {"like": bearer, "traits": kept + gained}


def _name_with(rules: Rules, bearer: str, traits: Traits) -> str:
    had = rules.fighters[bearer].traits
    changes = ", ".join(f"no {trait}" if trait in had else trait for trait in traits)
    return f"{bearer} ({changes})"


def _faults(rules: Rules, bearer: str, traits: Sequence[str]) -> dict[str, str]:
    """The traits that a fighter can't gain or lose, each with the reason."""
    faults = {}
    for trait in traits:
        try:
            rules.tweak({Key.of("fighters", bearer, "traits").toml: _fighter_with(rules, bearer, (trait,))["traits"]})
        except RuleError as error:
            faults[trait] = f"{error.key}: {error.problem}"
    return faults


def _first_alike(rules: Rules, fighters: Sequence[str]) -> dict[str, str]:
    """For each fighter, the first that fights just as it does, whatever they and their weapons are called."""
    likeness = _Likeness(rules)
    first: dict[str, str] = {}
    return {name: first.setdefault(likeness.of_fighter(name), name) for name in fighters}


class _Likeness:
    """All that can matter in a fight about a fighter or a weapon, as text to compare."""

    def __init__(self, rules: Rules):
        self.rules = rules
        written = {table: rules.written(table) or {} for table in OF_A_FIGHT}
        self.used = {*rules.stats, *names_in(written)}  # which leaves out a field such as XP
        self.measured = set(names_in(written["measures"]))
        self.in_formulas = {name for _, formula in rules.every_formula for name in direct_mentions(formula)}

    def of_fighter(self, name: str) -> str:
        rules = self.rules
        fighter = rules.fighters[name]
        numbers = sorted((key, value.text) for key, value in rules.numbers_of(fighter).items() if key in self.used)
        weapons = list(dict.fromkeys(map(self._of_weapon, rules.kit(fighter))))
        traits = [trait for trait in fighter.traits if rules.traits[trait].effects or trait in self.in_formulas]
        habits = [fighter.target, fighter.order, fighter.spread]
        return repr([numbers, weapons, traits, habits, self._name(name)])

    def _of_weapon(self, name: str) -> str:
        weapon = self.rules.weapons[name]
        keys = {key: getattr(weapon, key) for key in type(weapon).model_fields}
        return repr([keys | {"routine": list(map(self._of_weapon, weapon.routine))}, self._name(name)])

    def _name(self, name: str) -> str:
        return name if name in self.measured else ""
