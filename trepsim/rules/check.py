"""The checks that span a whole rule file. The compiler trusts whatever passes them."""

import re
from collections.abc import Collection, Iterable, Mapping

from trepsim import limits
from trepsim.errors import RuleError, unknown
from trepsim.formulas.dependencies import SIDES, in_order, mentions, read_several_ways
from trepsim.formulas.dice import DIE, NOT_JUST_DICE
from trepsim.formulas.options import kits_in
from trepsim.formulas.parse import Formula
from trepsim.formulas.tree import READINGS, Call, Dice, Name, walk
from trepsim.rules.figures import check_figures
from trepsim.rules.moments import MOMENTS, moments_that
from trepsim.rules.names import BREATH, CLOCK, budget_order, changeable, declarations, written_out
from trepsim.rules.schema import Effect, Fighter, Game, Weapon, effects
from trepsim.rules.traps import refuse_traps
from trepsim.rules.visibility import check_visibility

RESERVED = {
    *("if", "else", "and", "or", "not", "random", "amount", "target", "attacker", "start", "taken"),
    *(*CLOCK, *BREATH, *SIDES),
}
FROM_A_FIELD = "this is in turn.budget, which sets it each turn. Let turn.budget.{} read a field, and change that"


def check(game: Game) -> None:
    _check_declarations(game)
    _check_references(game)
    in_order(game.define, {})
    check_visibility(game)
    _check_loops(game)
    _check_pools(game)
    _check_poison(game)
    refuse_traps(game)
    check_figures(game)


def _check_declarations(game: Game) -> None:
    names = declarations(game)
    if len(names) + len(game.measures) > limits.NAMES or max(len(game.fighters), len(game.weapons)) > limits.ENTRIES:
        most = f"{limits.NAMES} names for formulas, and {limits.ENTRIES:,} fighters or weapons"
        raise RuleError(f"a game may have {most}")
    declared: dict[str, str] = {}
    for name, table in names:
        key = table if table == "stats" else f"{table}.{name}"
        if name in declared:
            raise RuleError(f"'{name}' is declared twice: here and in {declared[name]}", key)
        if re.fullmatch(f"d|{DIE}", name, re.IGNORECASE):
            raise RuleError(f"'{name}' reads as a die: choose another name", key)
        if name in RESERVED or (table in ("stats", "fields") and name in ("weapon", "order", "spread")):
            raise RuleError(f"'{name}' already has a meaning in rule files: choose another name", key)
        if not re.fullmatch(r"[^\W\d]\w*", name):
            raise RuleError(f"formulas can't mention '{name}': use letters, digits and _", key)
        declared[name] = table


def _check_loops(game: Game) -> None:
    """Formulas that are worked out together can't depend on each other in a loop."""
    weapons, defines = game.weapons.values(), written_out(game)
    for rolls in (*(w.once for w in weapons), *map(game.rolls_of, weapons), *(e.rolls for _, e in effects(game))):
        in_order(rolls, defines)
    for numbers in (game.rolls, *map(game.numbers_of, game.fighters.values())):
        in_order(numbers, game.define)
    budget_order(game)


def _check_pools(game: Game) -> None:
    """What count() and its like read by name must be a roll that is just dice, wherever it is declared."""
    tables = [game.rolls, game.attack.rolls, *(effect.rolls for _, effect in effects(game))]
    tables += [table for weapon in game.weapons.values() for table in (weapon.once, weapon.rolls)]
    for formula in (formula for _, formula in game.every_formula if read_several_ways(formula)):
        for node in walk(formula.tree):
            match node:
                case Call(function, (Name(_, name), *_)) if function in READINGS:
                    if not (rolls := [table[name] for table in tables if name in table]):
                        raise formula.error(f"{function}() takes dice or a roll, and '{name}' is neither", node)
                    for roll in rolls:
                        if not isinstance(roll.tree, Dice) or roll.tree.pool.reading != "sum":
                            raise roll.error(NOT_JUST_DICE)
                        if roll.tree.pool.drops:
                            raise roll.error(f"{function}() can't read dice that drop some of an unknown number")


