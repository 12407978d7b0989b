"""A scope is a moment in the fight: whose it is, at whom, and in which fights."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from trepsim.compiler import dice
from trepsim.compiler.evaluate import OUTGROWN, Evaluation
from trepsim.compiler.roster import Fighter, Who
from trepsim.compiler.stage import Stage
from trepsim.compiler.value import Operand, Value
from trepsim.errors import RuleError
from trepsim.formulas.parse import Formula
from trepsim.formulas.tree import Pool


@dataclass(frozen=True)
class Scope:
    stage: Stage
    mask: Value
    me: Who
    target: Who
    names: Mapping[str, Value] = field(default_factory=dict)  # rolls, `action`, `amount` and `taken.T`

    @classmethod
    def opening(cls, stage: Stage) -> Scope:
        nobody = Who({}, stage.graph.value(0))
        return cls(stage, stage.graph.value(1), nobody, nobody, {"action": stage.graph.value(0)})

    def when(self, condition: Operand) -> Scope:
        return replace(self, mask=self.mask & condition)

    def of(self, fighter: Fighter | Who) -> Scope:
        return replace(self, me=self._who(fighter))

    def at(self, target: Fighter | Who) -> Scope:
        return replace(self, target=self._who(target))

    def knowing(self, names: Mapping[str, Value]) -> Scope:
        return replace(self, names={**self.names, **names})

    def _who(self, fighter: Fighter | Who) -> Who:
        return fighter if isinstance(fighter, Who) else Who.only(self.stage.graph, fighter)

    def __call__(self, formula: Formula, via: str = "") -> Value:
        """Work a formula out. `via` tells its dice apart when one moment may work it out twice."""
        context = self.me.number, self.target.number, self.names["action"]
        return Evaluation(formula, via + formula.key, context).value(formula.tree, self)

    def held(self, value: Value, key: str) -> Value:
        """A value that builds up, checked against the limit."""
        return self.stage.graph.guard(value, self.mask, RuleError(OUTGROWN, key))

    def lot(self, key: str, among: Value, number: Operand = 0) -> Value:
        """One of the engine's own dice: the `number`th lot that this fighter draws from 1 to `among`."""
        value = self.stage.graph.value
        context = self.me.number, value(number), self.names["action"]
        return self.roll(f"{key}/lot", context, Pool(), [value(1), among, value(0)])

    def roll(
        self, identity: str, context: Sequence[Value], pool: Pool, terms: Sequence[Value], literal: bool = False
    ) -> Value:
        count, faces, mark = terms
        if not self.stage.watch.outside_dice:
            return dice.roll(identity, context, self.mask, pool, terms, literal)
        shown = {"mask": self.mask, "count": count, "faces": faces, "mark": mark, "fighter": context[0]}
        span = dice.span(pool, count, faces)
        return self.stage.graph.stop("ask", shown, span, identity=identity, pool=pool, least=span[0])

    def take_a_break(self) -> None:
        """Between actions, few numbers tell a fight's whole state. The exact solver stops to take stock."""
        if self.stage.watch.outside_dice:
            self.stage.graph.stop("break", {"mask": self.mask})

    def tell(self, kind: str, values: Mapping[str, Operand] | None = None, **facts: Any) -> None:
        """If the fight is being followed, say that something happened, and how everyone stands after it."""
        stage = self.stage
        if kind in stage.watch.story and self.mask.high:
            shown = {"mask": self.mask, "fighter": self.me.number, "target": self.target.number}
            names = [*stage.game.stats, *stage.game.fields, "fatigue", "is.standing"]
            state = {f"{f.number}:{name}": f[name] for f in stage.fighters for name in names if name in f.state}
            stage.graph.stop(kind, {**shown, "action": self.names["action"], **(values or {}), **state}, **facts)
