"""Rules that could be run, but that would quietly do something else than they say."""

from typing import NamedTuple

from trepsim.errors import RuleError
from trepsim.formulas.dependencies import has_dice, joined_by, nodes_of
from trepsim.formulas.parse import Formula
from trepsim.formulas.tree import Call, Name, Node, Number
from trepsim.rules.as_written import reads_target
from trepsim.rules.checks.derived_fields import refuse_stale_fields
from trepsim.rules.checks.repeated_dice import refuse_repeated_dice
from trepsim.rules.checks.unchecked import Unchecked, tactics_of
from trepsim.rules.names import changeable, declarations
from trepsim.rules.schema import Fighter, Game, Weapon, effects


def refuse_traps(game: Game, unchecked: Unchecked) -> None:
    for tactic in tactics_of(game, unchecked):
        _refuse_own_score(game, tactic)
    for fighter in unchecked.fighters.values():
        _refuse_free_weapons(game, fighter)
    for weapon in unchecked.weapons.values():
        _refuse_unreachable(game, weapon)
    if unchecked.all_else:
        _refuse_undone_costs(game)
        _refuse_damage_dice_without_a_hit(game)
    refuse_repeated_dice(game, unchecked)
    refuse_stale_fields(game, unchecked)


def _refuse_own_score(game: Game, tactic: Formula) -> None:
    """`-HP` for the weakest foe would be the attacker's own HP, and the same for every candidate."""
    if has_dice(tactic, game.define) or reads_target(tactic, game.define):
        return
    names = [node.name for node in nodes_of(tactic, game.define) if isinstance(node, Name)]
    numbers = {*changeable(game), *game.traits}
    if own := [name for name in names if name in numbers]:
        raise tactic.error(f"this scores every candidate the same. For theirs, write target.{own[0]}")


def _refuse_free_weapons(game: Game, fighter: Fighter) -> None:
    """Where only a budget ends a turn, one that costs nothing would be used again and again."""
    if not game.turn.is_open_ended:
        return
    budget = game.turn.budget
    for name in game.kit(fighter):
        weapon = game.weapons[name]
        if budget.keys() & game.cost_of(weapon):
            continue
        first = next(iter(budget))
        if weapon.cost:
            fix = f"A weapon's own cost replaces attack.cost. Add cost.{first} = 1 to it"
        else:
            fix = f"Write cost.{first} = 1 here or under [attack]"
        problem = f"this costs nothing from turn.budget, so it has no limit. {fix}; or cost.{first} = 0 if it is free"
        raise RuleError(problem, f"weapons.{name}")


def _refuse_undone_costs(game: Game) -> None:
    for key, effect in effects(game):
        if both := effect.cost.keys() & effect.set:
            raise RuleError(f"this sets {min(both)}, which would undo paying it. Keep the cost, or the set", key)


def _refuse_damage_dice_without_a_hit(game: Game) -> None:
    """A file that says anywhere how a blow hits is left alone, since a variant may make every blow hit on purpose."""
    written = game.attack.model_fields_set
    if "damage_dice" in written and "hit" not in written and not any(weapon.hit for weapon in game.weapons.values()):
        problem = "this changes only the weapons that roll to hit, and none does"
        raise RuleError(f'{problem}. Write an attack.hit, such as "roll >= 10"', "attack.damage_dice")


def _refuse_unreachable(game: Game, weapon: Weapon) -> None:
    """Such as a heal that waits for a target to be down, though the down are never among its candidates."""
    fixes = []
    if not weapon.fallen:
        fixes.append("fallen = true here")
    if not game.damage.leaves_fallen:
        fixes.append("damage.dead, so that some lie fallen")
    if game.turn.simultaneous or not fixes:
        return
    for formula in (weapon.when, weapon.want):
        if any(_means_down(game, part) for part in joined_by(["and"], formula.tree, game.define)):
            problem = "this can never reach anyone: it holds only for a target who is down, and those aren't candidates"
            raise formula.error(f"{problem}. Add {' and '.join(fixes)}")


def _means_down(game: Game, test: Node) -> bool:
    """Whether a test holds only for a target who is down."""
    match test:
        case Name("target", "down" | "dead" as word):
            return word not in dict(declarations(game))
        case Name("target", name) if name in game.define:
            tested = _as_ceiling(game, game.define[name].tree, "")
        case _:
            tested = _as_ceiling(game, test, "target")
    if not tested:
        return False
    ways_down = [_as_ceiling(game, part, "") for part in joined_by(["or"], game.damage.down.tree, game.define)]
    return any(down and tested.stats == down.stats and tested.most <= down.most for down in ways_down)


class Ceiling(NamedTuple):
    """A test that some stats add up to at most a number."""

    stats: list[str]
    most: int


def _as_ceiling(game: Game, test: Node, owner: str) -> Ceiling | None:
    match test:
        case Call("not", (total,)) | Call("compare", (total, Number(0)), _, ("==",)):
            most = 0
        case Call("compare", (total, Number(number)), _, ("<=",)):
            most = number
        case Call("compare", (total, Number(number)), _, ("<",)):
            most = number - 1
        case _:
            return None
    terms = list(joined_by(["+"], total, game.define))
    stats = [term.name for term in terms if isinstance(term, Name) and term.owner == owner and term.name in game.stats]
    return Ceiling(sorted(stats), most) if len(stats) == len(terms) else None
