"""Each build in the same seat of a party, against the same foes and on the same dice."""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import groupby, takewhile
from typing import Any, NamedTuple

import numpy as np

from trepsim.arguments.options import Effort, searching
from trepsim.engine.workers import Workers
from trepsim.errors import TrepsimError, unknown
from trepsim.estimates import statistics
from trepsim.estimates.mixes import Mix
from trepsim.estimates.sampling import results_of
from trepsim.estimates.statistics import Columns
from trepsim.rules.keys import dotted
from trepsim.rules.rules import Rules
from trepsim.rules.uses import names_in
from trepsim.search.choices import held_still, weapon_orders
from trepsim.search.grid import Grid, Places
from trepsim.search.play import played_in
from trepsim.search.racing import Ledger, race, stages_up_to
from trepsim.search.sides import kinds_on, listed_on, measures_counting
from trepsim.search.stakes import Merit, stakes_of
from trepsim.search.tournaments.builds import Builds, new_fighter
from trepsim.search.tournaments.duels import EVERY_PAIR, FINALISTS


def refuse_wrong_seat(rules: Rules, seat: str) -> None:
    party = kinds_on(rules, "a")
    if seat in party:
        return
    if seat not in rules.fighters:
        raise TrepsimError(f"a seat is one of side a's: {unknown('fighter', seat, party)}")
    where = "fights for side b" if seat in kinds_on(rules, "b") else "is not in this fight"
    raise TrepsimError(f"{seat} {where}, and a seat is one of side a's: {', '.join(party)}")


class Tryout(NamedTuple):
    """How the party did with each of some builds in the seat."""

    names: list[str]
    mixes: list[Mix]
    columns: Columns  # with a row for each
    entered: int  # all builds, of which `names` may be only the finalists


def tryouts(
    rules: Rules, builds: Builds, seat: str, over: Mapping[str, Any], effort: Effort, workers: Workers
) -> list[Tryout]:
    """A tryout for each cell of the axes `over`. Of many builds, only the finalists are in it."""
    parties = _Parties(rules, builds, seat, over, effort.play == "best")
    everyone = list(range(len(builds.names)))
    found = []
    for cell in np.ndindex(tuple(map(len, over.values()))):
        finalists = everyone if len(everyone) <= EVERY_PAIR else _qualify(parties, cell, effort, workers)
        mixes = parties.played(cell, finalists, effort, workers)
        names = [builds.names[build] for build in finalists]
        found.append(Tryout(names, mixes, results_of(mixes, effort, workers), len(everyone)))
    return found


class _Parties:
    """Side a with each build in the seat. There the build is a new fighter, with the seat's measures and choices."""

    def __init__(self, rules: Rules, builds: Builds, seat: str, over: Mapping[str, Any], is_choosing: bool):
        self.rules = rules
        self.builds = builds
        self.seat = seat
        self.over = over
        self.is_choosing = is_choosing
        self.sitter = new_fighter(rules, f"{seat}_seat")
        self._grid = lru_cache(maxsize=EVERY_PAIR)(self._grid_for)

    def played(self, cell: Sequence[int], builds: Sequence[int], effort: Effort, workers: Workers) -> list[Mix]:
        """How the party plays with each of some builds, by their numbers, in one cell of the further axes."""
        mixes = []
        for model, some in groupby(builds, self._model):
            places = [[*cell, *(self.builds.places[build] if self.builds.columns else [0])] for build in some]
            mixes += played_in(self._grid(model), effort, workers, np.array(places, np.intp))
        return mixes

    def _model(self, build: int) -> str:
        return self.builds.like if self.builds.columns else self.builds.names[build]

    def _grid_for(self, model: str) -> Grid:
        like = dotted("fighters", self.sitter, "like")
        party = _party(self.rules, self.seat, self.sitter)
        is_still_listed = self.seat in (*names_in(party), *listed_on(self.rules, "b"))
        counted = [self.sitter, self.seat] if is_still_listed else [self.sitter]
        changes: dict[str, Any] = {like: model, "matchup.a": party}
        changes |= measures_counting(self.rules, {self.seat: counted})
        if self.is_choosing and self.rules.choices.a:
            changes["choices.a"] = self._choices(model, is_seat_kept=self.seat in names_in(party))
        columns = self.builds.axes_for(self.sitter)
        return Grid(self.rules.tweak(changes), {**self.over, **(columns or {like: [model]})}, most_cells=math.inf)

    def _choices(self, model: str, is_seat_kept: bool) -> dict[str, Any]:
        """Changes to side a's choices, after which a build makes those of the seat that it has none of its own for."""
        rules = self.rules
        held = [rules.path(key) for key in (*held_still(rules), *self.over)]
        chosen = [rules.path(key) for key in rules.choices.a]
        others = rules.with_models(kind for kind in listed_on(rules, "a") if kind != self.seat)
        changes: dict[str, Any] = {}
        for (key, values), path in zip(rules.choices.a.items(), chosen, strict=True):
            if path in held or not _reaches(rules, path, self.seat):
                continue
            if model == self.seat or ("fighters", model, *path[2:]) not in chosen:
                is_other_kit = path[2:] == ("weapon",) and _kit(rules, model) != _kit(rules, self.seat)
                own = weapon_orders(rules, model) if is_other_kit else values
                changes[dotted("fighters", self.sitter, *path[2:])] = own
            if not is_seat_kept and path[1] not in others:
                changes[key] = False
        return changes


def _kit(rules: Rules, kind: str) -> set[str]:
    return set(rules.carried_by([kind]))


def _reaches(rules: Rules, path: Sequence[str], kind: str) -> bool:
    """Whether a key is a fighter's own, or one that it takes from a fighter that it is like."""
    models = rules.with_models([kind])
    if path[0] != "fighters" or len(path) < 3 or path[1] not in models:
        return False
    nearer = takewhile(lambda model: model != path[1], models)
    return all(rules.written(dotted("fighters", model, path[2])) is None for model in nearer)


def _party(rules: Rules, seat: str, name: str) -> list[Any]:
    """Side a as it is written, with another fighter for the first of one kind."""
    written = rules.written("matchup.a")
    party = written if isinstance(written, list) else [written]
    if seat in party:
        at = party.index(seat)
        return [*party[:at], name, *party[at + 1 :]]
    at = next(at for at, entry in enumerate(party) if isinstance(entry, dict) and seat in entry)
    one_fewer = party[at] | {seat: f"({party[at][seat]}) - 1"}
    return [*party[:at], name, one_fewer, *party[at + 1 :]]


def _qualify(parties: _Parties, cell: Sequence[int], effort: Effort, workers: Workers) -> list[int]:
    """The numbers of the builds that come first in a race, on dice of its own."""
    effort = searching(effort)
    stakes = stakes_of(parties.rules)
    z = 0 if effort.exact else statistics.Z

    def played(picks: Places) -> list[Mix]:
        return parties.played(cell, picks[:, 0].tolist(), effort, workers)

    ledger = Ledger(played, effort, workers, stages_up_to(effort))

    def judge(picks: Places, stage: int) -> Merit:
        fights = ledger.stages[stage]
        return stakes.of_figure(stakes.averages(ledger.totals(picks, stage), fights), fights, z)

    everyone = np.arange(len(parties.builds.names))[:, None]
    finalists = race(everyone, judge, len(ledger.stages), FINALISTS, ranks=True)
    return list(map(int, finalists[:FINALISTS, 0]))
