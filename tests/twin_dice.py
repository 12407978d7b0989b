"""The kernel's dice again, one at a time in plain Python, so that the twin can roll the same ones."""

from hashlib import blake2b

from trepsim.formulas.tree import COMPARISONS

GOLDEN, WORD = 0x9E3779B9, 2**32


def splitmix(state, position):
    z = (state + (position + 1) * 0x9E3779B97F4A7C15) % 2**64
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
    return z ^ z >> 31


def mix(x, variant):
    x = x * 0x21F0AAAD % WORD
    return ((x ^ x >> 15) + variant) * 0x735A2D97 % WORD


def total(seed, fight, round, context, identity, count, faces, mark, pool, literal):
    variant, counter = divmod(splitmix(splitmix(seed, 0), fight), WORD)
    x = (counter + round) % WORD
    x = mix(x ^ x >> 16, 0)
    key = x ^ x >> 15
    salt = int.from_bytes(blake2b(identity.encode(), digest_size=4).digest(), "little")
    for part, factor in zip(context, (0x85EBCA6B, 0xC2B2AE35, 0x27D4EB2F), strict=True):
        key ^= part * factor % WORD

    def word(position):
        return mix(key ^ salt ^ position * GOLDEN % WORD, variant)

    def small_die(number):
        fraction = word(number - number % 2) >> 6
        return (fraction * faces % 2**26 if number % 2 else fraction) * faces // 2**26 + 1

    def any_die(number, rerolls=0):
        x = word(number * 31 + rerolls)
        face = (x ^ x >> 15) * faces // WORD + 1
        return face + (any_die(number, rerolls + 1) if pool.explodes and face == faces and rerolls < 30 else 0)

    is_small = literal and faces <= 32 and not (pool.keep or pool.explodes or pool.success)
    dice = [(small_die if is_small else any_die)(n) - 2 * pool.fudge for n in range(count if faces > 0 else 0)]
    if pool.success:
        return sum(COMPARISONS[pool.success](die, mark) for die in dice)
    return sum(sorted(dice, reverse=pool.keep > 0)[: abs(pool.keep) or None])
