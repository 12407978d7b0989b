"""The programs behind a sandbox's controls. Each space is some settings that share theirs.

A program is slower the more that may move in it, so a page has a few spaces, and uses the first that will do.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any

from trepsim.engine.browser import packed_plan
from trepsim.engine.plan import PLAIN, Cell, Plan
from trepsim.engine.totals import measures_of
from trepsim.errors import RuleError
from trepsim.formulas.dependencies import mentions
from trepsim.formulas.parse import Formula
from trepsim.rules.rules import Rules
from trepsim.rules.shorthand import head_count
from trepsim.search.variants import Variants
from trepsim.show import words
from trepsim.workbench.form import Control

Space = dict[str, Any]
MOST_APART = 12  # settings of those choices that no param can stand in for


def spaces_of(rules: Rules, controls: Sequence[Control]) -> tuple[list[Space], list[Control]]:
    """With the controls that they serve, which leave out any that the rules can't be compiled over."""
    shared, apart = _sorted_out(rules, controls)
    try:
        return list(_spaces(rules, shared, apart)), [*shared, *apart]
    except RuleError:  # as when a divisor could be 0
        kept: list[Control] = []
        for control in (*shared, *apart):
            if fit := next((one for one in _narrowing(control) if _compiles(rules, [*kept, one])), None):
                control |= fit
                kept.append(control)
        return list(_spaces(rules, *_sorted_out(rules, kept))), kept


def _narrowing(control: Control) -> Iterator[Control]:
    yield control
    if "range" in control:
        value, (low, high) = control["value"], control["range"]
        ranges = dict.fromkeys([(min(1, value), high), (value, high), (low, value)])
        yield from (control | {"range": ends} for ends in ranges if low <= ends[0] < ends[1] and ends != (low, high))


def _compiles(rules: Rules, controls: Sequence[Control]) -> bool:
    shared, apart = _sorted_out(rules, controls)
    try:
        for settings in _settings(apart):
            cell, _ = _cell(_with(rules, settings), shared)
            Plan(cell.rules, cell.spans, PLAIN)
    except RuleError:
        return False
    return True


def _values(control: Control) -> list[Any]:
    """Its own first. For a slider, just that and its ends."""
    others = control.get("range") or [value for value, _ in control["options"]]
    return [control["value"], *(value for value in others if value != control["value"])]


def _sorted_out(rules: Rules, controls: Sequence[Control]) -> tuple[list[Control], list[Control]]:
    """Those that one program can serve, and as many of the others as can have programs to themselves."""
    shared, apart = [], list[Control]()
    stand_ins = Variants(rules, _axes([control for control in controls if control["value"] is not None])).stand_ins
    for control in controls:
        if control.get("is_param") or control["kind"] == "side" or control["key"] in stand_ins:
            shared.append(control)
        elif control["kind"] == "pick" and math.prod(len(_values(one)) for one in (*apart, control)) <= MOST_APART:
            apart.append(control)
    return shared, apart


def _axes(controls: Sequence[Control]) -> dict[str, list[Any]]:
    return {one["key"]: _values(one) for one in controls if one["kind"] != "side" and not one.get("is_param")}


def _settings(apart: Sequence[Control]) -> Iterator[dict[str, Any]]:
    return (dict(zip(_axes(apart), values, strict=True)) for values in product(*_axes(apart).values()))


def _with(rules: Rules, settings: Mapping[str, Any]) -> Rules:
    return rules.tweak({key: value for key, value in settings.items() if value is not None})


def _spaces(rules: Rules, shared: Sequence[Control], apart: Sequence[Control]) -> Iterator[Space]:
    """The levers alone; those and the fighters' numbers; and all that with the head counts."""
    for settings in _settings(apart):
        own = _with(rules, settings)
        numbers = [one for one in shared if one["kind"] != "side" and one["key"] not in own.matchup.counting]
        levers = [one for one in numbers if one["kind"] == "pick" or one.get("is_param")]
        for moving in {len(some): some for some in (levers, numbers, shared)[-1 if apart else 0 :]}.values():
            cell, inputs = _cell(own, moving)
            yield {
                "fixed": settings,
                "inputs": inputs,
                "widths": packed_plan(cell.rules, cell.spans),
                "measures": [(one.name, one.low, one.high, one.is_share) for one in measures_of(cell)],
                "has_verdict": own.turn.rounds is None,
                "sides": words.sides(own),
                "head_counts": _head_counts(cell),
            }


def _cell(rules: Rules, moving: Sequence[Control]) -> tuple[Cell, dict[str, Any]]:
    """The rules with a param for all that moves; and for each control, its param or those of its head counts."""
    inputs, changes, spans = dict[str, Any](), dict[str, Any](), dict[str, tuple[int, int]]()
    variants = Variants(rules, _axes(moving))
    for control in moving:
        key = control["key"]
        if control["kind"] == "side":
            inputs[key], changes[key] = {"heads": []}, []
            for place, (entry, high) in enumerate(zip(control["value"], control["highs"], strict=True)):
                ((kind, count),), param = entry.items(), high and f"_{key[-1]}_heads_{place}"
                inputs[key]["heads"].append(param)
                changes[key].append({kind: param or count})
                if param:
                    changes[f"params.{param}"], spans[param] = count, (0, high)
        elif control.get("is_param"):
            inputs[key], spans[key] = {"param": key}, tuple(control["range"])
        elif stand_in := variants.stand_ins.get(key):
            picks = list(zip(_values(control), stand_in.values, strict=True)) if control["kind"] == "pick" else None
            inputs[key] = {"param": stand_in.param, "picks": picks}
            spans[stand_in.param] = min(stand_in.values), max(stand_in.values)
        else:
            raise RuleError("this can't share a program", key)
    return Cell(variants.at({}).tweak(changes), {}, tuple(spans.items())), inputs


def _head_counts(cell: Cell) -> list[list[Any]]:
    """For each side and wave, each entry's params and its count at each setting of them, so that a page can add up."""
    rules, spans = cell.rules, dict(cell.spans)

    def table(count: Formula | None) -> tuple[list[str], dict[str, int]]:
        names = sorted(mentions(count, rules.define) & spans.keys()) if count else []
        found = {}
        for values in product(*(range(spans[name][0], spans[name][1] + 1) for name in names)):
            params = {**rules.params, **dict(zip(names, values, strict=True))}
            found[",".join(map(str, values))] = head_count(count, params, rules.define) if count else 1
        return names, found

    return [[table(count) for _, count in side] for side in rules.matchup.groups]
