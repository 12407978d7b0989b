"""The programs behind a sandbox's controls. A space is some settings that share their programs.

A program is slower the more that may move in it, so a page has a few spaces, and uses the first that will do.
Each has the settings that are `fixed` in it, and the `inputs` through which the other controls reach its params.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import islice, product
from typing import Any, NamedTuple

from trepsim.engine.browser import packed_plan
from trepsim.engine.cells import Cell
from trepsim.engine.plan import PLAIN, Plan
from trepsim.engine.totals import measures_of
from trepsim.errors import RuleError
from trepsim.estimates.nobody import measures_of_kinds
from trepsim.formulas.dependencies import mentions
from trepsim.formulas.parse import Formula
from trepsim.rules.rules import Rules
from trepsim.rules.schema import About
from trepsim.rules.shorthand import head_count
from trepsim.search.variants import Variants
from trepsim.words.sides import BY_PLACE, side_name, sides
from trepsim.workbench.form import Control
from trepsim.workbench.head_counts import counting_param, counts_as_params, head_counts

Space = dict[str, Any]
MOST_APART = 12  # settings of those menus that no param can stand in for


class Compiled(NamedTuple):
    spaces: list[Space]
    live: list[Control]  # the controls that the spaces serve
    idle: list[Control]  # those that no program turned out to read


class Sharing(NamedTuple):
    shared: list[Control]  # that one program can serve
    apart: list[Control]  # whose every setting needs programs of its own


def compiled_for(rules: Rules, controls: Sequence[Control], is_brief: bool) -> Compiled:
    """A control is shortened, or left out, if the rules can't be compiled over it, as when a divisor could be 0.

    If it `is_brief`, there is just the space in which everything moves.
    """
    try:
        sharing = _sharing(rules, controls)
        spaces = list(_spaces(rules, sharing, is_brief))
    except RuleError:
        sharing = _sharing(rules, _with_those_that_compile(rules, [], controls))
        spaces = list(_spaces(rules, sharing, is_brief))
    read = _params_read(spaces) | rules.matchup.counting
    inputs = spaces[-1]["inputs"]
    idle = [one for one in sharing.shared if one["kind"] == "number" and inputs[one["key"]]["param"] not in read]
    for space, control in product(spaces, idle):
        space["inputs"].pop(control["key"], None)
    return Compiled(spaces, [one for one in (*sharing.shared, *sharing.apart) if one not in idle], idle)


def described_measures(cell: Cell) -> list[dict[str, Any]]:
    """One that adds up some `kinds` of fighter has no value when none of those fights."""
    kinds = measures_of_kinds(cell.rules)
    return [asdict(measure) | {"kinds": sorted(kinds.get(measure.name, ()))} for measure in measures_of(cell)]


def _params_read(spaces: Sequence[Space]) -> set[str]:
    programs = [program for space in spaces for width in space["widths"] for program in width]
    return {name for program in programs for name in program["params"]}


def _with_those_that_compile(rules: Rules, kept: list[Control], more: Sequence[Control]) -> list[Control]:
    """Few controls are at fault, so this finds them by halving."""
    if not more or _compiles(rules, [*kept, *more]):
        return [*kept, *more]
    if len(more) == 1:
        fitting = (one for one in _ever_shorter(more[0]) if _compiles(rules, [*kept, one]))
        return [*kept, *islice(fitting, 1)]
    half = len(more) // 2
    kept = _with_those_that_compile(rules, kept, more[:half])
    return _with_those_that_compile(rules, kept, more[half:])


def _ever_shorter(control: Control) -> Iterator[Control]:
    if "range" not in control:
        return
    value = control["value"]
    low, high = control["range"]
    for start, end in dict.fromkeys([(min(1, value), high), (value, high), (low, value)]):
        if low <= start < end and (start, end) != (low, high):
            yield control | {"range": [start, end]}


def _compiles(rules: Rules, controls: Sequence[Control]) -> bool:
    try:
        shared, apart = _sharing(rules, controls)
        for settings in _settings(apart):
            cell, _ = _cell(_with(rules, settings), shared)
            Plan(cell.rules, cell.spans, PLAIN)
    except RuleError:
        return False
    return True


def _values(control: Control) -> list[Any]:
    """Its own first. For a slider, just that and its ends."""
    others = control.get("range") or [option["value"] for option in control["options"]]
    return [control["value"], *(value for value in others if value != control["value"])]


def _is_param(control: Control) -> bool:
    return control["path"].param is not None


def _axes(controls: Sequence[Control]) -> dict[str, list[Any]]:
    """Of those that need a param to stand in for them."""
    return {str(one["path"]): _values(one) for one in controls if one["kind"] != "side" and not _is_param(one)}


def _sharing(rules: Rules, controls: Sequence[Control]) -> Sharing:
    """Menus that would need too many programs of their own are left out."""
    sharing = Sharing([], [])
    stand_ins = Variants(rules, _axes([one for one in controls if one["value"] is not None])).stand_ins
    for control in controls:
        if _is_param(control) or control["kind"] == "side" or str(control["path"]) in stand_ins:
            sharing.shared.append(control)
        elif control["kind"] == "pick":
            combinations = math.prod(len(_values(one)) for one in (*sharing.apart, control))
            if combinations <= MOST_APART:
                sharing.apart.append(control)
    return sharing


def _settings(apart: Sequence[Control]) -> Iterator[list[Control]]:
    """The same controls, at every combination of their values."""
    for values in product(*map(_values, apart)):
        yield [control | {"value": value} for control, value in zip(apart, values, strict=True)]


def _with(rules: Rules, settings: Sequence[Control]) -> Rules:
    return rules.tweak({str(one["path"]): one["value"] for one in settings if one["value"] is not None})


def _spaces(rules: Rules, sharing: Sharing, is_brief: bool) -> Iterator[Space]:
    """The params and menus alone; those and the fighters' numbers; and all that with the head counts."""
    for settings in _settings(sharing.apart):
        own = _with(rules, settings)
        everything = sharing.shared
        numbers = [one for one in everything if one["kind"] != "side" and one["path"].param not in own.matchup.counting]
        levers = [one for one in numbers if one["kind"] == "pick" or _is_param(one)]
        sizes = [everything] if is_brief or settings else [levers, numbers, everything]
        for place, moving in enumerate(sizes):
            if moving not in sizes[place + 1 :]:
                yield _space(own, settings, moving)


