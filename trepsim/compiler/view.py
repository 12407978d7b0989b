"""What a formula sees: whose it is, at whom, in which fights, and which dice are its own."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self, TypeVar

from trepsim import limits
from trepsim.compiler.ir import dice
from trepsim.compiler.ir.dice import Handful
from trepsim.compiler.ir.graph import Graph
from trepsim.compiler.ir.value import Operand, Range, Value
from trepsim.compiler.roster import Fighter, Who
from trepsim.compiler.stage import Stage
from trepsim.errors import RuleError
from trepsim.formulas.parse import Formula
from trepsim.rules.names import changeable
from trepsim.rules.schema import Game

T = TypeVar("T")
PAST_THE_LIMIT = f"this went past the limit of ±{limits.VALUE:,}"


class Dealt(NamedTuple):
    """A blow's damage of one type, before `taken`."""

    where: Value  # the fights whose blow has that type
    amount: Value


@dataclass
class Blow:
    """An attack so far, which effects can read and change."""

    hit: Value
    taken: dict[str, Value] = field(default_factory=dict)  # by type
    added: dict[str, Dealt] = field(default_factory=dict)  # by `attack` effects


@dataclass(eq=False)
class View:
    """It is never changed. `but` and the like make other views."""

    stage: Stage
    graph: Graph  # the stage's, and so is the game
    game: Game
    mask: Value  # the fights in which this counts
    me: Who
    target: Who  # in a reaction, the attacker
    ally: Who | None  # in an `ally_attacked` effect, the one attacked, whom formulas call the target
    names: Mapping[str, Value]  # rolls, `action` and `amount`
    handfuls: Mapping[str, Sequence[tuple[Value, Handful]]]  # of rolls that are read several ways, by weapon
    blow: Blow
    is_reaction: bool

    # No two dice of a fight have the same round, occasion, `via` and place in the rule file.
    serial: Value  # the action's number; or which free action of the round, from -1 down; or which fall
    pinned: Sequence[Value] | None  # the occasion of whatever set this off
    via: str  # the keys of the rules that set this off

    @property
    def occasion(self) -> Sequence[Value]:
        return self.pinned or (self.me.key, self.target.key, self.serial)

    # Other views

    def but(self, **changes: Any) -> Self:
        copy = object.__new__(type(self))  # as dataclasses.replace does, in a tenth of the time
        copy.__dict__ = self.__dict__ | changes
        return copy

    def when(self, condition: Operand) -> Self:
        mask = self.mask & condition
        return self if mask is self.mask else self.but(mask=mask)

    def of(self, fighter: Fighter | Who) -> Self:
        return self.but(me=self._who(fighter))

    def at(self, target: Fighter | Who) -> Self:
        return self.but(target=self._who(target))

    def knowing(self, names: Mapping[str, Value]) -> Self:
        return self.but(names={**self.names, **names})

    def _who(self, fighter: Fighter | Who) -> Who:
        return fighter if isinstance(fighter, Who) else Who.only(self.graph, fighter)

    # Values

    def options(self, formula: Formula) -> list[tuple[Value, Formula]]:
        """What a formula may be in a sweep, each with whether it is."""
        return self.picked_by(formula.param, formula.options)

    def picked_by(self, param: str, options: Sequence[T]) -> list[tuple[Value, T]]:
        """The options that a sweep's param can pick, each with whether it does. With no param, the first."""
        picked = self.stage.state[param].read() if param else self.graph.value(0)
        cases = [(picked.equals(place), option) for place, option in enumerate(options)]
        return [(is_it, option) for is_it, option in cases if is_it.high]

    def held(self, value: Value, key: str) -> Value:
        """A value that builds up, checked against the limit."""
        if -self.graph.largest <= value.low and value.high <= self.graph.largest:
            return value
        return self.graph.guard(value, self.mask, RuleError(PAST_THE_LIMIT, key))

    def roll(self, handful: Handful, mark: Value) -> Value:
        """What some dice come to. They are the same dice however often they are read."""
        if not self.stage.watch.outside_dice:
            return dice.roll(self.graph, handful, mark, self.mask)
        return self.ask("read" if handful.lying else "total", handful, mark, dice.span(handful))

    # Stops

    def ask(self, what: str, handful: Handful, mark: Value, span: Range) -> Value:
        """Have Python supply a `total`; or the number of the way that dice are `lying`, and then `read` them."""
        shown = {
            "mask": self.mask,
            "count": handful.count,
            "faces": handful.faces,
            "mark": mark,
            "lying": handful.lying or self.graph.value(0),
        }
        facts = {"what": what, "identity": handful.identity, "pool": handful.pool, "least": span[0]}
        return self.graph.stop("ask", shown, span, **facts)

    def tell(self, kind: str, values: Mapping[str, Operand] | None = None, **facts: Any) -> None:
        """If the fight is being watched, say that something happened."""
        if kind in self.stage.watch.story and self.mask.high:
            shown = {
                "mask": self.mask,
                "fighter": self.me.number,
                "target": self.target.number,
                "action": self.names["action"],
                **({"ally": self.ally.number} if self.ally else {}),
                **(values or {}),
            }
            self.graph.stop(kind, shown, **facts)

    def tell_change(self, kind: str, values: Mapping[str, Operand] | None = None, **facts: Any) -> None:
        """Say that something happened, and show each party's numbers after it."""
        if kind in self.stage.watch.story:
            parties = {"fighter": self.me, "target": self.target}
            if self.ally:
                parties["ally"] = self.ally
            numbers = {f"{role}.{name}": who[name] for role, who in parties.items() for name in changeable(self.game)}
            self.tell(kind, {**(values or {}), **numbers}, **facts)
