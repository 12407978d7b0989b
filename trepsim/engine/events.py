"""Watching fights go through the kernel one event at a time, with its dice or with dice from outside."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trepsim.compiler.build import compile_fight
from trepsim.compiler.program import LARGEST, Event, Program, Routine, Watch
from trepsim.compiler.stage import Stage
from trepsim.kernel.column import Column, Fault
from trepsim.kernel.machine import PAUSES, ROUND
from trepsim.kernel.rows import LANES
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
        return dict(zip(rows, self.rows[list(rows.values()), self.lanes[0]].tolist(), strict=True))


@lru_cache(maxsize=16)
def _program(rules: Rules, watch: Watch) -> Program:
    return compile_fight(Stage(rules, max(LARGEST), {}, watch))


def events_of(
    rules: Rules,
    fights: range,
    seed: int,
    kinds: Iterable[str] = EVENTS,
    dice: Callable[[Happening], Any] | None = None,
) -> Iterator[Happening]:
    """The events of up to a column of fights, and last an `end` with each one's outcome, rounds and pauses.

    `dice`, if given, is asked for the total of each dice term that is rolled.
    """
    with rules.blamed():
        program = _program(rules, Watch(story=frozenset(kinds), outside_dice=dice is not None))
        column = Column(program)
        column.deal(seed, fights)
        rows, results = column.rows[:, : len(fights)], program.round.results

        def play(routine: Routine, round: int) -> Iterator[Happening]:
            column.meters[ROUND], line = round, 0
            while line := column.execute(routine, line):
                event = routine.events[line - 1]
                if event.kind == "break":
                    continue
                happening = Happening(event, round, np.flatnonzero(rows[event.rows["mask"]]), rows)
                if dice and event.kind == "ask":
                    totals, answers = dice(happening) if len(happening.lanes) else 0, column.rows[event.rows["answer"]]
                    answers[:] = event.facts["least"]
                    answers[happening.lanes] = totals
                    answers[len(fights) :] = answers[len(fights) - 1]  # spare lanes repeat the last fight
                elif len(happening.lanes):
                    yield happening

        try:
            yield from play(program.setup, 1)
            rounds, going = np.zeros(len(fights), np.int32), np.ones(len(fights), np.int32)
            while going.any() and rounds.max() < program.max_rounds:
                rounds += going
                yield from play(program.round, int(rounds.max()))
                going = rows[results["is.going"]].copy()
        except Fault as fault:
            raise fault.args[0] from None
    ending = {"outcome": rows[results["stands.a"]] + 2 * rows[results["stands.b"]], "rounds": rounds}
    ending["pauses"] = column.meters[PAUSES, : len(fights)]
    yield Happening(Event("end", {}, ending), int(rounds.max()), np.arange(len(fights)), rows)
