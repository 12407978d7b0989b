"""Which rule sets of a grid are fair, and how sure that is."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import binom

from trepsim.show import plots
from trepsim.show.base import Report, figures, percents
from trepsim.show.blocks import Html, dossier_link, doubt, say, table
from trepsim.show.facets import MOST_SHOWN, balance_map
from trepsim.show.names import page_name
from trepsim.show.published import matches
from trepsim.study.answer import counted, estimate, listing, percent, signed
from trepsim.study.grid import Grid, chosen_axes
from trepsim.study.options import fresh
from trepsim.study.store import stamped

FINALISTS, RERUN, BARE_FIGHTS = 5, 10, 2_000


def wrong_side(cells: pd.DataFrame, fights: int, tolerance: float) -> np.ndarray:
    """Each cell's chance that an estimate from so many fights lands on the other side of the tolerance."""
    decisive = ((cells.wins_a + cells.wins_b) / cells.fights).to_numpy()
    to_a = (cells.wins_a / (cells.wins_a + cells.wins_b).clip(lower=1)).to_numpy()
    lead, looks_fair = fights * tolerance / 100, np.zeros(len(cells))
    for count in range(fights + 1):  # of decisive fights
        (likely,) = np.nonzero(abs(count - fights * decisive) <= 6 * np.sqrt(fights * decisive * (1 - decisive)) + 1)
        if len(likely):
            fewest, most = np.ceil((count - lead) / 2), (count + lead) // 2  # the wins for side a that look fair
            between = binom.cdf(most, count, to_a[likely]) - binom.cdf(fewest - 1, count, to_a[likely])
            looks_fair[likely] += binom.pmf(count, fights, decisive[likely]) * between
    return np.where(cells.out_of_balance <= tolerance, 1 - looks_fair, looks_fair)


def _is(count: int) -> str:
    return "is" if count == 1 else "are"