def _check_poison(game: Game) -> None:
    delay = game.poison.delay
    if game.poison.stacking != "plain" and delay is None:
        raise RuleError("a poison stack needs a delay of 1 or more", "poison.delay")
    if delay and mentions(delay, game.define) & game.rolls.keys():
        raise delay.error("the delay is a number, or a formula of params")


def _known(kind: str, names: Iterable[str] | None, known: Collection[str], key: str) -> None:
    for name in names or ():
        if name in known:
            continue
        if kind == "fighter" and (several := re.fullmatch(r"(\d+) *[x×*] *(.+)", name)):
            raise RuleError(f"for several, write {{ {several[2]} = {several[1]} }}", key)
        raise RuleError(unknown(kind, name, known), key)


def _check_references(game: Game) -> None:
    numbers, matchup = [*game.stats, *game.fields], game.matchup
    _known("stat", game.damage.order, game.stats, "damage.order")
    for name, kind in game.damage.types.items():
        _known("stat", kind.stats, game.stats, f"damage.types.{name}.stats")
    for name, condition in game.conditions.items():
        _check_additions(game, condition.adds, f"conditions.{name}.adds")
    _check_changed(game, game.attack.cost, "attack.cost")
    for name, weapon in game.weapons.items():
        _check_weapon(game, weapon, f"weapons.{name}")
    for key, effect in effects(game):
        _check_effect(game, effect, key)
    for name, trait in game.traits.items():
        _known("weapon", trait.weapon, game.weapons, f"traits.{name}.weapon")
        _check_own_numbers(game, trait.adds, f"traits.{name}.adds")
    for name, fighter in game.fighters.items():
        _check_fighter(game, fighter, f"fighters.{name}")
    for name, published in game.published.items():
        _known("param", published.settings, game.params, f"published.{name}.settings")
    for side, boosts in matchup.boost:
        _known("stat or field", boosts, numbers, f"matchup.boost.{side}")
    _known("fighter", matchup.a, game.fighters, "matchup.a")
    _known("fighter", matchup.b, game.fighters, "matchup.b")
    _known("fighter", [name for side in matchup.then for name in side], game.fighters, "matchup.then")
    _known("fighter", [kind for side in matchup.groups for kind, _ in side], game.fighters, "matchup")


def _check_weapon(game: Game, weapon: Weapon, key: str) -> None:
    _check_types(game, weapon.damage, f"{key}.damage")
    _check_changed(game, weapon.cost, f"{key}.cost")
    if twice := weapon.once.keys() & game.rolls_of(weapon):
        raise RuleError(f"'{min(twice)}' is also rolled for each attack: choose another name", f"{key}.once")
    for name, effect in weapon.effects.items():
        if not MOMENTS[effect.on].of_weapons:
            moments = ", ".join(on for on, moment in MOMENTS.items() if moment.of_weapons)
            raise RuleError(f"a weapon's own effect runs on one of {moments}", f"{key}.effects.{name}.on")


def _check_fighter(game: Game, fighter: Fighter, key: str) -> None:
    _known("weapon", (name for kit in kits_in(fighter.weapon)[1] for name in kit), game.weapons, f"{key}.weapon")
    _known("trait", fighter.traits, game.traits, f"{key}.traits")
    _known("stat", fighter.order, game.stats, f"{key}.order")
    _check_own_numbers(game, fighter.numbers, key, Fighter.model_fields)
    if missing := [stat for stat in game.stats if stat not in fighter.numbers]:
        raise RuleError(f"this fighter has no {', '.join(missing)}", key)


