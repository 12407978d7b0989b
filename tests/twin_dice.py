"""The kernel's dice again, one at a time in plain Python, so that the twin can roll the same ones."""

import operator
from hashlib import blake2b

GOLDEN = 0x9E3779B9
WORD = 2**32
SIGNS = {"==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def splitmix(state, position):
    z = (state + (position + 1) * 0x9E3779B97F4A7C15) % 2**64
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
    return z ^ z >> 31


def mix(x, variant):
    x = x * 0x21F0AAAD % WORD
    return ((x ^ x >> 15) + variant) * 0x735A2D97 % WORD


def hand(seed, fight, round, context, identity, count, faces, pool):
    """The dice that are kept, lowest first."""
    variant, counter = divmod(splitmix(splitmix(seed, 0), fight), WORD)
    x = (counter + round) % WORD
    x = mix(x ^ x >> 16, 0)
    key = x ^ x >> 15
    salt = int.from_bytes(blake2b(identity.encode(), digest_size=4).digest(), "little")
    for part, factor in zip(context, (0x85EBCA6B, 0xC2B2AE35, 0x27D4EB2F), strict=True):
        key ^= part * factor % WORD

    def word(position, again=0):
        return mix(key ^ salt ^ again ^ position * GOLDEN % WORD, variant)

    def one_of(choices, number, again=0):
        if len(choices) > 32:
            x = word(number, again)
            return choices[(x ^ x >> 15) * len(choices) // WORD]
        fraction = word(number - number % 2, again) >> 6
        return choices[(fraction * len(choices) % 2**26 if number % 2 else fraction) * len(choices) // 2**26]

    def face(position):
        sides = [10 * a + b for a in range(1, 7) for b in range(1, 7)] if pool.tens else range(1, faces + 1)
        low, high = pool.reroll or (0, 0)
        if pool.rerolls_until:
            return one_of([side for side in sides if not low <= side <= high], position)
        first = one_of(sides, position)
        return one_of(sides, position, 0x165667B1) if low <= first <= high else first

    def any_die(number):
        rolls = [face(number)]
        while pool.explodes and rolls[-1] == faces and len(rolls) <= 30:
            rolls.append(face(number + 1000 * len(rolls)))
        return rolls if pool.explodes == "x" else [sum(rolls)]

    rolled = map(any_die, range(count if faces > 0 else 0))
    dice = sorted((die - 2 * pool.fudge for dice in rolled for die in dice), reverse=pool.keep > 0)
    return sorted(dice[abs(pool.keep) :] if pool.drops else dice[: abs(pool.keep) or None])


def read(dice, reading, sign="", mark=0):
    match reading:
        case "count":
            return sum(SIGNS[sign](die, mark) for die in dice)
        case "matches":
            return max(map(dice.count, dice), default=0)
    return {"sum": sum, "highest": max, "lowest": min}[reading](dice or [0])
