"""What an answer must say about rules that are sound, but may not be all that their reader takes them for."""

from collections.abc import Iterable

from trepsim.formulas.dependencies import nodes_of
from trepsim.formulas.tree import Call, Dice, Name, comparisons, walk
from trepsim.rules.as_written import can_be_multiplied, multiplies_dice
from trepsim.rules.names import vital_stats
from trepsim.rules.schema import Effect, Game, effects

MOST_TOLD = 8  # fighters, each in a sentence of its own
REGULAR = ("round", "turn", "end")  # the moments at which a fighter regenerates
DEAD_AT_ONCE = "with no damage.dead, whoever goes down is dead at once"


def cautions(game: Game) -> list[str]:
    return [
        *left_out_of(game, game.matchup.kinds),
        *_order_without_spread(game),
        *_unpaid_parts(game),
        *_nothing_to_multiply(game),
        *_no_fallen(game),
        *_never_rising(game),
    ]


def left_out_of(game: Game, names: Iterable[str]) -> list[str]:
    """What some fighters lack. Any name that is no fighter's is passed over."""
    lacking = {name: game.fighters[name].left_out.rstrip(".") for name in names if name in game.fighters}
    told = [f"Left out of {name}, and so of this answer: {what}." for name, what in lacking.items() if what]
    if len(told) > MOST_TOLD:
        return [f"{len(told)} of these fighters lack some of their abilities, which their column 'left out' names."]
    return told


def _order_without_spread(game: Game) -> list[str]:
    """`order` reads as if it emptied one stat first. It can't be refused, since released files rely on the default."""
    if "spread" in game.damage.model_fields_set:
        return []
    for kind in game.matchup.kinds:
        fighter = game.fighters[kind]
        order = fighter.order or game.damage.order or ()
        if len(order) > 1 and not fighter.spread:
            key = f"fighters.{kind}.order" if fighter.order else "damage.order"
            return [
                f"{key} only breaks ties here, since each point of damage goes to whichever stat is highest. "
                f'To empty {order[0]} first, write damage.spread = "ordered". To keep this rule, write "highest".'
            ]
    return []


def _unpaid_parts(game: Game) -> list[str]:
    """A part's cost can't be refused, since another fighter or a variant may carry the same weapon by itself."""
    carried = game.carried_by(game.matchup.kinds)
    routines = {part: name for name in carried for part in game.weapons[name].routine if part not in carried}
    return [
        f"Nobody pays for {part}, since a part of a routine costs nothing. Put its cost on {routine}."
        for part, routine in routines.items()
        if game.weapons[part].cost
    ]


def _nothing_to_multiply(game: Game) -> list[str]:
    rolling = [weapon for weapon in game.weapons.values() if multiplies_dice(game, weapon)]
    if not rolling:
        return []
    damages = [weapon.damage for weapon in rolling] + [effect.damage for _, effect in effects(game)]
    nodes = (node for damage in damages for formula in damage.values() for node in walk(formula.tree))
    if any(isinstance(node, Dice) and can_be_multiplied(node) for node in nodes):
        return []
    return ["attack.damage_dice changes nothing here. It multiplies only plain dice, such as 2d8, in a `damage`."]


def _no_fallen(game: Game) -> list[str]:
    if game.damage.leaves_fallen:
        return []
    reaching = [name for name, weapon in game.weapons.items() if weapon.fallen]
    fix = "Write damage.dead = 0 to leave them fallen, or give it a formula for when they die"
    return [f"weapons.{name}.fallen changes nothing here: {DEAD_AT_ONCE}. {fix}." for name in reaching]


def _never_rising(game: Game) -> list[str]:
    """Regeneration reads as if it raised its owner from 0. It can't be refused, since many games don't mean that."""
    if game.damage.leaves_fallen:
        return []
    held = {f"traits.{trait}.effects" for kind in game.matchup.kinds for trait in game.fighters[kind].traits}
    for key, effect in effects(game):
        if effect.on not in REGULAR or (key.startswith("traits.") and key.rpartition(".")[0] not in held):
            continue
        for stat in effect.set:
            if stat in vital_stats(game) and _would_raise_from_zero(game, effect, stat):
                dead = f'"not {key.split(".")[1]}"' if key.startswith("traits.") else "0"
                return [
                    f"{key} never raises anyone from 0 {stat}: {DEAD_AT_ONCE}. To let the fallen rise while an ally "
                    f"stands, say who dies, as in damage.dead = {dead}. To keep this rule, write damage.dead = 1."
                ]
    return []


def _would_raise_from_zero(game: Game, effect: Effect, stat: str) -> bool:
    """Whether an effect adds to a stat or waits for it to be 0, and has no test such as `HP > 0` or `not down`."""
    nodes = [node for formula in (effect.when, effect.set[stat]) for node in nodes_of(formula, game.define)]
    names = {node.written for node in nodes if isinstance(node, Name)}
    signs = {sign for name, sign, _ in comparisons(nodes) if name.written == stat}
    if "down" in names or signs & {">", ">=", "!="}:
        return False
    terms = [term for node in nodes if isinstance(node, Call) and node.function == "+" for term in node.arguments]
    return bool(signs & {"==", "<="}) or any(isinstance(term, Name) and term.written == stat for term in terms)
