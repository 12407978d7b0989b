"""Refusing a formula that mentions what it can't see from where it stands."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from trepsim import limits
from trepsim.errors import RuleError, unknown
from trepsim.formulas.dependencies import SIDES
from trepsim.formulas.parse import Formula
from trepsim.formulas.tree import Call, Dice, Name, Node, Number
from trepsim.rules.checks.places import FIGHTING, MEASURING, Place, Placed, at, formulas_in_place
from trepsim.rules.checks.references import NOBODYS
from trepsim.rules.checks.unchecked import Unchecked
from trepsim.rules.moments import moments_that
from trepsim.rules.names import BREATH, CLOCK, ENDING, STATE, TOTALS, changeable, declarations
from trepsim.rules.schema import Game

TOO_SOON = "is not known until the fight begins"
STAYS_THE_SAME = "For a number that is fixed before anyone enters, use a param or [rolls]"
# Why each prefix may be out of sight.
PREFIXES = {
    "start": "'start.' is known only for a fighter, once the fight begins",
    "target": "there is no target here",
    "attacker": f"'attacker.' is known only in a type's `taken`, and in {moments_that('others', 'attacker')} effects",
    "taken": f"'taken.' is known only in {moments_that('sees', 'taken')} effects",
    "total": "'total.' is known only inside a measure's sum()",
}
# And each of the engine's words.
WORDS = {
    **{word: f"'{word}' {TOO_SOON}" for word in (*CLOCK, *BREATH, *STATE)},
    **{word: f"'{word}' is known only in [measures]" for word in ENDING},
    "amount": "'amount' is known only in a damage type's `taken`",
    "taken": "name a type of damage, as in taken.normal; or write taken.all",
    "hit": f"'hit' is known only in {moments_that('sees', 'hit')} effects",
}


def check_visibility(game: Game, unchecked: Unchecked) -> None:
    if not (unchecked.all_else or unchecked.weapons or unchecked.fighters):
        return
    sight = _Sight(game)
    if unchecked.all_else:
        anywhere = Place(
            names=frozenset([*WORDS, *sight.local_rolls]),
            prefixes=frozenset(PREFIXES),
            fighter=True,
            shared=True,
            sums=frozenset([*SIDES, "sum"]),
        )
        for define in game.define.values():
            sight.check(define, anywhere)
    for formula, place in formulas_in_place(game, unchecked):
        sight.check(formula, place)


class _Sight:
    """Refuses a formula that mentions what is not in its sight."""

    def __init__(self, game: Game):
        self.game = game
        self.declared = dict(declarations(game))
        self.everywhere = dict.fromkeys([*game.params, *game.define, *game.rolls])
        self.numbers = dict.fromkeys([*changeable(game), *game.traits])
        self.local_rolls = self.declared.keys() - self.everywhere.keys() - self.numbers.keys() - game.shared.keys()
        self.own_words = [word for word in (*BREATH, *STATE) if word not in self.declared]
        self.owned = self._owned_names()
        self.terms = 0  # in the formula at hand
        self.all_terms = 0

    def _owned_names(self) -> dict[str, tuple[str, Collection[str]]]:
        """What each prefix can stand before, and the word for such a name."""
        game = self.game
        numbers = dict.fromkeys([*self.numbers, *game.define, *self.own_words])
        starting = [*game.stats, *game.fields, *game.turn.budget]
        return {
            **dict.fromkeys(["target", "attacker"], ("stat or field", numbers)),
            **dict.fromkeys(["start", "target.start", "attacker.start"], ("stat or field", starting)),
            "taken": ("damage type", [*game.damage.types, "all"]),
            "total": ("total", TOTALS),
            "total.uses": ("weapon", game.weapons),
        }

    def check(self, formula: Formula, place: Place) -> None:
        self.all_terms += self.terms + 1
        self.terms = 0
        if self.all_terms > limits.FILE_TERMS:
            raise RuleError(f"all formulas together, with defines written out, may have {limits.FILE_TERMS:,} terms")
        if isinstance(formula.tree, Number):
            return
        try:
            self.visit(formula, formula.tree, place, 1)
        except RuleError as error:
            if error.key != formula.key:
                error.problem = f"as used in {formula.key}: {error.problem}"
            raise

    def visit(self, formula: Formula, node: Node, place: Place, depth: int) -> None:
        self.terms += 1
        if depth > limits.FORMULA_DEPTH or self.terms > limits.FORMULA_TERMS:
            limit = f"{limits.FORMULA_TERMS:,} terms, {limits.FORMULA_DEPTH} deep"
            raise formula.error(f"too large with its defines written out: the limit is {limit}", node)
        if problem := self.fault(node, place):
            raise formula.error(problem, node)
        match node:
            case Name(owner, name) if node.prefix not in ("taken", "total"):
                whose = replace(place, either_party=False) if owner and place.either_party else place
                for part, inside in self.behind(owner, name, whose):
                    self.visit(part, part.tree, inside, depth + 1)
            case Call("allies" | "foes", (each,)):
                no_dice = "there can be no dice inside allies() or foes()"
                inside = replace(place, sums=frozenset(), no_dice=no_dice)
                self.visit(formula, each, inside, depth + 1)
            case Call("sum", (_, each)):
                inside = replace(FIGHTING.seeing(place.names, ["total"]), no_dice=MEASURING.no_dice)
                self.visit(formula, each, inside, depth + 1)
            case Call(arguments=arguments) | Dice(arguments=arguments):
                for argument in arguments:
                    self.visit(formula, argument, place, depth + 1)

    def behind(self, owner: str, name: str, place: Place) -> Placed:
        """The formulas that are written out where a name stands: a define, or what conditions add to a field."""
        yield from at(place, self.game.define.get(name))
        added = [condition.adds[name] for condition in self.game.conditions.values() if name in condition.adds]
        if added and place.is_fighting and not owner.endswith("start"):
            yield from at(place.alone(), *added)

    def fault(self, node: Node, place: Place) -> str | None:
        """Why a term can't stand in a place, if it can't."""
        match node:
            case Dice():
                return place.no_dice
            case Call("sum", (whom, _)):
                return self.sum_fault(whom, place)
            case Call("allies" | "foes" as function):
                if function in place.sums:
                    return self.fighter_fault(f"{function}()", place)
                if place.is_fighting:
                    return "allies() and foes() can't be nested"
                return self.fighter_fault(f"{function}()", place) or f"'{function}()' {TOO_SOON}"
            case Name("", name):
                return self.bare_fault(name, place)
            case Name(owner, name):
                return self.owned_fault(owner, name, place)
        return None

    def sum_fault(self, whom: Node, place: Place) -> str | None:
        if "sum" not in place.sums:
            return "sum() belongs in [measures], and can't be nested. In a fight, write allies() or foes()"
        known = ["a", "b", *self.game.fighters]
        if not isinstance(whom, Name) or whom.owner:
            return "sum() takes a side or a kind of fighter, and then a formula: sum(a, HP)"
        return None if whom.name in known else unknown("side or fighter", whom.name, known)

    def fighter_fault(self, name: str, place: Place) -> str | None:
        if not place.fighter:
            advice = f". Write sum(a, {name})" if "sum" in place.sums else ""
            return f"'{name}' belongs to a fighter, and there is none here{advice}"
        if place.either_party:
            return f"whose '{name}'? Write target.{name} for the victim's, or attacker.{name}"
        return None

    def bare_fault(self, name: str, place: Place) -> str | None:
        if name in self.everywhere:
            return None
        if name in self.game.shared:
            return None if place.shared else f"'{name}' is in [shared], which only the fight reads. {STAYS_THE_SAME}"
        if name in self.numbers or name in self.own_words:
            is_early = not place.is_fighting and (name in self.own_words or name in self.game.turn.budget)
            return self.fighter_fault(name, place) or (f"'{name}' {TOO_SOON}" if is_early else None)
        if name in self.local_rolls:
            whose = "an effect" if ".effects." in f".{self.declared[name]}" else "an attack"
            return None if name in place.names else f"'{name}' is rolled for {whose}, and is not in sight here"
        if name in place.names:
            return None
        if name.lower() in ("true", "false", "yes", "no"):
            return "write 1 for yes and 0 for no"
        known = [*self.numbers, *self.everywhere, *self.game.shared, *sorted(place.names)]
        return WORDS.get(name) or unknown("name", name, known)

    def owned_fault(self, owner: str, name: str, place: Place) -> str | None:
        if owner not in self.owned:
            if "sum" in place.sums and owner in ("a", "b", *self.game.fighters):
                return f"write sum({owner}, {name})"
            return unknown("prefix", owner, self.owned)
        prefix = owner.partition(".")[0]
        if prefix not in place.prefixes:
            if prefix == "target" and place.no_target:
                return place.no_target
            if prefix == "target" and "attacker" in place.prefixes:
                return f"{PREFIXES[prefix]}. Write attacker.{name}, or {name} for the one attacked"
            return PREFIXES[prefix]
        kind, names = self.owned[owner]
        if name not in names and name in self.game.shared:
            return NOBODYS.format(name)
        if name not in names:
            return "name a weapon: total.uses.NAME" if f"{owner}.{name}" == "total.uses" else unknown(kind, name, names)
        return self.fighter_fault(f"start.{name}", place) if owner == "start" else None
