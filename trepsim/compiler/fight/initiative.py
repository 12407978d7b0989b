"""The order of turns."""

from trepsim.compiler.ir.value import Value, select
from trepsim.compiler.roster import Fighter
from trepsim.compiler.scope import Scope


def set_order(scope: Scope) -> None:
    """Give a place from 1 to all who aren't dead, and 0 to the rest."""
    places = _rank(scope)
    for fighter in scope.stage.fighters:
        fighter.state["turn.place"].write(places.get(fighter, 0), scope.mask)


def _rank(scope: Scope) -> dict[Fighter, Value]:
    """Each in turn finds its place among those listed before it, and draws lots among those that it ties with."""
    most = scope.stage.turns
    places: dict[Fighter, Value] = {}
    scores: dict[Fighter, Value] = {}
    for own in scope.each(lambda fighter: fighter.present):
        (fighter,) = own.me.masks
        score = own(scope.game.turn.initiative)
        rivals = [rival for rival in places if rival.can_meet(fighter)]
        ahead = scope.graph.value(0)
        tied = scope.graph.value(0)
        for rival in rivals:
            ahead = (ahead + (rival.present & (scores[rival] > score))).within(0, most - 1)
            tied = (tied + (rival.present & scores[rival].equals(score))).within(0, most - 1)
        lot = own.lot("turn.initiative", tied + 1) if tied.high else 1
        place = (ahead + lot).within(1, most)
        for rival in rivals:
            is_pushed_back = fighter.present & (places[rival] >= place)
            places[rival] = (places[rival] + is_pushed_back).within(0, most)
        scores[fighter] = score
        places[fighter] = select(fighter.present, place, 0)
        own.tell("initiative", {"score": score})
    return places
