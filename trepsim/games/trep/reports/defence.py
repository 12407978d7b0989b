"""Armour against being hard to hit, and what free shots are worth."""

from typing import Any

import numpy as np
import pandas as pd

from trepsim.show import plots
from trepsim.show.base import Report, figures
from trepsim.show.blocks import Html, table
from trepsim.study.answer import counted, listing, signed

DEFENCES = {"armour": ("armour", "soak"), "hard to hit": ("hard-to-hit", "dodge")}  # the variant, and its param
POINTS, SHOTS = range(5), range(9)


class DefenceReport(Report):
    notebook = "defence"

    def __init__(self, *arguments: Any):
        super().__init__(*arguments)
        self.defences = {}
        for name, (file, param) in DEFENCES.items():
            cells = self.sweep({param: POINTS}, self.variant(f"trep/variants/{file}"))
            self.defences[name] = cells.rename(columns={param: "points"}).assign(defence=name)
        self.bonus = self.rules.params["str_bonus"]
        axes = {"str_bonus": range(self.bonus, self.bonus + 3), "free_shots": SHOTS}
        self.shots = self.sweep(axes, self.variant("trep/variants/range"))
        # Compare the two at the length of the longest fights that both reach.
        self.length = min(cells.mean_rounds[cells.points <= 2].max() for cells in self.defences.values())

    def at_length(self, defence: str, name: str) -> float:
        cells = self.defences[defence].sort_values("mean_rounds")
        return float(np.interp(self.length, cells.mean_rounds, cells[name]))

    def shots_to_cancel(self, bonus: int) -> str:
        cells = self.shots[self.shots.str_bonus == bonus].reset_index(drop=True)
        if cells.edge[0] <= 0:
            return f"{self.a} has no edge for free shots to cancel"
        if cells.edge.min() > 0:
            return f"even {SHOTS[-1]} free shots don't cancel the edge of {self.a}"
        enough = cells[cells.edge <= 0].iloc[0]
        return (
            f"it takes {counted(enough.free_shots, 'free shot')} to cancel the edge of {self.a}, "
            f"from {signed(cells.edge[0])} points to {signed(enough.edge)}"
        )

    def finding(self) -> Html:
        armour, dodge = (self.at_length(name, "win_a") for name in DEFENCES)
        points = [f"{self.at_length(name, 'points'):.1f}" for name in DEFENCES]
        opening = self.opening(
            f"At equal fight length, {self.a} wins {armour:.0%} when both wear armour "
            f"and {dodge:.0%} when both are hard to hit.",
            f"That length is {self.length:.0f} rounds, "
            f"which takes {points[0]} points of armour or {points[1]} of hard-to-hit, reading between whole points.",
            f"At range, {self.shots_to_cancel(self.bonus)}.",
        )
        return opening + self.caveat()

    def armour_or_dodging(self) -> Html:
        cells = pd.concat(self.defences.values(), ignore_index=True)
        swings = {name: 100 * (rows.win_a.iloc[-1] - rows.win_a.iloc[0]) for name, rows in self.defences.items()}
        moves = [f"{name} moves the win share by {signed(swing, 0)}" for name, swing in swings.items()]
        title = f"From 0 to {POINTS[-1]} points each, {listing(moves)}."
        labels = "Rounds a fight (each dot is one more point of defence)", self.wins
        picture = plots.lines(cells, "mean_rounds", "win_a", title, labels, hue="defence", band=self.fair)
        results = self.outcomes(cells) | {"Rounds": figures(cells, "mean_rounds")}
        return picture + table({"Both have": cells.defence, "Points": cells.points, **results})

    def free_shots(self) -> Html:
        label = self.rules.describe("str_bonus").label
        cells = self.shots.assign(rules=[f"{label} {bonus}" for bonus in self.shots.str_bonus])
        title = f"With {label} {self.bonus}, {self.shots_to_cancel(self.bonus)}."
        labels = f"Free shots for {self.b}", self.wins
        picture = plots.lines(cells, "free_shots", "win_a", title, labels, hue="rules", band=self.fair)
        bonuses = cells.str_bonus.unique()
        return picture + table({label: bonuses, "What it takes": map(self.shots_to_cancel, bonuses)})

    def results(self) -> pd.DataFrame:
        return pd.concat([*self.defences.values(), self.shots], ignore_index=True)
