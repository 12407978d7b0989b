"""A define with dice is rolled at each mention. Refuse one that is written as if it were a single roll."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from trepsim.formulas.dependencies import has_dice
from trepsim.formulas.parse import Formula
from trepsim.formulas.tree import Call, Dice, Name, Node
from trepsim.rules.checks.unchecked import Unchecked
from trepsim.rules.moments import MOMENTS
from trepsim.rules.schema import Game, effects, formulas


class Mention(NamedTuple):
    """A place that reads a define. All within one test or one sum are one place, as in `max(throw, throw) >= 10`."""

    formula: Formula
    test: Node | None  # the comparison or condition that it stands in


Mentions = dict[tuple[str, str], set[Mention]]  # by whose define it is, and its name


def refuse_repeated_dice(game: Game, unchecked: Unchecked) -> None:
    rolled = {name for name, define in game.define.items() if has_dice(define, {})}
    if not rolled or not (unchecked.weapons or unchecked.all_else):
        return
    finder = _Finder(game, rolled)
    for together, home in _worked_out_together(game, unchecked):
        found = _all_of(finder.mentions(formula.tree, Mention(formula, None)) for formula in together)
        for (_, name), places in found.items():
            tests = [place.formula for place in places if place.test]
            if tests and len(places) > 1:
                raise min(tests, key=together.index).error(_advice(name, game.define[name], home))


def _advice(name: str, define: Formula, home: str) -> str:
    return (
        f"'{name}' is a define with dice, so each mention rolls them afresh, and here it is read more than once. "
        f'For one roll, move it out of [define] and write {home}.{name} = "{define.text}". '
        f'For separate rolls, give each a name, as in {home}.second = "{name}"'
    )


def _worked_out_together(game: Game, unchecked: Unchecked) -> Iterator[tuple[list[Formula], str]]:
    """The formulas of each effect and of each attack, with the table in which they could share a roll."""
    of_attackers: list[Formula] = []
    for key, effect in effects(game):
        if MOMENTS[effect.on].others != ("target",):
            yield _formulas_of(effect), f"{key}.rolls"
        elif not key.startswith("weapons."):
            of_attackers += _formulas_of(effect)
    for weapon in unchecked.weapons.values():
        attack = {
            "rolls": game.rolls_of(weapon),
            "hit": weapon.hit or game.attack.hit,
            "damage": weapon.damage,
            "effects": {name: effect for name, effect in weapon.all_effects.items() if effect.on != "use"},
        }
        yield _formulas_of(attack) + of_attackers, "attack.rolls"


def _formulas_of(part: object) -> list[Formula]:
    """It leaves out any such as `rolls.second = "throw"`, which says plainly that it is a roll of its own."""
    return [
        formula for key, formula in formulas(part) if not ("rolls" in key.split(".") and isinstance(formula.tree, Name))
    ]


class _Finder:
    def __init__(self, game: Game, rolled: set[str]):
        self.defines = game.define
        self.rolled = rolled
        self.tests = {game.attack.hit, *(weapon.hit for weapon in game.weapons.values())}
        self.tests |= {test for _, effect in effects(game) for test in (effect.when, effect.want)}

    def mentions(self, node: Node, place: Mention, whose: str = "") -> Mentions:
        """The places under a node that read each define with dice, of those that can be reached in one go."""
        if node is place.formula.tree and place.formula in self.tests:
            place = place._replace(test=node)
        match node:
            case Name(owner, name) if name in self.defines:
                whose = f"{whose}/{owner}" if owner else whose
                own = {(whose, name): {place}} if name in self.rolled else {}
                return _all_of([own, self.mentions(self.defines[name].tree, place, whose)])
            case Call("if" | "lookup" | "option", (test, *branches)):
                choosing = self.mentions(test, place._replace(test=test), whose)
                return _all_of([choosing, _one_of(self.mentions(branch, place, whose) for branch in branches)])
            case Call("and" | "or" | "not", parts):
                return _all_of(self.mentions(part, place._replace(test=part), whose) for part in parts)
            case Call("compare", parts):
                return _all_of(self.mentions(part, place._replace(test=node), whose) for part in parts)
            case Call(arguments=parts) | Dice(arguments=parts):
                return _all_of(self.mentions(part, place, whose) for part in parts)
        return {}


def _all_of(parts: Iterable[Mentions]) -> Mentions:
    found: Mentions = defaultdict(set)
    for part in parts:
        for define, places in part.items():
            found[define] |= places
    return found


def _one_of(branches: Iterable[Mentions]) -> Mentions:
    """Only one branch is taken, so each define counts for the branch that reads it most."""
    found: Mentions = {}
    for branch in branches:
        for define, places in branch.items():
            found[define] = max(found.get(define, set()), places, key=len)
    return found
