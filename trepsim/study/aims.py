"""What tuning is for: figures to reach, and figures to raise or lower."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from trepsim import limits
from trepsim.engine.totals import measures_of
from trepsim.errors import TrepsimError, unknown
from trepsim.study.answer import listing
from trepsim.study.grid import Grid
from trepsim.study.simulate import Result
from trepsim.study.statistics import Columns, Numbers
from trepsim.study.values import real

SHARE_WITHIN = 0.025  # how near a share has to be, unless the caller says or the aim is a small one
SMALL_SHARE_WITHIN = 0.25  # of the aim's distance from 0% or 100%
END_WITHIN = 0.001  # for an aim of just 0% or 100%
MEAN_WITHIN = 0.1  # of the aim, or of 1 if the aim is 0
MARGIN = 0.9  # of a band. Further out, a setting's interval would poke over the edge
OFF_TARGET, STALLING = 1e4, 1e12  # misses that nothing else makes up for


class Band(NamedTuple):
    aim: float
    room: float  # how far off it may be


@dataclass(frozen=True)
class Target:
    bands: Mapping[str, Band]
    wishes: Mapping[str, int]  # 1 for the most of a figure, and -1 for the least
    shares: frozenset[str]

    def names(self) -> list[str]:
        return list({**self.bands, **self.wishes})

    def miss(self, columns: Columns) -> Any:
        """How bad each cell is. Rules that stall come last, and before them those that are off target."""
        stalls = STALLING * (columns["verdict"] == "stalls")
        offs = np.array([abs(columns[name] - aim) / room for name, (aim, room) in self.bands.items()] or [0 * stalls])
        distance = np.sqrt((offs**2).sum(axis=0))
        if not self.wishes:
            return stalls + distance
        gain = sum(sign * self._on_one_scale(name, columns[name]) for name, sign in self.wishes.items())
        return stalls + np.where(offs.max(axis=0) > MARGIN, OFF_TARGET * (1 + distance), -gain)

    def _on_one_scale(self, name: str, values: Numbers) -> Numbers:
        """A tenth more of a mean weighs about as much as 2.5 points of a share. Near 0 a mean counts by its size."""
        return values / 0.025 if name in self.shares else np.arcsinh(10 * values) / MEAN_WITHIN

    def is_reached(self, result: Result) -> bool:
        ends = [(result[name + end], *band) for name, band in self.bands.items() for end in ("_low", "_high")]
        return result.verdict != "stalls" and all(abs(end - aim) <= room for end, aim, room in ends)

    def in_words(self, winner: str) -> tuple[str, str]:
        """The bands, and the wishes."""
        bands = []
        for name, (aim, room) in self.bands.items():
            size = f"{100 * aim:g}% ± {100 * room:g} points" if name in self.shares else f"{aim:g} ± {room:g}"
            bands.append(
                {"win_a": f"{winner} winning {size}", "mean_rounds": f"{size} rounds"}.get(name, f"{name} at {size}")
            )
        wishes = [f"the {'most' if sign > 0 else 'least'} {name}" for name, sign in self.wishes.items()]
        return listing(bands) if bands else "", listing(wishes) if wishes else ""


def target_of(
    grid: Grid, win_a: Any, rounds: Any, aim: Mapping[str, Any], most: Sequence[str], least: Sequence[str], within: Any
) -> Target:
    if not isinstance(aim, Mapping):
        raise TrepsimError('give aims as {"figure": value}')
    corners = grid.cells(np.array([[0] * len(grid.shape), [size - 1 for size in grid.shape]]))
    measures = [
        one for cell in (corners if grid.listed is None else grid.cells(grid.listed[:1])) for one in measures_of(cell)
    ]
    known = dict.fromkeys(["win_a", *(one.name for one in measures)])
    percentages = {name for name, value in aim.items() if str(value).endswith("%")}
    means = {one.name for one in measures if not (one.is_zero_or_one if one.name in percentages else one.is_share)}
    shares = frozenset(known) - means
    most, least = ([names] if isinstance(names, str) else list(names) for names in (most, least))
    win_a = 0.5 if win_a is None and not (aim or most or least) else win_a
    aims = [*((n, v) for n, v in (("win_a", win_a), ("mean_rounds", rounds)) if v is not None), *aim.items()]
    for names in ([name for name, _ in aims], most + least):
        for name in names:
            if name == "win_b" and name not in known:
                raise TrepsimError("aim at side a's wins instead: without draws, win_b=30% is win_a=70%")
            if name not in known:
                raise TrepsimError(unknown("figure", str(name), known))
            if names.count(name) > 1:
                raise TrepsimError(f"{name} is given twice")
    room = None if within is None else real("within", within, 0.01, 50) / 100
    bands = {name: _share(name, value, room) if name in shares else _mean(name, value) for name, value in aims}
    return Target(bands, dict.fromkeys(most, 1) | dict.fromkeys(least, -1), shares)


def _share(name: str, value: Any, room: float | None) -> Band:
    if isinstance(value, str) and value.endswith("%"):
        aim = real(f"the target for {name}, in percent,", value[:-1], 0, 100) / 100
    else:
        example = "--win 70%" if name == "win_a" else "70%"
        aim = real(f"the target for {name}, a share such as 0.7 or {example},", value, 0, 1)
    usual = min(SHARE_WITHIN, SMALL_SHARE_WITHIN * min(aim, 1 - aim))
    return Band(aim, room or usual or END_WITHIN)


def _mean(name: str, value: Any) -> Band:
    if str(value).endswith("%"):
        raise TrepsimError(f"{name} can be other than 0 or 1, so it is a mean. Leave out the %")
    low, high = (1, limits.ROUNDS) if name == "mean_rounds" else (-limits.VALUE, limits.VALUE)
    aim = real("rounds" if name == "mean_rounds" else f"the target for {name}", value, low, high)
    return Band(aim, MEAN_WITHIN * (abs(aim) or 1))