def _check_own_numbers(game: Game, names: Iterable[str], key: str, other_keys: Iterable[str] = ()) -> None:
    for name in names:
        if name in game.turn.budget:
            raise RuleError(FROM_A_FIELD.format(name), f"{key}.{name}")
        if name in game.conditions:
            raise RuleError("a condition starts at 0. To begin with one, set it in a start effect", f"{key}.{name}")
        if name in game.traits:
            raise RuleError(f'this is a trait. To have it, write traits = ["{name}"]', f"{key}.{name}")
        _known("stat or field", [name], [*game.stats, *game.fields, *other_keys], f"{key}.{name}")


def _check_additions(game: Game, adds: Mapping[str, Formula], key: str) -> None:
    for name, formula in adds.items():
        if name in game.turn.budget:
            raise RuleError(FROM_A_FIELD.format(name), f"{key}.{name}")
        if name in game.stats:
            raise RuleError("a condition adds to fields. To change a stat, use an effect", f"{key}.{name}")
        _known("field", [name], game.fields, f"{key}.{name}")
        if any(isinstance(node, Name) and (node.owner, node.name) == ("", name) for node in walk(formula.tree)):
            raise formula.error(f"this is part of {name}, so it can't read {name}. Write start.{name}")


def _check_types(game: Game, types: Collection[str], key: str) -> None:
    if "normal" in types and "normal" not in game.damage.types:
        problem = "this is `normal` damage, which damage.types leaves out. Declare it, or name a type"
        raise RuleError(problem, key)
    _known("damage type", types, game.damage.types, key)


def _check_changed(game: Game, names: Collection[str], key: str) -> None:
    """Numbers that are set or paid."""
    for name in names:
        if name in game.traits:
            raise RuleError(f"'{name}' is a trait, which never changes. Make it a condition", key)
        for title, condition in game.conditions.items():
            if name in condition.adds:
                raise RuleError(f"'{name}' can't be set or paid, since the condition {title} adds to it", key)
        if name not in changeable(game) and (table := dict(declarations(game)).get(name)):
            raise RuleError(
                f"'{name}' is in {table}, so it can't be set or paid. Stats, fields and conditions can", key
            )
    _known("stat or field", names, changeable(game), key)


def _check_effect(game: Game, effect: Effect, key: str) -> None:
    moment = MOMENTS[effect.on]

    def unprefixed(name: str) -> str:
        whose, _, rest = name.partition(".")
        if whose not in ("target", "attacker") or not rest:
            return name
        if whose != moment.other:
            instead = f". Write {moment.other}.{rest}" if moment.other else ""
            raise RuleError(f"there is no {whose} in a '{effect.on}' effect{instead}", key)
        return rest

    def check_changes(part: str, what: str) -> None:
        if part not in moment.changes:
            raise RuleError(f"only {moments_that('changes', part)} effects can {what}", key)

    for name, formula in effect.set.items():
        if formula.text.startswith("+"):
            raise formula.error(f"this sets {name}, and doesn't add to it. Write {name} + {formula.text[1:].strip()}")
        if name == "taken" or (name == "taken.all" and "all" not in game.damage.types):
            raise RuleError(f"set each type by itself, as in set.taken.{next(iter(game.damage.types), 'T')}", key)
        if name.startswith("taken."):
            check_changes("taken", f"set {name}")
            _check_types(game, [name.removeprefix("taken.")], f"{key}.set")
        elif name == "hit" and name not in changeable(game):
            check_changes("hit", "set hit")
        else:
            _check_changed(game, [unprefixed(name)], f"{key}.set")
    if effect.damage:
        check_changes("damage", "add damage to a blow. For damage by itself, write hurt")
    _check_types(game, effect.damage, f"{key}.damage")
    _check_types(game, list(map(unprefixed, effect.hurt)), f"{key}.hurt")
    _check_changed(game, effect.cost, f"{key}.cost")
    _known("weapon", [effect.use] if effect.use is not None else [], game.weapons, f"{key}.use")
