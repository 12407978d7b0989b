"""What an effect's `set` and `damage` change: a fighter's numbers, the shared ones, or the blow that is under way."""

from collections.abc import Mapping
from typing import NamedTuple

from trepsim.compiler.fight.conditions import note_giver
from trepsim.compiler.fight.credit import note_condition
from trepsim.compiler.ir.value import Value, select
from trepsim.compiler.roster import Fighter, Who
from trepsim.compiler.scope import Scope
from trepsim.compiler.view import Dealt
from trepsim.rules.names import changeable


class PartyKey(NamedTuple):
    """A key of `set` or `hurt`, such as `target.HP`."""

    prefix: str  # empty for the effect's owner
    party: Who
    name: str


def split_key(scope: Scope, key: str) -> PartyKey:
    prefix, _, name = key.partition(".")
    if name and prefix == "target" and scope.ally:
        return PartyKey(prefix, scope.ally, name)
    if name and prefix in ("target", "attacker"):
        return PartyKey(prefix, scope.target, name)
    return PartyKey("", scope.me, key)


def set_number(scope: Scope, key: str, value: Value) -> None:
    """A key that is the blow's, such as `hit`, is no fighter's number, and so changes nothing here."""
    if key in scope.game.shared:
        scope.stage.state[key].write(value, scope.mask)
        return
    _, party, name = split_key(scope, key)

    def can_change(fighter: Fighter) -> bool:
        return name in fighter.state and name in scope.stage.needs(fighter).settable

    if name in scope.game.conditions:
        note_condition(scope, party, name, value)
        note_giver(scope, party, name, value)
    stops_at_0 = name in scope.game.stats or name in scope.game.conditions
    party.those(can_change).write(name, value.max(0) if stops_at_0 else value, scope.mask)


def add_to_blow(scope: Scope, damage: Mapping[str, Value]) -> None:
    zero = scope.graph.value(0)
    for kind, amount in damage.items():
        so_far = scope.blow.added.get(kind, Dealt(zero, zero))
        where = so_far.where | scope.mask
        scope.blow.added[kind] = Dealt(where, scope.held(so_far.amount + scope.mask * amount, "effects"))


def change_blow(scope: Scope, values: Mapping[str, Value]) -> None:
    """Set `hit` and `taken.T`. A reaction can turn a hit into a miss, but not a miss into a hit."""
    blow = scope.blow
    if "hit" in values and "hit" not in (*changeable(scope.game), *scope.game.shared):
        hit = values["hit"].as_mask()
        blow.hit = select(scope.mask, blow.hit & hit if scope.is_reaction else hit, blow.hit)
        blow.taken = {kind: blow.hit * taken for kind, taken in blow.taken.items()}
    for key, value in values.items():
        if key.startswith("taken."):
            kind = key.removeprefix("taken.")
            blow.taken[kind] = select(scope.mask & blow.hit, value.max(0), blow.taken.get(kind, 0))
