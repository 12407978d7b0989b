"""One program for many matchups of the same rules. It has a slot for each fighter, and inputs say who is in each.

The fights are the same as under each matchup's own program, which would take far longer to compile than to run.
"""

from collections.abc import Mapping, Sequence

from trepsim import limits
from trepsim.compiler.roster import slot_input
from trepsim.engine.cells import Cell
from trepsim.rules.rules import Rules

Lineup = Mapping[str, Sequence[str]]  # for side "a", "b" or both, each fighter's kind in listed order
MOST_FIGHTS = 20_000  # of one lineup. With more, its own program is worth compiling
MOST_KINDS = limits.SIDE  # in one program
SLOTS_AT_A_TIME = 4  # so that a slightly larger side seldom needs a new program


def suits_slots(rules: Rules, fights: int) -> bool:
    has_groups_of_a_kind = rules.turn.together == "kind"
    return fights <= MOST_FIGHTS and not has_groups_of_a_kind and not rules.matchup.then


def cells_with_slots(rules: Rules, kinds: Sequence[str], lineups: Sequence[Lineup]) -> list[Cell]:
    """A cell for each lineup, all of which give the same sides. `kinds` has all that these and later ones may use."""
    cells: dict[int, Cell] = {}
    for shortlist, places in _shortlists(kinds, lineups):
        some = [lineups[place] for place in places]
        cells |= dict(zip(places, _sharing_a_program(rules, shortlist, some), strict=True))
    return [cells[place] for place in range(len(lineups))]


def _shortlists(kinds: Sequence[str], lineups: Sequence[Lineup]) -> list[tuple[list[str], list[int]]]:
    """Lists of kinds that are short enough for a program, each with the places of the lineups that it serves."""
    if len(kinds) <= MOST_KINDS:
        return [(list(kinds), list(range(len(lineups))))]
    waiting = {place: {kind for side in lineup.values() for kind in side} for place, lineup in enumerate(lineups)}
    found = []
    while waiting:
        shortlist: set[str] = set()
        places: list[int] = []
        while waiting:
            nearest = min(waiting, key=lambda place: len(waiting[place] - shortlist))
            if places and len(shortlist | waiting[nearest]) > MOST_KINDS:
                break
            shortlist |= waiting.pop(nearest)
            places.append(nearest)
        found.append((sorted(shortlist), places))
    return found


def _sharing_a_program(rules: Rules, kinds: list[str], lineups: Sequence[Lineup]) -> list[Cell]:
    slots = {side: _slots_for(max(len(lineup[side]) for lineup in lineups)) for side in lineups[0]}
    listing = rules.tweak({f"matchup.{side}": kinds for side in slots})
    inputs = {side: [slot_input(side, place) for place in range(count)] for side, count in slots.items()}
    spans = tuple((name, (0, len(kinds))) for names in inputs.values() for name in names)
    codes = {kind: code for code, kind in enumerate(kinds, 1)}

    def cell_for(lineup: Lineup) -> Cell:
        params = {name: 0 for name, _ in spans}
        for side, fighters in lineup.items():
            params |= {name: codes[kind] for name, kind in zip(inputs[side], fighters, strict=False)}
        return Cell(listing, params, spans)

    return list(map(cell_for, lineups))


def _slots_for(fighters: int) -> int:
    return min(fighters + -fighters % SLOTS_AT_A_TIME, limits.SIDE)
