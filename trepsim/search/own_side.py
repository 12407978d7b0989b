"""Keeping a choice to the side that makes it, though the key that it sets may be one that both sides use.

The rules are rewritten so that each side has a key of its own: a twin of a fighter, or a second param or formula.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from trepsim.errors import RuleError
from trepsim.formulas.dependencies import direct_mentions, mentions
from trepsim.formulas.parse import Formula
from trepsim.rules.keys import dotted
from trepsim.rules.rules import Rules
from trepsim.rules.schema import effects
from trepsim.rules.uses import names_in
from trepsim.search.sides import ON_SIDE_B, OTHER, SIDES_MARKED, listed_on, twin_of, with_twins

Path = tuple[str, ...]
BOTH = frozenset("ab")
NOBODYS = ("rolls", "shared", "poison", "measures")  # tables that are worked out for the fight, not for a fighter
FIGHTERS_OWN: dict[Path, str] = {
    ("turn", "target"): "target",
    ("damage", "order"): "order",
    ("damage", "spread"): "spread",
}
BRINGING = ("weapon", "traits", "like", "use")  # keys whose values name more rules that a side then has


@dataclass(frozen=True)
class Listed:
    """One entry of `[choices]`."""

    side: str
    key: str  # as it is written
    path: Path
    values: Sequence[Any]

    def refusal(self, rules: Rules, problem: str) -> RuleError:
        return RuleError(problem, f"choices.{self.side}.{self.key}", file=rules.source)


def kept_to_own_sides(rules: Rules, listed: Sequence[Listed]) -> tuple[Rules, list[list[str]]]:
    """Rules that play the same as scripted; and for each choice, the keys there that reach only its own side.

    A choice has no keys if none of its side's fighters could go by it.
    """
    owners = _Owners(rules, listed)
    live = [choice for choice in listed if not owners.is_foes(choice)]
    paths = [_in_fighters(owners, choice, live) if choice in live else [] for choice in listed]
    shared = [choice for choice in live if owners.reaches_foes(choice, live)]
    for path in dict.fromkeys(choice.path for choice in shared):
        choosers = [choice for choice in live if choice.path == path]
        is_param = path[0] == "params"
        rules, own_paths = _split_param(rules, choosers, owners) if is_param else _split_formula(rules, choosers)
        for choice in choosers:
            paths[listed.index(choice)] = [own_paths[choice.side]]
    rules = with_twins(rules, {path[1] for some in paths for path in some if path[0] == "fighters" and path[1:]})
    keys = [[_key(rules, choice, path) for path in some] for choice, some in zip(listed, paths, strict=True)]
    return rules, keys


def _key(rules: Rules, choice: Listed, path: Path) -> str:
    if choice.side == "b" and path[0] == "fighters" and path[1:] and twin_of(path[1]) in rules.fighters:
        return dotted("fighters", twin_of(path[1]), *path[2:])
    return choice.key if path == choice.path else dotted(*path)


class _Owners:
    """Which sides use each part of the rules, whatever is chosen."""

    def __init__(self, rules: Rules, listed: Sequence[Listed]):
        self.rules = rules
        self.listed = listed
        self.kinds = {side: self._kinds(side) for side in "ab"}
        self.has = {side: self._parts(side) for side in "ab"}

    def _kinds(self, side: str) -> list[str]:
        lineups = [choice.values for choice in self.listed if choice.side == side and choice.path[0] == "matchup"]
        brought = [name for name in names_in(list(map(list, lineups))) if name in self.rules.fighters]
        return list(dict.fromkeys([*listed_on(self.rules, side), *brought]))

    def _parts(self, side: str) -> set[Path]:
        """The side's fighters, traits and weapons."""
        rules = self.rules
        bringing = [list(one.values) for one in self.listed if one.side == side and one.path[-1] in BRINGING]
        brought = set(names_in(bringing))
        kinds = {*self.kinds[side], *(brought & rules.fighters.keys())}
        traits = {trait for kind in kinds for trait in rules.fighters[kind].traits} | (brought & rules.traits.keys())
        weapons = set(rules.carried_by(kinds)) | (brought & rules.weapons.keys())
        weapons |= {weapon for trait in traits for weapon in rules.traits[trait].weapon}
        parts: set[Path] = {("fighters", model) for model in rules.with_models(kinds)}
        parts |= {("traits", trait) for trait in traits}
        while not parts >= {("weapons", weapon) for weapon in weapons}:  # a weapon may lead to another
            parts |= {("weapons", weapon) for weapon in weapons}
            weapons |= set(names_in([rules.written(dotted("weapons", w, "routine")) for w in weapons]))
            weapons |= {effect.use for key, effect in effects(rules) if effect.use and _is_held(key, parts)}
        return parts

    def of(self, path: Path) -> frozenset[str]:
        """The sides whose fighters go by the key at a path."""
        match path:
            case ("fighters" | "weapons" | "traits", _, *_):
                return frozenset(side for side in "ab" if path[:2] in self.has[side])
            case ("matchup", "boost", side, *_) | ("matchup", "a" | "b" as side, *_):
                return frozenset(side)
            case ("matchup", "then"):
                return frozenset("b")
            case ("params" | "define", name):
                readers = [place for place, formula in _formulas(self.rules) if self.reads(formula, name)]
                return frozenset().union(*(self.of(place) for place in readers if place[0] != "define"))
        return frozenset() if path[0] in NOBODYS else BOTH

    def reads(self, formula: Formula, name: str) -> bool:
        return name in mentions(formula, self.rules.define)

    def reaches_foes(self, choice: Listed, live: Sequence[Listed]) -> bool:
        """Whether the other side would go by this key too. Twins see to that for a fighter's own keys."""
        if choice.path[0] == "fighters" or choice.path in FIGHTERS_OWN:
            return False
        is_contested = any(other.path == choice.path and other.side != choice.side for other in live)
        return is_contested or OTHER[choice.side] in self.of(choice.path)

    def is_foes(self, choice: Listed) -> bool:
        """Whether only the other side goes by this key, so that the side has nothing to decide."""
        foe = OTHER[choice.side]
        if self.of(choice.path) != {foe}:
            return False
        if choice.path[0] in ("fighters", "matchup"):
            whose = f"{choice.path[1]} fights only for" if choice.path[0] == "fighters" else "this is"
            raise choice.refusal(self.rules, f"{whose} side {foe}, so side {choice.side} can't choose for it")
        return choice.path[0] not in ("params", "define") or not self._is_read_of_another(choice.path[1])

    def _is_read_of_another(self, name: str) -> bool:
        """Whether it is in a define, which a foe may read of the chooser as `target.NAME`."""
        defines = self.rules.define
        return name in defines or any(self.reads(formula, name) for formula in defines.values())


