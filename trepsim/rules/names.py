"""The names that formulas can mention: the engine's own words, and those that a game declares."""

from collections.abc import Iterator

from trepsim.formulas.dependencies import direct_mentions, in_order, mentions
from trepsim.formulas.parse import Formula
from trepsim.formulas.tree import Call, Dice, Name, Node
from trepsim.rules.schema import NAMED, Fighter, Game, effects

CLOCK = ("round", "encounter", "action")
BREATH = ("fatigue", "resting")
# A game may declare any of the words below as a name of its own, and then that is what it means.
STATE = ("down", "dead")
ENDING = ("pauses", "a_won", "b_won")
TOTALS = ("attacks", "hits", "damage", "wounds", "falls")  # beside `total.uses.WEAPON`


def declarations(game: Game) -> list[tuple[str, str]]:
    """Each name with the table that declares it. Weapons may share a roll's name, and so may effects."""
    names = [(name, table) for table in ("stats", *NAMED, "traits", "conditions") for name in getattr(game, table)]
    names += [(name, "turn.budget") for name in game.turn.budget]
    of_attacks = {
        name: f"weapons.{title}.{table}"
        for title, weapon in game.weapons.items()
        for table in ("once", "rolls")
        for name in getattr(weapon, table)
    }
    of_attacks |= dict.fromkeys(game.attack.rolls, "attack.rolls")
    of_effects = {name: f"{key}.rolls" for key, effect in effects(game) for name in effect.rolls}
    return [*names, *of_attacks.items(), *of_effects.items()]


def changeable(game: Game) -> list[str]:
    """A fighter's numbers that can be set or paid."""
    return [*game.stats, *game.fields, *game.turn.budget, *game.conditions]


def mentioned(game: Game) -> set[str]:
    """By any formula."""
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
    """Each after those that it needs. One that mentions itself sees what was left of it."""
    budget, defines = game.turn.budget, written_out(game)
    needs = {name: sorted(budget.keys() & mentions(formula, defines) - {name}) for name, formula in budget.items()}
    return list(in_order({name: Formula("+".join(needs[name]) or "0", budget[name].key) for name in budget}, {}))


def shared_out(game: Game, fighter: Fighter, stat: str) -> set[str]:
    """The stats that this one shares its points with: it subtracts them, or comes from the same `[rolls]`.

    A boost to one of those must not come out of this one.
    """
    numbers = game.numbers_of(fighter)

    def subtracted(node: Node, is_minus: bool) -> Iterator[str]:
        match node:
            case Name(_, name) if name in game.define:
                yield from subtracted(game.define[name].tree, is_minus)
            case Name(_, name) if is_minus:
                yield name
            case Call(arguments=parts) | Dice(arguments=parts):
                for place, part in enumerate(parts):
                    yield from subtracted(part, is_minus != (place == 1 and getattr(node, "function", "") == "-"))

    used = mentions(numbers[stat], game.define)
    rolls, minus = used & game.rolls.keys(), set(subtracted(numbers[stat].tree, False))
    return {s for s in used & {*game.stats} if s in minus or rolls & mentions(numbers[s], game.define)}
