"""What perfect play chooses, in a form that a designer can read."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from trepsim.compiler.fight.choices import LEAVE, NO_MORE, PASS, TAKE, turn_only_budget
from trepsim.compiler.roster import roster
from trepsim.engine.plan import Cell
from trepsim.engine.totals import WINS
from trepsim.engine.workers import Workers
from trepsim.errors import TrepsimError
from trepsim.rules.rules import Rules
from trepsim.study.answer import Answer, counted, listing
from trepsim.study.measures import Measures
from trepsim.study.mixes import Mix
from trepsim.study.options import Effort
from trepsim.study.statistics import Columns

if TYPE_CHECKING:
    import pandas as pd

    from trepsim.engine.exact.perfect import Decisions

WHO = ["side", "fighter", "decision"]
COLUMNS = [*WHO, "choice", "alternative", "cost", "times", "from_round", "options", "other"]
IN_JSON = 100  # decisions, the commonest first
TELLING = 0.1  # the share of the variance in a choice that a rule of thumb has to explain
NO_CHOICES = "Nobody ever has a choice: that takes a second weapon or target, or a `want`."


def play_perfectly(rules: Rules, effort: Effort, workers: Workers) -> tuple[Columns, Policy]:
    from trepsim.engine.exact.solve import solve_with_decisions

    totals, decisions = solve_with_decisions(Cell(rules), workers)
    if rules.turn.rounds and rules.measures and not totals[0, WINS].any() and decisions:
        problem = f"perfect play is for the win, and nobody wins within {counted(rules.turn.rounds, 'round')}"
        raise TrepsimError(f"{problem}. To play for {next(iter(rules.measures))}, ask for --play best")
    return Measures([Mix([Cell(rules)])]).summarise(totals, effort.tolerance, exact=True), Policy(rules, decisions)


@dataclass(frozen=True, repr=False)
class Policy(Answer):
    rules: Rules
    decisions: Sequence[Decisions]

    @cached_property
    def table(self) -> pd.DataFrame:
        """Each decision that comes up, the commonest first. After `COLUMNS` come the numbers that describe it.

        `times` is how often it comes up in a fight. `cost` is what the `alternative` would take off the chooser's
        score, as a share. `other` is an effect's target or attacker. A number is empty where it can't matter.
        """
        import pandas as pd

        if not self.decisions:
            return pd.DataFrame(columns=COLUMNS)
        rows = pd.concat(map(self._rows, self.decisions), ignore_index=True)
        numbers = [name for name in rows if name not in COLUMNS and rows[name].nunique() > 1]
        rows = rows.astype(dict.fromkeys(numbers, "Int32")).assign(cost=rows["cost"] * rows["times"])
        # Positions can differ in what isn't shown, such as the order of initiative.
        alike = rows.groupby([*WHO, "choice", "alternative", "options", "other", *numbers], dropna=False, sort=False)
        rows = alike.agg({"cost": "sum", "times": "sum", "from_round": "min"}).reset_index()
        rows["cost"] = (rows["cost"] / rows["times"]).round(8).abs()
        return rows[COLUMNS + numbers].sort_values("times", ascending=False, kind="stable", ignore_index=True)

    @cached_property
    def options(self) -> pd.DataFrame:
        """For each option of each decision: how often in a fight it is `offered`, and how often `chosen`."""
        import pandas as pd

        rows = [
            (*who, option, offers["times"].sum(), offers["times"][offers["choice"] == option].sum())
            for who, table in self.table.groupby(WHO)
            for option, offers in _offers(table).items()
        ]
        return pd.DataFrame(rows, columns=[*WHO, "option", "offered", "chosen"])

    def lines(self) -> list[str]:
        lines = []
        for (_, fighter, decision), table in self.table.groupby(WHO):
            lines += [_summary(str(fighter), str(decision), table), *(f"  {rule}" for rule in _rules_of_thumb(table))]
        return lines or [NO_CHOICES]

    def to_dict(self) -> dict[str, Any]:
        commonest = self.table.head(IN_JSON).to_dict("records")
        return {
            "summary": [line.strip() for line in self.lines()],
            "options": self.options.to_dict("records"),
            "decisions": len(self.table),
            "commonest": [{**row, "options": list(row["options"])} for row in commonest],
        }

    def _rows(self, found: Decisions) -> pd.DataFrame:
        import pandas as pd

        fighters, options, shown = roster(self.rules), np.array(found.options, object), found.shown
        rows = pd.DataFrame({"number": shown["fighter"], "target": shown.get("target", 0)})
        names = {fighter.number: fighter.name for fighter in fighters}
        decision = f"effects.{found.name}" if found.what == "effect" else found.what
        if found.what == "target":
            decision = np.array([f"target of {weapon}" for weapon in self.rules.weapons], object)[shown["weapon"]]
        allowed = np.column_stack([shown[f"can.{number}"] != 0 for number in range(len(options))])
        offers, which = np.unique(allowed, axis=0, return_inverse=True)
        numbers = {name.removeprefix("seen."): values for name, values in shown.items() if name.startswith("seen.")}
        for name in turn_only_budget(self.rules):
            for fighter in (fighter for fighter in fighters if f"{fighter.name}.{name}" in numbers):
                key = f"{fighter.name}.{name}"
                numbers[key] = np.where(shown["fighter"] == fighter.number, numbers[key], np.nan)
        return pd.DataFrame(
            {
                "side": rows["number"].map({fighter.number: fighter.side for fighter in fighters}),
                "fighter": rows["number"].map(names),
                "decision": decision,
                "choice": options[found.chosen],
                "alternative": options[found.alternative],
                "cost": found.cost,
                "times": found.times,
                "from_round": found.first_round,
                "options": pd.Series([tuple(options[offer]) for offer in offers]).to_numpy()[which],
                "other": rows["target"].map({**names, 0: ""}),
                **{f"rolls.{name}" if name in COLUMNS else name: values for name, values in numbers.items()},
            }
        )


def _offers(table: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Each option, with the decisions that have it."""
    kinds, distinct = table["options"].factorize()
    options = dict.fromkeys(option for some in distinct for option in some)
    return {option: table[np.array([option in some for some in distinct])[kinds]] for option in options}


