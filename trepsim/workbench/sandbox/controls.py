"""Which of the form's controls can be moved in a sandbox. The rest are there to be read.

Each must do just what `--set` would, so no two may overlap.
"""

from collections.abc import Iterator, Mapping, Sequence

from trepsim import limits
from trepsim.formulas.dependencies import has_dice
from trepsim.rules.keys import Key, dotted
from trepsim.rules.rules import Rules
from trepsim.words.keys import setting
from trepsim.words.sentences import listing
from trepsim.workbench.form import Control, Section, as_text, controls_in, option
from trepsim.workbench.head_counts import as_side, head_counts

FEW = 4  # a side that is smaller than this can grow to it. Otherwise a head count can double
ONLY_TO_READ = ("Weapons", "Formulas")
ABOUT_FORMULAS = (
    "This page can't change a formula. To change one, press Download as a variant, "
    "and edit that file or open it in trepsim's lab."
)


def movable_controls(rules: Rules, sections: Sequence[Section]) -> list[Control]:
    """The params, the sides, the menus, and the plain numbers of those who fight."""
    offered = [one for one in controls_in(sections) if _is_offered(one) and not _would_move_dice(rules, one)]
    paths = {control["path"] for control in offered}
    menus = [control["path"] for control in offered if control["kind"] == "pick"]
    movable = []
    for control in offered:
        is_inherited = not paths.isdisjoint(_sources(rules, control["path"]))
        if control["kind"] == "pick":
            movable.append(_menu(rules, control, is_inherited))
        elif not is_inherited and not any(control["path"].is_under(menu) for menu in menus):
            movable.append(_side(control) if control["kind"] == "side" else control)
    return movable


def shown_sections(
    rules: Rules, sections: Sequence[Section], live: Sequence[Control], idle: Sequence[Control]
) -> list[Section]:
    """With the `live` controls in their places. The `idle` ones are left out, since they can change no fight."""
    by_path = {control["path"]: control for control in live}
    left_out = {control["path"] for control in idle}

    def shown(control: Control) -> Control | None:
        path = control["path"]
        if path in by_path and by_path[path]["kind"] == control["kind"]:
            return by_path[path]
        if path in left_out or control.get("is_idle") or any(path.is_under(other) for other in by_path):
            return None
        return _to_be_read(rules, control, by_path)

    filled = [section | {"controls": list(filter(None, map(shown, section["controls"])))} for section in sections]
    movable = [section for section in filled if section["controls"] and section["group"] not in ONLY_TO_READ]
    return movable + [_as_one(group, filled) for group in ONLY_TO_READ]


def _as_one(group: str, sections: Sequence[Section]) -> Section:
    """A group's sections fold into one, so that on a phone they don't push the answer out of reach."""
    own = [section for section in sections if section["group"] == group]
    rows = [one | {"label": f"{section['title']}: {one['label']}"} for section in own for one in section["controls"]]
    return {"title": group, "group": "The rules", "is_open": False, "controls": rows, "note": ABOUT_FORMULAS}


def _is_offered(control: Control) -> bool:
    if control["kind"] in ("pick", "side"):
        return True
    return "range" in control and control["path"][0] in ("params", "fighters") and not control.get("is_idle")


def _would_move_dice(rules: Rules, control: Control) -> bool:
    """The dice that a trait adds to a field are drawn by where that field is written.

    A slider would write it on the fighter, and so give other dice than `trepsim fight` has, even if it never moved.
    """
    match control["kind"], control["path"]:
        case "number", ["fighters", kind, name] if name not in rules.fighters[kind].numbers:
            return has_dice(rules.numbers_of(rules.fighters[kind])[name], rules.define)
    return False


def _to_be_read(rules: Rules, control: Control, live: Mapping[Key, Control]) -> Control | None:
    path = control["path"]
    followed = next((live[source] for source in _sources(rules, path) if source in live), None)
    if followed:
        return as_text(control, f"follows “{followed['title']}”")
    match control["kind"]:
        case "list":
            labels = [rules.label(control["table"], name) for name in control["value"]]
            return as_text(control, listing(labels)) if labels else None
        case "number" if path[0] == "fighters" and path[-1] == "target":
            return as_text(control | {"label": "Targets"}, str(setting(rules, str(path), control["value"])))
        case "number":
            return as_text(control, str(control["value"]), is_formula=True)
        case "pick" | "side":
            return as_text(control, option(rules, path, control["value"])["label"])
    return control


def _sources(rules: Rules, path: Key) -> Iterator[Key]:
    """The keys that a fighter's key takes its value from, where it has none of its own."""
    if len(path) != 3 or path[0] != "fighters" or path[1] not in rules.fighters:
        return
    _, kind, name = path
    while rules.written(dotted("fighters", kind, name)) is None:
        model = rules.fighters[kind].like
        if model is None:
            yield Key.of("turn", "target") if name == "target" else Key.of("fields", name)
            return
        kind = model
        yield Key.of("fighters", kind, name)


def _menu(rules: Rules, control: Control, is_inherited: bool) -> Control:
    """A value of None leaves the key unset, which costs programs of its own. So avoid it where that is the same."""
    path = control["path"]
    values = [one["value"] for one in control["options"] if one["value"] is not None]
    usual = rules.turn.target
    is_tactic = path[0] == "fighters" and path[2:] == ("target",)
    if is_inherited:
        value = None
    elif control["value"] is None and is_tactic and not has_dice(usual, rules.define):
        value = usual.text
    else:
        return control
    values = values if value in values else [value, *values]
    return control | {"value": value, "options": [option(rules, path, one) for one in values]}


def _side(control: Control) -> Control:
    """With how high each head count may go. One that is a formula has no slider."""
    counts = head_counts(control["value"])
    size = sum(number if isinstance(number, int) else FEW for _, number in counts)
    growth = max(0, FEW - size) // len(counts)
    highs = [
        min(limits.SIDE, max(1, 2 * number, number + growth)) if isinstance(number, int) else None
        for _, number in counts
    ]
    return control | {"value": as_side(counts), "highs": highs}
