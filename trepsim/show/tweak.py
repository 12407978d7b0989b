"""Before and after a tweak, on the same dice."""

from typing import Any

import pandas as pd

from trepsim.errors import TrepsimError
from trepsim.rules.rules import Rules, Source
from trepsim.show import plots
from trepsim.show.base import Report
from trepsim.show.blocks import Html, say, table_of
from trepsim.show.names import open_rules
from trepsim.study.answer import estimate
from trepsim.study.promises import check
from trepsim.study.simulate import fight_table

MOST_TABLED = 50_000


class TweakReport(Report):
    notebook = "tweak"

    def __init__(self, *arguments: Any, before: Source = ""):
        super().__init__(*arguments)
        self.before = open_rules(before) if before else self.rules.base or self.rules
        self.is_example = self.before is self.rules
        self.rules = self.example() if self.is_example else self.rules
        self.comparison = self.compare(self.before, self.rules)
        self.change = self.comparison.changes[0]
        self.runs = {"before": self.comparison.before, "after": self.change.result}
        tabled = min(self.fights, MOST_TABLED)
        self.tables = {run: fight_table(result.rules, tabled, seed=self.seed) for run, result in self.runs.items()}

    def example(self) -> Rules:
        """With no tweak to report on, move the first param that has a grid."""
        for key, values in self.rules.grid.items():
            for value in (value for value in values if value != self.rules.written(key)):
                return self.rules.tweak({key: value})
        raise TrepsimError("there is no tweak to report on: give settings, or a rule file that extends another")

    def finding(self) -> Html:
        before, after, change = self.comparison.before, self.change.result, self.change
        verdict = f"The verdict goes from {before.verdict} to {after.verdict}."
        pace = f"Fights go from {before.mean_rounds:.1f} to {after.mean_rounds:.1f} rounds on average."
        opening = self.opening(
            self.comparison.headline(change, self.a),
            verdict if before.verdict != after.verdict else f"The verdict is still {after.verdict}.",
            pace if change.is_clear("mean_rounds") else "No change in length can be told from zero.",
            "No tweak was given, so this one is an example." if self.is_example else "",
        )
        return opening + self.caveat()

    def wins_before_and_after(self) -> Html:
        rows = pd.DataFrame([result.to_dict() | {"label": run} for run, result in self.runs.items()])
        title = f"The share won by {self.a} goes from {rows.win_a[0]:.1%} to {rows.win_a[1]:.1%}."
        return plots.intervals(rows, "win_a", title, self.wins, band=self.fair)

    def what_changed(self) -> Html:
        differences = self.change.differences
        if not differences:
            return say("No rule differs.")
        edits = [(key, *("(none)" if value is None else value for value in pair)) for key, pair in differences.items()]
        figures = {f"Wins for {self.a}": "win_a", "Rounds": "mean_rounds", "Pauses": "mean_pauses"}
        rows = []
        for label, name in figures.items():
            scale, unit = (100, "%") if name == "win_a" else (1, "")
            if any(result[name] for result in self.runs.values()):
                both = [estimate(result, name, scale, unit) for result in self.runs.values()]
                rows.append((label, *both, estimate(self.change, name, scale, sign="+")))
        titles = ["Before", "After"]
        return table_of(["Rule", *titles], edits) + table_of(["Result", *titles, "Paired change"], rows)

    def lengths(self) -> Html:
        rounds, change = {run: fights["rounds"] for run, fights in self.tables.items()}, self.change
        title = f"Fights are {abs(change.mean_rounds):.2f} rounds {'longer' if change.mean_rounds > 0 else 'shorter'}."
        if not change.is_clear("mean_rounds"):
            title = "Fights last about as long as before."
        return plots.histogram(rounds, title, ("Rounds", "Fights (%)"))

    def turned_fights(self) -> Html:
        before, after = (fights["winner"] for fights in self.tables.values())
        turned = before.index[before != after]
        if turned.empty:
            return say(f"None of the first {len(before):,} fights has another outcome.")
        gained, lost = (after[turned] == "a").sum(), (before[turned] == "a").sum()
        return say(
            f"On the same dice, {len(turned) / len(before):.1%} of the first {len(before):,} fights "
            f"have another outcome: {gained:,} become wins for {self.a}, and {lost:,} cease to be.",
            f"The first is fight {turned[0]}, which trepsim replay can tell under either set of rules.",
        )

    def promises(self) -> Html:
        if not self.rules.promises:
            return say("The rule file makes no promises.")
        found = check(self.rules, 10 * self.fights, seed=self.seed).promises
        rows = [(promise.matchup, promise.promise, promise.found, promise.status) for promise in found]
        return table_of(["Matchup", "Promise", "Found", "Status"], rows)

    def results(self) -> pd.DataFrame:
        change = {f"change.{name}": value for name, value in self.change.to_dict()["change"].items()}
        before, after = ({"run": run, **result.to_dict()} for run, result in self.runs.items())
        return pd.DataFrame([before, after | change])