def _chosen(table: pd.DataFrame) -> dict[str, float]:
    """The share of each option that is ever chosen, the largest first."""
    shares = table.groupby("choice")["times"].sum().sort_values(ascending=False) / table["times"].sum()
    return dict(zip(shares.index, shares, strict=True))


def _summary(fighter: str, decision: str, table: pd.DataFrame) -> str:
    times, chosen = table["times"].sum(), _chosen(table)
    often = f"{times:.3g} time{'' if f'{times:.3g}' == '1' else 's'} a fight"
    cost = 100 * (table["cost"] * table["times"]).sum() / times
    stake = f"The next best choice costs {cost:.2g} points on average." if cost else "Another choice is always as good."
    if decision.startswith("effects."):
        how = f"{_share(chosen[TAKE])} of them" if len(chosen) > 1 else "them all" if TAKE in chosen else "none"
        return f"{fighter} may use {decision.removeprefix('effects.')} {often}, and takes {how}. {stake}"
    shares = listing(f"{option} {_share(share)}" for option, share in chosen.items())
    unused = [option for option in _offers(table) if option not in (*chosen, PASS, NO_MORE)]
    never = f" Given a choice, it never needs {listing(unused, 'or')}." if unused else ""
    return f"{fighter} picks a {decision} {often}: {shares}.{never} {stake}"


def _rules_of_thumb(table: pd.DataFrame) -> Iterator[str]:
    """For each option, the one mark on one number that best tells when it is chosen, if that tells much."""
    chosen, offers = _chosen(table), _offers(table)
    options = [TAKE] if {TAKE, LEAVE} == set(chosen) else list(chosen)[len(chosen) < 3 :]  # of two, one tells all
    for option in options:
        rows = offers[option]
        picks = rows["times"] * (rows["choice"] == option)
        marks = [mark for name in rows.columns[len(COLUMNS) :] for mark in _best_mark(rows[name], picks, rows["times"])]
        told, when = max(marks, key=lambda mark: round(mark[0], 9), default=(0.0, ""))
        if told > TELLING:
            yield f"It {'takes it' if option == TAKE else f'picks {option}'} {when}."


def _best_mark(values: pd.Series, picks: pd.Series, times: pd.Series) -> Iterator[tuple[float, str]]:
    """The share of the variance in picking an option that the mark explains, and the mark in words."""
    picked, offered = (part.groupby(values).sum() for part in (picks, times))
    marks, overall = list(picked.index), picks.sum() / times.sum()
    if len(marks) < 2 or not 0 < overall < 1:
        return
    below, above = _either_side(offered.to_numpy())
    picked_below, picked_above = _either_side(picked.to_numpy())
    low, high = picked_below / below, picked_above / above
    told = below * above / (below + above) * (high - low) ** 2 / (times.sum() * overall * (1 - overall))
    best = int(told.argmax())
    if high[best] > low[best]:
        when, more, less = f"{marks[best + 1]} or more", high[best], low[best]
    else:
        when, more, less = f"{marks[best]} or less", low[best], high[best]
    rest = f"against {_share(less)} otherwise" if less else "and never otherwise"
    yield told[best], f"when {values.name} is {when}: {_share(more)} of the time, {rest}"


def _either_side(amounts: Any) -> tuple[Any, Any]:
    """The totals before and after each gap."""
    return amounts.cumsum()[:-1], amounts[::-1].cumsum()[::-1][1:]


def _share(share: float) -> str:
    """Rounded, but never to all or nothing."""
    if share > 1 - 1e-12:
        return "100%"
    return "under 1%" if share < 0.005 else "over 99%" if share > 0.995 else f"{share:.0%}"
