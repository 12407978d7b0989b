"""Which measures are shares of fights: those whose formula is a test, such as `sum(a, dead) > 0`.

It goes by how a formula is written and not by the values that it can take. So a count stays a count in a variant
where it can only be 0 or 1.
"""

from trepsim.formulas.parse import Formula
from trepsim.formulas.tree import Call, Name, Node, Number
from trepsim.rules.names import declarations
from trepsim.rules.schema import Game


def shares_of(game: Game) -> set[str]:
    return {name for name, formula in game.measures.items() if _is_test(game, formula, formula.tree)}


def _is_test(game: Game, formula: Formula, node: Node) -> bool:
    """Whether a part of a formula says yes or no."""
    match node:
        case Call("compare" | "and" | "or" | "not"):
            return True
        case Call("*" | "min" | "max", parts):
            return all(_is_test(game, formula, part) for part in parts)
        case Call("if", (_, *branches)):
            return all(_is_yes_or_no(branch) or _is_test(game, formula, branch) for branch in branches)
        case Call("option"):
            return all(_is_test(game, option, option.tree) for option in formula.options)
        case Name("", name) if name in game.define or name in game.rolls:
            named = game.define.get(name) or game.rolls[name]
            return _is_test(game, named, named.tree)
        case Name("", "a_won" | "b_won" as name):
            return name not in dict(declarations(game))
    return False


def _is_yes_or_no(node: Node) -> bool:
    return isinstance(node, Number) and node.value in (0, 1)
