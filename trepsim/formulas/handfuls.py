"""The exact odds of one dice term. A Fudge die is still 1 to 3 here."""

import math
from collections import Counter
from functools import lru_cache
from itertools import combinations_with_replacement

import icepool
from icepool import Die

from trepsim import limits
from trepsim.errors import TrepsimError
from trepsim.formulas.dice import Pool
from trepsim.formulas.tree import COMPARISONS

TAIL = 1e-9  # an exploding die is cut off once it is less likely than this to go further
Hand = tuple[int, ...]  # the dice that are kept, lowest first


class TooMuchWork(TrepsimError):
    pass


def _afford(work: float, count: int, faces: int) -> None:
    if work > limits.ODDS_WORK:
        raise TooMuchWork(f"{count}d{faces} has too many outcomes to work out exactly")


@lru_cache(maxsize=4096)
def dice_total(count: int, faces: int, mark: int, pool: Pool) -> Die[int]:
    """What the dice come to, as the pool reads them."""
    if count < 1 or faces < 1:
        return Die([0])
    if not pool.keep and pool.reading in ("sum", "count"):
        each = _one_die(faces, mark, pool)
        _afford((count * (each.max_outcome() + 1)) ** 2 // 2 * (count > 1), count, faces)
        return _sum_of(count, each)
    keep = pool.keep or {"highest": 1, "lowest": -1}.get(pool.reading, 0)
    if not keep or pool.explodes == "x" or (pool.keep and pool.reading != "sum"):
        totals: Counter[int] = Counter()
        for hand, ways in hands(count, faces, pool):
            totals[read(hand, mark, pool)] += ways
        return Die(totals)
    each, kept = _one_die(faces, mark, pool), max(0, count - abs(keep)) if pool.drops else min(count, abs(keep))
    _afford(count**2 * kept * each.max_outcome() ** 2 // 4, count, faces)
    return (each.highest if (keep > 0) != pool.drops else each.lowest)(count, kept) if kept else Die([0])


def read(hand: Hand, mark: int, pool: Pool) -> int:
    match pool.reading:
        case "count":
            return sum(COMPARISONS[pool.success](die, mark) for die in hand)
        case "highest" | "lowest":
            return hand[-1 if pool.reading == "highest" else 0] if hand else 0
        case "matches":
            return max(Counter(hand).values(), default=0)
    return sum(hand)


@lru_cache(maxsize=64)
def hands(count: int, faces: int, pool: Pool) -> list[tuple[Hand, int]]:
    """Every way that the dice can lie, with its weight."""
    if count < 1 or faces < 1:
        return [((), 1)]
    each, tops = _one_die(faces, 0, pool.read_as("sum")), Die([0])
    if pool.explodes == "x":  # each die ends on a lower face, after any number of top ones
        face = _one_roll(faces, pool)
        each = face.reroll([faces], depth="inf")
        tops = _sum_of(count, (face == faces).map(int, star=False).explode([1], depth=_depth(face, faces)))
    _afford(math.comb(count + len(each) - 1, count) * len(tops) * (count + 10), count, faces)
    found: Counter[Hand] = Counter()
    for dice in combinations_with_replacement(each.outcomes(), count):
        ways = math.factorial(count)
        for die, times in Counter(dice).items():
            ways = ways // math.factorial(times) * each[die] ** times
        for extra, more_ways in tops.items():
            found[_kept(dice + (faces,) * extra, pool)] += ways * more_ways
    return list(found.items())


def _kept(dice: Hand, pool: Pool) -> Hand:
    if pool.drops:
        return dice[: -pool.keep] if pool.keep > 0 else dice[-pool.keep :]
    return dice[-pool.keep :] if pool.keep >= 0 else dice[: -pool.keep]


def _one_roll(faces: int, pool: Pool) -> Die[int]:
    _afford(10 * faces, 1, faces)
    die = Die([10 * tens + units for tens in range(1, 7) for units in range(1, 7)]) if pool.tens else icepool.d(faces)
    low, high = pool.reroll or (0, 0)
    again = [face for face in die if low <= face <= high]
    return die.reroll(again, depth="inf" if pool.rerolls_until else 1) if again else die


def _depth(face: Die[int], top: int) -> int:
    chance = float(face.probability(top))
    return min(limits.REROLLS, math.ceil(math.log(TAIL, chance)) - 1) if chance else 0


def _one_die(faces: int, mark: int, pool: Pool) -> Die[int]:
    """What it adds to the total, with whatever it explodes into."""

    def worth(die: int) -> int:
        return int(COMPARISONS[pool.success](die, mark)) if pool.success else die

    face = _one_roll(faces, pool)
    depth = _depth(face, faces) if pool.explodes else 0
    _afford(10 * faces * (depth + 1), 1, faces)
    die = face.explode([faces], depth=depth) if depth else face
    if pool.explodes == "x" and pool.success:
        return die.map(lambda total: (total - 1) // faces * worth(faces) + worth((total - 1) % faces + 1), star=False)
    return die.map(worth, star=False) if pool.success else die


def _sum_of(count: int, die: Die[int]) -> Die[int]:
    total, doubled = Die([0]), die
    for bit in reversed(f"{count:b}"):  # by doubling: icepool adds dice one by one, recursively
        total = total + doubled if bit == "1" else total
        count >>= 1
        doubled = doubled + doubled if count else doubled
    return total
