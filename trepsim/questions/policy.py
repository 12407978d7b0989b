"""What perfect play chooses, in a form that a designer can read."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from trepsim.arguments.options import Effort
from trepsim.compiler.fight.choices import LEAVE, NO_MORE, PASS, TAKE, turn_only_budget
from trepsim.compiler.roster import roster
from trepsim.engine.cells import Cell
from trepsim.engine.totals import WINS
from trepsim.engine.workers import Workers
from trepsim.errors import TrepsimError
from trepsim.estimates.measures import Measures
from trepsim.estimates.mixes import Mix
from trepsim.estimates.statistics import Columns
from trepsim.rules.rules import Rules
from trepsim.words.answer import Answer
from trepsim.words.numbers import counted
from trepsim.words.sentences import listing

if TYPE_CHECKING:
    import pandas as pd

    from trepsim.engine.exact.perfect import Decisions

WHO = ["side", "fighter", "decision"]
COLUMNS = [*WHO, "choice", "alternative", "cost", "times", "from_round", "options", "other"]
IN_JSON = 100  # decisions, the commonest first
TELLING = 0.1  # the share of the variance in a choice that a rule of thumb has to explain
NO_CHOICES = "Nobody ever has a choice: that takes a second weapon or target, or a `want`."


def play_perfectly(rules: Rules, effort: Effort, workers: Workers) -> tuple[Columns, Policy]:
    """The figures of a fight in which both sides play perfectly, and what they choose."""
    from trepsim.engine.exact.solve import solve_with_decisions

    totals, decisions = solve_with_decisions(Cell(rules), workers)
    if rules.turn.rounds and rules.measures and not totals[0, WINS].any() and decisions:
        problem = f"perfect play is for the win, and nobody wins within {counted(rules.turn.rounds, 'round')}"
        raise TrepsimError(f"{problem}. To play for {next(iter(rules.measures))}, ask for --play best")
    measures = Measures([Mix([Cell(rules)])])
    return measures.summarise(totals, effort.tolerance, exact=True), Policy(rules, decisions)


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

        rows = []
        for who, table in self.table.groupby(WHO):
            for option, offers in _offers(table).items():
                chosen = offers["times"][offers["choice"] == option]
                rows.append((*who, option, offers["times"].sum(), chosen.sum()))
        return pd.DataFrame(rows, columns=[*WHO, "option", "offered", "chosen"])

    def lines(self) -> list[str]:
        lines = []
        for (_, fighter, decision), table in self.table.groupby(WHO):
            lines.append(_summary(str(fighter), str(decision), table))
            lines += [f"  {rule}" for rule in _rules_of_thumb(table)]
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
        """A row for each position in which one kind of decision comes up."""
        import pandas as pd

        fighters = roster(self.rules)
        names = {fighter.number: fighter.name for fighter in fighters}
        sides = {fighter.number: fighter.side for fighter in fighters}
        options = np.array(found.options, object)
        who = pd.DataFrame({"chooser": found.shown["fighter"], "other": found.shown.get("target", 0)})
        allowed = np.column_stack([found.shown[f"can.{number}"] != 0 for number in range(len(options))])
        offers, which = np.unique(allowed, axis=0, return_inverse=True)
        return pd.DataFrame(
            {
                "side": who["chooser"].map(sides),
                "fighter": who["chooser"].map(names),
                "decision": self._decision(found),
                "choice": options[found.chosen],
                "alternative": options[found.alternative],
                "cost": found.cost,
                "times": found.times,
                "from_round": found.first_round,
                "options": pd.Series([tuple(options[offer]) for offer in offers]).to_numpy()[which],
                "other": who["other"].map({**names, 0: ""}),
                **self._numbers(found),
            }
        )

    def _decision(self, found: Decisions) -> Any:
        """What is being decided: one name, or for targets a name in each position."""
        if found.what == "target":
            names = np.array([f"target of {weapon}" for weapon in self.rules.in_play.weapons], object)
            return names[found.shown["weapon"]]
        return f"effects.{found.name}" if found.what == "effect" else found.what

    def _numbers(self, found: Decisions) -> dict[str, Any]:
        """The numbers that describe each position. A budget that matters only in its owner's turn is empty outside."""
        shown = found.shown
        numbers = {name.removeprefix("seen."): values for name, values in shown.items() if name.startswith("seen.")}
        for fighter in roster(self.rules):
            for name in turn_only_budget(self.rules):
                key = f"{fighter.name}.{name}"
                if key in numbers:
                    numbers[key] = np.where(shown["fighter"] == fighter.number, numbers[key], np.nan)
        return {f"rolls.{name}" if name in COLUMNS else name: values for name, values in numbers.items()}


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
    """How often a fighter meets one decision, what it chooses, and what is at stake."""
    times = table["times"].sum()
    chosen = _chosen(table)
    rounded = f"{times:.3g}"
    often = "1 time a fight" if rounded == "1" else f"{rounded} times a fight"
    cost = 100 * (table["cost"] * table["times"]).sum() / times
    stake = f"The next best choice costs {cost:.2g} percentage points on average."
    if not cost:
        stake = "Another choice is always as good."
    if decision.startswith("effects."):
        return f"{fighter} may use {decision.removeprefix('effects.')} {often}, and takes {_taken(chosen)}. {stake}"
    shares = listing(f"{option} {_share(share)}" for option, share in chosen.items())
    unused = [option for option in _offers(table) if option not in (*chosen, PASS, NO_MORE)]
    never = f" Given a choice, it never needs {listing(unused, 'or')}." if unused else ""
    return f"{fighter} picks a {decision} {often}: {shares}.{never} {stake}"


