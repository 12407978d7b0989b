"""What can ever happen to each kind of fighter in a matchup, so that a game pays only for the rules that it uses."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from trepsim.formulas.dependencies import mentions
from trepsim.formulas.tree import Call, Name, walk
from trepsim.rules.names import TOTALS
from trepsim.rules.schema import Effect, Game

Role = tuple[str, str]  # a side, and a kind of fighter


@dataclass
class Needs:
    weapons: dict[str, None]  # that it may use, as an ordered set
    granted: dict[str, None] = field(default_factory=dict)  # those of them that effects give it free actions with
    effects: list[Effect] = field(default_factory=list)  # that it may run
    settable: set[str] = field(default_factory=set)
    payable: set[str] = field(default_factory=set)
    totals: list[str] = field(default_factory=list)  # that are kept for it, such as `total.hits`


def needs_of(game: Game, roles: Iterable[Role], keeps_all_totals: bool) -> dict[Role, Needs]:
    needs = {(s, kind): Needs(dict.fromkeys(game.kit(game.fighters[kind]))) for s, kind in roles}

    def size() -> int:
        return sum(len(own.weapons) + len(own.settable) for own in needs.values())

    before = -1
    while before < (before := size()):  # effects give conditions and weapons, which have further effects
        for role in needs:
            _follow_effects(game, role, needs)
    for role, own in needs.items():
        totals = [f"total.{name}" for name in (*TOTALS, *(f"uses.{weapon}" for weapon in own.weapons))]
        measured = {name for names in summing_over(game, role) for name in names}
        own.totals = [total for total in totals if keeps_all_totals or total in measured]
    return needs


def _follow_effects(game: Game, role: Role, needs: dict[Role, Needs]) -> None:
    (side, kind), own = role, needs[role]
    holders = [game.traits[name] for name in game.fighters[kind].traits]
    general: list[Effect] = [effect for holder in holders for effect in holder.effects.values()]
    general += [e for name, held in game.conditions.items() if name in own.settable for e in held.effects.values()]
    general += game.effects.values()

    def follow(effects: Iterable[Effect], others: Iterable[Needs]) -> None:
        for effect in effects:
            own.effects.append(effect)
            own.payable |= effect.cost.keys()
            own.settable |= {key for key in effect.set if "." not in key}
            for other in others:
                other.settable |= {k.partition(".")[2] for k in effect.set if k.startswith(("target.", "attacker."))}
            if effect.use is not None:
                own.weapons[effect.use] = own.granted[effect.use] = None

    own.effects = []
    follow(general, list(needs.values()))
    for weapon in [game.weapons[name] for name in own.weapons]:
        own.payable |= game.cost_of(weapon).keys()
        reached = [theirs for (their_side, _), theirs in needs.items() if (their_side != side) == (weapon.at == "foes")]
        follow(weapon.all_effects.values(), [own] if weapon.at == "self" else reached)


def summing_over(game: Game, role: Role) -> Iterator[set[str]]:
    """All that is mentioned by each measure that sums over such a fighter."""
    side, kind = role
    for measure in game.measures.values():
        names = mentions(measure, game.define)
        for formula in (measure, *(game.define[name] for name in names & game.define.keys())):
            for node in walk(formula.tree):
                match node:
                    case Call("sum", (Name(_, whom), _)) if whom == (kind if whom in game.fighters else side):
                        yield names
