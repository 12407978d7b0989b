"""Whether any build is dominant, or useless."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Unpack

from trepsim.arguments.options import Effort, Options
from trepsim.arguments.values import axes_of
from trepsim.errors import TrepsimError
from trepsim.estimates.sampling import work, workers_for
from trepsim.questions.tournaments.duels import Tournament
from trepsim.questions.tournaments.seats import Seating
from trepsim.questions.tournaments.series import Tournaments
from trepsim.rules.rules import Rules, Source, load
from trepsim.rules.uses import names_in
from trepsim.search.grid import Grid
from trepsim.search.sides import kinds_on, with_only
from trepsim.search.tournaments.builds import Builds, Entrants
from trepsim.search.tournaments.duels import EVERY_PAIR, round_robins
from trepsim.search.tournaments.seats import refuse_wrong_seat, tryouts


def tournament(
    rules: Source,
    builds: Entrants | None = None,
    over: Mapping[str, Any] | None = None,
    fights: float | None = None,
    *,
    seat: str | None = None,
    like: str | None = None,
    **options: Unpack[Options],
) -> Tournament | Seating | Tournaments:
    """Each of some fighters, by default all, meets every other in `fights` duels, half from each seat.

    `builds` may be a DataFrame with a row for each build, and a column for each key in which they differ from the
    fighter `like`. With `seat`, each build instead takes that fighter's place on side a, against the same foes.
    With `over`, which maps keys to values, there is a tournament at each setting.
    """
    rules = load(rules)
    effort = Effort.of(fights, options)
    if seat:
        refuse_wrong_seat(rules, seat)
    faulty_rows = rules.faulty_rows if builds is None else []
    if builds is None:
        foes = set(kinds_on(rules, "b")) - {seat} if seat else set()
        builds = [kind for kind in rules.fighters if kind not in foes]
    entered = Builds.of(rules, builds, like or seat or rules.matchup.a[0])
    axes = axes_of(over)
    fewer = with_only(rules, [*entered.mentioned, *_named_in(rules, axes)])
    grid = Grid(fewer, axes, optional=True)
    _refuse_axes_of_fighters(rules, axes, seat)
    each: Sequence[Tournament | Seating]
    with workers_for(effort, _runs(len(entered.names), seat, effort) * grid.size * work(effort)) as workers:
        if seat:
            tried = tryouts(fewer, entered, seat, grid.axes, effort, workers)
            each = [Seating.of(rules, effort, seat, one, faulty_rows) for one in tried]
        else:
            met = round_robins(fewer, entered, grid.axes, effort, workers)
            each = [Tournament.of(rules, effort, one, faulty_rows) for one in met]
    return Tournaments(grid.every_setting, each) if axes else each[0]


def _refuse_axes_of_fighters(rules: Rules, axes: Mapping[str, Any], seat: str | None) -> None:
    taken = ["a"] if seat else ["a", "b", "then"]
    for key in axes:
        table, *rest = rules.path(key)
        if table == "matchup" and rest and rest[0] in taken:
            raise TrepsimError(f"a tournament says who fights, so {key} can't be an axis")


def _runs(builds: int, seat: str | None, effort: Effort) -> int:
    """About how many matchups get all their fights, for the progress bar."""
    builds = min(builds, EVERY_PAIR)
    if seat:
        return builds
    pairs = builds * (builds - 1) // 2
    return 2 * pairs if effort.exact else pairs  # each seat is solved apart


def _named_in(rules: Rules, axes: Mapping[str, Any]) -> list[str]:
    """Every word in some axes that could be the name of a fighter or a weapon."""
    return [*(part for key in axes for part in rules.path(key)), *names_in(list(axes.values()))]
