"""The checks that span a whole rule file. The compiler trusts whatever passes them."""

import re

from trepsim import limits
from trepsim.errors import RuleError, nearest
from trepsim.formulas.dependencies import in_order, mentions, read_several_ways
from trepsim.formulas.dice import DIE, NOT_JUST_DICE
from trepsim.formulas.parse import Formula
from trepsim.formulas.tree import READINGS, Call, Dice, Name, walk
from trepsim.rules.checks.misspellings import LIKENESS
from trepsim.rules.checks.references import check_references
from trepsim.rules.checks.results import check_results
from trepsim.rules.checks.traps import refuse_traps
from trepsim.rules.checks.unchecked import Unchecked
from trepsim.rules.checks.visibility import check_visibility
from trepsim.rules.names import RESERVED, budget_order, declarations, rolls_by_name, written_out
from trepsim.rules.schema import Game, effects

TOO_LARGE = f"a game may have {limits.NAMES} names for formulas, and {limits.ENTRIES:,} fighters or weapons"


def check_game(game: Game, unchecked: Unchecked) -> None:
    """Each step may rely on those before it."""
    if max(len(game.fighters), len(game.weapons)) > limits.ENTRIES:
        raise RuleError(TOO_LARGE)
    if unchecked.all_else:
        _check_declarations(game)
    check_references(game, unchecked)
    if unchecked.all_else:
        in_order(game.define, {})
    check_visibility(game, unchecked)
    _check_loops(game, unchecked)
    if unchecked.all_else or unchecked.weapons or unchecked.fighters:
        _check_pools(game)
    _check_poison(game)
    refuse_traps(game, unchecked)
    check_results(game)


def _check_declarations(game: Game) -> None:
    names = declarations(game)
    if len(names) + len(game.measures) > limits.NAMES:
        raise RuleError(TOO_LARGE)
    declared: dict[str, str] = {}
    for name, table in names:
        key = table if table == "stats" else f"{table}.{name}"
        is_a_fighters_key = table in ("stats", "fields") and name in ("weapon", "order", "spread")
        if name in declared:
            raise RuleError(f"'{name}' is declared twice: here and in {declared[name]}", key)
        if re.fullmatch(f"d|{DIE}", name, re.IGNORECASE):
            raise RuleError(f"'{name}' reads as a die: choose another name", key)
        if name in RESERVED or is_a_fighters_key:
            raise RuleError(f"'{name}' already has a meaning in rule files: choose another name", key)
        if not re.fullmatch(r"[^\W\d]\w*", name):
            raise RuleError(f"formulas can't mention '{name}': use letters, digits and _", key)
        declared[name] = table


def _check_loops(game: Game, unchecked: Unchecked) -> None:
    """Formulas that are worked out together can't depend on each other in a loop."""
    defines = written_out(game) if unchecked.weapons or unchecked.all_else else {}
    for weapon in unchecked.weapons.values():
        in_order(weapon.once, defines)
        in_order(game.rolls_of(weapon), defines)
    for fighter in unchecked.fighters.values():
        in_order(game.numbers_of(fighter), game.define)
    if unchecked.all_else:
        for _, effect in effects(game):
            in_order(effect.rolls, defines)
        in_order(game.rolls, game.define)
        in_order(game.shared, game.define)
        budget_order(game)


def _check_pools(game: Game) -> None:
    """What count() and its like read by name must be a roll that is just dice, wherever it is declared."""
    readers = [formula for _, formula in game.every_formula if read_several_ways(formula)]
    rolls = rolls_by_name(game) if readers else {}
    for formula in readers:
        for node in walk(formula.tree):
            match node:
                case Call(function, (Name(_, name), *_)) if function in READINGS:
                    if name not in rolls:
                        raise formula.error(f"{function}() takes dice or a roll, and '{name}' is neither", node)
                    for roll in rolls[name]:
                        _check_just_dice(roll, function)


def _check_just_dice(roll: Formula, function: str) -> None:
    if not isinstance(roll.tree, Dice) or roll.tree.pool.reading != "sum":
        raise roll.error(NOT_JUST_DICE)
    if roll.tree.pool.drops:
        raise roll.error(f"{function}() can't read dice that drop some of an unknown number")


def _check_poison(game: Game) -> None:
    delay = game.poison.delay
    if delay and mentions(delay, game.define) & game.rolls.keys():
        raise delay.error("the delay is a number, or a formula of params")
    if game.poison.stacking == "plain":
        return
    if delay is None:
        raise RuleError("a poison stack needs a delay of 1 or more", "poison.delay")
    types = game.damage.types
    if "poison" in types:
        meant = next((kind for kind in types if kind != "poison" and kind.lower() == "poison"), None)
    else:
        meant = nearest("poison", types, LIKENESS)
    if meant:
        raise RuleError(f"[poison] stacks only the type 'poison'. Spell '{meant}' that way", f"damage.types.{meant}")
    if "poison" not in types:
        problem = "there is nothing to stack, since no damage type is called 'poison'. Declare it, or drop [poison]"
        raise RuleError(problem, "poison.stacking")
