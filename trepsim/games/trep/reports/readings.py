"""How far the verdicts depend on the rules that the blog leaves out."""

from typing import Any

import pandas as pd

from trepsim.report import plots
from trepsim.report.base import Report, figures, percent
from trepsim.report.blocks import Html, say, table
from trepsim.report.published import matches
from trepsim.shipped import built_ins
from trepsim.study.answer import counted, estimate
from trepsim.study.simulate import simulate
from trepsim.study.sweep import sweep

OURS, SHORTLIST = "Our reading", 10


class ReadingsReport(Report):
    notebook = "readings"

    def __init__(self, *arguments: Any):
        super().__init__(*arguments)
        others = [self.variant(name) for name in built_ins() if name.startswith("trep/readings/")]
        self.readings = {OURS: self.rules} | {rules.name: rules for rules in others}
        self.sample, self.final = matches(self)
        rows = []
        for label, rules in self.readings.items():
            line = simulate(rules.tweak(self.sample.theirs.settings), self.fights, **self.options)
            rows.append({"label": label, **simulate(rules, self.fights, **self.options).to_dict(), "line": line})
        self.moves = pd.DataFrame(rows).sort_values("win_a", ascending=False, ignore_index=True)
        self.ours = self.moves[self.moves.label == OURS].iloc[0]
        self.grids = {
            label: sweep(rules, fights=self.fights, adaptive=True, seed=self.seed, tolerance=self.tolerance)
            for label, rules in self.readings.items()
        }

    def finding(self) -> Html:
        most, least = self.moves.iloc[0], self.moves.iloc[-1]
        fair = (self.moves.verdict == "fair").sum()
        return self.opening(
            f"Change one unwritten rule, and {self.a} wins anywhere from {least.win_a:.0%} to {most.win_a:.0%} of "
            "fights.",
            f"Our reading gives {estimate(self.ours, 'win_a', 100, '%')}. "
            f"The highest is “{most.label}” and the lowest “{least.label}”.",
            f"These rules are fair under {fair} of the {len(self.moves)} readings.",
        ) + self.caveat(self.final.sentence())

    def each_reading(self) -> Html:
        moved = (abs(self.moves.win_a - self.ours.win_a) > 0.025).sum()
        title = f"{moved} of the {len(self.moves) - 1} other readings move the win share by more than 2.5 points."
        colours = {"": plots.SIDES["a"]}
        return plots.intervals(
            self.moves,
            "win_a",
            title,
            self.wins,
            scale=100,
            band=self.fair,
            mark=100 * self.ours.win_a,
            colours=colours,
        )

    def four_figures(self) -> Html:
        sample, theirs = self.sample, self.sample.theirs
        pair = simulate(self.variant("trep/variants/one-pair").tweak(theirs.settings), self.fights, **self.options)
        runs = {OURS: sample.ours, "One pair: STR 9, DEX 9, END 6": pair}
        listed = {
            "Figure": [
                f"Wins under {self.final.theirs.label}",
                "Sample line: rounds",
                "Sample line: pauses",
                "Sample line: wins",
            ],
            "The blog": [self.final.quoted, f"{theirs.mean_rounds:g}", f"{theirs.mean_pauses:g}", sample.quoted],
        }
        for name, result in runs.items():
            first = estimate(self.final.ours, "win_a", 100, "%") if name == OURS else ""
            listed[name] = [
                first,
                estimate(result, "mean_rounds"),
                estimate(result, "mean_pauses"),
                estimate(result, "win_a", 100, "%"),
            ]
        low, high = sample.span
        fits = sum(line.win_a_low <= high and low <= line.win_a_high for line in self.moves.line)
        return table(listed) + say(
            sample.sentence(),
            "If so, its rounds and pauses are no evidence for our reading either.",
            f"{fits} of the {len(self.moves)} readings agree with the sample line's win share.",
        )

    def fair_most_often(self) -> Html:
        cells, axes = self.grids[OURS], list(self.rules.grid)
        verdicts = pd.DataFrame({label: grid.verdict for label, grid in self.grids.items()})
        fair, undecided = (verdicts == "fair").sum(axis=1), (verdicts == "undecided").sum(axis=1)
        best = (fair + undecided / 100).sort_values(ascending=False, kind="stable").index[:SHORTLIST]
        listed = {self.rules.describe(key).label: cells.loc[best, key] for key in axes}
        listed |= {
            "Fair under": fair[best],
            "Undecided under": undecided[best],
            "Under our reading": cells.verdict[best],
        }
        return say(
            f"No rule set is fair under more than {fair.max()} of the {len(self.grids)} readings.",
            f"{(fair > 0).sum()} of the {len(cells)} are fair under at least one.",
        ) + table(listed)

    def every_reading(self) -> Html:
        moves = self.moves
        return table(
            {
                "Reading": moves.label,
                f"Wins for {self.a}": percent(moves),
                "Verdict": moves.verdict,
                "Rounds": figures(moves, "mean_rounds"),
                "Wins in the sample line's cell": [estimate(line, "win_a", 100, "%") for line in moves.line],
                "Fair cells": [(self.grids[label].verdict == "fair").sum() for label in moves.label],
            }
        )

    def results(self) -> pd.DataFrame:
        return self.moves.drop(columns="line")

    def effort(self) -> str:
        return (
            f"{counted(self.fights, 'fight')} for each reading; "
            "a grid's cells stop sooner once their verdicts are clear"
        )
