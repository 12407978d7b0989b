"""What an answer must say about rules that are sound, but may not be all that their reader takes them for."""

from trepsim.rules.in_play import fighting
from trepsim.rules.schema import Game


def cautions(game: Game) -> list[str]:
    return [*_left_out(game), *_order_without_spread(game)]


def _left_out(game: Game) -> list[str]:
    lacking = {kind: game.fighters[kind].left_out.rstrip(".") for kind in fighting(game)}
    return [f"Left out of {kind}, and so of this answer: {what}." for kind, what in lacking.items() if what]


def _order_without_spread(game: Game) -> list[str]:
    """`order` reads as if it emptied one stat first. It can't be refused, since released files rely on the default."""
    if "spread" in game.damage.model_fields_set:
        return []
    for kind in fighting(game):
        fighter = game.fighters[kind]
        order = fighter.order or game.damage.order or ()
        if len(order) > 1 and not fighter.spread:
            key = f"fighters.{kind}.order" if fighter.order else "damage.order"
            return [
                f"{key} only breaks ties here, since each point of damage goes to whichever stat is highest. "
                f'To empty {order[0]} first, write damage.spread = "ordered". To keep this rule, write "highest".'
            ]
    return []
