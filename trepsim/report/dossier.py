"""One rule set described: who wins, how long it takes, and how it feels."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from trepsim.compiler.roster import roster
from trepsim.report import plots
from trepsim.report.base import Report, figures, percent
from trepsim.report.blocks import Html, say, table
from trepsim.study import statistics
from trepsim.study.answer import counted, estimate, listing
from trepsim.study.compare import compare
from trepsim.study.feel import BEHIND, Feel, feel, vital_stats
from trepsim.study.simulate import fight_table, simulate

MOST_FOLLOWED, MOST_TABLED = 2_048, 100_000  # fights
STRENGTHS = ["weakest", "weak", "middling", "strong", "strongest"]


def rate(part: Any, whole: Any) -> dict[str, Any]:
    """The ratio of two totals, from their counts in each fight."""
    return statistics.named("value", statistics.ratio(np.asarray(part, float), np.asarray(whole, float)))


def shown(part: Any, whole: Any, scale: float = 100, unit: str = "%") -> str:
    return estimate(rate(part, whole), "value", scale, unit) if np.sum(whole) else "none to count"


class Dossier(Report):
    notebook = "dossier"

    def __init__(self, *arguments: Any):
        super().__init__(*arguments)
        self.result = simulate(self.rules, self.fights, **self.options)
        self.fighters = roster(self.rules)
        most = MOST_TABLED * 20 // max(20, len(self.fighters) * len(self.rules.stats))
        self.table = fight_table(self.rules, min(self.fights, most), seed=self.seed)
        # Following costs by the round and the fighter, so long and crowded fights get a smaller sample.
        is_costly = self.result.mean_rounds * len(self.fighters) ** 2 > 1_000
        self.followed = min(self.fights, MOST_FOLLOWED // (4 if is_costly else 1))

    @cached_property
    def sample(self) -> Feel:
        return feel(self.rules, self.followed, self.seed)

    def total(self, sides: str, moment: str = "") -> Any:
        """The sum of some sides' vital stats in each fight, at the end or at the `start.`."""
        fighters = [fighter.name for fighter in self.fighters if fighter.side in sides]
        return self.table[[f"{name}.{moment}{stat}" for name in fighters for stat in vital_stats(self.rules)]].sum(
            axis=1
        )

    def finding(self) -> Html:
        result, total = self.result, self.fights
        verdicts = {
            "fair": "The fight is fair",
            "undecided": "It is too close to call this fight fair or unfair",
            "unfair": f"The fight favours {self.a if result.edge > 0 else self.b}",
            "stalls": f"The fight stalls, with {result.unresolved / total:.1%} unresolved",
        }
        subject = "it" if result.verdict == "unfair" and result.edge > 0 else self.a
        others = {f"{self.b} wins": result.wins_b, "both sides fall in": result.draws, "nobody wins": result.unresolved}
        return (
            self.opening(
                f"{verdicts[result.verdict]}: {subject} wins {estimate(result, 'win_a', 100, '%')}, "
                f"in {result.mean_rounds:.1f} rounds on average.",
                f"Of all fights, {listing(f'{what} {count / total:.1%}' for what, count in others.items() if count)}."
                if any(others.values())
                else "",
                self.rules.description,
            )
            + self.caveat()
        )

    def lengths(self) -> Html:
        rounds, names = self.table["rounds"], {"a": f"{self.a} wins", "b": f"{self.b} wins"}
        short, middle, long = np.quantile(rounds, [0.1, 0.5, 0.9], method="inverted_cdf")
        title = (
            f"Half of all fights are over by round {middle}, and four in five end between rounds {short} and {long}."
        )
        title = "Most fights never end." if (self.table.winner == "unresolved").mean() > 0.5 else title
        groups = {names.get(winner, winner): rounds[self.table.winner == winner] for winner in plots.SIDES}
        return plots.histogram(groups, title, ("Rounds", "Fights (%)"), list(plots.SIDES.values()), stacked=True)

    def pauses(self) -> Html:
        pauses = self.table["pauses"]
        if not pauses.any():
            return say("Nobody ever stops to catch their breath.")
        title = (
            f"A fight has {estimate(self.result, 'mean_pauses')} pauses for breath, "
            f"and {(pauses == 0).mean():.1%} of fights have none."
        )
        return plots.histogram({"": pauses}, title, ("Pauses, all fighters together", "Fights (%)"))

    def blows(self) -> Html:
        attacks, rows = self.sample.attacks, []
        if attacks.empty:
            return say("Nobody ever attacks.")
        for (side, fighter, weapon), own in attacks.assign(attack=1).groupby(["side", "fighter", "weapon"]):
            each = own.groupby("fight")[["attack", "hit", "damage"]].sum().reindex(range(self.followed), fill_value=0)
            who = self.rules.label("fighters", str(fighter))
            odds = (
                shown(each.attack, np.ones(self.followed), 1, ""),
                shown(each.hit, each.attack),
                shown(each.damage, each.hit, 1, ""),
            )
            rows.append((side, who, weapon, *odds))
        titles = ["Side", "Fighter", "Weapon", "Uses a fight", "Hits", "Damage a hit"]
        listed = table(dict(zip(titles, zip(*rows, strict=True), strict=True)))
        harmful = attacks[attacks.weapon.isin([name for name, weapon in self.rules.weapons.items() if weapon.damage])]
        sides = {self.rules.side_name(side): harmful[harmful.side == side] for side in "ab"}
        told = [
            f"{name} hits {own.hit.mean():.0%} of the time, for {own.damage[own.hit].mean():.1f}"
            for name, own in sides.items()
            if own.hit.any()
        ]
        if not told:
            return say("No attack ever does damage.") + listed
        damages, colours = (
            {name: own.damage[own.hit] for name, own in sides.items()},
            [plots.SIDES[side] for side in "ab"],
        )
        labels = "Damage that a hit gets through", "Hits (%)"
        return plots.histogram(damages, f"On average {'; '.join(told)}.", labels, colours) + listed

    def first_mover(self) -> str:
        """Whoever goes first may be the better fighter anyway, so make each side go first on the same dice."""
        rules, field = self.rules, "goes_first_"
        turn = {f"fields.{field}": 0, "turn.initiative": f"({rules.turn.initiative.text}) + 10000 * {field}"}
        second, first = (rules.tweak(turn | {f"matchup.boost.{side}.{field}": 1}) for side in "ba")
        change = compare(second, first, fights=self.fewer(2), seed=self.seed).changes[0]
        return f"{estimate(change, 'win_a', 100, sign='+')} points"

    def how_it_feels(self) -> Html:
        fights, winner = self.sample.fights, self.table.winner
        lost, had = (
            sum((self.total(side, moment) * (winner == side) for side in "ab"), pd.Series(0, winner.index))
            for moment in ("", "start.")
        )
        vital = listing(vital_stats(self.rules))
        rows = [
            (
                "First-mover edge",
                self.first_mover(),
                f"How much more often {self.a} wins when made to act first than last",
            ),
            (
                "Comebacks",
                shown(fights.comeback, fights.winner.isin(["a", "b"])),
                f"Wins by a side that began a round {100 * BEHIND:.0f} points behind in its share of {vital} left",
            ),
            ("Empty turns", shown(fights.empty_turns, fights.turns), "Turns in which no stat changes"),
            ("One-hit kills", shown(fights.one_hit_falls, fights.falls), "Falls of an unhurt fighter to one attack"),
            (
                "The winner's wounds",
                shown((had - lost).clip(lower=0), had),
                f"How much of its {vital} the winning side has lost",
            ),
        ]
        return table(dict(zip(["Measure", "Found", "What it counts"], zip(*rows, strict=True), strict=True)))

    @cached_property
    def by_strength(self) -> tuple[pd.DataFrame, str]:
        """Results among weak and strong fighters: as they are rolled, or else as everyone is boosted."""
        strength, winner = self.total("ab", "start."), self.table.winner
        is_rolled = all(self.total(side, "start.").nunique() > 1 for side in "ab")
        if is_rolled and strength.nunique() >= len(STRENGTHS) <= len(strength) // 20:
            counts = pd.crosstab(
                pd.qcut(strength.rank(method="first"), len(STRENGTHS), STRENGTHS), winner, dropna=False
            )
            totals = np.pad(
                counts.reindex(columns=winner.cat.categories, fill_value=0).to_numpy(float), ((0, 0), (0, 4))
            )
            groups = pd.DataFrame(statistics.summarise(totals, self.tolerance))
            return groups.assign(label=STRENGTHS), "Fights in fifths, by both sides' starting stats"
        vital = vital_stats(self.rules)
        step = max(1, round(strength.mean() / len(self.fighters) / len(vital) / 6))
        boosts = [step * size for size in range(-2, 3)]
        keys = [f"matchup.boost.{side}.{stat}" for side in "ab" for stat in vital]
        cells = pd.DataFrame({key: [f"({self.rules.written(key) or 0}) + {n}" for n in boosts] for key in keys})
        groups = self.sweep(cells, fights=self.fewer(5))
        return groups.assign(label=[f"{boost:+}" for boost in boosts]), f"Change to everyone's {listing(vital)}"

    def population(self) -> Html:
        groups, axis = self.by_strength
        weak, strong = groups.iloc[0], groups.iloc[-1]
        title = (
            f"Among the weakest fighters {self.a} wins {weak.win_a:.0%} ({weak.verdict}), "
            f"and among the strongest {strong.win_a:.0%} ({strong.verdict})."
        )
        picture = plots.lines(
            groups,
            "label",
            "win_a",
            title,
            (axis, self.wins),
            scale=100,
            band=self.fair,
            colours={"": plots.SIDES["a"]},
        )
        listed = {
            "Fighters": groups.label,
            f"Wins for {self.a}": percent(groups),
            "Edge": figures(groups, "edge", sign="+"),
            "Verdict": groups.verdict,
        }
        return picture + table(listed)

    def results(self) -> pd.DataFrame:
        return pd.DataFrame([self.result.to_dict()])

    def effort(self) -> str:
        return f"{counted(self.fights, 'fight')}, the first {self.followed:,} of them followed blow by blow"
