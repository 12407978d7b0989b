"""A dice term as steps: which key it rolls with, and the range of its total."""

from collections.abc import Hashable, Sequence
from hashlib import blake2b

from trepsim import limits
from trepsim.compiler.ir.graph import Graph
from trepsim.compiler.ir.value import Range, Step, Value
from trepsim.compiler.program import ACTION_SALT, FIGHTER_SALT, GOLDEN, SMALL_DIE, TARGET_SALT, Op
from trepsim.formulas.tree import COMPARISONS, Pool


def salt(identity: str) -> int:
    return int.from_bytes(blake2b(identity.encode(), digest_size=4).digest(), "little")


def span(pool: Pool, count: Value, faces: Value) -> Range:
    fewest, most = (min(n, abs(pool.keep) or n) for n in (count.low, count.high))
    if pool.success:
        return 0, most
    return fewest, most * faces.high * (1 + limits.REROLLS * pool.explodes)


def roll(
    graph: Graph,
    identity: str,
    occasion: Sequence[Value],
    mask: Value,
    pool: Pool,
    terms: Sequence[Value],
    literal: bool,
) -> Value:
    """The total of a term's count, faces and mark, where the mask is on.

    `occasion` is the fighter, the target and the serial number of what it is doing.
    """
    count, faces, _ = terms
    salted, is_keyed = salt(identity), any(part.number is None for part in occasion)
    if not is_keyed:
        for part, factor in zip(occasion, (FIGHTER_SALT, TARGET_SALT, ACTION_SALT), strict=True):
            salted ^= part.low * factor % 2**32
    memo = (salted, *occasion, *terms)
    if memo not in graph.known:
        key = _key(graph, occasion) if is_keyed else graph.value(0)
        # The way to roll follows the text alone, so that a param gives the same dice fixed or swept.
        if not literal or faces.high > SMALL_DIE or pool.keep or pool.explodes or pool.success:
            graph.known[memo] = [_roll_pool(graph, key, salted, pool, terms)]
        elif shared := _share(graph, key, salted, mask, count.high, faces.high):
            return shared
        else:
            graph.known[memo] = [_roll_small(graph, key, salted, mask, count.high, faces.high, memo)]
    else:  # it now serves two masks, so it can't be shared with a third
        graph.rolled = {shape: entry for shape, entry in graph.rolled.items() if entry[2] != memo}
    return graph.known[memo][0]


def _roll_pool(graph: Graph, key: Value, salted: int, pool: Pool, terms: Sequence[Value]) -> Value:
    # A bit each for whether a die below, at or above the mark is a success.
    successes = sum(COMPARISONS[pool.success](die, 1) << die for die in range(3)) if pool.success else 0
    total = Value(graph, *span(pool, *terms[:2]))
    graph.add(Step(Op.POOL, [key, *terms], [total], [key.high, salted, pool.keep, pool.explodes, successes]))
    return total


def _roll_small(graph: Graph, key: Value, salted: int, mask: Value, count: int, faces: int, memo: Hashable) -> Value:
    total = graph.value(0)
    for rolled in range(0, count, 2):
        now, salts = min(2, count - rolled), [salted ^ rolled * GOLDEN % 2**32] * 2
        before, total = total, Value(graph, rolled + now, (rolled + now) * faces)
        graph.add(step := Step(Op.ROLL, [key, before, graph.value(0)], [total], [key.high, now, faces, *salts]))
    total.step = step
    if count <= 2:
        graph.rolled[key, count, faces] = step, mask, memo
    return total


def _share(graph: Graph, key: Value, salted: int, mask: Value, count: int, faces: int) -> Value | None:
    """Hashing is most of a fight's work. If no fight wants both these dice and some just like them, such as a
    pause and an attack roll, one step rolls whichever each fight does want."""
    step, theirs, memo = graph.rolled.get((key, count, faces), (None, mask, None))
    if not step or not mask.rules_out(theirs):
        return None
    del graph.rolled[key, count, faces], graph.known[memo]
    step.inputs, step.numbers = [*step.inputs[:2], theirs], [*step.numbers[:-1], salted]
    return step.outputs[0]


def _key(graph: Graph, occasion: Sequence[Value]) -> Value:
    """The kernel holds one such key at a time. The value only ties the dice to the step that makes it."""
    if not graph.dice_key or graph.dice_key[0] != occasion:
        graph.dice_key = occasion, Value(graph, 0, 1)
        graph.add(Step(Op.KEY, occasion, [graph.dice_key[1]]))
    return graph.dice_key[1]
