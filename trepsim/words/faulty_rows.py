"""Who is missing from an answer about all the fighters, and how to find out why."""

import shlex
from collections.abc import Sequence

from trepsim.words.sentences import roll_call


def faulty_rows_of(names: Sequence[str]) -> list[str]:
    if not names:
        return []
    setting = shlex.quote(f"matchup.b={names[0]}")
    how = f"To list the faults, run `trepsim fight` with --set {setting}"
    return [f"Left out for a fault in a table's row: {roll_call(names)}. {how}."]
