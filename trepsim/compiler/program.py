"""What the compiler hands to the kernel."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum, auto
from functools import cached_property
from itertools import starmap
from struct import Struct
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from trepsim import limits
from trepsim.errors import RuleError

# The largest value that a column of so many bits may hold. Arithmetic is capped beyond it, where a guard sees it.
LARGEST = {8: 126, 16: 32_766, 32: limits.VALUE}
WIDTH = 13  # of an instruction, unless a game has many stats
OUTGROWN = -1  # in place of whether side a stands, as a fight ends that needs wider columns
SMALL_DIE = 32  # faces
GOLDEN = 0x9E3779B9  # the stride from one of a term's dice to the next
# Odd constants that mix the fighter, the target and the action into a die's key.
FIGHTER_SALT = 0x85EBCA6B
TARGET_SALT = 0xC2B2AE35
ACTION_SALT = 0x27D4EB2F


class Op(IntEnum):
    """An instruction is its operation, the rows that it writes, the rows that it reads, then #numbers."""

    COPY = auto()  # out ← a
    ADD = auto()  # out ← a, b; and likewise down to AT_LEAST
    SUBTRACT = auto()
    MULTIPLY = auto()
    DIVIDE = auto()
    REMAINDER = auto()
    MIN = auto()
    MAX = auto()
    EQUAL = auto()
    UNEQUAL = auto()
    ABOVE = auto()
    AT_LEAST = auto()
    SCALE = auto()  # out ← a, #fraction, #to add
    SELECT = auto()  # out ← condition, yes, no
    ADD_THREE = auto()  # out ← a, b, c
    CLAMP = auto()  # out ← a, high, low. On masks it is (a and b) or c
    EXCESS = auto()  # a - b, or 0 if b is more ← a, b. Neither is negative
    BOTH = auto()  # out ← mask, mask. These three do for masks what MIN, MAX and ABOVE do, in less generated code
    EITHER = auto()
    BUT_NOT = auto()
    BOTH_OR = auto()  # and this what CLAMP does
    SELECT_THREE = auto()  # out ← three conditions each with its yes, and then no. These four make for fewer steps
    ANY_OF_FOUR = auto()  # out ← four masks
    COUNT_IF_ABOVE = auto()  # the count, and 1 more if the mask is on and a > b ← count, mask, a, b
    COUNT_IF_AT_LEAST = auto()
    GUARD = auto()  # their sum ← a, b, mask, #low, #high, #fault
    HOLD = auto()  # their sum, outgrown ← a, b, mask, outgrown, #low, #high. Likewise, but it only marks the fight
    ROUND = auto()  # out ← #the last
    COUNT = auto()  # (nothing) ← a, #the meter to add it to

    ROUND_KEY = auto()  # (the key of dice that need no other) ← #whether it is the first round's
    TURN_KEY = auto()  # (key) ← fighter, target, action
    ROLL = auto()  # out ← (key), the total so far, mask, #is_keyed, #count (1 or 2), #faces, #salt if on, #if off
    ROLL_SOME = auto()  # out ← (key), count, faces, #is_keyed, #the highest count, #salt, #reroll from, #to
    POOL = auto()  # out ← (key), count, faces, mark, #is_keyed, #salt, #keep, #twists, #successes, #reroll from, #to

    # Each of these is the function of the same name in kernel/combat.py: its results ← its arguments.
    STRIKE = auto()
    DRAIN = auto()
    LEVEL = auto()  # but its numbers come first: height, spare ← #bits, #how many stats, damage, the stats
    TRIM = auto()
    TIRE = auto()
    REST = auto()
    DOSE = auto()
    RELAPSE = auto()

    SKIP = auto()  # mask, #line: jump if it is off in every fight
    AGAIN = auto()  # mask, #line: jump if it is on in any fight
    STOP = auto()  # hand an event to Python

    # The assembler turns these into copies, or into nothing.
    LOAD = auto()
    STORE = auto()
    LABEL = auto()
    END = auto()


class Meter(IntEnum):
    """What a fight counts outside its rows, so that a long fight needs no wider columns."""

    ROUND = 0
    PAUSES = 1


