"""A dice term as steps: which key it rolls with, and the range of its total."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from hashlib import blake2b

from trepsim import limits
from trepsim.compiler.ir.graph import DiceKey, Graph, SmallRoll
from trepsim.compiler.ir.value import Range, Step, Value
from trepsim.compiler.program import ACTION_SALT, FIGHTER_SALT, GOLDEN, SMALL_DIE, TARGET_SALT, Op, Twist
from trepsim.formulas.dice import Pool
from trepsim.formulas.tree import COMPARISONS

SMALL_TOTAL = 200  # the most that dice may come to, if they are to be rolled two at a time


@dataclass(frozen=True)
class Handful:
    """Some dice that a formula rolls. The same identity and occasion give the same dice all through a round."""

    identity: str
    occasion: Sequence[Value]  # a fighter, a target and a serial number; or nothing, for the dice of [rolls]
    pool: Pool
    count: Value
    faces: Value
    lying: Value | None = None  # how they fell, where Python supplies the dice


@lru_cache(maxsize=4096)
def salt(identity: str) -> int:
    return int.from_bytes(blake2b(identity.encode(), digest_size=4).digest(), "little")


def span(handful: Handful) -> Range:
    """The least and the most that the dice can come to."""
    pool = handful.pool
    most_dice = handful.count.high
    top_face = 66 if pool.tens else handful.faces.high
    if pool.explodes == "x":
        most_dice *= 1 + limits.REROLLS
    elif pool.explodes:
        top_face *= 1 + limits.REROLLS
    if pool.reading in ("count", "matches"):
        return 0, min(most_dice, abs(pool.keep) or most_dice)
    return pool.summed(handful.count.low, min, max), pool.summed(most_dice, min, max) * top_face


def roll(graph: Graph, handful: Handful, mark: Value, mask: Value) -> Value:
    """What the dice come to, where the mask is on. `mark` is what count() compares each die with."""
    is_keyed = any(part.number is None for part in handful.occasion)
    salted = salt(handful.identity) ^ (0 if is_keyed else _fixed_key(handful.occasion))
    memo = (salted, handful.pool, *handful.occasion, handful.count, handful.faces, mark)
    if memo in graph.known:  # these dice now serve two masks, so they can't be shared with a third
        graph.rolled = {shape: earlier for shape, earlier in graph.rolled.items() if earlier.memo != memo}
        return graph.known[memo]

    key = _key(graph, handful.occasion) if is_keyed else graph.value(0)
    # These three ways give the same dice, each more quickly than the one before.
    if not _is_plain(handful):
        total = _roll_pool(graph, key, salted, handful, mark)
    elif handful.pool.reroll or not _is_small(graph, handful):
        total = _roll_some(graph, key, salted, handful)
    else:
        shared = _share(graph, key, salted, handful, mask)
        if shared:
            return shared
        total = _roll_small(graph, key, salted, handful, mask, memo)
    graph.known[memo] = total
    return total


def _is_plain(handful: Handful) -> bool:
    """Whether these are dice of few faces that are only added up, after one reroll at most."""
    has_no_twists = handful.pool == Pool(fudge=handful.pool.fudge, reroll=handful.pool.reroll)
    return handful.faces.high <= SMALL_DIE and has_no_twists and bool(handful.occasion)


def _is_small(graph: Graph, handful: Handful) -> bool:
    """Whether every fight rolls the same few dice."""
    count = handful.count.number
    faces = handful.faces.number
    return count is not None and faces is not None and 0 < count * faces <= min(graph.largest, SMALL_TOTAL)


def _roll_pool(graph: Graph, key: Value, salted: int, handful: Handful, mark: Value) -> Value:
    pool = handful.pool
    looked_at = {"highest": 1, "lowest": -1, "matches": limits.KEPT_DICE}.get(pool.reading, 0)
    numbers = key.high, salted, pool.keep or looked_at, _twists(handful), _successes(pool), *(pool.reroll or (0, 0))
    return graph.result_of(Step(Op.POOL, [key, handful.count, handful.faces, mark], numbers=numbers), span(handful))


def _twists(handful: Handful) -> int:
    pool = handful.pool
    applies = {
        Twist.TENS: pool.tens,
        Twist.UNTIL: pool.rerolls_until,
        Twist.DROPS: pool.drops,
        Twist.EXPLODES: bool(pool.explodes),
        Twist.ADDS: pool.explodes == "x",
        Twist.OPENING: not handful.occasion,
    }
    return Twist[pool.reading.upper()] + sum(twist for twist in applies if applies[twist])


def _successes(pool: Pool) -> int:
    """A bit each for whether a die below, at or above the mark is a success."""
    if not pool.success:
        return 0
    passes = COMPARISONS[pool.success]
    return sum(passes(die, 1) << die for die in range(3))


def _roll_some(graph: Graph, key: Value, salted: int, handful: Handful) -> Value:
    rerolled = [min(face, SMALL_DIE + 1) for face in handful.pool.reroll or (0, 0)]  # so that they fit any column
    numbers = key.high, handful.count.high, salted, *rerolled
    return graph.result_of(Step(Op.ROLL_SOME, [key, handful.count, handful.faces], numbers=numbers), span(handful))


def _roll_small(graph: Graph, key: Value, salted: int, handful: Handful, mask: Value, memo: Hashable) -> Value:
    """Two dice to a step, each step adding to the total so far."""
    count = handful.count.high
    faces = handful.faces.high
    total = graph.value(0)
    for rolled in range(0, count, 2):
        now = min(2, count - rolled)
        own_salt = salted ^ (rolled * GOLDEN % 2**32)
        step = Step(Op.ROLL, [key, total, graph.value(0)], numbers=(key.high, now, faces, own_salt, own_salt))
        total = graph.result_of(step, (rolled + now, (rolled + now) * faces))
    if count <= 2:
        graph.rolled[key, count, faces] = SmallRoll(step, mask, memo)
    return total


def _share(graph: Graph, key: Value, salted: int, handful: Handful, mask: Value) -> Value | None:
    """Have an earlier step roll these dice too, if there is one that can.

    Hashing is most of a fight's work. If no fight wants both these dice and some just like them, such as a
    pause and an attack roll, one step rolls whichever each fight does want.
    """
    shape = key, handful.count.high, handful.faces.high
    earlier = graph.rolled.get(shape)
    if not earlier or not mask.rules_out(earlier.mask):
        return None
    del graph.rolled[shape]
    del graph.known[earlier.memo]
    step = earlier.step
    step.inputs = [*step.inputs[:2], earlier.mask]
    step.numbers = (*step.numbers[:-1], salted)  # the salt where that mask is off
    return step.outputs[0]


def _fixed_key(occasion: Sequence[Value]) -> int:
    """What an occasion that is the same in every fight adds to the salt, so that it needs no key of its own."""
    key = 0
    for part, factor in zip(occasion, (FIGHTER_SALT, TARGET_SALT, ACTION_SALT), strict=False):
        key ^= part.low * factor % 2**32
    return key


def _key(graph: Graph, occasion: Sequence[Value]) -> Value:
    """Have the kernel hold this occasion's key. It holds one at a time."""
    if not graph.dice_key or graph.dice_key.occasion != occasion:
        graph.dice_key = DiceKey(occasion, graph.result_of(Step(Op.TURN_KEY, occasion), (0, 1)))
    return graph.dice_key.made