class GridReport(Report):
    notebook = "grid"

    def __init__(self, *arguments: Any, axes: dict[str, Any] | None = None):
        super().__init__(*arguments)
        self.grid = Grid(self.rules, chosen_axes(self.rules, axes or {}, self.settings))
        self.axes, self.cells = self.grid.axes, self.sweep(self.grid.axes)
        self.levers = [key for key, values in self.axes.items() if len(values) > 1]
        self.columns = dict(zip(self.axes, self.cells.columns, strict=False))
        self.ranked = self.cells[self.cells.verdict != "stalls"].sort_values("out_of_balance", kind="stable")
        self.counts = self.cells.verdict.value_counts().reindex(["fair", "undecided", "unfair", "stalls"], fill_value=0)
        self.own, self.matches = self.simulate(self.rules), matches(self)
        labels = [match.theirs.label for match in self.matches if match.ours.rules == self.rules]
        self.own_label = labels[0] if labels else "the rules as written"

    def cell(self, index: int) -> dict[str, Any]:
        return self.grid.settings(self.grid.places(range(index, index + 1))[0].tolist())

    def name(self, index: int) -> str:
        return " ".join(f"{self.rules.describe(key).short}:{self.cell(index)[key]}" for key in self.levers or self.axes)

    def link(self, settings: dict[str, Any], label: str = "dossier") -> Html:
        changed = {key: value for key, value in (self.settings | settings).items() if self.file.written(key) != value}
        return dossier_link(label, page_name(self.rules.source, "dossier", changed), changed)

    def again(self, cells: pd.DataFrame) -> pd.DataFrame:
        """The same cells on a fresh seed, with more fights."""
        chosen = pd.DataFrame([self.cell(index) for index in cells.index], dtype=object)
        return self.sweep_afresh(chosen, self.rules, RERUN * self.fights).set_axis(cells.index)

    def settings_of(self, cells: pd.DataFrame) -> dict[str, Any]:
        about = {key: self.rules.describe(key) for key in self.levers or self.axes}
        titles = {key: a.label if a.label == a.short else f"{a.label} ({a.short})" for key, a in about.items()}
        return {title: cells[self.columns[key]] for key, title in titles.items()}

    @cached_property
    def finalists(self) -> pd.DataFrame:
        return self.again(self.ranked.head(FINALISTS))

    def finding(self) -> Html:
        counts, unfair = self.counts, self.cells[self.cells.verdict == "unfair"]
        under = "Under our assumed rules, " if self.assumed else ""
        fair = f"{counts.fair:,} of {counted(len(self.cells), 'rule set')} {_is(counts.fair)} fair"
        finding = f"{under}{fair} between {self.a} and {self.b}"
        if counts.undecided > counts.fair:  # then that count says more of the sample than of the rules
            finding += f" for sure; {counts.undecided:,} more would take further fights to call"
        rest = {f"favouring {self.a}": (unfair.edge > 0).sum(), f"favouring {self.b}": (unfair.edge < 0).sum()}
        rest |= {"too close to call": counts.undecided, "where fights stall": counts.stalls}
        others = [f"{number:,} {what}" for what, number in rest.items() if number]
        lead = f"{self.tolerance:g} wins in 100 fights"
        opening = self.opening(
            f"{finding}.",
            f"Fair means that we are 95% sure that neither side leads by more than {lead}.",
            f"That leaves {listing(others)}." if others else "",
            f"Under {self.own_label}, {self.a} wins {percent(self.own)}: {self.own.verdict}.",
        )
        largest = f"The largest doubt is not the dice. The verdicts hold under {self.assumptions}."
        published = [match.sentence() for match in self.matches]
        return opening + doubt(largest if self.assumed else "", *published, self.tactics())

    def heatmap(self) -> Html:
        fair = self.settings_of(self.cells[self.cells.verdict == "fair"]).items()
        shared = [f"{lever} at {values.iloc[0]}" for lever, values in fair if len(values) > 2 and values.nunique() == 1]
        lean = np.sign(self.cells.edge[self.cells.verdict == "unfair"]).sum()
        title = "Each cell gives its out-of-balance percentage over its interval, and the fair ones are boxed."
        if shared:
            title = f"Every fair rule set has {listing(shared)}. {title}"
        elif lean:
            title = f"More of the unfair rule sets favour {self.a if lean > 0 else self.b}. {title}"
        if len(self.cells) > MOST_SHOWN:
            title += f" Only the first {MOST_SHOWN:,} or so are drawn."
        return balance_map(self.rules, self.cells, self.axes, self.tolerance, title)

    def what_levers_do(self) -> Html:
        if not self.levers or self.ranked.empty:
            return say("There is no lever to compare: the grid has one rule set, or all of them stall.")
        parts, swings = [], {}
        for key in self.levers:
            # The cells share their dice, so the mean of their intervals is a safe interval for their mean.
            columns = [f"{name}{end}" for name in ("edge", "mean_rounds") for end in ("", "_low", "_high")]
            means = self.ranked.sort_index().groupby(self.columns[key], sort=False)[columns].mean()
            swings[self.rules.describe(key).label] = means.iloc[-1] - means.iloc[0], means.index[0], means.index[-1]
            parts.append(means.assign(lever=self.rules.describe(key).label, value=means.index.astype(object)))
        swings = dict(sorted(swings.items(), key=lambda item: -abs(item[1][0].edge)))
        strongest, (swing, first, last) = next(iter(swings.items()))
        moved = f"{abs(swing.edge):.1f} points towards {self.a if swing.edge > 0 else self.b}"
        title = f"{strongest} matters most: from {first} to {last} it moves the edge {moved}."
        labels = "The lever's value, averaged over all other settings", f"Edge of {self.a} (points)"
        summary = {
            "Lever": swings,
            "From, to": [f"{first} → {last}" for _, first, last in swings.values()],
            f"Change in the edge of {self.a}": [signed(swing.edge) for swing, _, _ in swings.values()],
            "Change in rounds": [signed(swing.mean_rounds) for swing, _, _ in swings.values()],
        }
        return plots.lines(pd.concat(parts), "value", "edge", title, labels, panels="lever") + table(summary)

    def fairest(self) -> Html:
        if self.ranked.empty:
            return say("Every rule set stalls, so none is ranked.")
        first, second = self.ranked.head(FINALISTS), self.finalists
        runs = {"in the grid": first, f"fresh seed, {RERUN}× the fights": second}
        both = pd.concat([rows.assign(run=run, label=list(map(self.name, rows.index))) for run, rows in runs.items()])
        before, after = first.out_of_balance.mean(), second.out_of_balance.mean()
        title = (
            f"The fairest {len(first)} averaged {before:.2f} points out of balance in the grid, "
            f"and {after:.2f} when run again. {(second.verdict == 'fair').sum()} of them then came out fair."
        )
        picture = plots.intervals(both, "edge", title, f"Edge of {self.a} (points)", hue="run", mark=0, width=40)
        links = [self.link(self.cell(index)) for index in second.index]
        return picture + table(self.settings_of(second) | self.verdicts(second) | {"More": links})

    def verdicts(self, cells: pd.DataFrame) -> dict[str, Any]:
        rounds = [f"{rounds:.1f}" for rounds in cells.mean_rounds]
        return {
            f"Wins for {self.a}": percents(cells),
            "Out of balance": figures(cells, "out_of_balance"),
            "Verdict": cells.verdict,
            "Rounds": rounds,
        }

    def simplest(self) -> Html:
        fair = self.ranked[self.ranked.verdict == "fair"]
        if fair.empty:
            return say("No rule set came out clearly fair in the grid itself.") + self.own_standing()
        params = [self.columns[key] for key in self.grid.params]
        used = (fair[params] != 0).sum(axis=1).sort_values(kind="stable").head(FINALISTS)
        rerun, needs = self.again(fair.loc[used.index]), counted(used.iloc[0], "non-zero param")
        found = f"The simplest fair rule set needs {needs}: {self.name(used.index[0])}."
        listed = table(self.settings_of(rerun) | {"Non-zero": used} | self.verdicts(rerun))
        return say(found, "These figures are from a fresh seed.") + listed + self.own_standing()

    def own_standing(self) -> Html:
        used = sum(self.rules.params[name] != 0 for name in self.grid.params.values())
        fairer = int((self.ranked.out_of_balance < self.own.out_of_balance).sum())
        standing = f"{fairer:,} of the {len(self.ranked):,} ranked rule sets came out fairer"
        if self.own.verdict == "stalls":
            standing = "they are not ranked"
        said = say(
            f"With {self.own_label}, {counted(used, 'param')} of {len(self.grid.params)} {_is(used)} non-zero.",
            f"They are {estimate(self.own, 'out_of_balance')} points out of balance, and {standing}.",
        )
        return said + self.link({}, f"The dossier of {self.own_label}")

    def bare_estimate(self) -> Html:
        if self.ranked.empty:
            return say("Every rule set stalls, so there is no verdict to get wrong.")
        chances = wrong_side(self.ranked, BARE_FIGHTS, self.tolerance)
        inside = self.ranked.out_of_balance <= self.tolerance
        return say(
            f"With {BARE_FIGHTS:,} fights a cell and no interval, "
            f"expect {chances.sum():.1f} of the {len(chances):,} cells on the wrong side of the tolerance: "
            f"{chances[inside].sum():.1f} of the {inside.sum():,} inside it would look unfair, "
            f"and {chances[~inside].sum():.1f} outside it would look fair.",
            f"This takes our own estimates, from {self.fights:,} fights a cell, as the truth.",
        )

    def every_cell(self) -> Html:
        cells = self.cells
        favours = np.select([cells.edge_low > 0, cells.edge_high < 0], [self.a, self.b], "")
        return table(self.settings_of(cells) | self.verdicts(cells) | {"Favours": favours})

    def results(self) -> pd.DataFrame:
        return stamped(self.cells, self.own.effort)

    def effort(self) -> str:
        return f"{super().effort()} ({RERUN * self.fights:,} with seed {fresh(self.seed)} for those run again)"
