"""One rule set described: who wins, how long it takes, and how it feels."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from trepsim.compiler.roster import roster
from trepsim.show import plots
from trepsim.show.base import Report, figures, percents
from trepsim.show.blocks import Html, say, table, table_of
from trepsim.study import statistics
from trepsim.study.answer import counted, estimate, listing, percent, points
from trepsim.study.blows import BEHIND, Blows, blow_by_blow, vital_stats
from trepsim.study.simulate import OUTCOMES, fight_table

MOST_FOLLOWED, MOST_TABLED = 2_048, 100_000  # fights
STRENGTHS = ["weakest", "weak", "middling", "strong", "strongest"]


def ratio(parts: Any, wholes: Any, scale: float = 1, unit: str = "") -> str:
    """Of two totals, from their counts in each fight."""
    if not np.sum(wholes):
        return "none to count"
    found = statistics.ratio(np.asarray(parts, float), np.asarray(wholes, float))
    return estimate(statistics.named("ratio", found), "ratio", scale, unit)


def share(parts: Any, wholes: Any) -> str:
    return ratio(parts, wholes, 100, "%")


class Dossier(Report):
    notebook = "dossier"

    def __init__(self, *arguments: Any):
        super().__init__(*arguments)
        self.result = self.simulate(self.rules)
        self.fighters = roster(self.rules)
        most = MOST_TABLED * 20 // max(20, len(self.fighters) * len(self.rules.stats))
        self.table = fight_table(self.rules, min(self.fights, most), seed=self.seed)
        # Following costs by the round and the fighter, so long and crowded fights get a smaller sample.
        is_costly = self.result.mean_rounds * len(self.fighters) ** 2 > 1_000
        self.followed = min(self.fights, MOST_FOLLOWED // (4 if is_costly else 1))

    @cached_property
    def sample(self) -> Blows:
        return blow_by_blow(self.rules, self.followed, seed=self.seed)

    def total(self, sides: str, moment: str = "") -> Any:
        """The sum of some sides' vital stats in each fight, at the end or at the `start.`."""
        fighters = [fighter.name for fighter in self.fighters if fighter.side in sides]
        columns = [f"{name}.{moment}{stat}" for name in fighters for stat in vital_stats(self.rules)]
        return self.table[columns].sum(axis=1)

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
        rest = [f"{what} {count / total:.1%}" for what, count in others.items() if count]
        length = f"in {result.mean_rounds:.1f} rounds on average"
        finding = f"{verdicts[result.verdict]}: {subject} wins {percent(result)}, {length}."
        details = f"Of all fights, {listing(rest)}." if rest else "", self.rules.description
        return self.opening(finding, *details) + self.caveat()

    def lengths(self) -> Html:
        rounds, names = self.table["rounds"], {"a": f"{self.a} wins", "b": f"{self.b} wins"}
        short, middle, long = np.quantile(rounds, [0.1, 0.5, 0.9], method="inverted_cdf")
        most = f"four in five end between rounds {short} and {long}"
        title = f"Half of all fights are over by round {middle}, and {most}."
        if (self.table.winner == "unresolved").mean() > 0.5:
            title = "Most fights never end."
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
        attacks = self.sample.attacks
        if attacks.empty:
            return say("Nobody ever attacks.")
        listed = self.weapons()
        harmful = attacks[attacks.weapon.isin([name for name, weapon in self.rules.weapons.items() if weapon.damage])]
        sides = {self.rules.side_name(side): harmful[harmful.side == side] for side in "ab"}
        told = [
            f"{name} hits {own.hit.mean():.0%} of the time, for {own.damage[own.hit].mean():.1f}"
            for name, own in sides.items()
            if own.hit.any()
        ]
        if not told:
            return say("No attack ever does damage.") + listed
        damages = {name: own.damage[own.hit] for name, own in sides.items()}
        labels, colours = ("Damage that a hit gets through", "Hits (%)"), [plots.SIDES[side] for side in "ab"]
        return plots.histogram(damages, f"On average {'; '.join(told)}.", labels, colours) + listed

    def weapons(self) -> Html:
        rows = []
        for (side, fighter, weapon), own in self.sample.attacks.assign(use=1).groupby(["side", "fighter", "weapon"]):
            each = own.groupby("fight")[["use", "hit", "damage"]].sum().reindex(range(self.followed), fill_value=0)
            rates = ratio(each.use, np.ones(self.followed)), share(each.hit, each.use), ratio(each.damage, each.hit)
            rows.append((side, self.rules.label("fighters", str(fighter)), weapon, *rates))
        return table_of(["Side", "Fighter", "Weapon", "Uses a fight", "Hits", "Damage a hit"], rows)

    def first_mover(self) -> str:
        """Whoever goes first may be the better fighter anyway, so make each side go first on the same dice."""
        rules, field = self.rules, "goes_first_"
        turn = {f"fields.{field}": 0, "turn.initiative": f"({rules.turn.initiative.text}) + 10000 * {field}"}
        second, first = (rules.tweak(turn | {f"matchup.boost.{side}.{field}": 1}) for side in "ba")
        return f"{points(self.compare(second, first, self.fewer(2)).changes[0])} points"

    def how_it_feels(self) -> Html:
        fights, winner = self.sample.fights, self.table.winner
        left, had = (sum(self.total(side, moment) * (winner == side) for side in "ab") for moment in ("", "start."))
        vital, behind = listing(vital_stats(self.rules)), f"{100 * BEHIND:.0f} points behind"
        found = {
            "First-mover edge": self.first_mover(),
            "Comebacks": share(fights.comeback, fights.winner.isin(["a", "b"])),
            "Empty turns": share(fights.empty_turns, fights.turns),
            "One-hit kills": share(fights.one_hit_falls, fights.falls),
            "The winner's wounds": share(np.maximum(had - left, 0), had),
        }
        meanings = [
            f"How much more often {self.a} wins when made to act first than last",
            f"Wins by a side that began a round {behind} in its share of {vital} left",
            "Turns in which no stat changes",
            "Falls of an unhurt fighter to one attack",
            f"How much of its {vital} the winning side has lost",
        ]
        return table({"Measure": found, "Found": found.values(), "What it counts": meanings})

    def as_rolled(self, strength: Any) -> tuple[pd.DataFrame, str]:
        fifths = pd.qcut(strength.rank(method="first"), len(STRENGTHS), STRENGTHS)
        counts = pd.crosstab(fifths, self.table.winner, dropna=False).reindex(columns=OUTCOMES, fill_value=0)
        totals = np.zeros((len(STRENGTHS), 8))
        totals[:, : len(OUTCOMES)] = counts
        groups = pd.DataFrame(statistics.summarise(totals, self.tolerance))
        return groups.assign(label=STRENGTHS), "Fights in fifths, by both sides' starting stats"

    def as_boosted(self, strength: Any) -> tuple[pd.DataFrame, str]:
        vital = vital_stats(self.rules)
        step = max(1, round(strength.mean() / len(self.fighters) / len(vital) / 6))
        boosts = [step * size for size in range(-2, 3)]
        keys = [f"matchup.boost.{side}.{stat}" for side in "ab" for stat in vital]
        cells = pd.DataFrame({key: [f"({self.rules.written(key) or 0}) + {n}" for n in boosts] for key in keys})
        groups = self.sweep(cells, fights=self.fewer(5))
        return groups.assign(label=[f"{boost:+}" for boost in boosts]), f"Change to everyone's {listing(vital)}"

    def population(self) -> Html:
        """Results among weak and strong fighters: as they are rolled, or else as everyone is boosted."""
        strength = self.total("ab", "start.")
        is_rolled = all(self.total(side, "start.").nunique() > 1 for side in "ab")
        is_varied = min(strength.nunique(), len(strength) // 20) >= len(STRENGTHS)
        groups, axis = self.as_rolled(strength) if is_rolled and is_varied else self.as_boosted(strength)
        weak, strong = groups.iloc[0], groups.iloc[-1]
        title = (
            f"Among the weakest fighters {self.a} wins {weak.win_a:.0%} ({weak.verdict}), "
            f"and among the strongest {strong.win_a:.0%} ({strong.verdict})."
        )
        picture = plots.lines(groups, "label", "win_a", title, (axis, self.wins), band=self.fair)
        listed = {
            "Fighters": groups.label,
            f"Wins for {self.a}": percents(groups),
            "Edge": figures(groups, "edge", sign="+"),
            "Verdict": groups.verdict,
        }
        return picture + table(listed)

    def results(self) -> pd.DataFrame:
        return pd.DataFrame([self.result.to_dict()])

    def effort(self) -> str:
        return f"{counted(self.fights, 'fight')}, the first {self.followed:,} of them followed blow by blow"
