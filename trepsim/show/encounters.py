"""A party against growing numbers of foes, and against the same foes again and again."""

from typing import Any

import pandas as pd

from trepsim import limits
from trepsim.show import plots
from trepsim.show.base import Report, percents
from trepsim.show.blocks import Html, say, table
from trepsim.study.answer import counted, listing, percent

HOPELESS, COMFORTABLE, MOST_IN_A_ROW = 0.02, 0.8, 6


class EncountersReport(Report):
    notebook = "encounters"

    def __init__(self, *arguments: Any):
        super().__init__(*arguments)
        matchup = self.rules.matchup
        self.foe = max(reversed(matchup.b), key=matchup.b.count)
        self.foe_name = self.rules.label("fighters", self.foe)
        self.others = [kind for kind in matchup.b if kind != self.foe]
        copies = (1, 2, 3) if len(matchup.a) == 1 else (1,)
        self.parties = {f"{n} × {self.a}" if n > 1 else self.a: matchup.a * n for n in copies}
        self.crowds = pd.concat([self.growing(party) for party in self.parties], ignore_index=True)
        self.party = list(self.parties)[-1]
        own = self.crowds[self.crowds.party == self.party]
        self.foes = int(max(own.foes[own.win_a >= COMFORTABLE], default=1))
        self.days = self.until_hopeless([(self.party, self.foes, n) for n in range(1, MOST_IN_A_ROW + 1)])

    def growing(self, party: str) -> pd.DataFrame:
        return self.until_hopeless([(party, n, 1) for n in range(1, limits.SIDE - len(self.others) + 1)])

    def until_hopeless(self, matchups: list[tuple[str, int, int]]) -> pd.DataFrame:
        rows = []
        for party, foes, in_a_row in matchups:
            side = [*self.others, *[self.foe] * foes]
            matchup = {"a": self.parties[party], "b": side, "then": [side] * (in_a_row - 1)}
            result = self.simulate(self.rules.tweak({"matchup": matchup}), self.fewer(4))
            rows.append({"party": party, "foes": foes, "in_a_row": in_a_row, **result.to_dict()})
            if result.win_a < HOPELESS:
                break
        return pd.DataFrame(rows)

    def foe_side(self, foes: int) -> str:
        return listing(self.rules.head_count([*self.others, *[self.foe] * foes]))

    def finding(self) -> Html:
        own = self.crowds[self.crowds.party == self.a].reset_index(drop=True)
        losing = own[own.win_a < 0.5]
        if losing.empty or losing.index[0] == 0:
            against, row = ("Even against", own.iloc[-1]) if losing.empty else ("Against just", own.iloc[0])
            finding = f"{against} {self.foe_side(row.foes)}, {self.a} wins {percent(row)}."
        else:
            before, after = own.iloc[losing.index[0] - 1], losing.iloc[0]
            finding = (
                f"Against {self.foe_side(before.foes)}, {self.a} wins {percent(before)}; "
                f"one more {self.foe_name} makes it {after.win_a:.0%}."
            )
        return self.opening(finding, self.stamina()) + self.caveat()

    @property
    def telling_day(self) -> Any:
        """The first run of fights that the party more often loses, or else the longest."""
        return self.days.iloc[min(len(self.days) - 1, max(1, (self.days.win_a >= 0.5).sum()))]

    def stamina(self) -> str:
        first, day = self.days.iloc[0], self.telling_day
        once = f"Against {self.foe_side(self.foes)}, {self.party} wins {first.win_a:.0%} of single fights"
        if day.in_a_row == 1:
            return f"{once}."
        return f"{once}, and gets through {day.in_a_row} in a row {day.win_a:.0%} of the time."

    @property
    def has_parties(self) -> bool:
        return True

    def growing_numbers(self) -> Html:
        crowds, falls = self.crowds, -self.crowds.groupby("party").win_a.diff()
        title = f"One extra foe can cost {100 * falls.max():.0f} points of win share."
        if falls.isna().all():
            title = "One foe is already too many."
        labels = f"Number of foes of the kind “{self.foe_name}”", "Fights won by the party (%)"
        picture = plots.lines(crowds, "foes", "win_a", title, labels, hue="party", colours={self.a: plots.SIDES["a"]})
        matchups = {"Party": crowds.party, "Against": map(self.foe_side, crowds.foes)}
        rounds = [f"{rounds:.1f}" for rounds in crowds.mean_rounds]
        return picture + table(matchups | {"Wins": percents(crowds), "Rounds": rounds})

    def in_a_row(self) -> Html:
        days = self.days
        if len(days) == 1:
            return say(self.stamina(), "There is no second fight to speak of.")
        fresh = days.assign(**{end: days[end][0] ** days.in_a_row for end in ("win_a", "win_a_low", "win_a_high")})
        both = pd.concat([days.assign(party="keeping its wounds"), fresh.assign(party="starting each fight afresh")])
        title = f"{self.stamina()} Starting each afresh, that would be {fresh.win_a[self.telling_day.name]:.0%}."
        labels, colours = ("Fights in a row", "The party wins them all (%)"), {"keeping its wounds": plots.SIDES["a"]}
        rests = any(effect.on == "start" for effect in self.rules.effects.values())
        between = "The rule file's start effects run between fights." if rests else "Nobody recovers between fights."
        return plots.lines(both, "in_a_row", "win_a", title, labels, hue="party", colours=colours) + say(between)

    def results(self) -> pd.DataFrame:
        return pd.concat([self.crowds, self.days[1:]], ignore_index=True)

    def effort(self) -> str:
        return f"{counted(self.fewer(4), 'fight')} for each matchup"
