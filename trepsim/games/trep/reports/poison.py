"""The ways that poison might stack, and what dropping stacking cost."""

from typing import Any

import pandas as pd

from trepsim.report import plots
from trepsim.report.base import Report, figures
from trepsim.report.blocks import Html, say, table
from trepsim.report.replay import replay
from trepsim.study import statistics
from trepsim.study.answer import estimate
from trepsim.study.compare import compare

OPTIONS = ["diminishing", "reset", "single", "refresh", "full", "plain"]
POTENCIES, DELAYS = [1, 2, 3, 4, 5], [5, 15, 30, 60]
DOSE, HITS, ROUNDS = 5, (1, 4, 7, 10), 30  # the timeline's script


class PoisonReport(Report):
    notebook = "poison"

    def __init__(self, *arguments: Any):
        super().__init__(*arguments)
        self.variants = {option: self.variant(f"trep/poison/{option}") for option in OPTIONS}
        self.rules = self.variants["diminishing"]
        axes = {"delay": DELAYS, "potency": POTENCIES}
        cells = pd.concat(
            [self.sweep(axes, rules).assign(option=option) for option, rules in self.variants.items()],
            ignore_index=True,
        )
        self.cells = cells.assign(**statistics.named("win_b", statistics.share(cells.wins_b, cells.fights)))
        self.dropped = {
            potency: compare(
                *(self.variants[o].tweak(potency=potency) for o in ("diminishing", "plain")),
                fights=self.fights,
                **self.options,
            ).changes[0]
            for potency in POTENCIES
        }
        self.worst = max(self.dropped, key=lambda potency: abs(self.dropped[potency].win_a))

    def finding(self) -> Html:
        change = self.dropped[self.worst]
        order = self.cells.groupby("option").win_b.mean().sort_values()
        return (
            self.opening(
                f"Dropping poison stacking moved the win share by at most {100 * abs(change.win_a):.1f} points, "
                f"at poison-{self.worst}.",
                "The author weighed several stacking rules and in the end chose plain damage, as less bookkeeping. "
                f"Here {self.b} has the poisoned blade.",
                f"Over all potencies and delays, “{order.index[-1]}” makes it deadliest and “{order.index[0]}” "
                "mildest.",
            )
            + self.caveat()
        )

    def what_dropping_cost(self) -> Html:
        rows = pd.DataFrame([vars(change) | {"label": f"poison-{potency}"} for potency, change in self.dropped.items()])
        worst = self.dropped[self.worst]
        title = (
            f"At poison-{self.worst}, plain damage is {'milder' if worst.win_a > 0 else 'deadlier'} than the "
            f"diminishing stack: {estimate(worst, 'win_a', 100, sign='+')} points for its victim."
        )
        axis = f"Change in the share won by {self.a}, the victim (points)"
        picture = plots.intervals(rows, "win_a", title, axis, scale=100, mark=0, colours={"": plots.SIDES["a"]})
        changes = {
            "Change in wins": figures(rows, "win_a", 100, sign="+"),
            "Change in rounds": figures(rows, "mean_rounds", sign="+"),
        }
        return picture + table(
            {
                "Potency": rows.label,
                **changes,
                "Fights that go otherwise": [f"{n / self.fights:.0%}" for n in rows.altered],
            }
        )

    def by_potency_and_delay(self) -> Html:
        cells = self.cells.assign(panel=[f"The stack lands after {delay} rounds" for delay in self.cells.delay])
        gaps = 100 * cells.groupby(["delay", "potency"]).win_b.agg(lambda shares: shares.max() - shares.min())
        delay, potency = gaps.sort_values().index[-1]
        title = (
            f"The choice of rule matters most at poison-{potency} with a delay of {delay}, "
            f"where the options lie {gaps.max():.0f} points apart."
        )
        labels = "Potency", f"Fights won by {self.b}, the poisoner (%)"
        return plots.lines(cells, "potency", "win_b", title, labels, scale=100, hue="option", panels="panel") + table(
            {
                "Option": OPTIONS,
                "Rule": [
                    rules.describe("poison.timer" if o == "reset" else "poison.stacking").description
                    for o, rules in self.variants.items()
                ],
            }
        )

    def timelines(self) -> Html:
        script = {
            "weapons.light": {
                "hit": " or ".join(f"round == {n}" for n in HITS),
                "damage": {"normal": 0, "poison": DOSE},
            },
            "weapons.heavy.hit": 0,
            "fighters.str.END": 100,
            "exhaustion.limit": False,
            "turn.max_rounds": ROUNDS,
        }
        parts = []
        for option, rules in self.variants.items():
            stats = replay(rules.tweak(script), seed=self.seed).stats
            left = stats[stats.side == "a"].groupby("round")["value"].sum()
            parts.append(
                pd.DataFrame({"option": option, "round": left.index, "damage": left.iloc[0] - left.to_numpy()})
            )
        totals = {part.option[0]: part.damage.iloc[-1] for part in parts}
        least, most = (pick(totals, key=totals.__getitem__) for pick in (min, max))
        title = (
            f"Hits of poison-{DOSE} in rounds {', '.join(map(str, HITS))} come to anything from {totals[least]} "
            f"damage ({least}) to {totals[most]} ({most})."
        )
        return plots.lines(
            pd.concat(parts), "round", "damage", title, ("Round", "Poison damage so far"), panels="option", steps=True
        ) + say(f"These are replays of a scripted fight, with a delay of {self.rules.params['delay']} rounds.")

    def results(self) -> pd.DataFrame:
        return self.cells
