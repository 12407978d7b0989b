"""Rules and numbers in a designer's words. Every page calls a thing what these call it."""

from typing import Any

from trepsim.rules.rules import Rules
from trepsim.study import answer
from trepsim.study.answer import counted, listing, signed
from trepsim.study.simulate import Result

__all__ = ["counted", "estimate", "label", "listing", "measure", "percent", "points", "setting", "sides", "signed"]


def sides(*rule_sets: Rules) -> tuple[str, str]:
    """Names for side a and side b. Where the rule sets field different fighters, a name lists them all."""
    first, second = zip(*map(_sides, rule_sets), strict=True)
    return listing(dict.fromkeys(first), "or"), listing(dict.fromkeys(second), "or")


def _sides(rules: Rules) -> tuple[str, str]:
    a, b = _side(rules, "a"), _side(rules, "b")
    return (a, b) if a != b else ("the first side", "the second side")


def _side(rules: Rules, side: str) -> str:
    """Its own name, or else that of its first fighter."""
    if (name := rules.side_name(side)) != f"side {side}":
        return name
    first = rules.label("fighters", getattr(rules.matchup, side)[0])
    return f"the {first}'s side" if first.islower() and not first.startswith("the ") else f"{first}'s side"


def label(rules: Rules, key: str) -> str:
    """What `[about]` calls a param, a field, a measure or a dotted key; or else the key, spelt as words."""
    name = key.removeprefix("params.")
    for place in (name, f"fields.{name}", f"measures.{name}"):
        if place in rules.about and rules.about[place].label and place not in ("matchup.a", "matchup.b"):
            return rules.about[place].label
    match name.split("."):
        case ["matchup", "a" | "b" as side]:
            return "First side" if side == "a" else "Second side"
        case ["fighters" | "weapons" as table, owner, *rest] if rest:
            return f"{rules.label(table, owner)}'s {' '.join(rest)}".replace("_", " ")
        case ["fields" | "define" | "measures", *rest] if rest:
            name = " ".join(rest)
    return name.replace(".", " ").replace("_", " ")


def setting(rules: Rules, key: str, value: Any) -> Any:
    """A key's value as a page shows it: a side as its fighters, and a rule that is switched off as "none"."""
    if key in ("matchup.a", "matchup.b") and value is not None:
        entries = value if isinstance(value, list | tuple) else [value]
        counted_kinds = [pair for entry in entries if isinstance(entry, dict) for pair in entry.items()]
        counts = [f"{count} × {rules.label('fighters', kind)}" for kind, count in counted_kinds]
        return listing([*rules.head_count([entry for entry in entries if isinstance(entry, str)]), *counts])
    if value is None or isinstance(value, bool):
        return "yes" if value else "none"
    return listing(map(str, value)) if isinstance(value, list | tuple) else value


def estimate(found: Any, name: str, scale: float = 1, unit: str = "", sign: str = "") -> Any:
    """NAME with its interval, as text: of a result or a row, or of each row of a DataFrame."""
    if hasattr(found, "columns"):
        return [answer.estimate(row, name, scale, unit, sign) for row in found.to_dict("records")]
    return answer.estimate(found, name, scale, unit, sign)


def percent(found: Any, name: str = "win_a") -> Any:
    """A share, such as `51.7% (51.4% to 52.0%)`."""
    return estimate(found, name, 100, "%")


def points(found: Any, name: str = "win_a") -> Any:
    """A change in a share, such as `+2.1 (+1.8 to +2.4)`."""
    return estimate(found, name, 100, sign="+")


def measure(found: Any, name: str, like: Result) -> Any:
    """One of a game's measures: as a percentage if it is a share in the result `like`, and otherwise as a mean."""
    return percent(found, name) if like.measures[name].is_share else estimate(found, name)
