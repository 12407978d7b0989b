"""Solving cells exactly, as scripted or with perfect play, within limits on work and memory."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from trepsim import limits
from trepsim.compiler.program import Watch
from trepsim.engine.exact.allowance import Allowance
from trepsim.engine.exact.carry import ROUNDS, Sums, carry
from trepsim.engine.exact.layouts import distinct_rounds
from trepsim.engine.exact.perfect import Decisions, PerfectPlayers
from trepsim.engine.exact.positions import LongTurn, Positions
from trepsim.engine.exact.walk import Chain
from trepsim.engine.plan import Cell, Halt, plan
from trepsim.engine.totals import OUTCOMES, measure_names
from trepsim.engine.workers import Workers
from trepsim.errors import TrepsimError
from trepsim.formulas.handfuls import TooMuchWork

T = TypeVar("T")
Totals = NDArray[np.float64]
SCRIPTED, PERFECT = Watch(outside_dice=True), Watch(outside_dice=True, choices=True)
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


def _totals(sums: Sums) -> Totals:
    totals = np.zeros(len(OUTCOMES) + 2 * len(sums[ROUNDS:]))
    totals[: len(OUTCOMES)], totals[len(OUTCOMES) :: 2] = sums[: len(OUTCOMES)], sums[ROUNDS:]
    return totals


def _parts(cell: Cell) -> int:
    return len(plan(cell, SCRIPTED).programs)


def _scripted_sums(halt: Halt, cell: Cell, part: int) -> Sums:
    return _attempt(halt, cell, SCRIPTED, part, lambda chain: carry(chain, distinct_rounds(cell.rules)))


def _perfect_sums(halt: Halt, cell: Cell, part: int) -> Sums:
    return _play_perfectly(halt, cell)[0]


def _play_perfectly(halt: Halt, cell: Cell) -> tuple[Sums, list[Decisions]]:
    rules, rounds = cell.rules, distinct_rounds(cell.rules)

    def play(chain: Chain, longest_round: int | None) -> tuple[Sums, list[Decisions]]:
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


def _attempt(halt: Halt, cell: Cell, watch: Watch, part: int, job: Callable[[Chain], T]) -> T:
    most, refusal = (PERFECT_LIMITS, TOO_MANY_CHOICES) if watch.choices else (SCRIPTED_LIMITS, TOO_MANY)
    try:
        return plan(cell, watch).attempt(lambda parts: job(Chain(parts[part], cell.params, Allowance(*most, halt))))
    except (TooMuchWork, MemoryError):
        raise TrepsimError(refusal + SHRINK) from None