def _taken(chosen: dict[str, float]) -> str:
    """How many of its chances to use an effect a fighter takes."""
    if len(chosen) > 1:
        return f"{_share(chosen[TAKE])} of them"
    return "them all" if TAKE in chosen else "none"


class _Mark(NamedTuple):
    """A value of one number, on either side of which an option is picked more or less often."""

    explains: float  # the share of the variance in picking the option
    text: str


def _rules_of_thumb(table: pd.DataFrame) -> Iterator[str]:
    """For each option, the one mark on one number that best tells when it is chosen, if that tells much."""
    options = list(_chosen(table))
    if set(options) == {TAKE, LEAVE}:
        options = [TAKE]
    elif len(options) < 3:  # of two, the rarer tells all
        options = options[1:]
    offers = _offers(table)
    for option in options:
        rows = offers[option]
        picks = rows["times"] * (rows["choice"] == option)
        marks = [_best_mark(rows[name], picks, rows["times"]) for name in rows.columns[len(COLUMNS) :]]
        best = max(filter(None, marks), key=lambda mark: round(mark.explains, 9), default=None)
        if best and best.explains > TELLING:
            yield f"It takes it {best.text}." if option == TAKE else f"It picks {option} {best.text}."


def _best_mark(values: pd.Series, picks: pd.Series, times: pd.Series) -> _Mark | None:
    """The mark on one number that best tells when an option is picked, if there is anything to tell."""
    picked = picks.groupby(values).sum()
    offered = times.groupby(values).sum()
    marks = list(picked.index)
    overall = picks.sum() / times.sum()
    if len(marks) < 2 or not 0 < overall < 1:
        return None
    offered_below, offered_above = _either_side(offered.to_numpy())
    picked_below, picked_above = _either_side(picked.to_numpy())
    below = picked_below / offered_below
    above = picked_above / offered_above
    weight = offered_below * offered_above / (offered_below + offered_above)
    explains = weight * (above - below) ** 2 / (times.sum() * overall * (1 - overall))
    best = int(explains.argmax())
    when = f"{marks[best + 1]} or more" if above[best] > below[best] else f"{marks[best]} or less"
    less, more = sorted([below[best], above[best]])
    rest = f"against {_share(less)} otherwise" if less else "and never otherwise"
    return _Mark(explains[best], f"when {values.name} is {when}: {_share(more)} of the time, {rest}")


def _either_side(amounts: Any) -> tuple[Any, Any]:
    """The totals before and after each gap."""
    return amounts.cumsum()[:-1], amounts[::-1].cumsum()[::-1][1:]


def _share(share: float) -> str:
    """Rounded, but never to all or nothing."""
    if share > 1 - 1e-12:
        return "100%"
    if share > 0.995:
        return "over 99%"
    return "under 1%" if share < 0.005 else f"{share:.0%}"
