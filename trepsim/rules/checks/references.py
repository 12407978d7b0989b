"""Each fighter, weapon, stat or other name that a key refers to must exist, and be of the right kind."""

import re
from collections.abc import Collection, Iterable, Mapping

from trepsim import limits
from trepsim.errors import RuleError, unknown
from trepsim.formulas.options import kits_in
from trepsim.formulas.parse import Formula
from trepsim.formulas.tree import Name, walk
from trepsim.rules.checks.unchecked import Unchecked
from trepsim.rules.moments import MOMENTS, moments_that
from trepsim.rules.names import changeable, declarations
from trepsim.rules.schema import Effect, Fighter, Game, Weapon, effects

FROM_A_FIELD = "this is in turn.budget, which sets it each turn. Let turn.budget.{} read a field, and change that"
NOBODYS = "'{0}' is in [shared], so it is the whole fight's and no fighter has its own. Write plain {0}"
GIVEN_BY_AN_EFFECT = "'{0}' is in [shared], so it is no fighter's number. To add to it, set it in a start effect"


def check_references(game: Game, unchecked: Unchecked) -> None:
    if unchecked.all_else:
        _check_shared_rules(game)
    for name, weapon in unchecked.weapons.items():
        _check_weapon(game, weapon, f"weapons.{name}")
    if unchecked.all_else:
        for key, effect in effects(game):
            _check_effect(game, effect, key)
    for name, fighter in unchecked.fighters.items():
        _check_fighter(game, fighter, f"fighters.{name}")
    for name, published in game.published.items():
        _known("param", published.settings, game.params, f"published.{name}.settings")
    _check_matchup(game)


def _known(kind: str, names: Iterable[str] | None, known: Collection[str], key: str) -> None:
    for name in names or ():
        if name in known:
            continue
        several = re.fullmatch(r"(\d+) *[x×*] *(.+)", name)
        if several and kind == "fighter":
            raise RuleError(f"for several, write {{ {several[2]} = {several[1]} }}", key)
        raise RuleError(unknown(kind, name, known), key)


def _check_shared_rules(game: Game) -> None:
    _known("stat", game.damage.order, game.stats, "damage.order")
    for name, kind in game.damage.types.items():
        _known("stat", kind.stats, game.stats, f"damage.types.{name}.stats")
    for name, condition in game.conditions.items():
        _check_additions(game, condition.adds, f"conditions.{name}.adds")
    _check_changed(game, game.attack.cost, "attack.cost")
    for name, trait in game.traits.items():
        _known("weapon", trait.weapon, game.weapons, f"traits.{name}.weapon")
        _check_own_numbers(game, trait.adds, f"traits.{name}.adds")


def _check_matchup(game: Game) -> None:
    matchup = game.matchup
    for side, boosts in matchup.boost:
        _known("stat or field", boosts, [*game.stats, *game.fields], f"matchup.boost.{side}")
    _known("fighter", matchup.a, game.fighters, "matchup.a")
    _known("fighter", matchup.b, game.fighters, "matchup.b")
    for side_b in matchup.then:
        _known("fighter", side_b, game.fighters, "matchup.then")
    _known("fighter", matchup.named, game.fighters, "matchup")


def _check_weapon(game: Game, weapon: Weapon, key: str) -> None:
    _check_types(game, weapon.damage, f"{key}.damage")
    _check_changed(game, weapon.cost, f"{key}.cost")
    if "routine" in weapon.model_fields_set:
        _check_routine(game, weapon, key)
    if twice := weapon.once.keys() & game.rolls_of(weapon):
        raise RuleError(f"'{min(twice)}' is also rolled for each attack: choose another name", f"{key}.once")
    for name, effect in weapon.effects.items():
        if not MOMENTS[effect.on].of_weapons:
            moments = ", ".join(on for on, moment in MOMENTS.items() if moment.of_weapons)
            raise RuleError(f"a weapon's own effect runs on one of {moments}", f"{key}.effects.{name}.on")


def _check_routine(game: Game, weapon: Weapon, key: str) -> None:
    parts = weapon.routine
    if not 1 <= len(parts) <= limits.ACTIONS:
        raise RuleError(f"a routine lists 1 to {limits.ACTIONS} weapons, and this has {len(parts)}", f"{key}.routine")
    _known("weapon", parts, game.weapons, f"{key}.routine")
    for part in parts:
        if game.weapons[part].routine:
            problem = f"'{part}' is a routine, which can't be a part of one. List its parts here instead"
            raise RuleError(problem, f"{key}.routine")
    for other in sorted(weapon.model_fields_set - {"routine", "when", "want", "cost"}):
        problem = f"a routine has only `when`, `want` and `cost`. Give `{other}` to a part, such as weapons.{parts[0]}"
        raise RuleError(problem, f"{key}.{other}")


def _check_fighter(game: Game, fighter: Fighter, key: str) -> None:
    _, kits = kits_in(fighter.weapon)
    for kit in kits:
        _known("weapon", kit, game.weapons, f"{key}.weapon")
    _known("trait", fighter.traits, game.traits, f"{key}.traits")
    _known("stat", fighter.order, game.stats, f"{key}.order")
    numbers = fighter.numbers
    _check_own_numbers(game, numbers, key, Fighter.model_fields)
    if missing := [stat for stat in game.stats if stat not in numbers]:
        raise RuleError(f"this fighter has no {', '.join(missing)}", key)


