"""The checks that span a whole rule file. The compiler trusts whatever passes them."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace

from trepsim import limits
from trepsim.errors import RuleError, unknown
from trepsim.rules.formula import Dice, Formula, Name, walk
from trepsim.rules.names import CLOCK, CONDITION, SIDES, NameCheck, Place, in_order, mentions
from trepsim.rules.schema import Effect, Fighter, Game, is_random

RESERVED = {
    *("if", "else", "and", "or", "not", "random", "amount", "target", "attacker", "start", "taken"),
    *(*CLOCK, *CONDITION, *SIDES),
}


def check(game: Game) -> None:
    _check_declarations(game)
    _check_references(game)
    in_order(game.define, {})
    names = NameCheck(game)
    for formula, place in _formulas_in_place(game, names.attack_rolls):
        names(formula, place)
    in_order(game.rolls, game.define)
    for weapon in game.weapons.values():
        in_order(game.rolls_of(weapon), game.define)
    for fighter in game.fighters.values():
        in_order(game.numbers_of(fighter), game.define)
    for tactic in filter(None, [game.turn.target, *(weapon.target for weapon in game.weapons.values())]):
        _check_tactic(game, tactic)
    delay = game.poison.delay
    if game.poison.stacking != "plain" and delay is None:
        raise RuleError("a poison stack needs a delay of 1 or more", "poison.delay")
    if delay and mentions(delay, game.define) & game.rolls.keys():
        raise delay.error("the delay is a number, or a formula of params")


def _check_tactic(game: Game, tactic: Formula) -> None:
    """`-HP` for the weakest foe would be the attacker's own HP, and the same for every candidate."""
    parts = [tactic, *(game.define[name] for name in mentions(tactic, game.define) if name in game.define)]
    nodes = [node for part in parts for node in walk(part.tree)]
    own = [node.name for node in nodes if isinstance(node, Name) and node.name in (*game.stats, *game.fields)]
    if own and not any(isinstance(n, Dice) or (isinstance(n, Name) and n.owner.startswith("target")) for n in nodes):
        raise tactic.error(f"this scores every candidate the same. For theirs, write target.{own[0]}")


def _check_declarations(game: Game) -> None:
    attack_rolls = {name: f"weapons.{w}.rolls" for w, weapon in game.weapons.items() for name in weapon.rolls}
    attack_rolls |= dict.fromkeys(game.attack.rolls, "attack.rolls")
    names = [
        (name, table) for table in ("stats", "params", "fields", "define", "rolls") for name in getattr(game, table)
    ]
    if len(names) + len(attack_rolls) > limits.NAMES or max(len(game.fighters), len(game.weapons)) > limits.ENTRIES:
        raise RuleError(
            f"a game may have {limits.NAMES} names for formulas, and {limits.ENTRIES:,} fighters or weapons"
        )
    declared: dict[str, str] = {}
    for name, table in [*names, *attack_rolls.items()]:
        key = table if table == "stats" else f"{table}.{name}"
        if name in declared:
            raise RuleError(f"'{name}' is declared twice: here and in {declared[name]}", key)
        if re.fullmatch(r"d((\d+|f)(k[hl]\d+)*)?", name, re.IGNORECASE):
            raise RuleError(f"'{name}' reads as a die: choose another name", key)
        if name in RESERVED or (table in ("stats", "fields") and name in Fighter.model_fields):
            raise RuleError(f"'{name}' already has a meaning in rule files: choose another name", key)
        if not re.fullmatch(r"[^\W\d]\w*", name):
            raise RuleError(f"formulas can't mention '{name}': use letters, digits and _", key)
        declared[name] = table


def _known(kind: str, names: Iterable[str] | None, known: Collection[str], key: str) -> None:
    for name in names or ():
        if name not in known:
            several = re.fullmatch(r"\d+ *[x×*] *(.+)", name)
            raise RuleError(
                f"for several, write '{several[1]}' that many times" if several else unknown(kind, name, known), key
            )


def _check_types(game: Game, types: Collection[str], key: str) -> None:
    if "normal" in types and "normal" not in game.damage.types:
        problem = "this is `normal` damage, which damage.types leaves out. Declare it, or name a type"
        raise RuleError(problem, key)
    _known("damage type", types, game.damage.types, key)


