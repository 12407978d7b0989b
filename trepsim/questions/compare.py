"""What an edit did: rule sets fought on the same dice, in every scenario, and compared fight by fight."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any, Unpack

from trepsim.arguments.options import Effort, Options, manner
from trepsim.arguments.values import real
from trepsim.errors import TrepsimError
from trepsim.questions.changes.edits import Edits, in_brief
from trepsim.questions.changes.fight import Change, change_of, result_before
from trepsim.questions.changes.game import GameChange
from trepsim.questions.changes.promises import PromiseChange
from trepsim.questions.changes.wording import game_lines
from trepsim.questions.differences import differences_of
from trepsim.questions.simulate import Result, cautions_on, stall_advice
from trepsim.rules.files.history import Revision, rules_at
from trepsim.rules.rules import Rules, Source, load
from trepsim.search.grid import Grid
from trepsim.words.answer import Tabular
from trepsim.words.numbers import counted
from trepsim.words.tables import Row, frame

if TYPE_CHECKING:
    import pandas as pd


def compare(
    before: Source,
    *after: Source,
    fights: float | None = None,
    since: str | None = None,
    scenario: str | None = None,
    axes: Mapping[str, Any] | None = None,
    **options: Unpack[Options],
) -> Comparison:
    """How each later rule set differs from the first: in its own matchup, in every scenario and in its promises.

    With `since`, such as "HEAD~3", the first is read from git, and by default is compared with what it is today.
    `scenario` and `axes` apply to all the rule sets. `precision` is for the change in `win_a`.
    """
    if not after and since is None:
        raise TrepsimError("there is nothing to compare with: give a second rule set, --set or --since")
    if options.get("adaptive"):
        raise TrepsimError("a comparison takes fights, precision or exact, but not adaptive")
    effort = Effort.of(fights, options)
    later = [_in_scenario(source, scenario) for source in after or [before]]
    if since is None:
        first = _in_scenario(before, scenario)
        revision = None
    else:
        first, revision = rules_at(before, since, scenario)
    checked_axes = Grid(later[0], axes, optional=True).axes

    (result, *later_results), differences = differences_of([first, *later], effort)
    changes = [change_of(result, *pair) for pair in zip(later_results, differences, strict=True)]
    return Comparison(result, tuple(GameChange(change, checked_axes) for change in changes), revision)


def _in_scenario(source: Source, scenario: str | None) -> Rules:
    rules = load(source)
    return rules if scenario is None else rules.scenario(scenario)


@dataclass(frozen=True, repr=False)
class Comparison(Tabular):
    """`edits`, `scenarios` and `promises` are those of the first of `games`."""

    before: Result
    games: tuple[GameChange, ...]  # for each later rule set
    since: Revision | None

    @property
    def changes(self) -> tuple[Change, ...]:
        """For each later rule set, the change in its own matchup."""
        return tuple(game.main for game in self.games)

    @property
    def edits(self) -> Edits:
        return self.games[0].edits

    @property
    def scenarios(self) -> Mapping[str, Change]:
        return self.games[0].scenarios

    @property
    def promises(self) -> tuple[PromiseChange, ...]:
        return self.games[0].promises

    def moved_over(self, percentage_points: float) -> list[str]:
        """The fights in which the whole interval of the change in side a's wins lies further than this from 0."""
        limit = real("the most that a win share may move", percentage_points, 0, 100) / 100
        limit += 1e-8  # for the rounding in an exact answer
        fights = (fight for game in self.games for fight in game.fights.items())
        return [name for name, change in fights if change.win_a_low > limit or change.win_a_high < -limit]

    def to_dict(self) -> dict[str, Any]:
        changes = [game.main.to_dict() | (game.to_dict() if len(self.games) > 1 else {}) for game in self.games]
        since = asdict(self.since) if self.since else None
        return {"before": self.before.to_dict(), "changes": changes, "since": since, **self.games[0].to_dict()}

    def rows(self) -> Iterable[Row]:
        """A row for each later rule set: its changes, and then its own results as `after.NAME`."""
        for change in self.changes:
            yield {"label": change.label, **change.figures(), **_under("after", change.result)}

    @property
    def scenario_table(self) -> pd.DataFrame:
        """A row for each scenario and for the main fight: its changes, then `before.NAME` and `after.NAME`."""
        rows = []
        for name, change in self.games[0].fights.items():
            results = _under("before", result_before(change)) | _under("after", change.result)
            rows.append({"fight": name, **change.figures(), **results})
        return frame(rows)

    def lines(self) -> list[str]:
        lines = [line for game in self.games for line in game_lines(game, self._cause(game))]
        results = [self.before, *(change.result for game in self.games for change in game.fights.values())]
        return [*lines, self._method(), *stall_advice(results), *cautions_on(results)]

    def _cause(self, game: GameChange) -> str:
        """Such as `With plate 2 → 3`, or `With the 4 edits since HEAD~3`."""
        since = f" since {self.since.name}" if self.since else ""
        if edits := in_brief(game.edits):
            return f"With {edits}{since}"
        return f"With the {counted(len(game.edits), 'edit')}{since or f' in “{game.after.name}”'}"

    def _method(self) -> str:
        effort = self.before.effort
        old = f" The earlier rules are from {self.since}." if self.since else ""
        if effort.exact:
            return f"Solved exactly{manner(effort)}.{old}"
        fights = f"{counted(self.before.fights or 0, 'fight')} each on the same dice{manner(effort)}"
        return f"{fights}, seed {effort.seed}. Brackets are 95% intervals of the paired change.{old}"


def _under(prefix: str, result: Result) -> dict[str, Any]:
    return {f"{prefix}.{name}": figure for name, figure in result.figures().items()}
