"""Trait points, ageing, and whether trait points track fighting strength."""

from typing import Any

import numpy as np
import pandas as pd

from trepsim.games.trep.characters import AGEING, EARLY, POLICIES, make_characters
from trepsim.games.trep.gear import STYLES
from trepsim.games.trep.traits import FIELDS
from trepsim.show import plots
from trepsim.show.base import Report
from trepsim.show.blocks import Html, say, table
from trepsim.study import statistics
from trepsim.study.answer import counted, percent, signed

FOE_SCORE = 7


class CharactersReport(Report):
    notebook = "characters"

    def __init__(self, *arguments: Any):
        super().__init__(*arguments)
        self.made = {policy: make_characters(self.fights, policy=policy, seed=self.seed) for policy in POLICIES}
        self.fighters = self.made["balanced"].head(self.fewer(50)).copy()
        for stat, style in STYLES.items():
            own = self.fighters[(self.fighters.STR >= self.fighters.DEX) == (stat == "STR")]
            if len(own):
                self.fighters.loc[own.index, "win_a"] = self.strength(own, style).to_numpy()

    def strength(self, characters: pd.DataFrame, style: str) -> Any:
        """Each one's win share against an average fighter."""
        stock, foe = self.rules.written(f"fighters.{style}"), dict.fromkeys(self.rules.stats, FOE_SCORE)
        rules = self.rules.tweak({"fighters": {"character": stock, "dex": foe}, "matchup.a": ["character"]})
        cells = characters[[*self.rules.stats, *FIELDS]].add_prefix("fighters.character.")
        return self.sweep(cells, rules, self.fewer(100)).win_a

    def explained(self, by: Any) -> dict[str, Any]:
        """The share of the variance in win share that a straight line through `by` explains, with its interval."""
        r = np.corrcoef(by, self.fighters.win_a)[0, 1] if np.ptp(by) and np.ptp(self.fighters.win_a) else 0
        arm = statistics.Z / np.sqrt(max(1, len(by) - 3))  # by Fisher's transformation
        fisher = np.arctanh(min(abs(r), 0.999)) + np.array([0, -arm, arm])
        return statistics.named("share", np.tanh(np.maximum(0, fisher)) ** 2)

    def finding(self) -> Html:
        fighters, points = self.fighters, self.explained(self.fighters.stat_points)
        body = self.explained(fighters[list(self.rules.stats)].sum(axis=1))
        level = fighters.win_a[fighters.trait_points == 0].quantile([0.1, 0.9]).tolist()
        opening = self.opening(
            f"Trait points from stats explain {points['share']:.0%} of the spread in fighting strength; "
            f"STR, DEX and END alone explain {body['share']:.0%}.",
            "Characters who end on exactly 0 points are not equals: against the same foe, "
            f"the middle four fifths of them win from {level[0]:.0%} to {level[1]:.0%}.",
        )
        ours = "The six stats, the trait tables and the player's choices are our examples too: the blog gives none."
        return opening + self.caveat(ours)

    def points_and_strength(self) -> Html:
        groups = self.fighters.assign(square=self.fighters.win_a**2).groupby("stat_points")
        sums = groups.agg(total=("win_a", "sum"), squares=("square", "sum"), many=("win_a", "size")).query("many >= 3")
        averages = statistics.average(sums.total, sums.squares, sums.many)
        means = pd.DataFrame(statistics.named("win_a", averages)).clip(0, 1).reset_index()
        slope = np.polyfit(self.fighters.stat_points, self.fighters.win_a, 1)[0]
        title = (
            f"Each trait point from stats goes with {signed(100 * slope)} points of win share, "
            "even after traits have evened out the totals."
        )
        labels = "Trait points from stats (step 3)", f"Fights won against all {FOE_SCORE}s (%)"
        measures = {
            "Trait points from stats": self.fighters.stat_points,
            "Trait points at the end": self.fighters.trait_points,
            "STR + DEX + END": self.fighters[list(self.rules.stats)].sum(axis=1),
        }
        explained = [percent(self.explained(by), "share") for by in measures.values()]
        listed = table({"Measure": measures, "Explains": explained})
        return plots.lines(means, "stat_points", "win_a", title, labels) + listed

    def trait_points(self) -> Html:
        level = {policy: (made.trait_points == 0).mean() for policy, made in self.made.items()}
        title = (
            f"A player who aims for 0 gets there {level['balanced']:.0%} of the time; one who takes no optional step, "
            f"{level['bare']:.0%}."
        )
        groups = {policy: made.trait_points for policy, made in self.made.items()}
        return plots.histogram(groups, title, ("Trait points at the end", "Characters (%)"))

    def ageing(self) -> Html:
        ages = {policy: made.ageing for policy, made in self.made.items()}
        early = sum(int((age <= EARLY).sum()) for age in ages.values())
        listed = {
            "Policy": ages,
            "Earliest": [age.min() for age in ages.values()],
            "Middle nine tenths": [f"{age.quantile(0.05):.0f} to {age.quantile(0.95):.0f}" for age in ages.values()],
            "Latest": [age.max() for age in ages.values()],
            f"Before {AGEING}": [f"{(age < AGEING).mean():.1%}" for age in ages.values()],
        }
        return say(
            f"Of all {self.fights * len(ages):,} characters, {early:,} start ageing as early as {EARLY}, "
            "where the rule that forces negative traits steps in."
        ) + table(listed)

    def results(self) -> pd.DataFrame:
        return self.fighters.map(lambda cell: "; ".join(cell) if isinstance(cell, tuple) else cell)

    def effort(self) -> str:
        fought = f"{len(self.fighters):,} of them fought {counted(self.fewer(100), 'time')} each"
        return f"{counted(self.fights, 'character')} for each policy, {fought}"
