"""Whether any build is dominant, or useless."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Unpack

from trepsim.errors import TrepsimError
from trepsim.rules.rules import Rules, Source, load
from trepsim.rules.uses import names_in
from trepsim.study.grid import Grid
from trepsim.study.options import Effort, Options
from trepsim.study.sampling import work, workers_for
from trepsim.study.sides import kinds_on, with_only
from trepsim.study.tournaments.answers import Seating, Series, Tournament
from trepsim.study.tournaments.builds import Builds, Entrants
from trepsim.study.tournaments.duels import EVERY_PAIR, duels
from trepsim.study.tournaments.seats import refuse_wrong_seat, seats
from trepsim.study.values import axis


def tournament(
    rules: Source,
    builds: Entrants | None = None,
    over: Mapping[str, Any] | None = None,
    fights: float | None = None,
    *,
    seat: str | None = None,
    like: str | None = None,
    **options: Unpack[Options],
) -> Tournament | Seating | Series:
    """Each of some fighters, by default all, meets every other in `fights` duels, half from each seat.

    `builds` may be a DataFrame with a row for each build, and a column for each key in which they differ from the
    fighter `like`. With `seat`, each build instead takes that fighter's place on side a, against the same foes.
    With `over`, which maps keys to values, there is a tournament at each setting.
    """
    rules, effort = load(rules), Effort.of(fights, options)
    if seat:
        refuse_wrong_seat(rules, seat)
    if builds is None:
        builds = [kind for kind in rules.fighters if not seat or kind == seat or kind not in kinds_on(rules, "b")]
    entered = Builds.of(rules, builds, like or seat or rules.matchup.a[0])
    if not isinstance(over, Mapping | None):
        raise TrepsimError('give axes as {"key": values}, and a number of fights as fights=')
    fewer = with_only(rules, [*entered.kinds, *_named_in(rules, over or {})])
    grid = Grid(fewer, over) if over else None
    axes, count = grid.axes if grid else {}, min(len(entered.names), EVERY_PAIR)
    for key in axes:
        if rules.path(key)[:2] in (["matchup", "a"], *[["matchup", "b"], ["matchup", "then"]] * (not seat)):
            raise TrepsimError(f"a tournament says who fights, so {key} can't be an axis")
    cells = (grid.size if grid else 1) * (count if seat else count * (count - 1) // (1 if effort.exact else 2))
    with workers_for(effort, cells * work(effort)) as workers:
        each: list[Any]
        if seat:
            each = [one.about(rules) for one in seats(fewer, entered, seat, axes, effort, workers)]
        else:
            each = [replace(one, rules=rules) for one in duels(fewer, entered, axes, effort, workers)]
    return Series(list(map(grid.settings, grid.places(range(grid.size)).tolist())), each) if grid else each[0]


def _named_in(rules: Rules, axes: Mapping[str, Any]) -> list[str]:
    """Every word in some axes that could be the name of a fighter or a weapon."""
    values = [axis(key, values) for key, values in axes.items()]
    return [*(part for key in axes for part in rules.path(key)), *names_in(values)]