def _check_references(game: Game) -> None:
    numbers = [*game.stats, *game.fields]
    _known("stat", game.damage.order, game.stats, "damage.order")
    for name, kind in game.damage.types.items():
        _known("stat", kind.stats, game.stats, f"damage.types.{name}.stats")
    effects = {f"effects.{name}": effect for name, effect in game.effects.items()}
    for name, weapon in game.weapons.items():
        _check_types(game, weapon.damage, f"weapons.{name}.damage")
        effects |= {f"weapons.{name}.effects.{e}": effect for e, effect in weapon.effects.items()}
    for key, effect in effects.items():
        if key.startswith("weapons") and effect.on not in ("use", "hit", "miss"):
            raise RuleError("a weapon's own effect runs on use, hit or miss", f"{key}.on")
        if effect.on not in ("hit", "miss") and any(k.startswith("target.") for k in (*effect.set, *effect.hurt)):
            raise RuleError(f"there is no target in a '{effect.on}' effect", key)
        for name, formula in effect.set.items():
            if formula.text.startswith("+"):
                raise formula.error(
                    f"this sets {name}, and doesn't add to it. Write {name} {formula.text[0]} "
                    f"{formula.text[1:].strip()}"
                )
        _known("stat or field", [k.removeprefix("target.") for k in effect.set], numbers, f"{key}.set")
        _check_types(game, [k.removeprefix("target.") for k in effect.hurt], f"{key}.hurt")
    for name, fighter in game.fighters.items():
        key = f"fighters.{name}"
        _known("weapon", fighter.weapon, game.weapons, f"{key}.weapon")
        _known("stat", fighter.order, game.stats, f"{key}.order")
        for number in fighter.numbers:
            _known("stat or field", [number], [*numbers, *Fighter.model_fields], f"{key}.{number}")
        if missing := [stat for stat in game.stats if stat not in fighter.numbers]:
            raise RuleError(f"this fighter has no {', '.join(missing)}", key)
    for name, published in game.published.items():
        _known("param", published.settings, game.params, f"published.{name}.settings")
    for side, boosts in game.matchup.boost:
        _known("stat or field", boosts, numbers, f"matchup.boost.{side}")
    _known("fighter", game.matchup.a, game.fighters, "matchup.a")
    _known("fighter", game.matchup.b, game.fighters, "matchup.b")
    _known("fighter", [name for side in game.matchup.then for name in side], game.fighters, "matchup.then")


def _formulas_in_place(game: Game, attack_rolls: frozenset[str]) -> Iterator[tuple[Formula, Place]]:
    def at(place: Place, *formulas: Formula | None) -> Iterator[tuple[Formula, Place]]:
        return ((formula, place) for formula in formulas if formula)

    def in_effects(effects: Mapping[str, Effect], attack: Place) -> Iterator[tuple[Formula, Place]]:
        for effect in effects.values():
            place = replace(attack, aftermath=True) if effect.on in ("hit", "miss") else Place()
            yield from at(place, effect.when, *effect.set.values(), *effect.hurt.values())

    turn, tiring, aiming = game.turn, game.exhaustion, Place(target=True)
    yield from at(Place(target=True, rolls=attack_rolls, wound=True, aftermath=True), *game.define.values())
    yield from at(Place(fighter=False, fighting=False), *game.rolls.values())
    for _, boosts in game.matchup.boost:
        yield from at(Place(fighter=False, fighting=False), *boosts.values())
    yield from at(Place(fighter=False, fighting=False, dice=False), game.poison.delay)
    for numbers in (game.fields, *(fighter.numbers for fighter in game.fighters.values())):
        yield from at(Place(fighting=False), *numbers.values())
    yield from at(Place(), turn.initiative, turn.actions, tiring.limit, tiring.cost, tiring.pause)
    yield from at(Place(dice=False), game.damage.down)
    yield from at(replace(aiming, wound=True, two_faced=True), *(t.taken for t in game.damage.types.values()))
    tactics = [turn.target, *(weapon.target for weapon in game.weapons.values())]
    yield from at(aiming, *(tactic for tactic in tactics if tactic and not is_random(tactic)))
    shared_rolls = attack_rolls
    for weapon in game.weapons.values():
        rolls = game.rolls_of(weapon)
        attack = replace(aiming, rolls=frozenset(rolls))
        shared_rolls &= attack.rolls
        yield from at(Place(), weapon.targets)
        yield from at(aiming, weapon.when)
        yield from at(attack, *rolls.values(), weapon.hit or game.attack.hit, *weapon.damage.values())
        yield from in_effects(weapon.effects, attack)
    yield from at(replace(aiming, rolls=attack_rolls), game.attack.hit, *game.attack.rolls.values())
    yield from in_effects(game.effects, replace(aiming, rolls=shared_rolls))
