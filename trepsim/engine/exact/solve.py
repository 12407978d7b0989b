"""Solving cells exactly, as scripted or with perfect play, within limits on work and memory."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from trepsim import limits
from trepsim.compiler.program import Program, Watch
from trepsim.engine.cells import Cell, Halt
from trepsim.engine.exact.allowance import Allowance
from trepsim.engine.exact.carry import ROUNDS, Expectations, carry
from trepsim.engine.exact.layouts import distinct_rounds
from trepsim.engine.exact.perfect import Decisions, PerfectPlayers
from trepsim.engine.exact.positions import LongTurn, Positions
from trepsim.engine.exact.walk import MarkovChain
from trepsim.engine.plan import plan
from trepsim.engine.totals import OUTCOMES, measure_names
from trepsim.engine.workers import Workers
from trepsim.errors import TrepsimError
from trepsim.formulas.handfuls import TooMuchWork

T = TypeVar("T")
Totals = NDArray[np.float64]
SCRIPTED = Watch(outside_dice=True)
PERFECT = Watch(outside_dice=True, choices=True)
SCRIPTED_LIMITS = limits.EXACT_WORK, 2**27  # the work, and the bytes kept
PERFECT_LIMITS = 8 * limits.EXACT_WORK, 2**30
SHRINK = "Or shrink it: fix any rolled stats, and let a named roll hold its result, as in parried = 'd% <= 40'"
TOO_MANY = "this fight has too many states to solve exactly. Sample it with --precision, such as --precision 0.1. "
TOO_MANY_CHOICES = "this fight has too many states to solve for perfect play. Use --play best (or play = 'best'). "


def solve(cells: Sequence[Cell], workers: Workers, perfect: bool = False) -> Totals:
    """The kernel's totals for one fight of each cell, as expected values."""
    jobs = [(row, part) for row, cell in enumerate(cells) for part in range(1 if perfect else _parts(cell))]
    solved = workers.map(_perfect_sums if perfect else _scripted_sums, ((cells[row], part) for row, part in jobs))
    totals = np.zeros((len(cells), len(OUTCOMES) + 2 * len(measure_names(cells[0].rules))))
    for (row, part), sums in zip(jobs, solved, strict=True):
        totals[row] += _totals(sums)
        workers.progress.advance(1 if part == 0 else 0)
    return totals


def solve_with_decisions(cell: Cell, workers: Workers) -> tuple[Totals, list[Decisions]]:
    """What `solve` gives for perfect play of one cell, and the decisions that come up in it."""
    ((sums, decisions),) = workers.map(_play_perfectly, [(cell,)])
    workers.progress.advance(1)
    return _totals(sums)[None], decisions


def _totals(sums: Expectations) -> Totals:
    totals = np.zeros(len(OUTCOMES) + 2 * len(sums[ROUNDS:]))
    totals[: len(OUTCOMES)] = sums[: len(OUTCOMES)]
    totals[len(OUTCOMES) :: 2] = sums[ROUNDS:]  # and no sums of squares
    return totals


def _parts(cell: Cell) -> int:
    return len(plan(cell, SCRIPTED).programs)


def _scripted_sums(halt: Halt, cell: Cell, part: int) -> Expectations:
    return _attempt(halt, cell, SCRIPTED, part, lambda chain: carry(chain, distinct_rounds(cell.rules)))


def _perfect_sums(halt: Halt, cell: Cell, part: int) -> Expectations:
    return _play_perfectly(halt, cell)[0]


def _play_perfectly(halt: Halt, cell: Cell) -> tuple[Expectations, list[Decisions]]:
    rules = cell.rules
    rounds = distinct_rounds(rules)

    def play(chain: MarkovChain, longest_round: int | None) -> tuple[Expectations, list[Decisions]]:
        players = PerfectPlayers(Positions(chain, rounds, longest_round))
        sums, decisions = players.play()
        if rules.measures:  # positions leave out the totals that they may need, so follow whole states
            sums = carry(chain, rounds, players)
        return sums, decisions

    if rules.turn.is_open_ended:
        longest_round = limits.ACTIONS * (len(rules.matchup.a) + max(map(len, rules.matchup.waves)))
        with suppress(LongTurn):
            return _attempt(halt, cell, replace(PERFECT, short_turns=True), 0, lambda chain: play(chain, longest_round))
    return _attempt(halt, cell, PERFECT, 0, lambda chain: play(chain, None))


def _attempt(halt: Halt, cell: Cell, watch: Watch, part: int, job: Callable[[MarkovChain], T]) -> T:
    """Do a job on one of a cell's programs, in the narrowest columns that hold it."""
    most_work, most_bytes = PERFECT_LIMITS if watch.choices else SCRIPTED_LIMITS

    def on_chain(programs: list[Program]) -> T:
        return job(MarkovChain(programs[part], cell.params, Allowance(most_work, most_bytes, halt)))

    try:
        return plan(cell, watch).attempt(on_chain)
    except (TooMuchWork, MemoryError):
        raise TrepsimError((TOO_MANY_CHOICES if watch.choices else TOO_MANY) + SHRINK) from None
