"""What can ever happen to each kind of fighter in a matchup, so that a game pays only for the rules that it uses."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from trepsim.formulas.dependencies import mentions, summed_over
from trepsim.formulas.parse import Formula
from trepsim.rules.names import TOTALS
from trepsim.rules.schema import Effect, Game, Weapon


class Role(NamedTuple):
    """A kind of fighter on one side. All who have the same role have the same needs."""

    side: str
    kind: str

    def is_among(self, whom: str, game: Game) -> bool:
        """Whether `sum(whom, …)` counts it. A kind of fighter that is called `a` or `b` wins over the side."""
        return whom == (self.kind if whom in game.fighters else self.side)


@dataclass
class Needs:
    weapons: dict[str, None]  # that it may use, the parts of its routines too, as an ordered set
    granted: dict[str, None] = field(default_factory=dict)  # those of them that effects give it free actions with
    effects: list[Effect] = field(default_factory=list)  # that it may run
    settable: set[str] = field(default_factory=set)  # its numbers that some effect may set
    payable: set[str] = field(default_factory=set)  # and those that it may pay from
    totals: list[str] = field(default_factory=list)  # that are kept for it, such as `total.hits`

    def has_effects_at(self, moment: str) -> bool:
        return any(effect.on == moment for effect in self.effects)


def joined(several: Iterable[Needs]) -> Needs:
    """The needs of one who may have any of several roles."""
    together = Needs({})
    for own in several:
        together.weapons |= own.weapons
        together.granted |= own.granted
        together.effects += own.effects
        together.settable |= own.settable
        together.payable |= own.payable
        together.totals += [total for total in own.totals if total not in together.totals]
    return together


def needs_of(game: Game, roles: Iterable[Role], keeps_all_totals: bool) -> dict[Role, Needs]:
    """Effects give conditions and weapons, which have further effects. So follow them until nothing new turns up."""
    needs = {role: Needs(dict.fromkeys(game.with_parts(game.kit(game.fighters[role.kind])))) for role in roles}
    while True:
        found = _size(needs)
        for role in needs:
            _follow_effects(game, role, needs)
        if _size(needs) == found:
            break
    for role, own in needs.items():
        totals = [f"total.{name}" for name in TOTALS] + [f"total.uses.{weapon}" for weapon in own.weapons]
        measured = {name for measure in measures_over(game, role) for name in mentions(measure, game.define)}
        own.totals = [total for total in totals if keeps_all_totals or total in measured]
    return needs


def _size(needs: dict[Role, Needs]) -> int:
    return sum(len(own.weapons) + len(own.settable) for own in needs.values())


def _follow_effects(game: Game, role: Role, needs: dict[Role, Needs]) -> None:
    """Note what a role can do with the conditions and weapons that it is known to have so far."""
    own = needs[role]
    own.effects = []
    for effect in _general_effects(game, role.kind, own):
        _note(effect, own, others=needs.values())
    for name in list(own.weapons):
        weapon = game.weapons[name]
        own.payable |= game.cost_of(weapon).keys()
        reached = [theirs for other, theirs in needs.items() if _can_reach(weapon, role, other)]
        for effect in weapon.all_effects.values():
            _note(effect, own, others=reached)


def _general_effects(game: Game, kind: str, own: Needs) -> list[Effect]:
    """Those of its traits, of the conditions that it can have, and of the file."""
    traits = [game.traits[name] for name in game.fighters[kind].traits]
    conditions = [condition for name, condition in game.conditions.items() if name in own.settable]
    tables = [*(trait.effects for trait in traits), *(condition.effects for condition in conditions), game.effects]
    return [effect for table in tables for effect in table.values()]


def _can_reach(weapon: Weapon, user: Role, other: Role) -> bool:
    if weapon.at == "self":
        return other == user
    is_foe = other.side != user.side
    return is_foe == (weapon.at == "foes")


def _note(effect: Effect, own: Needs, others: Iterable[Needs]) -> None:
    """Note what an effect may change: of its owner's, and of those who may be its other party."""
    own.effects.append(effect)
    own.payable |= effect.cost.keys()
    for key in effect.set:
        whose, _, name = key.rpartition(".")
        if not whose:
            own.settable.add(name)
        elif whose in ("target", "attacker"):
            for other in others:
                other.settable.add(name)
    if effect.use is not None:
        own.weapons[effect.use] = None
        own.granted[effect.use] = None


def measures_over(game: Game, role: Role) -> list[Formula]:
    """The measures that sum over such a fighter."""
    return [measure for measure in game.measures.values() if _sums_over(game, measure, role)]


def _sums_over(game: Game, measure: Formula, role: Role) -> bool:
    return any(role.is_among(whom, game) for whom in summed_over(measure, game.define))
