"""What tuning is for, as its caller gives it: figures to reach, and figures to raise or lower."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from trepsim import limits
from trepsim.arguments.values import real
from trepsim.engine.totals import Measure
from trepsim.errors import TrepsimError, unknown
from trepsim.estimates.difficulty import difficulty_of
from trepsim.rules.difficulty import bands_in
from trepsim.rules.rules import Rules

SHARE_WITHIN = 0.025  # how near a share has to be, unless the caller says or the aim is a small one
SMALL_SHARE_WITHIN = 0.25  # of the aim's distance from 0% or 100%
END_WITHIN = 0.001  # for an aim of just 0% or 100%
MEAN_WITHIN = 0.1  # of the aim, or of 1 if the aim is 0
MOST = 1
LEAST = -1


class Aim(NamedTuple):
    value: float
    room: float  # how far off it may be


@dataclass(frozen=True)
class Target:
    aims: Mapping[str, Aim]
    wishes: Mapping[str, int]  # MOST or LEAST of each figure
    shares: frozenset[str]  # the figures that are shares of fights, and not means
    bands: Sequence[str] = ()  # the difficulty to reach: any of some neighbouring bands, hardest first

    def names(self) -> list[str]:
        return list({**self.aims, **self.wishes})

    def is_reached(self, result: Any) -> bool:
        """Whether a result's intervals lie wholly within reach of every aim."""
        is_within = (
            abs(result[name + end] - aim.value) <= aim.room
            for name, aim in self.aims.items()
            for end in ("_low", "_high")
        )
        if self.bands:
            found = difficulty_of(result.rules, result)
            if not {found.band, *found.perhaps} <= set(self.bands):
                return False
        return result["verdict"] != "stalls" and all(is_within)


def target_of(
    rules: Rules,
    measures: Sequence[Measure],
    *,
    win_a: Any,
    rounds: Any,
    aim: Mapping[str, Any],
    most: Sequence[str],
    least: Sequence[str],
    within: Any,
) -> Target:
    """Check the arguments of `tune`. `measures` has the game's, as they are at some of the settings to be tried."""
    if not isinstance(aim, Mapping):
        raise TrepsimError('give aims as {"figure": value}')
    most = [most] if isinstance(most, str) else list(most)
    least = [least] if isinstance(least, str) else list(least)
    bands: list[str] = []
    if "difficulty" in aim and "difficulty" not in rules.measures:
        bands = bands_in(rules, str(aim["difficulty"]))
        aim = {name: value for name, value in aim.items() if name != "difficulty"}
    if win_a is None and not (aim or bands or most or least):
        win_a = 0.5
    shorthand = {name: value for name, value in {"win_a": win_a, "mean_rounds": rounds}.items() if value is not None}

    known = list(dict.fromkeys(["win_a", *(measure.name for measure in measures)]))
    _check_names([*shorthand, *aim], known)
    _check_names([*most, *least], known)

    percentages = {name for name, value in aim.items() if str(value).endswith("%")}
    shares = set(known)
    for measure in measures:
        if not (measure.is_zero_or_one if measure.name in percentages else measure.is_share):
            shares.discard(measure.name)
    room = None if within is None else real("within", within, 0.01, 50) / 100
    given = {**shorthand, **aim}
    aims = {name: _share(name, value, room) if name in shares else _mean(name, value) for name, value in given.items()}
    return Target(aims, dict.fromkeys(most, MOST) | dict.fromkeys(least, LEAST), frozenset(shares), bands)


def _check_names(names: Sequence[str], known: Sequence[str]) -> None:
    for name in names:
        if name == "win_b" and name not in known:
            raise TrepsimError("aim at side a's wins instead: without draws, win_b=30% is win_a=70%")
        if name not in known:
            raise TrepsimError(unknown("figure", str(name), known))
        if names.count(name) > 1:
            raise TrepsimError(f"{name} is given twice")


def _share(name: str, value: Any, room: float | None) -> Aim:
    if isinstance(value, str) and value.endswith("%"):
        share = real(f"the target for {name}, in percent,", value[:-1], 0, 100) / 100
    else:
        example = "--win 70%" if name == "win_a" else "70%"
        share = real(f"the target for {name}, a share such as 0.7 or {example},", value, 0, 1)
    usual = min(SHARE_WITHIN, SMALL_SHARE_WITHIN * min(share, 1 - share))
    return Aim(share, room or usual or END_WITHIN)


def _mean(name: str, value: Any) -> Aim:
    if str(value).endswith("%"):
        raise TrepsimError(f"{name} can be other than 0 or 1, so it is a mean. Leave out the %")
    if name == "mean_rounds":
        mean = real("rounds", value, 1, limits.ROUNDS)
    else:
        mean = real(f"the target for {name}", value, -limits.VALUE, limits.VALUE)
    return Aim(mean, MEAN_WITHIN * (abs(mean) or 1))
