"""A dice term as steps: which key it rolls with, and the range of its total."""

from collections.abc import Sequence
from hashlib import blake2b

from trepsim import limits
from trepsim.compiler.graph import Graph, Step
from trepsim.compiler.program import ACTION_SALT, FIGHTER_SALT, GOLDEN, SMALL_DIE, TARGET_SALT, Op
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
    is_small = literal and faces.high <= SMALL_DIE and not (pool.keep or pool.explodes or pool.success)
    memo = (salted, *context, *terms)
    if memo in graph.known:
        return graph.known[memo][0]
    key, total = _key(graph, context) if is_keyed else graph.value(0), graph.value(0)
    if is_small:
        for rolled in range(0, count.high, 2):
            now = min(2, count.high - rolled)
            before, total = total, Value(graph, rolled + now, (rolled + now) * faces.high)
            numbers = [is_keyed, salted ^ rolled * GOLDEN % 2**32, now, faces.high]
            graph.add(Step(Op.ROLL, [key, before], [total], numbers))
    else:
        compare = COMPARISONS.get(pool.success, lambda die, mark: False)
        successes = sum(compare(die, 1) << die for die in range(3))  # a bit each for below, at and above
        total = Value(graph, *span(pool, count, faces))
        graph.add(Step(Op.POOL, [key, *terms], [total], [is_keyed, salted, pool.keep, pool.explodes, successes]))
    graph.known[memo] = [total]
    return total


def _key(graph: Graph, context: Sequence[Value]) -> Value:
    """The kernel holds one such key at a time. The value only ties the dice to the step that makes it."""
    if not graph.dice_key or graph.dice_key[0] != context:
        graph.dice_key = context, Value(graph, 0, 1)
        graph.add(Step(Op.KEY, context, [graph.dice_key[1]]))
    return graph.dice_key[1]
