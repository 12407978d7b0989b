"""What an answer must say about rules that are sound, but may not be all that their reader takes them for."""

from collections.abc import Iterable

from trepsim.rules.schema import Game

MOST_TOLD = 8  # fighters, each in a sentence of its own


def cautions(game: Game) -> list[str]:
    return [*left_out_of(game, game.matchup.kinds), *_order_without_spread(game)]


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
