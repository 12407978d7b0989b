"""The parts of a rating, as plain records."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Cost:
    """What a fighter costs, or what a trait adds. Where it can only be bounded, `cost` is None."""

    name: str
    kind: str  # fighter or trait
    cost: float | None
    cost_low: float
    cost_high: float
    listed: float | None = None
    should_be: float | None = None  # the cost, in the listed prices' units
    is_harmless: bool = False  # whether it never hurt anyone by itself


@dataclass(frozen=True)
class Mispriced:
    """A listed price that is clearly not the cost."""

    name: str
    kind: str  # fighter or trait
    listed: float
    should_be: float | None
    should_be_low: float
    should_be_high: float
    value_for_money: float  # a fighter's cost over its listed price, so a bargain is above 1


@dataclass(frozen=True)
class Pair:
    """What two traits add to a fighter's cost together."""

    traits: tuple[str, str]
    together: float
    apart: float  # the sum of their prices
    extra: float
    extra_low: float
    extra_high: float
    is_clear: bool  # even allowing for how many pairs were looked at


@dataclass(frozen=True)
class Encounter:
    """A group that was fought, beside what its total predicts."""

    a: Mapping[str, int]  # empty for the file's own side a
    b: Mapping[str, int]
    total_a: float
    total: float  # of side b
    listed: float | None  # side b's listed total
    predicted: float
    simulated: float
    simulated_low: float
    simulated_high: float

    @property
    def miss(self) -> float:
        return abs(self.simulated - self.predicted)


@dataclass(frozen=True)
class Abuse:
    """The strongest group that the listed prices allow for a budget, beside a typical one."""

    budget: float
    most: int  # fighters in a group
    strongest: Encounter
    typical: Encounter
