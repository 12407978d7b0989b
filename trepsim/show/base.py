"""What every report has: its rules and effort, an opening, and an account of how it was made."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from trepsim import __version__
from trepsim.rules.document import flatten
from trepsim.rules.rules import Rules, Source, load
from trepsim.shipped import built_ins
from trepsim.show.blocks import Html, doubt, download, say, table, tag
from trepsim.show.names import open_rules, page_name
from trepsim.study import answer
from trepsim.study.answer import counted, estimate
from trepsim.study.compare import Comparison, compare
from trepsim.study.grid import Axes
from trepsim.study.options import FIGHTS, SEED, TOLERANCE, Effort, Options, fresh
from trepsim.study.simulate import Result, simulate
from trepsim.study.store import to_csv
from trepsim.study.sweep import sweep

Settings = Mapping[str, Any]


def percents(rows: pd.DataFrame) -> list[str]:
    return figures(rows, "win_a", 100, "%")


def changes(rows: pd.DataFrame) -> list[str]:
    return figures(rows, "win_a", 100, sign="+")


def figures(rows: pd.DataFrame, name: str, scale: float = 1, unit: str = "", sign: str = "") -> list[str]:
    """A column of estimates with their intervals, as text."""
    return [estimate(row, name, scale, unit, sign) for row in rows.to_dict("records")]


class Report:
    """A report computes its results once. Each of its methods then shows one part of the page."""

    notebook = ""

    def __init__(
        self,
        rules: Source,
        settings: Settings | None = None,
        fights: float = FIGHTS,
        seed: int = SEED,
        tolerance: float = TOLERANCE,
    ):
        self.file, self.settings = open_rules(rules), dict(settings or {})
        self.rules = self.file.tweak(self.settings)
        effort = Effort.of(fights, {"seed": seed, "tolerance": tolerance})
        self.fights, self.seed, self.tolerance = effort.fights, effort.seed, effort.tolerance
        self.options: Options = {"seed": self.seed, "tolerance": self.tolerance}
        self.a, self.b = self.rules.side_name("a"), self.rules.side_name("b")
        self.fair = (50 - self.tolerance / 2, 50 + self.tolerance / 2)  # in win share, with no draws
        self.wins = f"Fights won by {self.a} (%)"

    def fewer(self, divisor: int) -> int:
        """Fights for a part of the report that has many cells, or costly ones."""
        return max(min(self.fights, 200), self.fights // divisor)

    def variant(self, name: str) -> Rules:
        return load(name).tweak(self.settings)

    def simulate(self, rules: Rules, fights: int | None = None) -> Result:
        return simulate(rules, fights or self.fights, **self.options)

    def compare(self, before: Rules, after: Rules, fights: int | None = None) -> Comparison:
        return compare(before, after, fights=fights or self.fights, **self.options)

    def sweep(self, axes: Axes, rules: Rules | None = None, fights: int | None = None) -> pd.DataFrame:
        return sweep(rules or self.rules, axes, fights or self.fights, **self.options)

    def sweep_afresh(self, axes: Axes, rules: Rules, fights: int) -> pd.DataFrame:
        """On other dice, for cells that were picked because they did well on these."""
        return sweep(rules, axes, fights, seed=fresh(self.seed), tolerance=self.tolerance)

    def outcomes(self, cells: pd.DataFrame) -> dict[str, Any]:
        """Columns for a table of cells."""
        return {f"Wins for {self.a}": percents(cells), "Verdict": cells.verdict}

    def opening(self, finding: str, *details: str) -> Html:
        subject = self.file.name + (f", with {answer.settings(self.settings)}" if self.settings else "")
        return tag("p", subject, class_="game") + say(finding, kind="finding") + say(*details)

    @property
    def assumed(self) -> list[str]:
        return [key for key, about in self.rules.about.items() if about.origin == "assumed"]

    @property
    def assumptions(self) -> str:
        return f"{counted(len(self.assumed), 'assumed rule')}, listed at the foot of the page"

    def caveat(self, *more: str) -> Html:
        return doubt(f"All this holds under {self.assumptions}." if self.assumed else "", *more, self.tactics())

    @property
    def has_parties(self) -> bool:
        return any(len(side) > 1 for side in (self.rules.matchup.a, self.rules.matchup.b, *self.rules.matchup.then))

    def tactics(self) -> str:
        rules = self.rules
        if not self.has_parties:
            return ""
        ways = {"random": "at random", "0": "in listed order"}
        tactic = ways.get(rules.turn.target.text, f"by the highest {rules.turn.target.text}")
        own = [name for name, weapon in rules.weapons.items() if weapon.target]
        return f"Fighters pick targets {tactic}" + (f", except with {answer.listing(own)}." if own else ".")

    def results(self) -> pd.DataFrame:
        """What the report's CSV holds."""
        raise NotImplementedError

    def effort(self) -> str:
        return f"{counted(self.fights, 'fight')} for each rule set"

    def method(self) -> Html:
        """The rules with their origins, the files to download, and what made the page."""
        rules, name = self.rules, page_name(self.file.source, self.notebook, self.settings)
        order = ["assumed", "changed", "borrowed", "stated", None]
        keys = sorted(dict.fromkeys([*rules.params, *rules.about]), key=lambda k: order.index(rules.describe(k).origin))
        listed: dict[str, list[Any]] = {
            "Rule": [rules.describe(key).label for key in keys],
            "Origin": [rules.describe(key).origin or "" for key in keys],
            "Reading": [rules.describe(key).description for key in keys],
            "As written": [_written(rules.written(key)) for key in keys],
        }
        source = rules.source if rules.source in built_ins() else Path(rules.source).name
        made = (
            f"Made by trepsim {__version__} from the rules {source} ({rules.fingerprint}), with seed {self.seed} and "
            f"{self.effort()}. Ranges in brackets, bars and shading are 95% intervals. An edge is one side's wins "
            f"less its losses, in points out of 100; within ±{self.tolerance:g} is fair."
        )
        files = download("Results (CSV)", f"{name}.csv", to_csv(self.results()))
        files += download("Rule file (TOML)", f"{name}.toml", rules.to_toml().encode())
        shown = table({title: column for title, column in listed.items() if any(column)}) if keys else Html()
        return shown + tag("p", files) + say(made, kind="made")


def _written(value: Any) -> str:
    text = "; ".join(f"{key} = {leaf}".removeprefix(" = ") for key, leaf in flatten(value).items())
    return text if len(text) <= 120 else "see the rule file"
