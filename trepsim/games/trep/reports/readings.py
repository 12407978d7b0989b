"""How far the verdicts depend on the rules that the blog leaves out."""

from typing import Any

import pandas as pd

from trepsim.shipped import built_ins
from trepsim.show import plots
from trepsim.show.base import Report, figures
from trepsim.show.blocks import Html, say, table
from trepsim.show.published import matches
from trepsim.study.answer import counted, estimate, percent
from trepsim.study.simulate import Result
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
            line = self.simulate(rules.tweak(self.sample.theirs.settings))
            rows.append({"label": label, **self.simulate(rules).to_dict(), "line": line})
        self.moves = pd.DataFrame(rows).sort_values("win_a", ascending=False, ignore_index=True)
        self.ours = self.moves[self.moves.label == OURS].iloc[0]
        self.grids = {
            label: sweep(rules, fights=self.fights, adaptive=True, seed=self.seed, tolerance=self.tolerance)
            for label, rules in self.readings.items()
        }

    def finding(self) -> Html:
        most, least = self.moves.iloc[0], self.moves.iloc[-1]
        fair = (self.moves.verdict == "fair").sum()
        span = f"from {least.win_a:.0%} to {most.win_a:.0%}"
        opening = self.opening(
            f"Change one unwritten rule, and {self.a} wins anywhere {span} of fights.",
            f"Our reading gives {percent(self.ours)}. The highest is “{most.label}” and the lowest “{least.label}”.",
            f"These rules are fair under {fair} of the {len(self.moves)} readings.",
        )
        return opening + self.caveat(self.final.sentence())

    def each_reading(self) -> Html:
        moved = (abs(self.moves.win_a - self.ours.win_a) > 0.025).sum()
        title = f"{moved} of the {len(self.moves) - 1} other readings move the win share by more than 2.5 points."
        return plots.intervals(self.moves, "win_a", title, self.wins, band=self.fair, mark=100 * self.ours.win_a)

    def four_figures(self) -> Html:
        sample, final, theirs = self.sample, self.final, self.sample.theirs
        pair = self.simulate(self.variant("trep/variants/one-pair").tweak(theirs.settings))

        def line(result: Result) -> list[str]:
            return [estimate(result, "mean_rounds"), estimate(result, "mean_pauses"), percent(result)]

        in_line = [f"Sample line: {figure}" for figure in ("rounds", "pauses", "wins")]
        listed = {
            "Figure": [f"Wins under {final.theirs.label}", *in_line],
            "The blog": [final.quoted, f"{theirs.mean_rounds:g}", f"{theirs.mean_pauses:g}", sample.quoted],
            OURS: [percent(final.ours), *line(sample.ours)],
            "One pair: STR 9, DEX 9, END 6": ["", *line(pair)],
        }
        fits = sum(map(sample.agrees_with, self.moves.line))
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
        listed = {
            "Reading": moves.label,
            **self.outcomes(moves),
            "Rounds": figures(moves, "mean_rounds"),
            "Wins in the sample line's cell": map(percent, moves.line),
            "Fair cells": [(self.grids[label].verdict == "fair").sum() for label in moves.label],
        }
        return table(listed)

    def results(self) -> pd.DataFrame:
        return self.moves.drop(columns="line")

    def effort(self) -> str:
        grids = "a grid's cells stop sooner once their verdicts are clear"
        return f"{counted(self.fights, 'fight')} for each reading; {grids}"
