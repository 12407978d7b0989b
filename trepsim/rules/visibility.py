"""What a formula may mention where it stands."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace

from trepsim import limits
from trepsim.errors import RuleError, unknown
from trepsim.formulas.dependencies import SIDES
from trepsim.formulas.parse import Formula
from trepsim.formulas.tree import Call, Dice, Name, Node
from trepsim.rules.moments import MOMENTS, moments_that
from trepsim.rules.names import BREATH, CLOCK, ENDING, STATE, TOTALS, changeable, declarations
from trepsim.rules.schema import Effect, Game, Weapon, effects

TOO_SOON = "is not known until the fight begins"
# Why each prefix may be out of sight.
PREFIXES = {
    "start": "'start.' is known only for a fighter, once the fight begins",
    "target": "there is no target here",
    "attacker": "'attacker.' is known only in a damage type's `taken`, and in attacked and wounded effects",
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
AT_EVERY_CHECK = "dice here would be rolled again at every check. Roll them in an effect or in [rolls]"


@dataclass(frozen=True)
class Place:
    """What is in sight of a formula, beside params, defines and `[rolls]`."""

    names: frozenset[str] = frozenset()  # the engine's words, and rolls
    prefixes: frozenset[str] = frozenset()
    fighter: bool = False  # its numbers
    sums: frozenset[str] = frozenset()  # of allies(), foes() and sum()
    no_dice: str = ""  # why not
    either_party: bool = False  # a bare number could be the attacker's or the victim's

    def seeing(self, names: Iterable[str] = (), prefixes: Iterable[str] = ()) -> Place:
        return replace(self, names=self.names.union(names), prefixes=self.prefixes.union(prefixes))

    def without_dice(self, why: str) -> Place:
        return replace(self, no_dice=self.no_dice or why)

    def alone(self) -> Place:
        """As one fighter, with nobody facing it."""
        return replace(self, prefixes=self.prefixes - {"target", "attacker"})

    @property
    def is_fighting(self) -> bool:
        return "start" in self.prefixes


BEFORE = Place()
ENTERING = Place(frozenset(["encounter"]), fighter=True)
FIGHTING = Place(frozenset([*CLOCK, *BREATH, *STATE]), frozenset(["start"]), True, frozenset(SIDES))
AIMING = FIGHTING.seeing(prefixes=["target"])
TAKING = replace(AIMING.seeing(["amount"], ["attacker"]), either_party=True)
MEASURING = Place(frozenset(["round", "encounter", *ENDING]), sums=frozenset(["sum"]), no_dice="a measure has no dice")
NO_DICE_IN_COSTS = "a cost has no dice: it must be known before it is paid"

Placed = Iterator[tuple[Formula, Place]]


def check_visibility(game: Game) -> None:
    check = _Check(game)
    anywhere = Place(frozenset([*WORDS, *check.local_rolls]), frozenset(PREFIXES), True, frozenset([*SIDES, "sum"]))
    for formula, place in (*_at(anywhere, *game.define.values()), *_formulas_in_place(game)):
        check(formula, place)


def _at(place: Place, *formulas: Formula | None) -> Placed:
    return ((formula, place) for formula in formulas if formula)


def _formulas_in_place(game: Game) -> Placed:
    turn, tiring, weapons = game.turn, game.exhaustion, game.weapons.values()
    yield from _at(BEFORE, *game.rolls.values(), *game.matchup.boost.a.values(), *game.matchup.boost.b.values())
    yield from _at(BEFORE.without_dice("the delay is a number, or a formula of params"), game.poison.delay)
    for numbers in (game.fields, *(f.numbers for f in game.fighters.values()), *(t.adds for t in game.traits.values())):
        yield from _at(ENTERING, *numbers.values())
    yield from _at(FIGHTING, turn.initiative, turn.actions, *turn.budget.values())
    yield from _at(FIGHTING, tiring.limit, tiring.cost, tiring.pause)
    yield from _at(FIGHTING, *(more for condition in game.conditions.values() for more in condition.adds.values()))
    yield from _at(FIGHTING.without_dice(AT_EVERY_CHECK), game.damage.down, game.damage.dead)
    yield from _at(FIGHTING.without_dice(NO_DICE_IN_COSTS), *game.attack.cost.values())
    yield from _at(TAKING, *(kind.taken for kind in game.damage.types.values()))
    yield from _at(MEASURING, *game.measures.values())
    yield from _at(AIMING, *game.tactics())

    for weapon in weapons:
        rolls = game.rolls_of(weapon)
        yield from _at(FIGHTING, weapon.targets)
        yield from _at(FIGHTING.without_dice(NO_DICE_IN_COSTS), *weapon.cost.values())
        yield from _at(AIMING, weapon.when, weapon.want)
        yield from _at(FIGHTING.seeing(weapon.once), *weapon.once.values())
        attack = AIMING.seeing([*weapon.once, *rolls])
        yield from _at(attack, *rolls.values(), weapon.hit or game.attack.hit, *weapon.damage.values())
        for effect in weapon.all_effects.values():
            yield from _in_effect(effect, _seen_of(game, [weapon]))
    any_roll = [name for weapon in weapons for name in (*weapon.once, *weapon.rolls)]
    yield from _at(AIMING.seeing([*game.attack.rolls, *any_roll]), game.attack.hit, *game.attack.rolls.values())
    shared = _seen_of(game, weapons)
    for key, effect in effects(game):
        if not key.startswith("weapons."):
            yield from _in_effect(effect, shared)


def _seen_of(game: Game, weapons: Collection[Weapon]) -> dict[str, set[str]]:
    """The names for each thing that an effect may see of an attack with any of some weapons."""
    once = [{*weapon.once} for weapon in weapons] or [set()]
    rolls = [{*weapon.once, *game.rolls_of(weapon)} for weapon in weapons] or [{*game.attack.rolls}]
    return {"once": set.intersection(*once), "rolls": set.intersection(*rolls), "hit": {"hit"}, "taken": set()}


def _in_effect(effect: Effect, names: dict[str, set[str]]) -> Placed:
    moment = MOMENTS[effect.on]
    place = FIGHTING.seeing(
        [*effect.rolls, *(name for part in moment.sees for name in names[part])],
        {moment.other, *moment.sees} & PREFIXES.keys(),
    )
    yield from _at(place, *effect.rolls.values(), effect.when, effect.want)
    yield from _at(place, *effect.set.values(), *effect.hurt.values(), *effect.damage.values())
    yield from _at(place.without_dice(NO_DICE_IN_COSTS), *effect.cost.values())


class _Check:
    """Refuses a formula that mentions what is not in its sight."""

    def __init__(self, game: Game):
        self.game, self.declared = game, dict(declarations(game))
        self.shared = dict.fromkeys([*game.params, *game.define, *game.rolls])
        self.numbers = dict.fromkeys([*changeable(game), *game.traits])
        self.local_rolls = self.declared.keys() - self.shared.keys() - self.numbers.keys()
        self.own_words = [word for word in (*BREATH, *STATE) if word not in self.declared]
        self.owned = self._owned_names()
        self.terms = self.all_terms = 0

    def _owned_names(self) -> dict[str, tuple[str, Collection[str]]]:
        """What each prefix can stand before, and the word for such a name."""
        game, numbers = self.game, dict.fromkeys([*self.numbers, *self.game.define, *self.own_words])
        starting = [*game.stats, *game.fields, *game.turn.budget]
        return {
            **dict.fromkeys(["target", "attacker"], ("stat or field", numbers)),
            **dict.fromkeys(["start", "target.start", "attacker.start"], ("stat or field", starting)),
            "taken": ("damage type", [*game.damage.types, "all"]),
            "total": ("total", TOTALS),
            "total.uses": ("weapon", game.weapons),
        }

    def __call__(self, formula: Formula, place: Place) -> None:
        self.terms, self.all_terms = 0, self.all_terms + self.terms + 1
        if self.all_terms > limits.FILE_TERMS:
            raise RuleError(f"all formulas together, with defines written out, may have {limits.FILE_TERMS:,} terms")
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
            case Name(owner, name) if owner.partition(".")[0] not in ("taken", "total"):
                whose = replace(place, either_party=False) if owner and place.either_party else place
                for part, inside in self.behind(owner, name, whose):
                    self.visit(part, part.tree, inside, depth + 1)
            case Call("allies" | "foes", (each,)):
                inside = replace(
                    place.alone(), sums=frozenset(), no_dice="there can be no dice inside allies() or foes()"
                )
                self.visit(formula, each, inside, depth + 1)
            case Call("sum", (_, each)):
                inside = replace(FIGHTING.seeing(place.names, ["total"]), no_dice=MEASURING.no_dice)
                self.visit(formula, each, inside, depth + 1)
            case Call(arguments=arguments) | Dice(arguments=arguments):
                for argument in arguments:
                    self.visit(formula, argument, place, depth + 1)

    def behind(self, owner: str, name: str, place: Place) -> Placed:
        """The formulas that are written out where a name stands: a define, or what conditions add to a field."""
        yield from _at(place, self.game.define.get(name))
        added = [condition.adds[name] for condition in self.game.conditions.values() if name in condition.adds]
        if added and place.is_fighting and not owner.endswith("start"):
            yield from _at(place.alone(), *added)

    def fault(self, node: Node, place: Place) -> str | None:
        match node:
            case Dice():
                return place.no_dice
            case Call("sum", (whom, _)):
                return self.sum_fault(whom, place)
            case Call("allies" | "foes" as function):
                if function in place.sums:
                    return self.fighter_fault(f"{function}()", place)
                nested = "allies() and foes() can't be nested" if place.is_fighting else None
                return nested or self.fighter_fault(f"{function}()", place) or f"'{function}()' {TOO_SOON}"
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
            return f"'{name}' belongs to a fighter, and there is none here" + (
                f". Write sum(a, {name})" if "sum" in place.sums else ""
            )
        if place.either_party:
            return f"whose '{name}'? Write target.{name} for the victim's, or attacker.{name}"
        return None

    def bare_fault(self, name: str, place: Place) -> str | None:
        if name in self.shared:
            return None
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
        return WORDS.get(name) or unknown("name", name, [*self.numbers, *self.shared, *sorted(place.names)])

    def owned_fault(self, owner: str, name: str, place: Place) -> str | None:
        if owner not in self.owned:
            if "sum" in place.sums and owner in ("a", "b", *self.game.fighters):
                return f"write sum({owner}, {name})"
            return unknown("prefix", owner, self.owned)
        if (prefix := owner.partition(".")[0]) not in place.prefixes:
            is_reaction = prefix == "target" and "attacker" in place.prefixes
            return PREFIXES[prefix] + f". Write attacker.{name}, or {name} for the one attacked" * is_reaction
        kind, names = self.owned[owner]
        if name not in names:
            return "name a weapon: total.uses.NAME" if f"{owner}.{name}" == "total.uses" else unknown(kind, name, names)
        return self.fighter_fault(f"start.{name}", place) if owner == "start" else None
