"""A rating in words."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from trepsim.estimates import statistics
from trepsim.estimates.costs import PAR
from trepsim.estimates.measures import Estimate
from trepsim.questions.rate.findings import Cost, Encounter, Mispriced
from trepsim.words.faulty_rows import faulty_rows_of
from trepsim.words.numbers import counted, plain, with_interval
from trepsim.words.sentences import listing, quoted, roll_call, sentence
from trepsim.words.sides import side
from trepsim.words.tables import indented, side_by_side, under

if TYPE_CHECKING:
    from trepsim.questions.rate.rating import Rating

SHOWN = 5  # of each kind of find
UNPREDICTED = "No sum predicts these groups, which fought again on fresh dice:"


def group_text(group: Mapping[str, int]) -> str:
    """Such as `2 × ogre and 5 × goblin`, or nothing for nobody."""
    heads = [f"{many} × {quoted(name)}" for name, many in group.items()]
    return listing(heads) if heads else ""


def amount(number: float) -> str:
    """A cost or a price, to about three figures."""
    return f"{number:,.0f}".replace("-", "−") if abs(number) >= 100 or number == round(number) else plain(number)


def bounded(value: float | None, low: float, high: float) -> str:
    """A cost with its interval, or else its bound."""
    if value is not None:
        return amount(value) if low == high else f"{_fine(value)} ({_fine(low)} to {_fine(high)})"
    if math.isinf(low) and math.isinf(high):
        return "can't be measured"
    return f"at least {amount(low)}" if math.isinf(high) else f"at most {amount(high)}"


def _fine(number: float) -> str:
    return amount(number) if abs(number) >= 100 else plain(number, 2 if abs(number) < 1 else 1)


class Sentences:
    """Each method gives the sentences on one part of a rating, or none if it has no such part."""

    def __init__(self, rating: Rating, party: str = "side a"):
        """`party` is what to call side a. A page has no use for the letter."""
        self.rating = rating
        self.scale = rating.curve.scale
        self.party = party
        self.unit = " percentage points" if self.scale.is_share else ""  # of a miss

    def lines(self) -> list[str]:
        rating = self.rating
        fighters = [one for one in rating.entries if one.kind == "fighter"]
        traits = [one for one in rating.entries if one.kind == "trait"]
        if rating.bearer:  # its traits say all that there is to say of it with them
            fighters = [one for one in fighters if one.name in rating.rules.fighters]
        return [
            " ".join([*self.meaning(), *self.accuracy()]),
            *self._table("fighter", "cost", fighters),
            *self._table("trait", f"adds to {rating.bearer}", traits),
            *self.doubts(),
            *under("Budgets, which are the totals at which a typical group enters each band:", self.budgets()),
            *self._pairs(),
            *under(f"Furthest from their listed {rating.listed}:", self.mispriced()),
            *self.abuse(),
            *under(UNPREDICTED, self.surprises()),
            *self.method(),
        ]

    def meaning(self) -> list[str]:
        """What the scale is."""
        scale = self.scale
        if scale.is_armies:
            first, cost = next(iter(self.rating.summed.items()))
            return [f"With {first} at {amount(cost)}, two armies whose costs add up to the same total are a match."]
        foe = side(self.rating.rules, "a") if self.party == "side a" else self.party
        opening = f"Against {foe}, a group whose costs add up to {PAR:g}"
        if scale.figure == "win_a":
            return [f"{opening} is an even fight."]
        if scale.is_share:
            return [f"{opening} makes {scale.figure} come true in half of the fights."]
        return [f"{opening} gives {scale.figure} of {amount(scale.at_par)}, as the game's own foes do."]

    def accuracy(self) -> list[str]:
        rating = self.rating
        if not rating.miss:
            return ["Too few fresh groups made a close fight to tell how well the totals predict."]
        figure = "the win share" if self.scale.figure == "win_a" else self.scale.figure
        lines = [f"On fresh groups, the total misses {figure} by {rating.miss}{self.unit} on average."]
        if rating.listed_miss:
            lines.append(f"The total of the listed {rating.listed} misses it by {rating.listed_miss}{self.unit}.")
        return lines

    def doubts(self) -> list[str]:
        """On those whose costs need a word."""
        rating = self.rating
        fighters = [one for one in rating.entries if one.kind == "fighter"]
        other = "the largest army that it met" if self.scale.is_armies else self.party
        known = rating.rules.fighters
        remarks = {
            f"Too strong to measure, since {other} hardly ever beats even one": [
                one.name for one in fighters if math.isinf(one.cost_high)
            ],
            "Too weak to tell from a cost of 0, even in mixed groups": [
                one.name for one in fighters if one.cost is None and not one.cost_low
            ],
            "Harmless by themselves, so worth their cost only beside others, as healers or as targets": [
                one.name for one in fighters if one.is_harmless
            ],
            "Rated without some of their abilities, which their `left out` column names": [
                one.name for one in fighters if one.name in known and known[one.name].left_out
            ],
        }
        lines = [f"{remark}: {roll_call(names, 2 * SHOWN)}." for remark, names in remarks.items() if names]
        lines += [f"{name} is not priced. {problem}." for name, problem in rating.unpriced.items()]
        lines += faulty_rows_of(rating.faulty_rows)
        if rating.stalled > statistics.STALLING and not rating.rules.turn.rounds:
            counts = "as a draw" if self.scale.is_armies else f"as no win for {self.party}"
            lines.append(f"{rating.stalled:.0%} of the fights never ended, and each of those counts {counts}.")
        return lines

    def budgets(self) -> list[str]:
        return [f"{name}: {bounded(*budget)}" for name, budget in reversed(list(self.rating.bands.items()))]

    def pairs(self) -> list[str]:
        """The pairs of traits that are clearly worth more or less than their sum."""
        lines = []
        for pair in [pair for pair in self.rating.pairs if pair.is_clear][:SHOWN]:
            extra = with_interval(pair.extra, pair.extra_low, pair.extra_high, sign="+")
            sums = f"add {amount(pair.together)} together, where their prices add up to {amount(pair.apart)}"
            lines.append(f"{roll_call(pair.traits)} {sums}: {extra}.")
        return lines

    def mispriced(self) -> list[str]:
        return list(map(self._mispriced, self.rating.mispriced[:SHOWN]))

    def abuse(self) -> list[str]:
        abuse = self.rating.abuse
        if not abuse:
            return []
        budget = f"{amount(abuse.budget)} {self.rating.listed}"
        strongest = f"{group_text(abuse.strongest.b)}, whose costs add up to {amount(abuse.strongest.total)}"
        typical = f"{group_text(abuse.typical.b)}, adds up to {amount(abuse.typical.total)}"
        lines = [f"The strongest group that was found for {budget} is {strongest}. A typical one, {typical}."]
        if self.scale.is_armies:
            return [*lines, f"The typical one wins {self._simulated(abuse.strongest)} of their fights."]
        outcomes = f"{self._simulated(abuse.strongest)} against the first, and {self._simulated(abuse.typical)}"
        return [*lines, sentence(f"{self._figure()} {outcomes} against the second.")]

    def surprises(self) -> list[str]:
        lines = []
        for one in self.rating.surprises[:SHOWN]:
            who = f"{group_text(one.a)}, against {group_text(one.b)}" if one.a else group_text(one.b)
            predicted = f"{one.predicted:.0%}" if self.scale.is_share else amount(one.predicted)
            lines.append(f"{who}: {self._figure()} {self._simulated(one)}, where the total says {predicted}.")
        return lines

    def method(self) -> list[str]:
        rating = self.rating
        groups = f"{counted(rating.fitted_groups, 'group')} of up to {rating.most} fighters"
        fresh = counted(len(rating.checked), "fresh one")
        return [f"Fitted to {groups}, and checked on {fresh}. Brackets are 95% intervals. Seed {rating.effort.seed}."]

    def _pairs(self) -> list[str]:
        if self.rating.pairs and not self.pairs():
            return ["No pair of traits is clearly worth more or less than its sum."]
        return under("Pairs that are worth more or less than their sum:", self.pairs())

    def _table(self, noun: str, heading: str, entries: Sequence[Cost]) -> list[str]:
        columns = {
            noun: [one.name for one in entries],
            heading: [bounded(one.cost, one.cost_low, one.cost_high) for one in entries],
        }
        if self.rating.listed:
            columns[f"listed {self.rating.listed}"] = [amount(one.listed or 0) for one in entries]
        if self.rating.listed and not self.scale.is_armies:
            columns["should be"] = ["" if one.should_be is None else amount(round(one.should_be)) for one in entries]
        return indented(side_by_side([title, *cells] for title, cells in columns.items())) if entries else []

    def _mispriced(self, one: Mispriced) -> str:
        is_cheap = one.listed < one.should_be_low
        should_be = bounded(one.should_be, one.should_be_low, one.should_be_high)
        return f"{one.name} is too {'cheap' if is_cheap else 'dear'} at {amount(one.listed)}: it should be {should_be}."

    def _figure(self) -> str:
        return f"{self.party} wins" if self.scale.figure == "win_a" else f"{self.scale.figure} is"

    def _simulated(self, one: Encounter) -> str:
        return str(Estimate(one.simulated, one.simulated_low, one.simulated_high, self.scale.is_share))
