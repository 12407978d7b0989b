"""The ladder's odds, the best builds, and an answer to each of the author's open questions."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import pandas as pd

from trepsim.games.monitors.checks import BASE, CAP, builds, chance, ladder
from trepsim.report import plots
from trepsim.report.base import Report, figures, percent
from trepsim.report.blocks import Html, say, table
from trepsim.study.answer import counted, listing, signed
from trepsim.study.compare import Change, compare
from trepsim.study.options import fresh
from trepsim.study.sweep import sweep
from trepsim.study.worth import worth

SHORTLIST, SHOWN = 60, 5
MELEE = {"matchup.a": ["brawler"], "fighters.guard.weapon": "baton", "fighters.gunner.weapon": "baton"}


class MonitorsReport(Report):
    notebook = "questions"

    def __init__(self, *arguments: Any):
        super().__init__(*arguments)
        self.stats, self.builds = list(self.rules.stats), builds(self.rules)
        # Against three guards many builds nearly always win, which hides the differences between them.
        self.trial = self.rules.tweak({"matchup.b": ["guard", "gunner"] * 2})
        self.best = {weapon: self.race(weapon) for weapon in ("blaster", "baton")}

    def race(self, weapon: str) -> pd.DataFrame:
        """Every build briefly, then the best again on a fresh seed."""
        own = {stat: f"own_{stat}" for stat in self.stats}
        rules = self.trial.tweak(
            {"params": dict.fromkeys(own.values(), BASE), "fighters.monitor": own | {"weapon": weapon}}
        )
        heat = self.sweep(self.builds.rename(columns=own), rules, max(1, self.fights // 200))
        shortlist = heat.nlargest(SHORTLIST, "win_a")[list(own.values())]
        final = sweep(rules, shortlist, self.fewer(5), seed=fresh(self.seed))
        return (
            final.rename(columns={v: k for k, v in own.items()})
            .sort_values("win_a", ascending=False)
            .assign(weapon=weapon)
        )

    def change(self, before: Mapping[str, Any], after: Mapping[str, Any]) -> Change:
        rules = self.rules.tweak(before)
        return compare(rules, rules.tweak(after), fights=self.fights, **self.options).changes[0]

    def changes(self, title: str, changes: Mapping[str, Change]) -> Html:
        rows = pd.DataFrame([vars(change) | {"label": label} for label, change in changes.items()])
        return plots.intervals(
            rows,
            "win_a",
            title,
            "Change in the Monitor's win share (points)",
            scale=100,
            mark=0,
            colours={"": plots.SIDES["a"]},
        )

    def finding(self) -> Html:
        weapon = max(self.best, key=lambda weapon: self.best[weapon].win_a.iloc[0])
        best, even = (
            self.best[weapon].iloc[0],
            self.sweep({"matchup.a": [["monitor"]]}, self.trial, self.fewer(5)).iloc[0],
        )
        rivals = sum((final.win_a_high >= best.win_a_low).sum() for final in self.best.values()) - 1
        scores = ", ".join(f"{stat} {best[stat]}" for stat in self.stats)
        return (
            self.opening(
                f"The best of the {len(self.builds):,} builds beats four guards {best.win_a:.0%} of the time; "
                f"one with even stats does so {even.win_a:.0%}.",
                f"It carries a {weapon} and has {scores}.",
                f"It can't be told from {counted(rivals, 'other')}." if rivals else "",
                "A fight is all that we measure, so stats that matter elsewhere look worthless here.",
            )
            + self.caveat()
        )

    def best_builds(self) -> Html:
        best = pd.concat([final.head(SHOWN) for final in self.best.values()], ignore_index=True)
        best["label"] = [
            " ".join(f"{stat[0]}{row[stat]}" for stat in self.stats) + f", {row['weapon']}"
            for row in best.to_dict("records")
        ]
        spent = {weapon: final.head(SHOWN)[self.stats].mean().nlargest(2).index for weapon, final in self.best.items()}
        title = " ".join(
            f"With a {weapon}, the best builds put most into {listing(stats)}." for weapon, stats in spent.items()
        )
        picture = plots.intervals(best, "win_a", title, "Fights won against four guards (%)", scale=100, hue="weapon")
        return picture + table(
            {"Weapon": best.weapon, **{stat: best[stat] for stat in self.stats}, "Wins": percent(best)}
        )

    def the_ladder(self) -> Html:
        odds = 100 * ladder([1, 3, *range(BASE, CAP + 1, 2)], self.rules)
        steps = odds.diff(axis=1)
        title = (
            f"The rungs are uneven: the first bonus adds {steps['Straightforward'].max():.0f} points to a check, "
            f"and the third up to {steps['Easy'].max():.0f}."
        )
        return plots.heatmap(odds, title, ("Rank of the task", "Chance to pass (%) with a stat of"))

    def evasion(self) -> Html:
        evades = {"fighters.monitor.evades": 1}
        changes = {
            f"Evading for an action, with Finesse {n}": self.change(
                {"evasion": 1, "fighters.monitor.Finesse": n}, evades
            )
            for n in (5, 9, 15)
        }
        best = max(changes.values(), key=lambda change: change.win_a)
        pays = "can pay" if best.win_a_low > 0 else "never pays" if best.win_a_high < 0 else "doesn't clearly pay"
        changes["Guards evade for an action"] = self.change({"evasion": 0}, {"evasion": 1})
        free = changes["Evasion is free in melee"] = self.change(MELEE | {"evasion": 1}, {"evasion": 2})
        title = (
            f"Spending an action to evade {pays} here. Free evasion in melee moves a brawler's win share by "
            f"{signed(100 * free.win_a)} points."
        )
        return self.changes(title, changes)

    def armour(self) -> Html:
        cells = self.sweep({"armour_die": [0, 1], "fighters.monitor.armour": range(7)}, fights=self.fewer(2))
        cells["rule"], cells["armour"] = (
            cells.armour_die.map({0: "at least 1 gets through", 1: "down to 0, with a die"}),
            cells["fighters.monitor.armour"],
        )
        floor, die = (rows.win_a.iloc[-1] for _, rows in cells.groupby("armour_die"))
        title = (
            f"In the heaviest armour a Monitor wins {floor:.0%} if 1 point always gets through, "
            f"and {die:.0%} if a die decides."
        )
        return plots.lines(
            cells,
            "armour",
            "win_a",
            title,
            ("The Monitor's armour", "Fights won by the Monitor (%)"),
            scale=100,
            hue="rule",
        )

    def training(self) -> Html:
        rules = {"A bonus for Monitors": 1, "A penalty for the untrained": 2}
        changes = {label: self.change({"training": 0}, {"training": rule}) for label, rule in rules.items()}
        bonus, penalty = (100 * change.win_a for change in changes.values())
        title = (
            f"A training bonus moves the Monitor's win share by {signed(bonus, 0)} points, "
            f"and a penalty for the untrained by {signed(penalty, 0)}."
        )
        before, after = (sum(chance(stat, rank, self.rules) for stat in range(1, 6)) / 5 for rank in (0, -1))
        helpless = sum(chance(stat, -1, self.rules) == 0 for stat in range(1, 6))
        return self.changes(title, changes) + say(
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
        return plots.intervals(cells[:3], "win_a", title, "Fights won (%)", scale=100, colours={"": plots.SIDES["a"]})

    def one_stat(self) -> Html:
        rules = {"one attack stat": 0, "two attack stats": 1}
        parts = [
            pd.DataFrame(
                map(
                    asdict,
                    worth(self.rules.tweak(two_stats=rule), self.stats, fights=self.fights, **self.options).prices,
                )
            ).assign(rule=name)
            for name, rule in rules.items()
        ]
        (first, second), other = parts[0].iloc[:2].to_dict("records"), parts[1].iloc[0]
        size = (
            "rules the firefight"
            if abs(first["win_a"]) > 2 * abs(second["win_a"])
            else "leads, but doesn't rule the firefight"
        )
        title = (
            f"{first['name']} {size}: a point is worth {100 * first['win_a']:.1f} against {100 * second['win_a']:.1f} "
            f"for {second['name']}. "
            f"With two attack stats, {other['name']} leads at {100 * other.win_a:.1f}."
        )
        prices = pd.concat(parts, ignore_index=True).rename(columns={"name": "label"})
        picture = plots.intervals(
            prices, "win_a", title, "Worth of one point, in points of win share", scale=100, hue="rule", mark=0
        )
        return picture + table(
            {"Rule": prices.rule, "Stat": prices.label, "Worth": figures(prices, "win_a", 100, sign="+")}
        )

    def results(self) -> pd.DataFrame:
        return pd.concat(self.best.values(), ignore_index=True)

    def effort(self) -> str:
        finals = f"the best {SHORTLIST} again {self.fewer(5):,} times with seed {fresh(self.seed)}"
        return f"up to {super().effort()}. Each build fought {max(1, self.fights // 200):,} times, and {finals}"