def _check_own_numbers(game: Game, names: Iterable[str], key: str, other_keys: Iterable[str] = ()) -> None:
    """Numbers that a fighter enters with. `other_keys` may stand beside them, and so may be what a slip meant."""
    known = [*game.stats, *game.fields, *other_keys]
    for name in names:
        if name in game.turn.budget:
            raise RuleError(FROM_A_FIELD.format(name), f"{key}.{name}")
        if name in game.conditions:
            raise RuleError("a condition starts at 0. To begin with one, set it in a start effect", f"{key}.{name}")
        if name in game.shared:
            raise RuleError(GIVEN_BY_AN_EFFECT.format(name), f"{key}.{name}")
        if name in game.traits:
            raise RuleError(f'this is a trait. To have it, write traits = ["{name}"]', f"{key}.{name}")
        _known("stat or field", [name], known, f"{key}.{name}")


def _check_additions(game: Game, adds: Mapping[str, Formula], key: str) -> None:
    """What a condition adds."""
    for name, formula in adds.items():
        if name in game.turn.budget:
            raise RuleError(FROM_A_FIELD.format(name), f"{key}.{name}")
        if name in game.stats or name in game.shared:
            what = "a stat" if name in game.stats else "a shared number"
            raise RuleError(f"a condition adds to fields. To change {what}, use an effect", f"{key}.{name}")
        _known("field", [name], game.fields, f"{key}.{name}")
        bare_names = [node.name for node in walk(formula.tree) if isinstance(node, Name) and not node.owner]
        if name in bare_names:
            raise formula.error(f"this is part of {name}, so it can't read {name}. Write start.{name}")


def _check_types(game: Game, types: Collection[str], key: str) -> None:
    if "normal" in types and "normal" not in game.damage.types:
        problem = "this is `normal` damage, which damage.types leaves out. Declare it, or name a type"
        raise RuleError(problem, key)
    _known("damage type", types, game.damage.types, key)


def _check_changed(game: Game, names: Collection[str], key: str) -> None:
    """Numbers that are set or paid."""
    known = [*changeable(game), *game.shared]
    for name in names:
        if name in game.traits:
            raise RuleError(f"'{name}' is a trait, which never changes. Make it a condition", key)
        for title, condition in game.conditions.items():
            if name in condition.adds:
                raise RuleError(f"'{name}' can't be set or paid, since the condition {title} adds to it", key)
        if name in known:
            continue
        if table := dict(declarations(game)).get(name):
            problem = f"'{name}' is in {table}, so it can't be set or paid. Stats, fields, conditions and [shared] can"
            raise RuleError(problem, key)
    _known("stat or field", names, known, key)


def _check_effect(game: Game, effect: Effect, key: str) -> None:
    for name, formula in effect.set.items():
        if formula.text.startswith("+"):
            raise formula.error(f"this sets {name}, and doesn't add to it. Write {name} + {formula.text[1:].strip()}")
        _check_setting(game, effect, name, key)
    if effect.damage:
        _check_moment_changes(effect, "damage", "add damage to a blow. For damage by itself, write hurt", key)
    _check_types(game, effect.damage, f"{key}.damage")
    _check_types(game, [_without_party(name, effect, key) for name in effect.hurt], f"{key}.hurt")
    _check_changed(game, effect.cost, f"{key}.cost")
    if effect.use is not None:
        _known("weapon", [effect.use], game.weapons, f"{key}.use")
        if parts := game.weapons[effect.use].routine:
            problem = f"'{effect.use}' is a routine, and a free action is one weapon. Use a part, such as '{parts[0]}'"
            raise RuleError(problem, f"{key}.use")


def _check_setting(game: Game, effect: Effect, name: str, key: str) -> None:
    """One name in an effect's `set`."""
    if name == "taken" or (name == "taken.all" and "all" not in game.damage.types):
        raise RuleError(f"set each type by itself, as in set.taken.{next(iter(game.damage.types), 'T')}", key)
    if name.startswith("taken."):
        _check_moment_changes(effect, "taken", f"set {name}", key)
        _check_types(game, [name.removeprefix("taken.")], f"{key}.set")
    elif name == "hit" and name not in (*changeable(game), *game.shared):
        _check_moment_changes(effect, "hit", "set hit", key)
    else:
        number = _without_party(name, effect, key)
        if number != name and number in game.shared:
            raise RuleError(NOBODYS.format(number), f"{key}.set")
        _check_changed(game, [number], f"{key}.set")


def _check_moment_changes(effect: Effect, part: str, deed: str, key: str) -> None:
    """Whether an effect runs at a moment that can change this part of an attack."""
    if part not in MOMENTS[effect.on].changes:
        raise RuleError(f"only {moments_that('changes', part)} effects can {deed}", key)


def _without_party(name: str, effect: Effect, key: str) -> str:
    """The `HP` of `target.HP`, if the effect has a target."""
    whose, _, rest = name.partition(".")
    if whose not in ("target", "attacker") or not rest:
        return name
    others = MOMENTS[effect.on].others
    if whose not in others:
        instead = f". Write {others[0]}.{rest}" if others else ""
        raise RuleError(f"there is no {whose} in a '{effect.on}' effect{instead}", key)
    return rest
