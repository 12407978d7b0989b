"""A dice term as steps: which key it rolls with, and the range of its total."""

from collections.abc import Sequence
from hashlib import blake2b

from trepsim import limits
from trepsim.compiler.graph import Graph, Step
from trepsim.compiler.program import ACTION_SALT, FIGHTER_SALT, SMALL_DIE, TARGET_SALT, Op
from trepsim.compiler.value import Range, Value
from trepsim.rules.formula import COMPARISONS, Pool


def salt(identity: str) -> int:
    return int.from_bytes(blake2b(identity.encode(), digest_size=4).digest(), "little")


def span(pool: Pool, count: Value, faces: Value) -> Range:
    fewest, most = (min(n, abs(pool.keep) or n) for n in (count.low, count.high))
    if pool.success:
        return 0, most
    return fewest, most * faces.high * (1 + limits.REROLLS * pool.explodes)


def roll(identity: str, context: Sequence[Value], pool: Pool, terms: Sequence[Value], literal: bool) -> Value:
    """The total of a term's count, faces and mark. `context` is the fighter, the target and the action."""
    graph, (count, faces, _) = terms[0].graph, terms
    salted = salt(identity)
    is_keyed = any(part.number is None for part in context)
    if not is_keyed:
        for part, factor in zip(context, (FIGHTER_SALT, TARGET_SALT, ACTION_SALT), strict=True):
            salted ^= part.low * factor % 2**32
    # The way to roll follows the text alone, so that a param gives the same dice fixed or swept.
    is_plain = literal and faces.high <= SMALL_DIE and not (pool.keep or pool.explodes or pool.success)
    inputs = () if is_plain else terms
    memo = (salted, *context, *inputs)
    if memo not in graph.known:
        key = _key(graph, context) if is_keyed else graph.value(0)
        compare = COMPARISONS.get(pool.success, lambda die, mark: False)
        successes = sum(compare(die, 1) << die for die in range(3))  # a bit each for below, at and above
        how = [count.high, faces.high] if is_plain else [pool.keep, pool.explodes, successes]
        total = Value(graph, *span(pool, count, faces))
        graph.add(Step(Op.ROLL if is_plain else Op.POOL, [key, *inputs], [total], [is_keyed, salted, *how]))
        graph.known[memo] = [total]
    return graph.known[memo][0]


def _key(graph: Graph, context: Sequence[Value]) -> Value:
    """The kernel holds one such key at a time. The value only ties the dice to the step that makes it."""
    if not graph.dice_key or graph.dice_key[0] != context:
        graph.dice_key = context, Value(graph, 0, 1)
        graph.add(Step(Op.KEY, context, [graph.dice_key[1]]))
    return graph.dice_key[1]
