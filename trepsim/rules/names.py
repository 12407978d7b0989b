"""The names that formulas can mention: the engine's own words, and those that a game declares."""

from collections.abc import Iterator

from trepsim.formulas.dependencies import SIDES, direct_mentions, in_order, mentions
from trepsim.formulas.parse import Formula
from trepsim.formulas.tree import Call, Dice, Name, Node
from trepsim.rules.schema import NAMED, Fighter, Game, effects

CLOCK = ("round", "encounter", "action")
BREATH = ("fatigue", "resting")
RESERVED = {
    *("if", "else", "and", "or", "not", "random", "amount", "target", "attacker", "start", "taken"),
    *(*CLOCK, *BREATH, *SIDES),
}
# A game may declare any of the words below as a name of its own, and then that is what it means.
STATE = ("down", "dead")
ENDING = ("pauses", "a_won", "b_won")
TOTALS = ("attacks", "hits", "damage", "wounds", "falls")  # beside `total.uses.WEAPON`


def declarations(game: Game) -> list[tuple[str, str]]:
    """Each name with the table that declares it. Weapons may share a roll's name, and so may effects."""
    names: list[tuple[str, str]] = []
    for table in ("stats", *NAMED, "traits", "conditions"):
        names += [(name, table) for name in getattr(game, table)]
    names += [(name, "turn.budget") for name in game.turn.budget]
    of_attacks: dict[str, str] = {}
    for title, weapon in game.weapons.items():
        of_attacks |= dict.fromkeys(weapon.once, f"weapons.{title}.once")
        of_attacks |= dict.fromkeys(weapon.rolls, f"weapons.{title}.rolls")
    of_attacks |= dict.fromkeys(game.attack.rolls, "attack.rolls")
    of_effects = {name: f"{key}.rolls" for key, effect in effects(game) for name in effect.rolls}
    return [*names, *of_attacks.items(), *of_effects.items()]


def rolls_by_name(game: Game) -> dict[str, list[Formula]]:
    """Every roll in a game. One name may mean something else with each weapon, and in each effect."""
    tables = [game.rolls, game.attack.rolls, *(effect.rolls for _, effect in effects(game))]
    tables += [table for weapon in game.weapons.values() for table in (weapon.once, weapon.rolls)]
    found: dict[str, list[Formula]] = {}
    for table in tables:
        for name, roll in table.items():
            found.setdefault(name, []).append(roll)
    return found


def changeable(game: Game) -> list[str]:
    """A fighter's numbers that can be set or paid."""
    return [*game.stats, *game.fields, *game.turn.budget, *game.conditions]


def mentioned(game: Game) -> set[str]:
    """The names that any formula or head count mentions."""
    picking = {game.kits(fighter)[0] for fighter in game.fighters.values()}
    written = {name for _, formula in game.every_formula for name in direct_mentions(formula)}
    return written | game.matchup.counting | picking


def written_out(game: Game) -> dict[str, Formula]:
    """For finding what a formula depends on in a fight: the defines, and what conditions add to each field."""
    found = dict(game.define)
    for name, condition in game.conditions.items():
        for field, more in condition.adds.items():
            before = f"{found[field].text} + " if field in found else ""
            found[field] = Formula(f"{before}{name} * ({more.text})", more.key)
    return found


def budget_order(game: Game) -> list[str]:
    """The names of the budget, each after those that it needs. One that mentions itself sees what was left of it."""
    budget = game.turn.budget
    defines = written_out(game)
    needs = {}
    for name, formula in budget.items():
        others = sorted(budget.keys() & mentions(formula, defines) - {name})
        needs[name] = Formula("+".join(others) or "0", formula.key)
    return list(in_order(needs, {}))


def shared_out(game: Game, fighter: Fighter, stat: str) -> set[str]:
    """The stats that this one shares its points with: it subtracts them, or comes from the same `[rolls]`.

    A boost to one of those must not come out of this one.
    """
    numbers = game.numbers_of(fighter)
    used = mentions(numbers[stat], game.define)
    rolls = used & game.rolls.keys()
    subtracted = set(_subtracted(game, numbers[stat].tree))
    others = used.intersection(game.stats)
    return {other for other in others if other in subtracted or rolls & mentions(numbers[other], game.define)}


def _subtracted(game: Game, node: Node, is_minus: bool = False) -> Iterator[str]:
    """The names that count against a formula's value."""
    match node:
        case Name(_, name) if name in game.define:
            yield from _subtracted(game, game.define[name].tree, is_minus)
        case Name(_, name) if is_minus:
            yield name
        case Call("-", (left, right)):
            yield from _subtracted(game, left, is_minus)
            yield from _subtracted(game, right, not is_minus)
        case Call(arguments=parts) | Dice(arguments=parts):
            for part in parts:
                yield from _subtracted(game, part, is_minus)


def vital_stats(rules: Game) -> list[str]:
    """Those that can put a fighter out."""
    return [stat for stat in rules.stats if stat in mentions(rules.damage.down, rules.define)] or list(rules.stats)
