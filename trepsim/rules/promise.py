"""A designer's promises, such as "a wins 45% to 55%"."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass

from trepsim.errors import RuleError

# How a promise begins, the result that it is about, and the unit that ends it.
SUBJECTS = {
    "a wins": ("wins_a", "%"),
    "b wins": ("wins_b", "%"),
    "draws are": ("draws", "%"),
    "unresolved fights are": ("unresolved", "%"),
    "fights last": ("mean_rounds", " rounds"),
    "fights have": ("mean_pauses", " pauses"),
}
HAIR = 1e-6  # by which `under` and `over` leave the number itself out, also for an exact result
NUMBER = r"-?\d{1,9}(?:\.\d+)?"
SPAN = rf"(?:(?P<word>under|at most|over|at least) |(?P<first>{NUMBER})(?: ?%)? to )(?P<last>{NUMBER})"


@dataclass(frozen=True)
class Promise:
    text: str
    figure: str
    unit: str
    low: float
    high: float
    is_of_measure: bool = False  # one of the file's own
    bands: str = ""  # in a promise about difficulty: a band, or a span such as `easy to hard`

    @classmethod
    def read(cls, written: object) -> Promise:
        if isinstance(written, Promise):  # that a tweak has left as it was
            return written
        text = " ".join(str(written).split())
        for subject, (figure, unit) in SUBJECTS.items():
            ending = unit.strip() + ("?" if unit.endswith("s") else "")  # 1 round, or 2 rounds
            if found := re.fullmatch(rf"{subject} {SPAN} ?{ending}\.?", text, re.IGNORECASE):
                return cls(text, figure, unit, *_range(text, found, unit, least=0))
        found = re.fullmatch(rf"(?!draws )(?P<name>\w+) (?:is|are) {SPAN} ?(?P<unit>%?)\.?", text, re.IGNORECASE)
        if found and (found["unit"] or "%" not in text):
            unit = found["unit"]
            low, high = _range(text, found, unit, least=0 if unit else -math.inf)
            return cls(text, found["name"], unit, low, high, is_of_measure=True)
        if found := re.fullmatch(r"it is (?P<bands>.+?)\.?", text, re.IGNORECASE):
            return cls(text, "difficulty", "", 0, math.inf, bands=found["bands"])  # its figure is a depth in them
        forms = ", ".join(f"'{subject} …{unit}'" for subject, (_, unit) in SUBJECTS.items())
        forms += ", 'it is DIFFICULTY' or 'MEASURE is …'"
        raise RuleError(f"can't read '{text:.80}'. A promise is {forms}, with 'N to N', 'under N' or 'over N'")

    def implies(self, other: Promise) -> bool:
        """Whether every result that keeps this promise keeps the other too."""
        is_alike = self.figure == other.figure and self.unit == other.unit
        return is_alike and other.low <= self.low and self.high <= other.high


def _range(text: str, span: re.Match[str], unit: str, least: float) -> tuple[float, float]:
    """The lowest and the highest figure that keep a promise. No result is below `least`."""
    last = float(span["last"])
    match (span["word"] or "").lower():
        case "under":
            low, high = -math.inf, last - HAIR
        case "at most":
            low, high = -math.inf, last
        case "over":
            low, high = last + HAIR, math.inf
        case "at least":
            low, high = last, math.inf
        case _:
            low, high = float(span["first"]), last
    if max(low, least) > high or (unit == "%" and max(low, last) > 100):
        raise RuleError(f"no result can keep the promise '{text}'")
    return low, high
