"""Rules that could be run, but that would quietly do something else than they say."""

from collections.abc import Iterator

from trepsim.errors import RuleError
from trepsim.formulas.dependencies import mentions
from trepsim.formulas.parse import Formula
from trepsim.formulas.tree import Call, Dice, Name, Node, Number, walk
from trepsim.rules.derived_fields import refuse_stale_fields
from trepsim.rules.names import changeable, declarations
from trepsim.rules.repeated_dice import refuse_repeated_dice
from trepsim.rules.schema import Game, Weapon, effects


def refuse_traps(game: Game) -> None:
    for tactic in game.tactics():
        _refuse_own_score(game, tactic)
    _refuse_free_things(game)
    refuse_repeated_dice(game)
    refuse_stale_fields(game)
    for name, weapon in game.weapons.items():
        _refuse_unreachable(game, weapon, f"weapons.{name}")


def _refuse_own_score(game: Game, tactic: Formula) -> None:
    """`-HP` for the weakest foe would be the attacker's own HP, and the same for every candidate."""
    parts = [tactic, *(game.define[name] for name in sorted(mentions(tactic, game.define)) if name in game.define)]
    nodes, numbers = [node for part in parts for node in walk(part.tree)], {*changeable(game), *game.traits}
    own = [node.name for node in nodes if isinstance(node, Name) and node.name in numbers]
    if own and not any(isinstance(n, Dice) or (isinstance(n, Name) and n.owner.startswith("target")) for n in nodes):
        raise tactic.error(f"this scores every candidate the same. For theirs, write target.{own[0]}")


def _refuse_free_things(game: Game) -> None:
    budget = game.turn.budget
    carried = (name for fighter in game.fighters.values() for name in game.kit(fighter))
    for name in carried if game.turn.is_open_ended else ():
        if not budget.keys() & game.cost_of(game.weapons[name]):
            first = next(iter(budget))
            fix = f"Write cost.{first} = 1 here or under [attack]; or cost.{first} = 0 if it is meant to be free"
            raise RuleError(f"this costs nothing from turn.budget, so it has no limit. {fix}", f"weapons.{name}")
    for key, effect in effects(game):
        if both := effect.cost.keys() & effect.set:
            raise RuleError(f"this sets {min(both)}, which would undo paying it. Keep the cost, or the set", key)


def _refuse_unreachable(game: Game, weapon: Weapon, key: str) -> None:
    """Such as a heal that waits for a target to be down, though the down are never among its candidates."""
    has_fallen = "dead" in game.damage.model_fields_set
    if game.turn.simultaneous or (weapon.fallen and has_fallen):
        return
    for formula in (weapon.when, weapon.want):
        if any(_means_down(game, part) for part in _joined_by("and", game, formula.tree)):
            fixes = ["fallen = true here"] * (not weapon.fallen) + ["damage.dead, so that some lie fallen"] * (
                not has_fallen
            )
            problem = "this can never reach anyone: it holds only for a target who is down, and those aren't candidates"
            raise formula.error(f"{problem}. Add {' and '.join(fixes)}")


def _joined_by(word: str, game: Game, node: Node) -> Iterator[Node]:
    match node:
        case Call(function, parts) if function == word:
            yield from (each for part in parts for each in _joined_by(word, game, part))
        case Name("", name) if name in game.define:
            yield from _joined_by(word, game, game.define[name].tree)
        case _:
            yield node


def _means_down(game: Game, test: Node) -> bool:
    match test:
        case Name("target", "down" | "dead" as word):
            return word not in dict(declarations(game))
        case Name("target", name) if name in game.define:
            bound = _at_most(game, game.define[name].tree, "")
        case _:
            bound = _at_most(game, test, "target")
    enough = (_at_most(game, part, "") for part in _joined_by("or", game, game.damage.down.tree))
    return any(bound and down and bound[0] == down[0] and bound[1] <= down[1] for down in enough)


def _at_most(game: Game, test: Node, owner: str) -> tuple[list[str], int] | None:
    """If a test says just that some stats of an owner add up to at most a number: those stats, and that number."""
    match test:
        case Call("not", (total,)) | Call("compare", (total, Number(0)), _, ("==",)):
            most = 0
        case Call("compare", (total, Number(number)), _, ("<" | "<=" as sign,)):
            most = number - (sign == "<")
        case _:
            return None
    terms = list(_joined_by("+", game, total))
    stats = [term.name for term in terms if isinstance(term, Name) and term.owner == owner and term.name in game.stats]
    return (sorted(stats), most) if len(stats) == len(terms) else None
