"""Watching fights go through the kernel one event at a time, with its dice or with dice from outside."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trepsim.compiler.build import compile_fight
from trepsim.compiler.program import LARGEST, Event, Listing, Program, Watch
from trepsim.compiler.stage import Stage
from trepsim.kernel import LANES, Column, Fault, outcome_of
from trepsim.rules.rules import Rules

AT_ONCE = LANES  # the most fights that can be watched together
CHANGES = ("enter", "budget", "fade", "use", "effect", "damage", "relapse")  # which show both parties' numbers
EVENTS = (
    *("encounter", "initiative", "round", "turn", "rest", "pause", "idle", "dice", "roll", "attack", "landed"),
    *("try", "no effect", "down", "rise", "death", *CHANGES),
)


@dataclass(frozen=True)
class Happening:
    """Something that happens in some of the fights. Its values are good until the next happening is asked for."""

    event: Event
    round: int
    lanes: NDArray[np.intp]  # which fights, counted from the first that is watched
    rows: NDArray[np.int32]

    @property
    def kind(self) -> str:
        return self.event.kind

    def __getitem__(self, name: str) -> Any:
        """A fact that holds in all those fights, or a value for each."""
        facts = self.event.facts
        return facts[name] if name in facts else self.rows[self.event.rows[name], self.lanes]

    def values(self) -> dict[str, int]:
        """All that it shows of the first of those fights."""
        rows = self.event.rows
        values = self.rows[list(rows.values()), self.lanes[0]]
        return dict(zip(rows, values.tolist(), strict=True))


Dice = Callable[[Happening], Any]  # gives the total of a dice term, in the fights that roll it


@lru_cache(maxsize=16)
def _program(rules: Rules, watch: Watch) -> Program:
    return compile_fight(Stage(rules, max(LARGEST), {}, watch))


def events_of(
    rules: Rules, fights: range, seed: int, kinds: Iterable[str] = EVENTS, dice: Dice | None = None
) -> Iterator[Happening]:
    """The events of up to a column of fights, and last an `end` with each one's outcome, rounds and pauses.

    `dice`, if given, is asked for the total of each dice term that is rolled.
    """
    count = len(fights)
    with rules.blamed():
        program = _program(rules, Watch(story=frozenset(kinds), outside_dice=dice is not None))
        column = Column(program)
        column.deal(seed, fights)
        results = {name: column.rows[row, :count] for name, row in program.round.results.items()}
        rounds = np.zeros(count, np.int32)
        going = np.ones(count, np.int32)
        try:
            yield from _play(column, program.setup, 1, count, dice)
            while going.any() and rounds.max() < program.max_rounds:
                rounds += going
                yield from _play(column, program.round, int(rounds.max()), count, dice)
                going = results["is.going"].copy()
        except Fault as fault:
            raise fault.error from None
    outcome = outcome_of(results["stands.a"], results["stands.b"])
    end = Event("end", {}, {"outcome": outcome, "rounds": rounds, "pauses": column.pauses[:count]})
    yield Happening(end, int(rounds.max()), np.arange(count), column.rows[:, :count])


def _play(column: Column, listing: Listing, round: int, count: int, dice: Dice | None) -> Iterator[Happening]:
    """Run a listing from stop to stop, for the fights in the first so many lanes."""
    rows = column.rows[:, :count]
    column.set_round(round)
    line = column.execute(listing)
    while line:
        event = listing.events[line - 1]
        if event.kind != "break":
            happening = Happening(event, round, np.flatnonzero(rows[event.rows["mask"]]), rows)
            if dice and event.kind == "ask":
                _answer(column, happening, count, dice)
            elif len(happening.lanes):
                yield happening
        line = column.execute(listing, line)


def _answer(column: Column, ask: Happening, count: int, dice: Dice) -> None:
    totals = dice(ask) if len(ask.lanes) else 0
    answers = column.rows[ask.event.rows["answer"]]
    answers[:] = ask.event.facts["least"]
    answers[ask.lanes] = totals
    answers[count:] = answers[count - 1]  # spare lanes repeat the last fight
