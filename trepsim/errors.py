"""The errors that bad input raises."""

from collections.abc import Iterable
from difflib import get_close_matches


class TrepsimError(ValueError):
    """Bad input. The message names the cause, in words meant for a designer."""


class RuleError(TrepsimError):
    """A fault in a rule file or a formula, with as much of its whereabouts as is known."""

    def __init__(self, problem: str, key: str = "", formula: str = "", column: int = 0, file: str = ""):
        super().__init__(problem)
        self.problem, self.key, self.formula, self.column, self.file = problem, key, formula, column, file

    def __str__(self) -> str:
        message = ": ".join(filter(None, [self.file, self.key, self.problem]))
        if not self.formula:
            return message
        start = max(0, self.column - 60)
        return f"{message}\n    {self.formula[start : start + 100]}\n    {' ' * (self.column - start)}^"


def nearest(name: str, known: Iterable[str], likeness: float = 0.6) -> str | None:
    by_lower_case = {option.lower(): option for option in known}
    matches = get_close_matches(name.lower()[:100], by_lower_case, n=1, cutoff=likeness)
    return by_lower_case[matches[0]] if matches else None


def unknown(kind: str, name: str, known: Iterable[str]) -> str:
    """Say that there is no such name, and suggest the nearest one or list them."""
    options = list(dict.fromkeys(known))
    if match := nearest(name, options):
        return f"unknown {kind} '{name}'. Did you mean '{match}'?"
    choices = ", ".join(options[:20]) + (", …" if len(options) > 20 else "")
    return f"unknown {kind} '{name}'." + (f" The choices are: {choices}." if options else "")
