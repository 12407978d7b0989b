"""Where each formula of a game stands, and so what it can see."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace

from trepsim.formulas.dependencies import SIDES
from trepsim.formulas.parse import Formula
from trepsim.rules.as_written import multiplies_dice
from trepsim.rules.checks.unchecked import Unchecked, tactics_of
from trepsim.rules.moments import MOMENTS
from trepsim.rules.names import BREATH, CLOCK, ENDING, STATE
from trepsim.rules.schema import Effect, Game, Weapon, effects


@dataclass(frozen=True)
class Place:
    """What is in sight of a formula, beside params, defines and `[rolls]`."""

    names: frozenset[str] = frozenset()  # the engine's words, and rolls
    prefixes: frozenset[str] = frozenset()
    fighter: bool = False  # its numbers
    shared: bool = False  # the numbers of `[shared]`
    sums: frozenset[str] = frozenset()  # of allies(), foes() and sum()
    no_dice: str = ""  # why not
    no_target: str = ""  # why not, if that needs saying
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
ENTERING = Place(names=frozenset(["encounter"]), fighter=True)
FIGHTING = Place(
    names=frozenset([*CLOCK, *BREATH, *STATE]),
    prefixes=frozenset(["start"]),
    fighter=True,
    shared=True,
    sums=frozenset(SIDES),
)
AIMING = FIGHTING.seeing(prefixes=["target"])
TAKING = replace(AIMING.seeing(["amount"], ["attacker"]), either_party=True)
MEASURING = Place(
    frozenset(["round", "encounter", *ENDING]), shared=True, sums=frozenset(["sum"]), no_dice="a measure has no dice"
)
AT_EVERY_CHECK = "dice here would be rolled again at every check. Roll them in an effect or in [rolls]"
NO_DICE_IN_COSTS = "a cost has no dice: it must be known before it is paid"
NO_DICE_IN_DAMAGE_DICE = "this has no dice of its own. Roll them under attack.rolls, and read that roll here"
NO_TARGET_IN_ROUTINES = "a routine has no target, since each part chooses its own. Put this test on a part"

Placed = Iterator[tuple[Formula, Place]]


def at(place: Place, *formulas: Formula | None) -> Placed:
    return ((formula, place) for formula in formulas if formula)


def formulas_in_place(game: Game, unchecked: Unchecked) -> Placed:
    """Every formula but the defines, which stand wherever they are mentioned."""
    if unchecked.all_else:
        yield from _before_the_fight(game)
    for fighter in unchecked.fighters.values():
        yield from at(ENTERING, *fighter.numbers.values())
    if unchecked.all_else:
        yield from _in_the_fight(game)
    yield from at(AIMING, *tactics_of(game, unchecked))
    for weapon in unchecked.weapons.values():
        yield from _in_routine(weapon) if weapon.routine else _in_weapon(game, weapon)
    if unchecked.all_else:
        yield from _with_any_weapon(game)


def _before_the_fight(game: Game) -> Placed:
    yield from at(BEFORE, *game.rolls.values())
    yield from at(Place(shared=True), *game.shared.values())
    yield from at(BEFORE, *game.matchup.boost.a.values(), *game.matchup.boost.b.values())
    yield from at(BEFORE.without_dice("the delay is a number, or a formula of params"), game.poison.delay)
    yield from at(ENTERING, *game.fields.values())
    for trait in game.traits.values():
        yield from at(ENTERING, *trait.adds.values())


def _in_the_fight(game: Game) -> Placed:
    yield from at(FIGHTING, game.turn.initiative, game.turn.actions, *game.turn.budget.values())
    yield from at(FIGHTING, game.exhaustion.limit, game.exhaustion.cost, game.exhaustion.pause)
    for condition in game.conditions.values():
        yield from at(FIGHTING, *condition.adds.values())
    yield from at(FIGHTING.without_dice(AT_EVERY_CHECK), game.damage.down, game.damage.dead)
    yield from at(FIGHTING.without_dice(NO_DICE_IN_COSTS), *game.attack.cost.values())
    yield from at(TAKING, *(kind.taken for kind in game.damage.types.values()))
    yield from at(MEASURING, *game.measures.values())


def _in_routine(routine: Weapon) -> Placed:
    yield from at(replace(FIGHTING, no_target=NO_TARGET_IN_ROUTINES), routine.when, routine.want)
    yield from at(FIGHTING.without_dice(NO_DICE_IN_COSTS), *routine.cost.values())


def _in_weapon(game: Game, weapon: Weapon) -> Placed:
    yield from at(FIGHTING, weapon.targets)
    yield from at(FIGHTING.without_dice(NO_DICE_IN_COSTS), *weapon.cost.values())
    yield from at(AIMING, weapon.when, weapon.want)
    yield from at(FIGHTING.seeing(weapon.once), *weapon.once.values())
    rolls = game.rolls_of(weapon)
    attacking = AIMING.seeing([*weapon.once, *rolls])
    yield from at(attacking, *rolls.values(), weapon.hit or game.attack.hit, *weapon.damage.values())
    if multiplies_dice(game, weapon):
        yield from at(attacking.without_dice(NO_DICE_IN_DAMAGE_DICE), game.attack.damage_dice)
    for effect in weapon.all_effects.values():
        yield from _in_effect(effect, _seen_of(game, [weapon]))


def _with_any_weapon(game: Game) -> Placed:
    """The default attack, though no weapon may use it, and the effects that are not a weapon's own."""
    weapons = [weapon for weapon in game.weapons.values() if not weapon.routine]
    any_roll = [name for weapon in weapons for name in (*weapon.once, *weapon.rolls)]
    attacking = AIMING.seeing([*game.attack.rolls, *any_roll])
    yield from at(attacking, game.attack.hit, *game.attack.rolls.values())
    yield from at(attacking.without_dice(NO_DICE_IN_DAMAGE_DICE), game.attack.damage_dice)
    seen = _seen_of(game, weapons)
    for key, effect in effects(game):
        if not key.startswith("weapons."):
            yield from _in_effect(effect, seen)


def _seen_of(game: Game, weapons: Collection[Weapon]) -> dict[str, set[str]]:
    """The names for each thing that an effect may see of an attack with any of some weapons."""
    once = [{*weapon.once} for weapon in weapons] or [set()]
    rolls = [{*weapon.once, *game.rolls_of(weapon)} for weapon in weapons] or [{*game.attack.rolls}]
    return {"once": set.intersection(*once), "rolls": set.intersection(*rolls), "hit": {"hit"}, "taken": set()}


def _in_effect(effect: Effect, seen: dict[str, set[str]]) -> Placed:
    moment = MOMENTS[effect.on]
    names = [*effect.rolls, *(name for part in moment.sees for name in seen[part])]
    prefixes = {*moment.others, *moment.sees} & {"target", "attacker", "taken"}
    place = FIGHTING.seeing(names, prefixes)
    yield from at(place, *effect.rolls.values(), effect.when, effect.want)
    yield from at(place, *effect.set.values(), *effect.hurt.values(), *effect.damage.values())
    yield from at(place.without_dice(NO_DICE_IN_COSTS), *effect.cost.values())