class Twist(IntEnum):
    """The bits that say how a pool is rolled and read. formulas/dice.py explains most."""

    SUM = 0
    COUNT = 0
    HIGHEST = 1
    LOWEST = 2
    MATCHES = 4
    TENS = 8
    UNTIL = 16
    EXPLODES = 32
    ADDS = 64
    DROPS = 128
    OPENING = 256  # rolled in the first round, and read again now


class Stacking(IntEnum):
    DIMINISHING = auto()
    FULL = auto()
    SINGLE = auto()
    REFRESH = auto()


@dataclass(frozen=True)
class Watch:
    """What a program shows of its fights, beyond how they end."""

    table: bool = False  # each fighter's numbers and totals, at the end
    marks: tuple[str, ...] | None = None  # the keys of some rules: whether each came into play, at the end
    story: frozenset[str] = frozenset()  # the kinds of event to stop at
    encounter: int = 0  # that one alone, with side a as the one before left it; or 0 for all
    outside_dice: bool = False  # a stop at each dice term, for Python to supply its total
    choices: bool = False  # with outside dice: a stop at each choice, in place of `want` and `target`
    short_turns: bool = False  # no turn reaches the limit on actions, so they need no counting

    @property
    def stops(self) -> bool:
        return bool(self.story) or self.outside_dice


@dataclass(frozen=True)
class Event:
    """A stop: the rows that tell what is happening, and the facts that hold in every fight."""

    kind: str
    rows: Mapping[str, int]
    facts: Mapping[str, Any]


Rows = tuple[int, ...]
# An `Instruction` as a plain tuple of numbers. Those are quick to make and to send, and the collector passes them by.
PlainInstruction = tuple[int, Rows, Rows, tuple[int, ...]]
IRREGULAR = frozenset([Op.LEVEL, Op.STOP])


class Instruction(NamedTuple):
    op: Op
    outputs: Rows
    inputs: Rows
    numbers: tuple[int, ...]


def word_of(op: int, outputs: Rows, inputs: Rows, numbers: tuple[int, ...]) -> tuple[int, ...]:
    """An instruction as the kernel reads it."""
    if op not in IRREGULAR:
        return op, *outputs, *inputs, *numbers
    if op == Op.LEVEL:  # which has any number of stats
        return op, *outputs, *numbers, *inputs
    return (op,)  # a stop's rows are for Python


@dataclass(frozen=True)
class Listing:
    """One of a program's three lists of instructions."""

    instructions: Sequence[PlainInstruction]
    results: Mapping[str, int]  # rows to read when it ends
    events: Mapping[int, Event]  # by the line that stops

    @cached_property
    def lines(self) -> list[Instruction]:
        return [Instruction(Op(op), outputs, inputs, numbers) for op, outputs, inputs, numbers in self.instructions]

    @cached_property
    def code(self) -> NDArray[np.int32]:
        """A row for each line, as the kernel reads it."""
        words = list(starmap(word_of, self.instructions))
        width = max([WIDTH, *map(len, words)])
        packers = [Struct(f"={length}q{8 * (width - length)}x").pack for length in range(width + 1)]  # pad with zeros
        packed = b"".join([packers[len(word)](*word) for word in words])
        return np.frombuffer(packed, np.int64).astype(np.int32).reshape(-1, width)  # a salt may wrap around


@dataclass(frozen=True)
class Program:
    bits: int
    rows: int
    carried: int  # the first so many rows are a fight's whole state between rounds
    lasting: int  # and so many have all that is not just a step on the way
    fighters: int  # the first so many of those say who stands
    constants: Mapping[int, int]  # by row
    params: Mapping[str, int]  # the rows of those that a sweep moves
    given: Mapping[str, int]  # and of what each fight brings from the encounter before
    prologue: Listing  # once: whatever is the same in every fight
    setup: Listing  # once a fight
    round: Listing  # over and over: a round, or in a large fight one action
    max_rounds: int
    measures: int  # the round's results are whether it goes on, who stands, so many measures, then any table
    faults: tuple[RuleError, ...]

    @property
    def is_needed(self) -> bool:
        """False for an order of initiative that can't come about."""
        return self.constants.get(self.setup.results["is.admitted"]) != 0
