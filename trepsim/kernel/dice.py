"""Counter-based dice: a die is a hash of the seed, the fight, the round and which die it is.

SplitMix64 (Steele, Lea and Flood) gives each fight a 64-bit key. One half counts the rounds, and the other
picks one of 2**32 variants of the mixer, which is the best two-round one from Wellons's hash prospector.
"""

from typing import Any

from numba import uint64

from trepsim import limits
from trepsim.compiler.program import ACTION_SALT, FIGHTER_SALT, GOLDEN, TARGET_SALT
from trepsim.kernel.jit import jitted
from trepsim.kernel.lanes import Lanes, anywhere, like, scale, where
from trepsim.kernel.rows import get, put

TOO_MUCH = limits.VALUE + 1  # a guard refuses it
BITS = 26  # of a hash, as a fraction: the other 6 hold the total of two small dice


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
    return key ^ like(key, target) * TARGET_SALT ^ like(key, action) * ACTION_SALT


@jitted
def small(key: Lanes, variant: Lanes, count: int, faces: int) -> Lanes:
    """One die or two from one hash, each counted from 0: the first digits of a fraction in base `faces`."""
    x = (_mix(key, variant) >> 32 - BITS) * faces
    if count == 2:  # keep the whole part, and multiply what is left of the fraction again
        x += (x & (1 << BITS) - 1) * (faces - 1)
    return x >> BITS


@jitted
def pool(how: Any, kept: Any, lane: int, key: Lanes, variant: Lanes, count: Lanes, faces: Lanes, mark: Lanes) -> Lanes:
    """Any other dice, rolled one by one. `kept` is rows in which to sort them."""
    salt, keep, explodes, successes = how
    zero, size = like(key, 0), like(key, faces)
    total, number = zero, 0
    for place in range(abs(keep)):
        put(kept, place, lane, zero)
    while anywhere(count > number):
        die, rolling, rerolls = zero, like(key, count > number), 0
        while True:
            x = _mix(key ^ salt ^ (number * (limits.REROLLS + 1) + rerolls) * GOLDEN, variant)
            face = scale(x ^ x >> 15, size) + 1
            die += where(rolling == 0, 0, face)
            rolling = where(face == size, rolling, 0)
            rerolls += 1
            if not explodes or rerolls > limits.REROLLS or not anywhere(rolling != 0):
                break
        if successes:
            success = (die < mark) & successes | (die == mark) & successes >> 1 | (die > mark) & successes >> 2
            total += success & (die > 0)
        elif keep:
            _sort_in(kept, abs(keep), lane, die if keep > 0 else _flip(die))
        else:
            total = min(total + die, TOO_MUCH)
        number += 1
    for place in range(abs(keep)):
        die = get(kept, place, lane)
        total = min(total + (die if keep > 0 else _flip(die)), TOO_MUCH)
    return total


@jitted
def _flip(die: Lanes) -> Lanes:
    """Make the lowest dice the highest, and back. 0 stays 0: it is a die that was not rolled."""
    return where(die > 0, limits.VALUE - die, 0)


@jitted
def _sort_in(kept: Any, places: int, lane: int, die: Lanes) -> None:
    for place in range(places):
        held = get(kept, place, lane)
        put(kept, place, lane, max(held, die))
        die = min(held, die)
