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
HAIR = 1e-6
NUMBER = r"(\d{1,9}(?:\.\d+)?)"


@dataclass(frozen=True)
class Promise:
    text: str
    figure: str
    unit: str
    low: float
    high: float

    @classmethod
    def read(cls, written: object) -> Promise:
        text = " ".join(str(written).split())
        for subject, (figure, unit) in SUBJECTS.items():
            ending = f" ?{unit.strip()}{'?' * unit.endswith('s')}"
            span = rf"(?:(under|at most|over|at least) |{NUMBER}(?: ?%)? to ){NUMBER}"
            if found := re.fullmatch(rf"{subject} {span}{ending}\.?", text, re.IGNORECASE):
                word, first, last = (found[1] or "").lower(), found[2], float(found[3])
                low = float(first) if first else last if word in ("over", "at least") else -math.inf
                high = math.inf if word in ("over", "at least") else last
                if word in ("under", "over"):  # which leave the number itself out, also for an exact result
                    low, high = low + HAIR, high - HAIR
                if max(low, 0) > high or (unit == "%" and low > 100) or (unit == "%" and last > 100):
                    raise RuleError(f"no result can keep the promise '{text}'")
                return cls(text, figure, unit, low, high)
        forms = ", ".join(f"'{subject} …{unit}'" for subject, (_, unit) in SUBJECTS.items())
        raise RuleError(f"can't read '{text:.80}'. A promise is {forms}, with 'N to N', 'under N' or 'over N'")
