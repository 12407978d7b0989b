"""The rules that go by how a formula is written, and not by its value.

Whatever rewrites formulas, as a sweep does so that its cells share a program, must leave these as they were.
"""

from collections.abc import Sequence

from trepsim.formulas.dependencies import Defines, has_dice, nodes_of
from trepsim.formulas.options import is_plain_number
from trepsim.formulas.parse import Formula
from trepsim.formulas.tree import Dice, Name
from trepsim.rules.names import written_out
from trepsim.rules.schema import Game, Weapon


def reads_target(formula: Formula, defines: Defines) -> bool:
    """A weapon's `when` or `want` that does is worked out for each candidate, and any other just once."""
    return any(isinstance(node, Name) and node.prefix == "target" for node in nodes_of(formula, defines))


def multiplies_dice(game: Game, weapon: Weapon) -> bool:
    """Whether `attack.damage_dice` applies to a weapon. It leaves alone one that makes no roll to hit, as a blast."""
    is_given = "damage_dice" in game.attack.model_fields_set
    return is_given and not weapon.routine and not is_plain_number((weapon.hit or game.attack.hit).tree)


def can_be_multiplied(term: Dice) -> bool:
    """Whether `attack.damage_dice` applies to a dice term: its count is a plain number, and all its dice are added."""
    return is_plain_number(term.arguments[0]) and term.pool.reading == "sum" and not term.pool.keep


def can_change_readings(path: Sequence[str]) -> bool:
    """Whether the formula at a key can."""
    return path[0] in ("define", "conditions") or path[-1] in ("when", "want", "hit")


def readings(game: Game) -> set[tuple[str, str]]:
    """Each key or weapon that is read in a special way because of how it is written, with that way."""
    defines = written_out(game)
    parts = {part for weapon in game.weapons.values() for part in weapon.routine}
    found = set()
    for name, weapon in game.weapons.items():
        if multiplies_dice(game, weapon):
            found.add((name, "has its damage dice multiplied"))
        for test in (weapon.when, weapon.want):
            if has_dice(test, defines) and reads_target(test, defines):
                found.add((test.key, "rolled for each candidate"))
            if has_dice(test, defines) and name in parts:
                found.add((test.key, "rolled only once its routine is chosen"))
    return found