def _space(rules: Rules, settings: Sequence[Control], moving: Sequence[Control]) -> Space:
    cell, inputs = _cell(rules, moving)
    fixed = {one["key"]: one["value"] for one in settings}
    return {
        "fixed": fixed,
        "inputs": inputs,
        "widths": packed_plan(cell.rules, cell.spans),
        "measures": described_measures(cell),
        "has_verdict": rules.turn.rounds is None,
        "sides": sides(rules),
        "recounted_sides": [_recounted_name(rules, letter, settings) for letter in "ab"],
        "head_counts": [[_count_table(cell, *group) for group in side] for side in cell.rules.matchup.groups],
    }


def _recounted_name(rules: Rules, letter: str, settings: Sequence[Control]) -> str:
    """What a side is called once its head counts change. A name such as `4 × goblin` would no longer be true."""
    key = f"matchup.{letter}"
    keeps_name = rules.about.get(key, About()).label or any(str(one["path"]) == key for one in settings)
    return side_name(rules, letter) if keeps_name else BY_PLACE[letter]


def _cell(rules: Rules, moving: Sequence[Control]) -> tuple[Cell, dict[str, Any]]:
    """The rules with a param for all that moves; and for each control, its param or those of its head counts."""
    inputs: dict[str, Any] = {}
    changes: dict[str, Any] = {}
    spans: dict[str, tuple[int, int]] = {}
    variants = Variants(rules, _axes(moving))
    for control in moving:
        key = control["key"]
        path = control["path"]
        stand_in = variants.stand_ins.get(str(path))
        if control["kind"] == "side":
            highs = {place: high for place, high in enumerate(control["highs"]) if high}
            changes |= counts_as_params(rules, path, head_counts(control["value"]), highs)
            spans |= {counting_param(path, place): (0, high) for place, high in highs.items()}
            inputs[key] = {"heads": {place: counting_param(path, place) for place in highs}}
        elif path.param:
            spans[path.param] = tuple(control["range"])
            inputs[key] = {"param": path.param}
        elif stand_in:
            spans[stand_in.param] = min(stand_in.values), max(stand_in.values)
            inputs[key] = {"param": stand_in.param}
            if control["kind"] == "pick":
                pairs = zip(_values(control), stand_in.values, strict=True)
                inputs[key]["picks"] = [{"value": value, "number": number} for value, number in pairs]
        else:
            raise RuleError("this can't share a program", key)
    return Cell(variants.at({}).tweak(changes), {}, tuple(spans.items())), inputs


def _count_table(cell: Cell, kind: str, count: Formula | None) -> dict[str, Any]:
    """A head count at each setting of the params that it `names`, since a page can't work out a formula."""
    rules = cell.rules
    spans = dict(cell.spans)
    names = sorted(mentions(count, rules.define) & spans.keys()) if count else []
    counts = {}
    for values in product(*(range(spans[name][0], spans[name][1] + 1) for name in names)):
        params = {**rules.params, **dict(zip(names, values, strict=True))}
        counts[",".join(map(str, values))] = head_count(count, params, rules.define) if count else 1
    return {"kind": kind, "names": names, "counts": counts}
