"""The checks that span a whole rule file. The compiler trusts whatever passes them."""

import re
from collections.abc import Collection, Iterable

from trepsim import limits
from trepsim.errors import RuleError, unknown
from trepsim.formulas.dependencies import SIDES, in_order, mentions
from trepsim.formulas.parse import Formula
from trepsim.formulas.tree import Dice, Name, walk
from trepsim.rules.names import CLOCK, CONDITION
from trepsim.rules.schema import NAMED, Effect, Fighter, Game
from trepsim.rules.visibility import check_sight

RESERVED = {
    *("if", "else", "and", "or", "not", "random", "amount", "target", "attacker", "start", "taken"),
    *(*CLOCK, *CONDITION, *SIDES),
}


def check(game: Game) -> None:
    _check_declarations(game)
    _check_references(game)
    in_order(game.define, {})
    check_sight(game)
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
    names = [(name, table) for table in ("stats", *NAMED) for name in getattr(game, table)] + [*attack_rolls.items()]
    if len(names) > limits.NAMES or max(len(game.fighters), len(game.weapons)) > limits.ENTRIES:
        most = f"{limits.NAMES} names for formulas, and {limits.ENTRIES:,} fighters or weapons"
        raise RuleError(f"a game may have {most}")
    declared: dict[str, str] = {}
    for name, table in names:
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
        if name in known:
            continue
        if several := re.fullmatch(r"\d+ *[x×*] *(.+)", name):
            raise RuleError(f"for several, write '{several[1]}' that many times", key)
        raise RuleError(unknown(kind, name, known), key)


def _check_types(game: Game, types: Collection[str], key: str) -> None:
    if "normal" in types and "normal" not in game.damage.types:
        problem = "this is `normal` damage, which damage.types leaves out. Declare it, or name a type"
        raise RuleError(problem, key)
    _known("damage type", types, game.damage.types, key)


def _check_effect(game: Game, effect: Effect, key: str) -> None:
    if key.startswith("weapons") and effect.on not in ("use", "hit", "miss"):
        raise RuleError("a weapon's own effect runs on use, hit or miss", f"{key}.on")
    if effect.on not in ("hit", "miss") and any(name.startswith("target.") for name in (*effect.set, *effect.hurt)):
        raise RuleError(f"there is no target in a '{effect.on}' effect", key)
    for name, formula in effect.set.items():
        if formula.text.startswith("+"):
            raise formula.error(f"this sets {name}, and doesn't add to it. Write {name} + {formula.text[1:].strip()}")
    numbers, types = ([name.removeprefix("target.") for name in names] for names in (effect.set, effect.hurt))
    _known("stat or field", numbers, [*game.stats, *game.fields], f"{key}.set")
    _check_types(game, types, f"{key}.hurt")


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
        _check_effect(game, effect, key)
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
