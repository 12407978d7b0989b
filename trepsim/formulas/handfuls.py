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
        if count > 1:
            _afford((count * (each.max_outcome() + 1)) ** 2 // 2, count, faces)
        return _sum_of(count, each)
    keep = pool.keep or {"highest": 1, "lowest": -1}.get(pool.reading, 0)
    if not keep or pool.explodes == "x" or (pool.keep and pool.reading != "sum"):
        return _total_of_each_hand(count, faces, mark, pool)
    each = _one_die(faces, mark, pool)
    kept = max(0, count - abs(keep)) if pool.drops else min(count, abs(keep))
    _afford(count**2 * kept * each.max_outcome() ** 2 // 4, count, faces)
    if not kept:
        return Die([0])
    keeps_highest = (keep > 0) != pool.drops
    return each.highest(count, kept) if keeps_highest else each.lowest(count, kept)


def _total_of_each_hand(count: int, faces: int, mark: int, pool: Pool) -> Die[int]:
    """The slow way, for a pool that has no shortcut."""
    totals: Counter[int] = Counter()
    for hand, ways in hands(count, faces, pool):
        totals[read(hand, mark, pool)] += ways
    return Die(totals)


def read(hand: Hand, mark: int, pool: Pool) -> int:
    """What some dice come to, as they lie."""
    match pool.reading:
        case "count":
            return sum(COMPARISONS[pool.success](die, mark) for die in hand)
        case "highest":
            return max(hand, default=0)
        case "lowest":
            return min(hand, default=0)
        case "matches":
            return max(Counter(hand).values(), default=0)
    return sum(hand)


@lru_cache(maxsize=64)
def hands(count: int, faces: int, pool: Pool) -> list[tuple[Hand, int]]:
    """Every way that the dice can lie, with its weight."""
    if count < 1 or faces < 1:
        return [((), 1)]
    each = _one_die(faces, 0, pool.read_as("sum"))
    tops = Die([0])  # how many extra dice there are, all of which show the top face
    if pool.explodes == "x":  # each die ends on a lower face, after any number of top ones
        face = _one_roll(faces, pool)
        each = face.reroll([faces], depth="inf")
        is_top = (face == faces).map(int, star=False)
        tops = _sum_of(count, is_top.explode([1], depth=_depth(face, faces)))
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
    """The face that a die is left on, after any rerolls."""
    _afford(10 * faces, 1, faces)
    die = 10 * icepool.d(6) + icepool.d(6) if pool.tens else icepool.d(faces)
    low, high = pool.reroll or (0, 0)
    again = [face for face in die if low <= face <= high]
    if not again:
        return die
    return die.reroll(again, depth="inf" if pool.rerolls_until else 1)


def _depth(face: Die[int], top: int) -> int:
    """How many explosions are worth following."""
    chance = float(face.probability(top))
    if not chance:
        return 0
    return min(limits.REROLLS, math.ceil(math.log(TAIL, chance)) - 1)


def _one_die(faces: int, mark: int, pool: Pool) -> Die[int]:
    """What one die adds to the total, with whatever it explodes into."""

    def successes(die: int) -> int:
        return int(COMPARISONS[pool.success](die, mark))

    def successes_of_separate_dice(total: int) -> int:
        tops, rest = divmod(total - 1, faces)
        return tops * successes(faces) + successes(rest + 1)

    face = _one_roll(faces, pool)
    depth = _depth(face, faces) if pool.explodes else 0
    _afford(10 * faces * (depth + 1), 1, faces)
    die = face.explode([faces], depth=depth) if depth else face
    if not pool.success:
        return die
    return die.map(successes_of_separate_dice if pool.explodes == "x" else successes, star=False)


def _sum_of(count: int, die: Die[int]) -> Die[int]:
    """By doubling, since icepool adds dice one by one."""
    if count == 1:
        return die
    half = _sum_of(count // 2, die)
    return half + half + die if count % 2 else half + half
