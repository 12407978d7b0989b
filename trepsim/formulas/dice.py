"""Dice notation: how a handful of dice is rolled and read, and the limits on it."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

from trepsim import limits
from trepsim.errors import RuleError

Reading = Literal["sum", "count", "highest", "lowest", "matches"]
REROLL = r"r[or]?(?:(?:[<>]=?|==?)?\d+)?"
EXPLODE = r"!(?!=[^=])!?|x"
KEEP = r"[kd][hl]\d*"
TWISTS = f"(?:{REROLL}|{EXPLODE}|{KEEP})+"  # what may follow the faces
DIE = rf"d(?:\d+|%|f)(?:{TWISTS})?"
FACES = {"%": 100, "f": 3, "66": 36}  # as they are rolled
NOT_JUST_DICE = "this roll is read die by die, so it must be just dice, such as 5d6. Add to it in another roll"
FUDGE = 2  # a Fudge die is 1d3, less this


class DiceLimit(NamedTuple):
    value: Any  # a number, or a column of them
    most: int
    problem: str  # what is rolled if the value is more than that


@dataclass(frozen=True)
class Pool:
    """All that is said of some dice but how many there are, and of what size."""

    fudge: bool = False
    tens: bool = False  # d66
    reroll: tuple[int, int] | None = None  # the lowest and the highest face to reroll
    rerolls_until: bool = False  # and not just once
    explodes: Literal["", "!", "x"] = ""  # into the same die, or into another
    keep: int = 0  # the highest so many, or the lowest if negative; 0 keeps all
    drops: bool = False  # those, and keeps the others
    reading: Reading = "sum"
    success: str = ""  # the comparison that count() makes

    def read_as(self, reading: Reading, success: str = "") -> "Pool":
        if self.drops and reading != "sum":
            raise RuleError(f"{reading}() can't read dice that drop some of an unknown number. Use kh or kl")
        return replace(self, reading=reading, success=success)

    def summed(self, count: Any, least: Callable[..., Any], most: Callable[..., Any]) -> Any:
        """How many of so many dice have their faces in the result. `least` and `most` are a min and a max."""
        if self.reading != "sum":
            return least(count, int(self.reading in ("highest", "lowest")))
        if self.drops:
            return most(count - abs(self.keep), 0)
        return least(count, abs(self.keep)) if self.keep else count

    def faults(self, count: Any, faces: Any) -> Iterator[DiceLimit]:
        """The limits on rolling so many dice of so many faces."""
        yield DiceLimit(count, limits.DICE, f"more than {limits.DICE:,} dice at once")
        yield DiceLimit(faces, limits.FACES, f"a die of more than {limits.FACES:,} faces")
        if self.reading == "matches" and not self.keep:
            yield DiceLimit(count, limits.KEPT_DICE, f"more than {limits.KEPT_DICE} dice to match")
        never_kept = 0  # the faces from 1 up that are always rolled again
        if self.reroll and self.rerolls_until and self.reroll[0] <= 1:
            never_kept = self.reroll[1]
            is_endless = (count > 0) & (faces <= never_kept)
            yield DiceLimit(is_endless, 0, "a die that is rerolled whatever it shows, which never stops")
        if self.explodes:
            is_endless = (count > 0) & (faces <= never_kept + 1)
            yield DiceLimit(is_endless, 0, "a die that always explodes, which never stops")

    def written(self, count: int, faces: int, mark: int) -> str:
        """In dice notation, such as `count(5d10x >= 8)`."""
        size = str(faces)
        if self.fudge or self.tens:
            size = "F" if self.fudge else "66"
        dice = f"{count}d{size}{self._written_reroll()}{self.explodes}{self._written_keep()}"
        if self.reading == "sum":
            return dice
        test = f" {self.success} {mark - FUDGE * self.fudge}" if self.success else ""
        return f"{self.reading}({dice}{test})"

    def _written_reroll(self) -> str:
        if not self.reroll:
            return ""
        low, high = self.reroll
        how = "rr" if self.rerolls_until else "ro"
        if low == high:
            return f"{how}{low}"
        return f"{how}<={high}" if low <= 1 else f"{how}>={low}"

    def _written_keep(self) -> str:
        if not self.keep:
            return ""
        verb = "d" if self.drops else "k"
        end = "h" if self.keep > 0 else "l"
        return f"{verb}{end}{abs(self.keep)}"


def read_notation(count: int | None, size: str, twists: str) -> Pool:
    """From the parts of `4d6kh3`. The count is None, and the size "(", where a formula gives it."""
    example = f"{count or 2}d{size.replace('(', '6')}"
    rerolls = re.findall(REROLL, twists)
    explosions = re.findall(EXPLODE, twists)
    keeps = re.findall(KEEP, twists)
    if max(len(rerolls), len(explosions), len(keeps)) > 1:
        raise RuleError("dice take one reroll, one ! or x, and one of kh, kl, dh and dl")
    in_order = "".join([*rerolls, *explosions, *keeps])
    if twists != in_order:
        raise RuleError(f"dice are rerolled, and then explode before any are kept: write {example}{in_order}")
    pool = Pool(fudge=size == "f", tens=size == "66")
    if (pool.fudge or pool.tens) and (rerolls or explosions):
        odd = "Fudge dice" if pool.fudge else "d66 is tens and units. Unlike 1d(66), it"
        raise RuleError(f"{odd} can't explode or be rerolled")
    if explosions:
        pool = replace(pool, explodes="x" if explosions == ["x"] else "!")
    if rerolls:
        pool = _rerolling(pool, rerolls[0], example)
    if keeps:
        pool = _keeping(pool, keeps[0], None if pool.explodes == "x" else count)
    return pool


def _rerolling(pool: Pool, written: str, example: str) -> Pool:
    how, sign, digits = re.findall(r"r([or]?)([<>=]*)(\d*)", written)[0]
    if not how:
        once = f"{example}ro{sign}{digits or 1}"
        until = f"{example}rr{sign}{digits or 1}"
        raise RuleError(f"tools differ on r. Write {once} to reroll once, or {until} to reroll until it is not so")
    if not digits or len(digits) > 7:
        raise RuleError(f"say which faces to reroll, with one number: {example}r{how}1 or {example}r{how}<=2")
    mark = int(digits)
    ends = {"<": (1, mark - 1), "<=": (1, mark), ">": (mark + 1, limits.FACES), ">=": (mark, limits.FACES)}
    low, high = ends.get(sign, (mark, mark))
    if high < max(low, 1):
        raise RuleError(f"no face is {sign or '='} {mark}, so nothing would be rerolled")
    return replace(pool, reroll=(max(low, 1), high), rerolls_until=how == "r")


def _keeping(pool: Pool, written: str, count: int | None) -> Pool:
    """From `kh3`, `dl1` and the like. Where the count is known, to drop some is to keep the others."""
    drops = written[0] == "d"
    direction = 1 if written[1] == "h" else -1
    many = int(written[2:9] or 1)
    most = min(limits.KEPT_DICE, (count or limits.DICE) - drops)
    if not 1 <= many <= most:
        raise RuleError(f"{'drop' if drops else 'keep'} from 1 to {most} of these dice")
    if drops and count and count - many <= limits.KEPT_DICE:
        return replace(pool, keep=-direction * (count - many))
    return replace(pool, keep=direction * many, drops=drops)
