"""A side as a list of head counts, and how a count becomes a param so that one program serves all its values."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from trepsim.rules.keys import Key, dotted
from trepsim.rules.rules import Rules


class HeadCount(NamedTuple):
    kind: str
    number: int | str  # or a formula


def head_counts(side: Any) -> list[HeadCount]:
    """From a side as a rule file has it. The front end's `headCounts` gives the same list."""
    counts: list[HeadCount] = []
    for entry, run in groupby(side if isinstance(side, list) else [side]):
        times = len(list(run))
        if isinstance(entry, dict):
            counts += [HeadCount(*pair) for pair in entry.items()] * times
        elif counts and counts[-1].kind == entry and isinstance(counts[-1].number, int):
            counts[-1] = HeadCount(entry, counts[-1].number + times)
        else:
            counts.append(HeadCount(entry, times))
    return counts


def as_side(counts: Iterable[HeadCount]) -> list[dict[str, int | str]]:
    return [{kind: number} for kind, number in counts]


def counting_param(side: Key, place: int) -> str:
    return f"_{side[-1]}_heads_{place}"


def counts_as_params(rules: Rules, side: Key, counts: Sequence[HeadCount], places: Iterable[int]) -> dict[str, Any]:
    """The changes that give a param to each of some of a side's head counts. The side keeps its name."""
    about = rules.about.get(str(side))
    changes: dict[str, Any] = {dotted("about", str(side), "label"): about.label} if about else {}
    counts = list(counts)
    for place in places:
        param = counting_param(side, place)
        changes[dotted("params", param)] = counts[place].number
        counts[place] = HeadCount(counts[place].kind, param)
    return changes | {str(side): as_side(counts)}