def _is_held(key: str, parts: set[Path]) -> bool:
    """Whether the effect with this key is everybody's, or belongs to one of some weapons and traits."""
    holders = tuple(f"{table}.{name}." for table, name in parts)
    return key.startswith(("effects.", "conditions.", *holders))


def _formulas(rules: Rules) -> Iterator[tuple[Path, Formula]]:
    """Each formula that is written as text, with its path in the file."""
    known = dict(rules.every_formula)

    def under(path: Path, written: Any) -> Iterator[tuple[Path, Formula]]:
        key = ".".join(path)
        formula = known.get(key) or known.get(f"{key}.normal")  # as bare damage is
        if isinstance(written, dict):
            for name, part in written.items():
                yield from under((*path, name), part)
        elif formula and isinstance(written, str):
            yield path, formula

    for table in dict.fromkeys(key.partition(".")[0] for key in known):
        yield from under((table,), rules.written(table))
    for number, groups in enumerate(rules.matchup.groups):
        yield from ((("matchup", "b" if number else "a"), count) for _, count in groups if count)


def _in_fighters(owners: _Owners, choice: Listed, listed: Sequence[Listed]) -> list[Path]:
    """A default that a fighter can replace, such as `turn.target`, is chosen for the side's fighters who don't."""
    own_key = FIGHTERS_OWN.get(choice.path)
    if not own_key:
        return [choice.path]
    rules = owners.rules
    chosen_apart = {other.path[1] for other in listed if other.side == choice.side and other.path[2:] == (own_key,)}
    return [
        ("fighters", kind, own_key)
        for kind in owners.kinds[choice.side]
        if getattr(rules.fighters[kind], own_key) is None and chosen_apart.isdisjoint(rules.with_models([kind]))
    ]


def _split_param(rules: Rules, choosers: Sequence[Listed], owners: _Owners) -> tuple[Rules, dict[str, Path]]:
    """The first side that chooses it keeps the param, and the other side gets a copy."""
    first = choosers[0]
    name = first.path[1]
    foe = OTHER[first.side]
    names = {first.side: name, foe: f"_{name}_of_side_{foe}"}
    changes: dict[str, Any] = {dotted("params", names[foe]): rules.params[name]}
    for path, formula in _formulas(rules):
        if name not in direct_mentions(formula) or path[0] == "measures":
            continue
        users = owners.of(path)
        if not users and len(choosers) > 1 and path[0] in NOBODYS:
            raise choosers[1].refusal(rules, f"both sides choose this, and {formula.key} can't tell whose it means")
        if foe not in users:
            continue
        if path[0] == "matchup":
            raise first.refusal(rules, f"{formula.key} reads this, and side {first.side} can't choose for side {foe}")
        changes[dotted(*path)] = re.sub(rf"(?<![\w.]){name}\b(?! *\()", _by_side(names), formula.text)
    return _rewritten(rules, changes, first), {side: ("params", own) for side, own in names.items()}


def _split_formula(rules: Rules, choosers: Sequence[Listed]) -> tuple[Rules, dict[str, Path]]:
    """Each side gets a define, and the key takes the one of the fighter that it is worked out for."""
    first = choosers[0]
    known = dict(rules.every_formula)
    key = ".".join(first.path)
    script = known.get(key) or known.get(f"{key}.normal")
    written = rules.written(first.key)
    values = [value for choice in choosers for value in choice.values]
    if not script or not all(type(value) in (int, str) and value != "random" for value in [*values, written or 0]):
        instead = "Give its fighters a weapon, a trait or a field of their own, and choose that"
        raise first.refusal(rules, f"both sides go by this, so side {first.side} can't choose it alone. {instead}")
    plain_key = re.sub(r"\W", "_", key)
    names = {side: f"_{plain_key}_of_side_{side}" for side in "ab"}
    changes = {f"define.{name}": script.text if written is None else written for name in names.values()}
    changes[first.key] = _by_side(names)
    return _rewritten(rules, changes, first), {side: ("define", name) for side, name in names.items()}


def _by_side(names: Mapping[str, str]) -> str:
    return f"({names['b']} if {ON_SIDE_B} else {names['a']})"


def _rewritten(rules: Rules, changes: Mapping[str, Any], choice: Listed) -> Rules:
    try:
        return rules.tweak({**SIDES_MARKED, **changes})
    except RuleError as error:
        problem = f"{error.key} would have side {OTHER[choice.side]} go by this choice too"
        instead = f"Make it a field of side {choice.side}'s fighters, and choose that"
        raise choice.refusal(rules, f"{problem}. {instead}") from None
