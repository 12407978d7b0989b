"""What a formula sees: whose it is, at whom, in which fights, and which dice are its own."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self, TypeVar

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
OUTGROWN = f"this went past the limit of ±{limits.VALUE:,}"


@dataclass
class Blow:
    """An attack so far, which effects can read and change."""

    hit: Value
    taken: dict[str, Value] = field(default_factory=dict)
    added: dict[str, tuple[Value, Value]] = field(default_factory=dict)  # by type: in which fights, and how much


@dataclass(frozen=True)
class View:
    stage: Stage
    mask: Value
    me: Who
    target: Who  # in a reaction, the attacker
    names: Mapping[str, Value]  # rolls, `action` and `amount`
    handfuls: Mapping[str, Sequence[tuple[Value, Handful]]]  # of rolls that are read several ways, by weapon
    blow: Blow
    is_reaction: bool

    # No two dice of a fight have the same round, occasion, `via` and place in the rule file.
    serial: Value  # the action's number; or which free action of the round, from -1 down; or which fall
    pinned: Sequence[Value] | None
    via: str

    @property
    def graph(self) -> Graph:
        return self.stage.graph

    @property
    def game(self) -> Game:
        return self.stage.game

    @property
    def occasion(self) -> Sequence[Value]:
        return self.pinned or (self.me.key, self.target.key, self.serial)

    def but(self, **changes: Any) -> Self:
        copy = object.__new__(type(self))  # as dataclasses.replace does, in a fifth of the time
        copy.__dict__.update(self.__dict__, **changes)
        return copy

    def when(self, condition: Operand) -> Self:
        return self.but(mask=self.mask & condition)

    def of(self, fighter: Fighter | Who) -> Self:
        return self.but(me=self._who(fighter))

    def at(self, target: Fighter | Who) -> Self:
        return self.but(target=self._who(target))

    def knowing(self, names: Mapping[str, Value]) -> Self:
        return self.but(names={**self.names, **names})

    def _who(self, fighter: Fighter | Who) -> Who:
        return fighter if isinstance(fighter, Who) else Who.only(self.graph, fighter)

    def options(self, formula: Formula) -> list[tuple[Value, Formula]]:
        """What a formula may be in a sweep, each with whether it is."""
        return self.picked_by(formula.param, formula.options)

    def picked_by(self, param: str, options: Sequence[T]) -> list[tuple[Value, T]]:
        picked = self.stage.shared[param].read() if param else self.graph.value(0)
        return [(is_it, option) for place, option in enumerate(options) if (is_it := picked.equals(place)).high]

    def held(self, value: Value, key: str) -> Value:
        """A value that builds up, checked against the limit."""
        return self.graph.guard(value, self.mask, RuleError(OUTGROWN, key))

    def roll(self, handful: Handful, mark: Value) -> Value:
        """What some dice come to. They are the same dice however often they are read."""
        if not self.stage.watch.outside_dice:
            return dice.roll(self.graph, handful, mark, self.mask)
        return self.ask("read" if handful.lying else "total", handful, mark, dice.span(handful))

    def ask(self, what: str, handful: Handful, mark: Value, span: Range) -> Value:
        """Have Python supply a `total`; or the number of the way that dice are `lying`, and then `read` them."""
        shown = {"mask": self.mask, "count": handful.count, "faces": handful.faces, "mark": mark}
        shown |= {"lying": handful.lying or self.graph.value(0)}
        facts = {"what": what, "identity": handful.identity, "pool": handful.pool, "least": span[0]}
        return self.graph.stop("ask", shown, span, **facts)

    def tell(self, kind: str, values: Mapping[str, Operand] | None = None, **facts: Any) -> None:
        """If the fight is being watched, say that something happened."""
        if kind in self.stage.watch.story and self.mask.high:
            shown = {"mask": self.mask, "fighter": self.me.number, "target": self.target.number}
            self.graph.stop(kind, {**shown, "action": self.names["action"], **(values or {})}, **facts)

    def tell_change(self, kind: str, values: Mapping[str, Operand] | None = None, **facts: Any) -> None:
        """Likewise, with both parties' numbers after it."""
        if kind in self.stage.watch.story:
            parties = {"fighter": self.me, "target": self.target}
            numbers = {f"{role}.{name}": who[name] for role, who in parties.items() for name in changeable(self.game)}
            self.tell(kind, {**(values or {}), **numbers}, **facts)
