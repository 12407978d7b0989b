"""The moments at which an effect can run, and what it sees and may change at each."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Moment:
    others: tuple[str, ...] = ()  # what formulas and keys call the other parties
    sees: tuple[str, ...] = ()  # of the attack: its `once` rolls, its other `rolls`, `hit` and `taken`
    changes: tuple[str, ...] = ()  # of the attack: `hit`, `taken` and `damage`
    of_weapons: bool = False  # whether a weapon's own effects can run then


MOMENTS = {
    "start": Moment(),
    "round": Moment(),
    "turn": Moment(),
    "end": Moment(),
    "after_foe": Moment(),
    "fall": Moment(),
    "use": Moment(sees=("once",), of_weapons=True),
    "attack": Moment(("target",), ("once", "rolls", "hit"), ("hit", "damage"), of_weapons=True),
    "attacked": Moment(("attacker",), ("once", "rolls", "hit", "taken"), ("hit", "taken")),
    "ally_attacked": Moment(("attacker", "target"), ("once", "rolls", "hit", "taken"), ("hit", "taken")),
    "wounded": Moment(("attacker",), ("taken",)),
    "hit": Moment(("target",), ("once", "rolls", "taken"), of_weapons=True),
    "miss": Moment(("target",), ("once", "rolls", "taken"), of_weapons=True),
}
BY_GIVER = {"giver_turn": "turn", "giver_end": "end"}  # ways to fade, each with the moment of the giver's that it is


def moments_that(attribute: str, what: str) -> str:
    """For messages, such as "attack and attacked"."""
    *others, last = (name for name, moment in MOMENTS.items() if what in getattr(moment, attribute))
    return f"{', '.join(others)} and {last}" if others else last
