"""A designer's promises, such as "a wins 45% to 55%"."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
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
HAIR = 1e-6
NUMBER = r"(-?\d{1,9}(?:\.\d+)?)"
SPAN = rf"(?:(under|at most|over|at least) |{NUMBER}(?: ?%)? to ){NUMBER}"


@dataclass(frozen=True)
class Promise:
    text: str
    figure: str
    unit: str
    low: float
    high: float
    is_of_measure: bool = False  # one of the file's own

    @classmethod
    def read(cls, written: object) -> Promise:
        text = " ".join(str(written).split())
        for subject, (figure, unit) in SUBJECTS.items():
            ending = f" ?{unit.strip()}{'?' * unit.endswith('s')}"
            if found := re.fullmatch(rf"{subject} {SPAN}{ending}\.?", text, re.IGNORECASE):
                return cls(text, figure, unit, *_range(text, found.groups(), unit, least=0))
        found = re.fullmatch(rf"(?!draws )(\w+) (?:is|are) {SPAN} ?(%?)\.?", text, re.IGNORECASE)
        if found and (found[5] or "%" not in text):
            name, unit = found[1], found[5]
            return cls(text, name, unit, *_range(text, found.groups()[1:4], unit, 0 if unit else -math.inf), True)
        forms = ", ".join(f"'{subject} …{unit}'" for subject, (_, unit) in SUBJECTS.items())
        forms += " or 'MEASURE is …'"
        raise RuleError(f"can't read '{text:.80}'. A promise is {forms}, with 'N to N', 'under N' or 'over N'")


def _range(text: str, span: Sequence[str], unit: str, least: float) -> tuple[float, float]:
    word, first, last = (span[0] or "").lower(), span[1], float(span[2])
    low = float(first) if first else last if word in ("over", "at least") else -math.inf
    high = math.inf if word in ("over", "at least") else last
    if word in ("under", "over"):  # which leave the number itself out, also for an exact result
        low, high = low + HAIR, high - HAIR
    if max(low, least) > high or (unit == "%" and max(low, last) > 100):
        raise RuleError(f"no result can keep the promise '{text}'")
    return low, high
