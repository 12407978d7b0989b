"""A dice term as steps: which key it rolls with, and the range of its total."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from hashlib import blake2b

from trepsim import limits
from trepsim.compiler.ir.graph import Graph
from trepsim.compiler.ir.value import Range, Step, Value
from trepsim.compiler.program import ACTION_SALT, FIGHTER_SALT, GOLDEN, SMALL_DIE, TARGET_SALT, Op, Twist
from trepsim.formulas.dice import Pool
from trepsim.formulas.tree import COMPARISONS


def salt(identity: str) -> int:
    return int.from_bytes(blake2b(identity.encode(), digest_size=4).digest(), "little")


@dataclass(frozen=True)
class Handful:
    """Some dice that a formula rolls. The same identity and occasion give the same dice all through a round."""

    identity: str
    occasion: Sequence[Value]  # a fighter, a target and a serial number; or nothing, for the dice of [rolls]
    pool: Pool
    count: Value
    faces: Value
    lying: Value | None = None  # how they fell, where Python supplies the dice


def span(handful: Handful) -> Range:
    pool, ends = handful.pool, (handful.count.low, handful.count.high)
    chain, top = 1 + limits.REROLLS * bool(pool.explodes), 66 if pool.tens else handful.faces.high
    dice, top = (ends[1] * chain, top) if pool.explodes == "x" else (ends[1], top * chain)
    if pool.reading in ("count", "matches"):
        return 0, min(dice, abs(pool.keep) or dice)
    return pool.summed(ends[0], min, max), pool.summed(dice, min, max) * top


def roll(graph: Graph, handful: Handful, mark: Value, mask: Value) -> Value:
    """What the dice come to, where the mask is on."""
    occasion, pool, count, faces = handful.occasion, handful.pool, handful.count, handful.faces
    salted, is_keyed = salt(handful.identity), any(part.number is None for part in occasion)
    if not is_keyed:
        for part, factor in zip(occasion, (FIGHTER_SALT, TARGET_SALT, ACTION_SALT), strict=False):
            salted ^= part.low * factor % 2**32
    memo = (salted, pool, *occasion, count, faces, mark)
    if memo not in graph.known:
        key = _key(graph, occasion) if is_keyed else graph.value(0)
        # These three ways give the same dice, each more quickly than the one before.
        if faces.high > SMALL_DIE or pool != Pool(fudge=pool.fudge) or not occasion:
            graph.known[memo] = [_roll_pool(graph, key, salted, handful, mark)]
        elif count.number is None or faces.number is None or not 0 < count.high * faces.high <= min(graph.largest, 200):
            graph.known[memo] = [total := Value(graph, *span(handful))]
            graph.add(Step(Op.ROLL_SOME, [key, count, faces], [total], [key.high, count.high, salted]))
        elif shared := _share(graph, key, salted, mask, count.high, faces.high):
            return shared
        else:
            graph.known[memo] = [_roll_small(graph, key, salted, mask, count.high, faces.high, memo)]
    else:  # it now serves two masks, so it can't be shared with a third
        graph.rolled = {shape: entry for shape, entry in graph.rolled.items() if entry[2] != memo}
    return graph.known[memo][0]


def _roll_pool(graph: Graph, key: Value, salted: int, handful: Handful, mark: Value) -> Value:
    pool, total = handful.pool, Value(graph, *span(handful))
    # A bit each for whether a die below, at or above the mark is a success.
    successes = sum(COMPARISONS[pool.success](die, 1) << die for die in range(3)) if pool.success else 0
    needed = {"highest": 1, "lowest": -1, "matches": limits.KEPT_DICE}.get(pool.reading, 0)
    twists = {"TENS": pool.tens, "UNTIL": pool.rerolls_until, "DROPS": pool.drops, pool.reading.upper(): True}
    twists |= {"EXPLODES": bool(pool.explodes), "ADDS": pool.explodes == "x", "OPENING": not handful.occasion}
    how = [
        pool.keep or needed,
        sum(Twist[name] for name in twists if twists[name]),
        successes,
        *(pool.reroll or (0, 0)),
    ]
    graph.add(Step(Op.POOL, [key, handful.count, handful.faces, mark], [total], [key.high, salted, *how]))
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
        graph.add(Step(Op.TURN_KEY, occasion, [graph.dice_key[1]]))
    return graph.dice_key[1]
