"""Who is on each side, and how to change a fighter for one side alone."""

import re
from collections.abc import Iterable, Mapping, Sequence, Set
from contextlib import suppress
from typing import Any

from trepsim.errors import RuleError
from trepsim.formulas.dependencies import summed_over
from trepsim.rules.keys import dotted
from trepsim.rules.rules import Rules
from trepsim.rules.shorthand import with_likenesses
from trepsim.rules.uses import names_in

OTHER = {"a": "b", "b": "a"}
ON_SIDE_B = "_is_on_side_b"  # a field that formulas can tell the sides apart by
SIDES_MARKED = {f"fields.{ON_SIDE_B}": 0, f"matchup.boost.b.{ON_SIDE_B}": 1}  # the tweak that adds it
FEW_SPARE = 10  # fighters outside the fight that cost too little time to be worth removing


def kinds_on(rules: Rules, letter: str) -> list[str]:
    """The kinds of fighter that fight for a side, in any encounter."""
    sides = [rules.matchup.a] if letter == "a" else rules.matchup.waves
    return list(dict.fromkeys(kind for side in sides for kind in side))


def listed_on(rules: Rules, letter: str) -> list[str]:
    """The kinds of fighter that a side lists, even with a head count that is 0 for now."""
    sides = rules.matchup.groups[:1] if letter == "a" else rules.matchup.groups[1:]
    return list(dict.fromkeys(kind for side in sides for kind, _ in side))


def models_on(rules: Rules, letter: str) -> set[str]:
    """All who are listed on a side, and all that those are like."""
    return set(rules.with_models(listed_on(rules, letter)))


def twin_of(kind: str) -> str:
    """The name of side b's own copy of a fighter. Formulas can mention it, if they can mention the fighter."""
    return f"{kind}_of_side_b"


def measures_counting(rules: Rules, instead: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """A tweak after which each sum over a kind of fighter in `instead` is over the kinds that it maps to."""
    return {
        dotted(table, name): _summing(formula.text, instead)
        for table, formulas in (("measures", rules.measures), ("define", rules.define))
        for name, formula in formulas.items()
        if summed_over(formula, rules.define) & instead.keys()
    }


def _summing(text: str, instead: Mapping[str, Sequence[str]]) -> str:
    call = re.search(r"\bsum *\( *(\w+) *,", text)
    if not call:
        return text
    end = call.end()
    while text.count("(", call.start(), end) > text.count(")", call.start(), end):
        end += 1
    each = text[call.end() : end]
    sums = " + ".join(f"sum({kind},{each}" for kind in instead.get(call[1], [call[1]]))
    return f"{text[: call.start()]}({sums}){_summing(text[end:], instead)}"


def with_twins(rules: Rules, changed: Set[str]) -> Rules:
    """Give side b a twin of each fighter through which a change to one of `changed` would reach both sides."""
    shared = sorted(models_on(rules, "a") & models_on(rules, "b"))
    return _twinned(rules, [kind for kind in shared if changed & set(rules.with_models([kind]))])


def with_fighters_apart(rules: Rules) -> Rules:
    """Rules in which a change to one fighter reaches neither those that are like it, nor the other side."""
    rules = _twinned(rules, [kind for kind in listed_on(rules, "a") if kind in listed_on(rules, "b")])
    fighters = {}
    for kind in (*listed_on(rules, "a"), *listed_on(rules, "b")):
        if rules.fighters[kind].like:
            keys = with_likenesses(rules.written("fighters"))[kind]
            frozen = f"{kind} as written"
            fighters[frozen] = {key: value for key, value in keys.items() if key != "like"}
            fighters[kind] = {"like": frozen}
    return rules.tweak({"fighters": fighters}) if fighters else rules


def _twinned(rules: Rules, kinds: Sequence[str]) -> Rules:
    if not kinds:
        return rules
    twins = {kind: twin_of(kind) for kind in kinds}
    fighters = {twin: rules.written(dotted("fighters", kind)) for kind, twin in twins.items()}
    kept_by_a = models_on(rules, "a") - twins.keys()
    for kind in sorted(models_on(rules, "b") - kept_by_a):
        model = rules.fighters[kind].like
        if model in twins:
            fighters.setdefault(twins.get(kind, kind), {})["like"] = twins[model]
    sides = {key: _renamed(rules.written(key) or [], twins) for key in ("matchup.b", "matchup.then")}
    counted = {
        kind: [kind, twin] if kind in listed_on(rules, "a") else [twin]
        for kind, twin in twins.items()
        if kind in listed_on(rules, "b")
    }
    return rules.tweak({"fighters": fighters, **sides, **measures_counting(rules, counted)})


def _renamed(listed: Any, names: Mapping[str, str]) -> Any:
    if isinstance(listed, str):
        return names.get(listed, listed)
    if isinstance(listed, Mapping):
        return {names.get(kind, kind): count for kind, count in listed.items()}
    return [_renamed(entry, names) for entry in listed]


def with_only(rules: Rules, named: Iterable[str]) -> Rules:
    """The rules without the fighters that neither fight nor are named, and without their weapons.

    A change to the rules takes time in proportion to their size, and a bestiary may have thousands of rows.
    """
    mentioned = {*named, *names_in([rules.written(key) for key in ("matchup", "measures", "choices", "define")])}
    mentioned |= {part for _, keys in rules.choices for key in keys for part in rules.path(key)}
    needed = set(rules.with_models(kind for kind in mentioned if kind in rules.fighters))
    spare = [kind for kind in rules.in_play.fighters if kind not in needed]
    if len(spare) <= FEW_SPARE:
        return rules
    fighters = rules.written("fighters")
    mentioned |= set(names_in([fighters[kind] for kind in needed]))
    mentioned |= set(names_in([rules.written(key) for key in ("traits", "conditions", "effects")]))
    weapons = rules.written("weapons")
    while more := set(names_in([weapons.pop(name) for name in mentioned & weapons.keys()])):
        mentioned |= more  # such as the weapon of a free action
    fewer = {"fighters": dict.fromkeys(spare, False), "promises": False, "grid": False}
    for changes in (fewer | {"weapons": dict.fromkeys(weapons, False)}, fewer):
        with suppress(RuleError):  # such as a roll that only those weapons make
            return rules.tweak(changes)
    return rules
