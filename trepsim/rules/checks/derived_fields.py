"""A field is worked out once, as a fighter enters. Refuse one that is written as if it followed another."""

from collections.abc import Iterator

from trepsim.errors import RuleError
from trepsim.formulas.dependencies import mentions
from trepsim.formulas.parse import Formula
from trepsim.formulas.tree import Name
from trepsim.rules.checks.unchecked import Unchecked
from trepsim.rules.schema import Game, effects


def refuse_stale_fields(game: Game, unchecked: Unchecked) -> None:
    """Such as `AC = "7 + DEX"`, where a condition or an effect changes the field DEX."""
    derived = list(_derived_fields(game, unchecked))
    if not derived:
        return
    setters = {name.rpartition(".")[2]: key for key, effect in effects(game) for name in effect.set}
    costs = [game.attack.cost, *(w.cost for w in game.weapons.values()), *(e.cost for _, e in effects(game))]
    supplies = {*setters, *(name for cost in costs for name in cost)}  # of which the formula is only the first value
    for field, formula in derived:
        if field in supplies:
            continue
        for source in sorted(mentions(formula, game.define) & game.fields.keys()):
            for name, condition in game.conditions.items():
                if source in condition.adds and field not in condition.adds:
                    key = f"conditions.{name}.adds"
                    otherwise = f"Or say what the condition does to it, as in {key}.{field} = -1, or 0 for nothing"
                    raise RuleError(f"{_stale(field, formula, source)}. {otherwise}", f"{key}.{source}")
            is_a_copy = isinstance(formula.tree, Name) and formula.tree.name == source  # as `full = "ammo"` is
            if source in setters and not is_a_copy:
                otherwise = f"To have it stay, let that define read start.{source}"
                raise RuleError(f"{_stale(field, formula, source)}. {otherwise}", setters[source])


def _derived_fields(game: Game, unchecked: Unchecked) -> Iterator[tuple[str, Formula]]:
    tables = [fighter.numbers for fighter in unchecked.fighters.values()]
    if unchecked.all_else:
        tables = [game.fields, *tables, *(trait.adds for trait in game.traits.values())]
    for table in tables:
        for name, formula in table.items():
            if name in game.fields and mentions(formula, {}):
                yield name, formula


def _stale(field: str, formula: Formula, source: str) -> str:
    return (
        f"this changes {source}, but {formula.key} is worked out from {source} only as a fighter enters, "
        f'so it would stay as it was. To have it follow, replace the field with define.{field} = "{formula.text}"'
    )
