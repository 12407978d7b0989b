"""The order of turns."""

from collections.abc import Hashable, Mapping
from itertools import permutations

from trepsim.compiler.ir.value import Operand, Value, count_if, select
from trepsim.compiler.program import Op
from trepsim.compiler.roster import Fighter
from trepsim.compiler.scope import Scope

Places = dict[Fighter, Value]  # from 1, or 0 for those who have none


def set_order(scope: Scope) -> None:
    """Give a place to all who aren't dead."""
    fighters = scope.stage.fighters
    if scope.game.turn.together:
        places = _places_in_groups(scope)
    else:
        places = _rank(scope, {fighter: fighter.present for fighter in fighters})
    for fighter in fighters:
        fighter.state["turn.place"].write(places.get(fighter, 0), scope.mask)


def _rank(scope: Scope, takes_part: Mapping[Fighter, Value]) -> Places:
    """Each in turn finds its place among those listed before it, and draws lots among those that it ties with."""
    most = scope.stage.turns
    places: Places = {}
    scores: dict[Fighter, Value] = {}
    for own in scope.each(takes_part.__getitem__):
        (fighter,) = own.me.masks
        score = own(scope.game.turn.initiative)
        rivals = [rival for rival in places if rival.can_meet(fighter)]
        ahead = scope.graph.value(0)
        not_behind = scope.graph.value(0)
        for rival in rivals:
            ahead = count_if(Op.COUNT_IF_ABOVE, ahead, takes_part[rival], scores[rival], score, most - 1)
            not_behind = count_if(Op.COUNT_IF_AT_LEAST, not_behind, takes_part[rival], scores[rival], score, most - 1)
        tied = (not_behind - ahead).max(0)
        lot = own.lot("turn.initiative", tied + 1) if tied.high else 1
        place = (ahead + lot).within(1, most)
        for rival in rivals:  # those from that place on are pushed back
            theirs = places[rival]
            places[rival] = count_if(Op.COUNT_IF_AT_LEAST, theirs, takes_part[fighter], theirs, place, most)
        scores[fighter] = score
        places[fighter] = select(takes_part[fighter], place, 0)
        own.tell("initiative", {"score": score, "leads_others": _has_company(own, fighter)})
    return places


def _places_in_groups(scope: Scope) -> Places:
    """Each group is ranked by its first member who isn't dead, and then goes in listed order."""
    most = scope.stage.turns
    zero = scope.graph.value(0)
    groups = {fighter: _group_of(fighter, scope) for fighter in scope.stage.fighters}
    sizes = dict.fromkeys(groups.values(), zero)
    earlier = {}  # how many of each fighter's group come before it
    for fighter, group in groups.items():
        earlier[fighter] = sizes[group]
        sizes[group] = (sizes[group] + fighter.present).within(0, most)

    ranks = dict.fromkeys(sizes, zero)
    for leader, rank in _rank(scope, {f: f.present & ~earlier[f] for f in groups}).items():
        ranks[groups[leader]] = ranks[groups[leader]].max(rank)

    ahead = dict.fromkeys(sizes, zero)  # how many fighters go before each group
    for group, other in permutations(sizes, 2):
        ahead[group] = (ahead[group] + (ranks[other] < ranks[group]) * sizes[other]).within(0, most)
    return {f: f.present * (ahead[group] + earlier[f] + 1).min(most) for f, group in groups.items()}


def _has_company(scope: Scope, leader: Fighter) -> Operand:
    """For a replay: whether others go by this fighter's initiative."""
    if not (scope.game.turn.together and scope.stage.watch.story):
        return 0
    group = [f for f in scope.stage.fighters if _group_of(f, scope) == _group_of(leader, scope)]
    return scope.graph.any_of(fighter.present for fighter in group if fighter is not leader)


def _group_of(fighter: Fighter, scope: Scope) -> Hashable:
    return fighter.role if scope.game.turn.together == "kind" else fighter.side
