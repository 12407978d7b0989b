"""What rule books and dice rollers write, and a formula would quietly read as something else."""

import re
from fractions import Fraction
from unicodedata import normalize

from trepsim.errors import RuleError
from trepsim.formulas.tree import Call, Dice, Node, Number, walk

# `1-8` by itself, or closed up as a term of its own. `1d6+1-2` and `1-2*x` are sums.
RANGE = re.compile(r"^(\d{1,9}) ?- ?(\d{1,9})$|(?:^|(?<=[(,])|(?<=[^-*/%] ))(\d{1,9})-(\d{1,9})(?![\w(]| ?[*/%dD])")
UNIT = r"([\"'”]|(ft|feet|in|cm|m|sq|squares|hp|pts?|gp|lbs?)\.?)"
PERCENTAGE = re.compile(r"(?<=\d)% |% ?\+|%-|% - |(?<! )% -")


def misread_number(text: str) -> str | None:
    """What to write for a number as rule books print it, such as `4+` or `1/2`, which is no formula."""
    if found := re.fullmatch(r"(\d{1,9}) ?\+", text):
        example = 'hit = "1d6 >= skill"'
        return f"for a roll of {found[1]} or more, write just {found[1]}, and compare with it, as in {example}"
    if found := re.fullmatch(rf"([+-]?\d{{1,9}}) ?{UNIT}", text):
        return f"write just the number, {found[1]}"
    if re.fullmatch(r"[1-9]\d{0,2}([.,]\d{3})+", text):
        return f"countries differ on this. Here numbers are whole, and have no separator: {re.sub('[.,]', '', text)}"
    share = _fraction(text)
    if share is None:
        return None
    parts = share.denominator
    if parts == 1:
        return f"numbers are whole: write {share}"
    advice = f"numbers are whole, so count in smaller units: multiply all such by {parts}, and write {share * parts}"
    return f"{advice}. For a chance, write 1d{parts} <= {share.numerator}" if 0 < share < 1 else advice


def _fraction(text: str) -> Fraction | None:
    """Such as `1/2`, `½`, `0.25` or `0,25`."""
    if len(text) == 1:
        text = normalize("NFKC", text).replace("\N{FRACTION SLASH}", "/")
    if re.fullmatch(r"-?(\d{1,9}/[1-9]\d{0,5}|\d{0,9}[.,]\d{1,2}|0[.,]\d{3,5})", text):
        return Fraction(text.replace(",", "."))
    return None


def refuse_idioms(text: str, tree: Node) -> None:
    if len(text) == 1 and (advice := misread_number(text)):  # ½ would pass for a name
        raise RuleError(advice)
    for found in RANGE.finditer(text):
        low, high = map(int, filter(None, found.groups()))
        if low < high:
            advice = f"For {low} to {high} write dice, such as {_dice(low, high)}; or write {low - high}"
            raise RuleError(f"this subtracts. {advice}", column=found.start())
    for node in walk(tree):
        if fault := _fault(text, node):
            raise RuleError(fault, column=node.column)


def _dice(low: int, high: int) -> str:
    """Dice that roll from one number to another."""
    if low and not high % low:
        return f"{low}d{high // low}"
    return f"1d{high - low + 1}{low - 1:+}"


def _fault(text: str, node: Node) -> str | None:
    match node:
        case Call("%") if PERCENTAGE.match(text, node.column):
            return "% gives a remainder, as in round % 2. For a percentage, leave out the %"
        case Dice((_, _, mark), _, pool) if _explodes_in_vain(node):
            successes = _successes(node, pool.success, mark)
            return f"! adds to the same die, so it brings no more successes. Write {successes}, or !! to mean that"
        case Call("compare", (Dice() as dice, mark), _, (sign,)) if _means_successes(
            dice, text[: node.column], sign, mark
        ):
            successes = _successes(dice, sign, mark)
            return f"this compares the dice's total. For successes write {successes}; or put the dice in brackets"
    return None


def _explodes_in_vain(dice: Dice) -> bool:
    """As in `count(12d10! >= 8)`, where a die that explodes is a success already."""
    if dice.twists != "!" or dice.pool.success not in (">=", ">", "=="):
        return False
    _, faces, mark = dice.arguments
    if not isinstance(faces, Number) or not isinstance(mark, Number):
        return True
    return mark.value < faces.value if dice.pool.success == ">" else mark.value <= faces.value


def _means_successes(dice: Dice, before_sign: str, sign: str, mark: Node) -> bool:
    """As in `12d10!>=8`, with which dice rollers count successes."""
    count, faces, _ = dice.arguments
    pool = dice.pool
    if pool.keep or pool.reading != "sum" or pool.fudge or _known(count, 0) == 1:
        return False
    needed = _known(mark, 0)
    if needed > _known(faces, needed) or before_sign.rstrip().endswith(")"):
        return False
    is_closed_up = not before_sign.endswith(" ")
    is_certain = sign in (">=", ">") and 1 < needed < _known(count, 0)
    return sum([is_closed_up, is_certain, bool(pool.explodes)]) >= 2  # any one of these alone suits an ordinary sum


def _known(node: Node, otherwise: int) -> int:
    return node.value if isinstance(node, Number) else otherwise


def _successes(dice: Dice, sign: str, mark: Node) -> str:
    count, faces, _ = dice.arguments
    explodes = "x" if dice.pool.explodes else ""
    return f"count({_known(count, 12)}d{_known(faces, 10)}{explodes} {sign} {_known(mark, 8)})"
