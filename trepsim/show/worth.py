"""What a point of each stat is worth, and every weapon against every other."""

from dataclasses import asdict
from functools import cached_property
from typing import Any

import pandas as pd

from trepsim.show import plots
from trepsim.show.base import Report, changes
from trepsim.show.blocks import Html, say, table
from trepsim.study.answer import listing, percent, points, signed
from trepsim.study.worth import worth

MOST_WEAPONS = 16


class WorthReport(Report):
    notebook = "worth"

    def __init__(self, *arguments: Any):
        super().__init__(*arguments)
        self.worth = worth(self.rules, fights=self.fights, **self.options)
        self.prices = pd.DataFrame(map(asdict, self.worth.prices))
        self.prices["label"] = [self.label(price.name, price.kind) for price in self.worth.prices]
        self.weapons = [name for name, weapon in self.rules.weapons.items() if weapon.at == "foes" and weapon.damage]
        del self.weapons[MOST_WEAPONS:]

    def label(self, name: str, kind: str) -> str:
        return self.rules.label("fields", name) if kind == "field" else self.rules.describe(name).label

    def finding(self) -> Html:
        stats, top = self.prices[self.prices.kind == "stat"], self.prices.iloc[0]
        best = stats.iloc[0]
        is_alone = len(stats) == 1 or abs(best.win_a) - abs(stats.iloc[1].win_a) > (best.win_a_high - best.win_a_low)
        rank = "" if len(stats) == 1 else f", {'more than' if is_alone else 'at least about as much as'} any other stat"
        finding = f"A point of {best.label} is worth {points(best)} points of win share to {self.a}{rank}."
        greatest = f"Of all the numbers in the rules, {top.label} counts most, at {points(top)}."
        opening = self.opening(
            finding if best.is_clear else f"No stat has a point whose worth to {self.a} can be told from zero.",
            greatest if top.is_clear and top.kind != "stat" else "",
            f"With no change, {self.a} wins {percent(self.worth.before)}.",
        )
        return opening + self.caveat()

    def points(self) -> Html:
        prices = self.prices
        least, most = signed(100 * prices.win_a.min()), signed(100 * prices.win_a.max())
        title = f"One point is worth anything from {least} to {most} points of win share."
        axis = f"Change in the share won by {self.a} (points)"
        listed = table({"One more point of": prices.label, "Kind": prices.kind, "Worth": changes(prices)})
        return plots.intervals(prices, "win_a", title, axis, hue="kind", mark=0) + listed

    @cached_property
    def duels(self) -> pd.DataFrame:
        body = self.rules.written("fighters")[self.rules.matchup.a[0]]
        matchup: dict[str, Any] = {"a": ["one twin"], "b": ["other twin"], "then": []}
        if self.rules.written("matchup.boost"):
            matchup["boost"] = False
        rules = self.rules.tweak({"fighters": {"one twin": body, "other twin": body}, "matchup": matchup})
        columns = {"fighters.one twin.weapon": "weapon", "fighters.other twin.weapon": "against"}
        return self.sweep(dict.fromkeys(columns, self.weapons), rules, self.fewer(5)).rename(columns=columns)

    def weapon_duels(self) -> Html:
        duels = self.duels if len(self.weapons) > 1 else pd.DataFrame(columns=["weapon", "against", "verdict"])
        # A weapon with a condition may never get its chance in a duel.
        able = duels.weapon[(duels.weapon == duels.against) & (duels.verdict != "stalls")].tolist()
        left_out = [name for name in self.rules.weapons if name not in able]
        reason = f"Left out, as unable to finish a duel alone or past the first {MOST_WEAPONS}: {listing(left_out)}."
        if len(able) < 2:
            return say("There are not two weapons to compare.", reason if len(self.weapons) > 1 else "")
        wins = 100 * duels.pivot(index="weapon", columns="against", values="win_a").loc[able, able]
        order = wins.mean(axis=1).sort_values(ascending=False).index
        best, reach = order[0], 100 * (self.duels.win_a_high - self.duels.win_a).max()
        mean = wins.loc[best].drop(best).mean()
        title = f"The best weapon is {best}: it wins {mean:.0f}% of its duels with the others."
        return plots.heatmap(wins.loc[order, order], title, ("Against", "Duels won (%) by")) + say(
            f"Both duellists are {self.rules.label('fighters', self.rules.matchup.a[0])}, "
            "so a weapon that suits its stats has the advantage.",
            f"Each figure is good to ±{reach:.1f} points.",
            reason if left_out else "",
        )

    def results(self) -> pd.DataFrame:
        return pd.concat([self.prices, *([self.duels] if len(self.weapons) > 1 else [])], ignore_index=True)

    def effort(self) -> str:
        return f"{super().effort()} ({self.fewer(5):,} for each pair of weapons)"
