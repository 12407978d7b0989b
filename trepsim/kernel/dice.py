"""Counter-based dice: a die is a hash of the seed, the fight, the round and which die it is.

SplitMix64 (Steele, Lea and Flood) gives each fight a 64-bit key. One half counts the rounds, and the other
picks one of 2**32 variants of the mixer, which is the best two-round one from Wellons's hash prospector.
"""

from typing import Any, NamedTuple

from numba import uint64

from trepsim import limits
from trepsim.compiler.program import ACTION_SALT, FIGHTER_SALT, GOLDEN, SMALL_DIE, TARGET_SALT, Twist
from trepsim.kernel.jit import jitted
from trepsim.kernel.lanes import Lanes, anywhere, capped_sum, like, scale, where
from trepsim.kernel.rows import get, put

TOO_MUCH = limits.VALUE + 1  # a guard refuses it
AGAIN_SALT = 0x165667B1  # for a die's second roll
BITS = 26  # of a hash, as a fraction: the other 6 hold the total of two small dice
PART = (1 << BITS) - 1


class How(NamedTuple):
    """How a pool is rolled and read."""

    salt: int
    keep: int  # how many of the highest dice, or minus how many of the lowest
    twists: int
    successes: int  # a bit each for whether a die below, at or above the mark is one
    reroll_from: int
    reroll_to: int


@jitted
def fight_key(seed: int, fight: int) -> Any:
    return _splitmix(_splitmix(uint64(seed), uint64(0)), uint64(fight))


@jitted
def _splitmix(state: Any, position: Any) -> Any:
    z = state + (position + uint64(1)) * uint64(0x9E3779B97F4A7C15)
    z = (z ^ z >> uint64(30)) * uint64(0xBF58476D1CE4E5B9)
    z = (z ^ z >> uint64(27)) * uint64(0x94D049BB133111EB)
    return z ^ z >> uint64(31)


@jitted
def _mix(x: Lanes, variant: Lanes) -> Lanes:
    """The mixer between its first shift and its last, which leaves the top 15 bits as they are."""
    x *= 0x21F0AAAD
    return ((x ^ x >> 15) + variant) * 0x735A2D97


@jitted
def round_key(counter: Lanes, round: Lanes) -> Lanes:
    x = counter + round
    x = _mix(x ^ x >> 16, 0)
    return x ^ x >> 15


@jitted
def turn_key(key: Lanes, fighter: Lanes, target: Lanes, action: Lanes) -> Lanes:
    key ^= like(key, fighter) * FIGHTER_SALT
    key ^= like(key, target) * TARGET_SALT
    return key ^ like(key, action) * ACTION_SALT


@jitted
def _fraction(key: Lanes, variant: Lanes) -> Lanes:
    """One hash serves two small dice: they are the first two digits of this, in base `faces`."""
    return _mix(key, variant) >> 32 - BITS


@jitted
def pair(key: Lanes, variant: Lanes, faces: int, has_second: bool) -> Lanes:
    """The total of one small die or two, each counted from 0."""
    x = _fraction(key, variant) * faces
    if has_second:  # keep the whole part, and multiply what is left of the fraction again
        x += (x & PART) * (faces - 1)
    return x >> BITS


@jitted
def small(most: int, rerolled: tuple[int, int], key: Lanes, variant: Lanes, count: Lanes, faces: Lanes) -> Lanes:
    """The total of some small dice, of a number and a size that differ from fight to fight.

    `rerolled` is the lowest and the highest face that is rolled again, once; or 0 and 0.
    """
    total = count  # since each die is counted from 0
    for number in range(0, most, 2):
        if number and not anywhere(count > number):
            break
        first, second = _two_dice(key ^ number * GOLDEN, variant, faces)
        if rerolled[1]:
            new_first, new_second = _two_dice(key ^ AGAIN_SALT ^ number * GOLDEN, variant, faces)
            first = where((first < rerolled[0] - 1) | (first >= rerolled[1]), first, new_first)
            second = where((second < rerolled[0] - 1) | (second >= rerolled[1]), second, new_second)
        total = capped_sum(total, where(count > number, first, 0) + where(count > number + 1, second, 0))
    return total


@jitted
def _two_dice(key: Lanes, variant: Lanes, faces: Lanes) -> tuple[Lanes, Lanes]:
    """Each counted from 0, and as narrow as `faces`."""
    size = like(key, faces)
    x = _fraction(key, variant) * size
    return like(faces, x >> BITS), like(faces, (x & PART) * size >> BITS)


