"""What the exhaustion limit and the pause do to balance and pace."""

from typing import Any

import pandas as pd

from trepsim.show import plots
from trepsim.show.base import Report, figures
from trepsim.show.blocks import Html, say, table
from trepsim.study.answer import points
from trepsim.study.blows import blow_by_blow

LIMITS = {
    "END": "max(1, END)",
    "STR + END": "max(1, STR + END)",
    "2 × END": "max(1, 2 * END)",
    "always 7": "7",
    "no limit": False,
}
PAUSE, PAUSES = "Turns lost to a pause", ["1", "3", "1d6", "2d6", "3d6"]


class ExhaustionReport(Report):
    notebook = "exhaustion"

    def __init__(self, *arguments: Any):
        super().__init__(*arguments)
        self.comparison = self.compare(self.rules.tweak({"exhaustion.limit": False}), self.rules)
        cells = self.sweep({"exhaustion.limit": LIMITS.values(), "exhaustion.pause": PAUSES})
        names = {str(limit): name for name, limit in LIMITS.items()}
        self.cells = cells.assign(limit=cells["exhaustion.limit"].map(names), pause=cells["exhaustion.pause"])

    def finding(self) -> Html:
        without, change = self.comparison.before, self.comparison.changes[0]
        helps = f"helps {self.a if change.win_a > 0 else self.b}" if change.is_clear() else "helps neither side clearly"
        tiring = change.result
        opening = self.opening(
            f"Exhaustion {helps}: with it {self.a} wins {tiring.win_a:.1%}, and without it {without.win_a:.1%}.",
            f"That is a change of {points(change)} points.",
            f"A fight takes {tiring.mean_rounds:.1f} rounds with it and {without.mean_rounds:.1f} without.",
        )
        return opening + self.caveat()

    def spread(self, by: str, name: str) -> float:
        """How far one setting moves a result, averaged over the other."""
        means = self.cells[self.cells.limit != "no limit"].groupby(by)[name].mean()
        return float(means.max() - means.min())

    def balance(self) -> Html:
        limit, pause = (100 * self.spread(by, "win_a") for by in ("limit", "pause"))
        title = (
            f"Which limit is used moves the win share by {limit:.1f} points. "
            f"How long a pause lasts moves it by {pause:.1f}."
        )
        return plots.lines(self.cells, "pause", "win_a", title, (PAUSE, self.wins), hue="limit", band=self.fair)

    def pace(self) -> Html:
        quick, slow = (self.cells.sort_values("mean_rounds").iloc[end] for end in (0, -1))
        title = (
            f"Fights run from {quick.mean_rounds:.0f} rounds (limit {quick.limit}, pause {quick.pause}) "
            f"to {slow.mean_rounds:.0f} (limit {slow.limit}, pause {slow.pause})."
        )
        sample = blow_by_blow(self.rules, min(self.fights, 2_048), seed=self.seed)
        idle = 1 - len(sample.attacks) / sample.fights.turns.sum()
        picture = plots.lines(self.cells, "pause", "mean_rounds", title, (PAUSE, "Rounds a fight"), hue="limit")
        return picture + say(
            f"Under the rules as written, {idle:.0%} of all turns go on catching breath, "
            f"in a sample of {len(sample.fights):,} fights."
        )

    def every_setting(self) -> Html:
        cells = self.cells
        pace = {"Rounds": figures(cells, "mean_rounds"), "Pauses": figures(cells, "mean_pauses")}
        return table({"Limit": cells.limit, "Pause": cells.pause, **self.outcomes(cells), **pace})

    def results(self) -> pd.DataFrame:
        return self.cells.drop(columns=["limit", "pause"])
