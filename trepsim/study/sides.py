"""Who is on each side, and how to change a fighter for one side alone."""

from collections.abc import Mapping, Sequence, Set
from typing import Any

from trepsim.errors import RuleError
from trepsim.formulas.tree import Call, Name, walk
from trepsim.rules.rules import Rules
from trepsim.rules.shorthand import with_likenesses
from trepsim.study.values import dotted


def kinds_on(rules: Rules, letter: str) -> list[str]:
    sides = [rules.matchup.a] if letter == "a" else rules.matchup.waves
    return list(dict.fromkeys(kind for side in sides for kind in side))


def models_on(rules: Rules, letter: str) -> set[str]:
    """All who are listed on a side, and all that those are like."""
    return {model for kind in _listed_on(rules, letter) for model in _models(rules, kind)}


def twin_of(kind: str) -> str:
    return f"{kind} of side b"


def summed_over(rules: Rules, measure: str) -> set[str]:
    """The kinds of fighter that a measure names."""
    calls = (node for node in walk(rules.measures[measure].tree) if isinstance(node, Call) and node.function == "sum")
    return {whom.name for call in calls if isinstance(whom := call.arguments[0], Name)} & rules.fighters.keys()


def with_twins(rules: Rules, changed: Set[str], or_else: str) -> Rules:
    """Side b gets a twin for each fighter through which a change to one of some would reach both sides."""
    shared = sorted(models_on(rules, "a") & models_on(rules, "b"))
    return _twinned(rules, [kind for kind in shared if changed & set(_models(rules, kind))], or_else)


def with_fighters_apart(rules: Rules, or_else: str) -> Rules:
    """So that a change to one fighter reaches neither those that are like it, nor its twin on the other side."""
    rules = _twinned(rules, [kind for kind in _listed_on(rules, "a") if kind in _listed_on(rules, "b")], or_else)
    fighters = {}
    for kind in (kind for letter in "ab" for kind in _listed_on(rules, letter) if rules.fighters[kind].like):
        keys = with_likenesses(rules.written("fighters"))[kind]
        fighters[frozen := f"{kind} as written"] = {key: value for key, value in keys.items() if key != "like"}
        fighters[kind] = {"like": frozen}
    return rules.tweak({"fighters": fighters}) if fighters else rules


def _twinned(rules: Rules, kinds: Sequence[str], or_else: str) -> Rules:
    if not (twins := {kind: twin_of(kind) for kind in kinds}):
        return rules
    counted = {kind for measure in rules.measures for kind in summed_over(rules, measure)}
    if renamed := counted.intersection(kinds, _listed_on(rules, "b")):
        problem = f"{min(renamed)} is on both sides and in a measure, so {or_else}"
        raise RuleError(problem, "matchup", file=rules.source)
    fighters = {twin: rules.written(dotted("fighters", kind)) for kind, twin in twins.items()}
    for kind in sorted(models_on(rules, "b") - (models_on(rules, "a") - twins.keys())):
        if (model := rules.fighters[kind].like) in twins:
            fighters.setdefault(twins.get(kind, kind), {})["like"] = twins[model]
    sides = {key: _renamed(rules.written(key) or [], twins) for key in ("matchup.b", "matchup.then")}
    return rules.tweak({"fighters": fighters, **sides})


def _listed_on(rules: Rules, letter: str) -> list[str]:
    """Even with a head count that is 0 for now."""
    sides = rules.matchup.groups[:1] if letter == "a" else rules.matchup.groups[1:]
    return list(dict.fromkeys(kind for side in sides for kind, _ in side))


def _models(rules: Rules, kind: str) -> list[str]:
    """A fighter, the one that it is like, and so on."""
    return [kind, *(_models(rules, model) if (model := rules.fighters[kind].like) else ())]


def _renamed(listed: Any, names: Mapping[str, str]) -> Any:
    if isinstance(listed, str):
        return names.get(listed, listed)
    if isinstance(listed, Mapping):
        return {names.get(kind, kind): count for kind, count in listed.items()}
    return [_renamed(entry, names) for entry in listed]
