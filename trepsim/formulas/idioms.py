"""What rule books and dice rollers write, and a formula would quietly read as something else."""

import re
from fractions import Fraction
from unicodedata import normalize

from trepsim.errors import RuleError
from trepsim.formulas.tree import Call, Dice, Node, Number, walk

# `1-8` by itself, or closed up as a term of its own. `1d6+1-2` and `1-2*x` are sums.
RANGE = re.compile(r"^(\d{1,9}) ?- ?(\d{1,9})$|(?:^|(?<=[(,])|(?<=[^-*/%] ))(\d{1,9})-(\d{1,9})(?![\w(]| ?[*/%dD])")
PERCENTAGE = re.compile(r"(?<=\d)% |% ?\+|%-|% - |(?<! )% -")


def misread_number(text: str) -> str | None:
    """What to write for a number as rule books print it, such as `4+` or `1/2`, which is no formula."""
    if found := re.fullmatch(r"(\d{1,9}) ?\+", text):
        mark = found[1]
        return (
            f"for a roll of {mark} or more, write just {mark}, and let a formula compare with it, "
            'as in hit = "1d6 >= skill"'
        )
    if found := re.fullmatch(r"([+-]?\d{1,9}) ?([\"'”]|(ft|feet|in|cm|m|sq|squares|hp|pts?|gp|lbs?)\.?)", text):
        return f"write just the number, {found[1]}"
    if re.fullmatch(r"[1-9]\d{0,2}([.,]\d{3})+", text):
        return f"countries differ on this. Here numbers are whole, and have no separator: {re.sub('[.,]', '', text)}"
    if (share := _fraction(text)) is None:
        return None
    if share.denominator == 1:
        return f"numbers are whole: write {share}"
    parts = share.denominator
    advice = f"numbers are whole, so count in smaller units: multiply all such by {parts}, and write {share * parts}"
    return f"{advice}. For a chance, write 1d{parts} <= {share.numerator}" if 0 < share < 1 else advice


def _fraction(text: str) -> Fraction | None:
    """Such as `1/2`, `½`, `0.25` or `0,25`. `1,200` and `1.200` may be over a thousand."""
    text = normalize("NFKC", text).replace("\N{FRACTION SLASH}", "/") if len(text) == 1 else text
    if re.fullmatch(r"-?(\d{1,9}/[1-9]\d{0,5}|\d{0,9}[.,]\d{1,2}|0[.,]\d{3,5})", text):
        return Fraction(text.replace(",", "."))
    return None


def refuse_idioms(text: str, tree: Node) -> None:
    if len(text) == 1 and (advice := misread_number(text)):  # ½ would pass for a name
        raise RuleError(advice)
    for found in RANGE.finditer(text):
        low, high = map(int, filter(None, found.groups()))
        if low < high:
            problem = (
                f"this subtracts. For {low} to {high} write dice, such as {_dice(low, high)}; or write {low - high}"
            )
            raise RuleError(problem, column=found.start())
    for node in walk(tree):
        if fault := _fault(text, node):
            raise RuleError(fault, column=node.column)


def _dice(low: int, high: int) -> str:
    if low and not high % low:
        return f"{low}d{high // low}"
    return f"1d{high - low + 1}{low - 1:+}"


def _fault(text: str, node: Node) -> str | None:
    match node:
        case Call("%") if PERCENTAGE.match(text, node.column):
            return "% gives a remainder, as in round % 2. For a percentage, leave out the %"
        case Dice((_, faces, mark), _, pool, twists) if pool.success in (">=", ">", "==") and twists == "!":
            highest_plain = faces.value - (pool.success == ">") if isinstance(faces, Number) else None
            if highest_plain is None or not isinstance(mark, Number) or mark.value <= highest_plain:
                successes = _successes(node, pool.success, mark)
                return f"! adds to the same die, so it brings no more successes. Write {successes}, or !! to mean that"
        case Call("compare", (Dice((count, faces, _), _, pool) as dice, mark), _, (sign,)) if not (
            pool.keep or pool.reading != "sum" or pool.fudge or (isinstance(count, Number) and count.value == 1)
        ):
            before = text[: node.column]
            is_closed_up, is_bracketed = not before.endswith(" "), before.rstrip().endswith(")")
            is_a_face = _known(mark, 0) <= _known(faces, _known(mark, 0))
            is_certain = sign in (">=", ">") and 1 < _known(mark, 0) < _known(count, 0)
            signs = is_closed_up + bool(pool.explodes) + is_certain  # any one of these alone suits an ordinary sum
            if is_a_face and not is_bracketed and signs >= 2:
                successes = _successes(dice, sign, mark)
                return f"this compares the dice's total. For successes write {successes}; or put the dice in brackets"
    return None


def _known(node: Node, otherwise: int) -> int:
    return node.value if isinstance(node, Number) else otherwise


def _successes(dice: Dice, sign: str, mark: Node) -> str:
    count, faces, _ = dice.arguments
    return f"count({_known(count, 12)}d{_known(faces, 10)}{'x' * bool(dice.pool.explodes)} {sign} {_known(mark, 8)})"