@jitted
def pool(how: How, kept: Any, lane: int, key: Lanes, variant: Lanes, count: Lanes, faces: Lanes, mark: Lanes) -> Lanes:
    """Any other dice, rolled one by one. `kept` is rows in which to sort them. A die that is not rolled is 0."""
    zero = like(key, 0)
    size = like(key, faces)
    total = die = is_rolling = zero
    number = explosions = places = 0
    while explosions or anywhere(count > number):
        if not explosions:
            is_rolling = like(key, count > number)
        face = _face(how, key ^ how.salt, variant, number + explosions * limits.DICE, size)
        die += where(is_rolling == 0, 0, face)
        is_rolling = where(face == size, is_rolling, 0)
        explodes = how.twists & Twist.EXPLODES and explosions < limits.REROLLS and anywhere(is_rolling != 0)
        if how.twists & Twist.ADDS or not explodes:
            total = min(total + _worth(die, mark, how.successes), TOO_MUCH)
            places = _sort_in(kept, places, abs(how.keep), lane, die if how.keep > 0 else _flip(die))
            die = zero
        if explodes:
            explosions += 1
        else:
            explosions = 0
            number += 1
    if not how.keep:
        return total
    result = _read_kept(how, kept, lane, places, mark, zero)
    if how.twists & Twist.DROPS:
        return where(total < TOO_MUCH, total - result, total)
    return result


@jitted
def _read_kept(how: How, kept: Any, lane: int, places: int, mark: Lanes, zero: Lanes) -> Lanes:
    """What the dice come to that have been sorted into the first so many places."""
    result = alike = before = zero
    for place in range(places):
        die = get(kept, place, lane) if how.keep > 0 else _flip(get(kept, place, lane))
        if how.twists & Twist.MATCHES:
            alike = where(die == before, alike, 0) + (die > 0)
            before = die
            result = max(result, alike)
        elif how.twists & Twist.HIGHEST:
            result = max(result, die)
        elif how.twists & Twist.LOWEST:
            result = _flip(max(_flip(result), _flip(die)))
        else:
            result = min(result + _worth(die, mark, how.successes), TOO_MUCH)
    return result


@jitted
def _face(how: How, key: Lanes, variant: Lanes, number: int, faces: Lanes) -> Lanes:
    """What one of a pool's dice shows, after any reroll."""
    if how.twists & Twist.UNTIL:  # which is one roll among the other faces
        skipped = max(min(faces, how.reroll_to) - how.reroll_from + 1, 0)
        face = _die(key, variant, number, faces - skipped)
        return where(face < how.reroll_from, face, face + skipped)
    face = _die(key, variant, number, faces)
    if how.reroll_to:
        again = _die(key ^ AGAIN_SALT, variant, number, faces)
        face = where((face < how.reroll_from) | (face > how.reroll_to), face, again)
    if how.twists & Twist.TENS:  # the faces 1 to 36 stand for 11 to 66
        sixes = (face - 1) * 43 >> 8  # 43 / 256 divides by 6
        return 10 + face + 4 * sixes
    return face


@jitted
def _die(key: Lanes, variant: Lanes, number: int, faces: Lanes) -> Lanes:
    x = _fraction(key ^ (number & ~1) * GOLDEN, variant) * faces
    face = ((x & PART) * faces if number & 1 else x) >> BITS
    if anywhere(faces > SMALL_DIE):
        x = _mix(key ^ number * GOLDEN, variant)
        face = where(faces > SMALL_DIE, scale(x ^ x >> 15, faces), face)
    return face + 1


@jitted
def _worth(die: Lanes, mark: Lanes, successes: int) -> Lanes:
    """What a die adds to the total: its face, or 1 for a success."""
    if not successes:
        return die
    below = (die < mark) & successes
    at = (die == mark) & successes >> 1
    above = (die > mark) & successes >> 2
    return like(die, (below | at | above) & (die > 0))


@jitted
def _flip(die: Lanes) -> Lanes:
    """Make the lowest dice the highest, and back. 0 stays 0: it is a die that was not rolled."""
    return where(die > 0, limits.VALUE - die, 0)


@jitted
def _sort_in(kept: Any, places: int, most: int, lane: int, die: Lanes) -> int:
    """Keep the highest so many in order. Gives how many places are now filled."""
    for place in range(places):
        held = get(kept, place, lane)
        put(kept, place, lane, max(held, die))
        die = min(held, die)
    if places < most:
        put(kept, places, lane, die)
    return min(places + 1, most)
