"""The ways that poison might stack, and what dropping stacking cost."""

from typing import Any

import pandas as pd

from trepsim.show import plots
from trepsim.show.base import Report, changes, figures
from trepsim.show.blocks import Html, say, table
from trepsim.show.replay import replay
from trepsim.study import statistics
from trepsim.study.answer import points
from trepsim.study.compare import Change

OPTIONS = ["diminishing", "reset", "single", "refresh", "full", "plain"]
POTENCIES, DELAYS = [1, 2, 3, 4, 5], [5, 15, 30, 60]
DOSE, HITS = 5, (1, 4, 7, 10)
SCRIPT = {  # of the timelines: only these hits ever land
    "weapons.light.hit": " or ".join(f"round == {round}" for round in HITS),
    "weapons.light.damage": {"normal": 0, "poison": DOSE},
    "weapons.heavy.hit": 0,
    "fighters.str.END": 100,
    "exhaustion.limit": False,
    "turn.max_rounds": 30,
}


class PoisonReport(Report):
    notebook = "poison"

    def __init__(self, *arguments: Any):
        super().__init__(*arguments)
        self.variants = {option: self.variant(f"trep/poison/{option}") for option in OPTIONS}
        self.rules = self.variants["diminishing"]
        axes = {"delay": DELAYS, "potency": POTENCIES}
        parts = [self.sweep(axes, rules).assign(option=option) for option, rules in self.variants.items()]
        cells = pd.concat(parts, ignore_index=True)
        self.cells = cells.assign(**statistics.named("win_b", statistics.share(cells.wins_b, cells.fights)))
        self.dropped = {potency: self.dropping(potency) for potency in POTENCIES}
        self.worst = max(self.dropped, key=lambda potency: abs(self.dropped[potency].win_a))

    def dropping(self, potency: int) -> Change:
        stacked, plain = (self.variants[option].tweak(potency=potency) for option in ("diminishing", "plain"))
        return self.compare(stacked, plain).changes[0]

    def finding(self) -> Html:
        most = 100 * abs(self.dropped[self.worst].win_a)
        mildest, *_, deadliest = self.cells.groupby("option").win_b.mean().sort_values().index
        opening = self.opening(
            f"Dropping poison stacking moved the win share by at most {most:.1f} points, at poison-{self.worst}.",
            "The author weighed several stacking rules and in the end chose plain damage, as less bookkeeping.",
            f"Here {self.b} has the poisoned blade.",
            f"Over all potencies and delays, “{deadliest}” makes it deadliest and “{mildest}” mildest.",
        )
        return opening + self.caveat()

    def what_dropping_cost(self) -> Html:
        rows = pd.DataFrame([vars(change) | {"label": f"poison-{potency}"} for potency, change in self.dropped.items()])
        worst = self.dropped[self.worst]
        title = (
            f"At poison-{self.worst}, plain damage is {'milder' if worst.win_a > 0 else 'deadlier'} than the "
            f"diminishing stack: {points(worst)} points for its victim."
        )
        axis = f"Change in the share won by {self.a}, the victim (points)"
        listed = {
            "Potency": rows.label,
            "Change in wins": changes(rows),
            "Change in rounds": figures(rows, "mean_rounds", sign="+"),
            "Fights that go otherwise": [f"{altered / self.fights:.0%}" for altered in rows.altered],
        }
        return plots.intervals(rows, "win_a", title, axis, mark=0) + table(listed)

    def by_potency_and_delay(self) -> Html:
        cells = self.cells.assign(panel=[f"The stack lands after {delay} rounds" for delay in self.cells.delay])
        gaps = 100 * cells.groupby(["delay", "potency"]).win_b.agg(lambda shares: shares.max() - shares.min())
        delay, potency = gaps.sort_values().index[-1]
        title = (
            f"The choice of rule matters most at poison-{potency} with a delay of {delay}, "
            f"where the options lie {gaps.max():.0f} points apart."
        )
        labels = "Potency", f"Fights won by {self.b}, the poisoner (%)"
        picture = plots.lines(cells, "potency", "win_b", title, labels, hue="option", panels="panel")
        readings = [
            rules.describe("poison.timer" if option == "reset" else "poison.stacking").description
            for option, rules in self.variants.items()
        ]
        return picture + table({"Option": OPTIONS, "Rule": readings})

    def timeline(self, option: str) -> pd.DataFrame:
        stats = replay(self.variants[option].tweak(SCRIPT), seed=self.seed).stats
        left = stats[stats.side == "a"].groupby("round")["value"].sum()
        return pd.DataFrame({"option": option, "round": left.index, "damage": left.iloc[0] - left.to_numpy()})

    def timelines(self) -> Html:
        timelines = pd.concat(map(self.timeline, OPTIONS))
        totals = timelines.groupby("option", sort=False).damage.last()
        title = (
            f"Hits of poison-{DOSE} in rounds {', '.join(map(str, HITS))} come to anything "
            f"from {totals.min()} damage ({totals.idxmin()}) to {totals.max()} ({totals.idxmax()})."
        )
        labels = "Round", "Poison damage so far"
        picture = plots.lines(timelines, "round", "damage", title, labels, panels="option", steps=True)
        how = f"These are replays of a scripted fight, with a delay of {self.rules.params['delay']} rounds."
        return picture + say(how)

    def results(self) -> pd.DataFrame:
        return self.cells
