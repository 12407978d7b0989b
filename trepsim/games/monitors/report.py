"""The ladder's odds, the best builds, and an answer to each of the author's open questions."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import pandas as pd

from trepsim.games.monitors.checks import BASE, CAP, builds, chance, ladder
from trepsim.show import plots
from trepsim.show.base import Report, changes, percents
from trepsim.show.blocks import Html, say, table
from trepsim.study.answer import counted, listing, signed
from trepsim.study.compare import Change
from trepsim.study.options import fresh
from trepsim.study.worth import worth

SHORTLIST, SHOWN = 60, 5
STOCK = {"matchup.a": ["monitor"]}
MELEE = {"matchup.a": ["brawler"], "fighters.guard.weapon": "baton", "fighters.gunner.weapon": "baton"}


class MonitorsReport(Report):
    notebook = "questions"

    def __init__(self, *arguments: Any):
        super().__init__(*arguments)
        self.stats, self.builds = list(self.rules.stats), builds(self.rules)
        # Against three guards many builds nearly always win, which hides the differences between them.
        self.trial = self.rules.tweak({"matchup.b": ["guard", "gunner"] * 2})
        self.heat_fights = max(1, self.fights // 200)
        self.best = {weapon: self.race(weapon) for weapon in ("blaster", "baton")}

    def race(self, weapon: str) -> pd.DataFrame:
        """Every build briefly, then the best again on a fresh seed."""
        rules, prefix = self.trial.tweak({"fighters.monitor.weapon": weapon}), "fighters.monitor."
        cells = self.builds.add_prefix(prefix)
        heat = self.sweep(cells, rules, self.heat_fights)
        final = self.sweep_afresh(heat.nlargest(SHORTLIST, "win_a")[cells.columns], rules, self.fewer(5))
        final = final.rename(columns=lambda name: name.removeprefix(prefix))
        return final.sort_values("win_a", ascending=False).assign(weapon=weapon)

    def change(self, before: Mapping[str, Any], after: Mapping[str, Any]) -> Change:
        rules = self.rules.tweak(before)
        return self.compare(rules, rules.tweak(after)).changes[0]

    def plot(self, title: str, options: Mapping[str, Change]) -> Html:
        rows = pd.DataFrame([vars(change) | {"label": label} for label, change in options.items()])
        return plots.intervals(rows, "win_a", title, "Change in the Monitor's win share (points)", mark=0)

    def finding(self) -> Html:
        weapon = max(self.best, key=lambda weapon: self.best[weapon].win_a.iloc[0])
        best, even = self.best[weapon].iloc[0], self.simulate(self.trial.tweak(STOCK), self.fewer(5))
        rivals = sum((final.win_a_high >= best.win_a_low).sum() for final in self.best.values()) - 1
        scores = ", ".join(f"{stat} {best[stat]}" for stat in self.stats)
        opening = self.opening(
            f"The best of the {len(self.builds):,} builds beats four guards {best.win_a:.0%} of the time; "
            f"one with even stats does so {even.win_a:.0%}.",
            f"It carries a {weapon} and has {scores}.",
            f"It can't be told from {counted(rivals, 'other')}." if rivals else "",
            "A fight is all that we measure, so stats that matter elsewhere look worthless here.",
        )
        return opening + self.caveat()

    def best_builds(self) -> Html:
        best = pd.concat([final.head(SHOWN) for final in self.best.values()], ignore_index=True)
        best["label"] = [
            " ".join(f"{stat[0]}{row[stat]}" for stat in self.stats) + f", {row['weapon']}"
            for row in best.to_dict("records")
        ]
        spent = {weapon: final.head(SHOWN)[self.stats].mean().nlargest(2).index for weapon, final in self.best.items()}
        told = [f"With a {weapon}, the best builds put most into {listing(stats)}." for weapon, stats in spent.items()]
        picture = plots.intervals(best, "win_a", " ".join(told), "Fights won against four guards (%)", hue="weapon")
        scores = {stat: best[stat] for stat in self.stats}
        return picture + table({"Weapon": best.weapon, **scores, "Wins": percents(best)})

    def the_ladder(self) -> Html:
        odds = 100 * ladder([1, 3, *range(BASE, CAP + 1, 2)], self.rules)
        steps = odds.diff(axis=1)
        title = (
            f"The rungs are uneven: the first bonus adds {steps['Straightforward'].max():.0f} points to a check, "
            f"and the third up to {steps['Easy'].max():.0f}."
        )
        return plots.heatmap(odds, title, ("Rank of the task", "Chance to pass (%) with a stat of"))

    def evasion(self) -> Html:
        options = {}
        for finesse in (5, 9, 15):
            before = {"evasion": 1, "fighters.monitor.Finesse": finesse}
            label = f"Evading for an action, with Finesse {finesse}"
            options[label] = self.change(before, {"fighters.monitor.evades": 1})
        best = max(options.values(), key=lambda change: change.win_a)
        pays = "can pay" if best.win_a_low > 0 else "never pays" if best.win_a_high < 0 else "doesn't clearly pay"
        options["Guards evade for an action"] = self.change({"evasion": 0}, {"evasion": 1})
        free = options["Evasion is free in melee"] = self.change(MELEE | {"evasion": 1}, {"evasion": 2})
        title = (
            f"Spending an action to evade {pays} here. Free evasion in melee moves a brawler's win share by "
            f"{signed(100 * free.win_a)} points."
        )
        return self.plot(title, options)

    def armour(self) -> Html:
        cells = self.sweep({"armour_die": [0, 1], "fighters.monitor.armour": range(7)}, fights=self.fewer(2))
        cells["rule"] = cells.armour_die.map({0: "at least 1 gets through", 1: "down to 0, with a die"})
        floor, die = (rows.win_a.iloc[-1] for _, rows in cells.groupby("armour_die"))
        title = (
            f"In the heaviest armour a Monitor wins {floor:.0%} if 1 point always gets through, "
            f"and {die:.0%} if a die decides."
        )
        labels = "The Monitor's armour", "Fights won by the Monitor (%)"
        return plots.lines(cells, "fighters.monitor.armour", "win_a", title, labels, hue="rule")

    def training(self) -> Html:
        rules = {"A bonus for Monitors": 1, "A penalty for the untrained": 2}
        options = {label: self.change({"training": 0}, {"training": rule}) for label, rule in rules.items()}
        bonus, penalty = (100 * change.win_a for change in options.values())
        title = (
            f"A training bonus moves the Monitor's win share by {signed(bonus, 0)} points, "
            f"and a penalty for the untrained by {signed(penalty, 0)}."
        )
        before, after = (sum(chance(stat, rank, self.rules) for stat in range(1, 6)) / 5 for rank in (0, -1))
        helpless = sum(chance(stat, -1, self.rules) == 0 for stat in range(1, 6))
        return self.plot(title, options) + say(
            f"The penalty takes a civilian's chance to hit from {before:.0%} to {after:.0%} on average, "
            f"and with {helpless} of the five civilian scores it is nil."
        )

    def health_and_damage(self) -> Html:
        cells = self.sweep({"matchup.a": [["brawler"], ["marksman"]], "health_damage": [0, 1]}, self.trial)
        plain, strong, marksman = cells.win_a[:3]
        cells["label"] = ["Brawler", "Brawler, with Health adding damage", "Marksman", ""]
        title = (
            f"Adding Health to damage takes a brawler from {plain:.0%} to {strong:.0%} against four guards; "
            f"a marksman wins {marksman:.0%}."
        )
        return plots.intervals(cells[:3], "win_a", title, "Fights won (%)")

    def prices(self, two_stats: int) -> pd.DataFrame:
        priced = worth(self.rules.tweak(two_stats=two_stats), self.stats, fights=self.fights, **self.options)
        return pd.DataFrame(map(asdict, priced.prices)).rename(columns={"name": "label"})

    def one_stat(self) -> Html:
        one, two = self.prices(0).assign(rule="one attack stat"), self.prices(1).assign(rule="two attack stats")
        first, second, other = one.iloc[0], one.iloc[1], two.iloc[0]
        size = "rules" if abs(first.win_a) > 2 * abs(second.win_a) else "leads, but doesn't rule"
        title = (
            f"{first.label} {size} the firefight: "
            f"a point is worth {100 * first.win_a:.1f} against {100 * second.win_a:.1f} for {second.label}. "
            f"With two attack stats, {other.label} leads at {100 * other.win_a:.1f}."
        )
        prices, axis = pd.concat([one, two], ignore_index=True), "Worth of one point, in points of win share"
        listed = table({"Rule": prices.rule, "Stat": prices.label, "Worth": changes(prices)})
        return plots.intervals(prices, "win_a", title, axis, hue="rule", mark=0) + listed

    def results(self) -> pd.DataFrame:
        return pd.concat(self.best.values(), ignore_index=True)

    def effort(self) -> str:
        finals = f"the best {SHORTLIST} again {self.fewer(5):,} times with seed {fresh(self.seed)}"
        return f"up to {super().effort()}. Each build fought {self.heat_fights:,} times, and {finals}"
