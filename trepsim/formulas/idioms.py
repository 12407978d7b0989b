"""What rule books and dice rollers write, and a formula would quietly read as something else."""

import re

from trepsim.errors import RuleError
from trepsim.formulas.tree import Call, Dice, Node, Number, walk

# `1-8` by itself, or closed up as a term of its own. `1d6+1-2` and `1-2*x` are sums.
RANGE = re.compile(r"^(\d{1,9}) ?- ?(\d{1,9})$|(?:^|(?<=[(,])|(?<=[^-*/%] ))(\d{1,9})-(\d{1,9})(?![\w(]| ?[*/%dD])")
PERCENTAGE = re.compile(r"(?<=\d)% |% ?\+|%-|% - |(?<! )% -")


def refuse_idioms(text: str, tree: Node) -> None:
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
