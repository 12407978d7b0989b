"""Formulas as steps."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import TYPE_CHECKING

from trepsim import limits
from trepsim.compiler.graph import TooLarge
from trepsim.compiler.program import Op
from trepsim.compiler.value import Value, select
from trepsim.formulas.parse import Formula
from trepsim.formulas.tree import ARITHMETIC, COMPARISONS, DIVIDES_BY_ZERO, Call, Dice, Name, Node, Number

if TYPE_CHECKING:
    from trepsim.compiler.scope import Scope

OUTGROWN = f"this went past the limit of ±{limits.VALUE:,}"
FUNCTIONS: dict[str, Callable[..., Value]] = {
    **ARITHMETIC,
    **COMPARISONS,
    "==": Value.equals,
    "!=": Value.differs,
    "not": operator.invert,
    "min": lambda *values: reduce(Value.min, values),
    "max": lambda *values: reduce(Value.max, values),
    "abs": lambda value: value.max(-value).within(0, limits.VALUE),
    "clamp": lambda value, low, high: value.min(high).max(low),
}
COMPARING = ("compare", "min", "max", "clamp")  # the functions that do no sums of their own


@dataclass(frozen=True)
class Evaluation:
    """One formula being worked out. `path` and `context` say which dice are its own."""

    formula: Formula
    path: str
    context: Sequence[Value]

    def value(self, node: Node, scope: Scope, is_compared: bool = False) -> Value:
        graph = scope.stage.graph
        try:
            value = self.unchecked(node, scope)
            # A sum that is only compared may use the room that narrow columns keep for adding.
            has_room = is_compared and graph.largest < limits.VALUE and max(-value.low, value.high) <= 2 * graph.largest
            return value if has_room else self.held(value, node, scope)
        except TooLarge:
            if graph.largest < limits.VALUE:
                raise
            raise self.formula.error(OUTGROWN.replace("went", "goes"), node) from None

    def identity(self, node: Dice | Name) -> str:
        return f"{self.path}/{self.formula.places[node]}"

    def held(self, value: Value, node: Node, scope: Scope) -> Value:
        graph = scope.stage.graph
        fits = max(-value.low, value.high) <= graph.largest
        return value if fits else graph.guard(value, scope.mask, self.formula.error(OUTGROWN, node))

    def unchecked(self, node: Node, scope: Scope) -> Value:
        match node:
            case Number(number):
                return scope.stage.graph.value(number)
            case Name():
                return self.name(node, scope)
            case Dice():
                return self.dice(node, scope)
            case Call("if", (condition, yes, no)):
                test = self.value(condition, scope)
                if (truth := test.differs(0).number) is not None:
                    return self.value(yes if truth else no, scope)
                return select(test, self.value(yes, scope.when(test)), self.value(no, scope.when(~test)))
            case Call("and" | "or" as word, (left, right)):
                first = self.value(left, scope).differs(0)
                if first.number == (word == "or"):
                    return first
                second = self.value(right, scope.when(~first if word == "or" else first))
                return first | second if word == "or" else first & second
            case Call("allies" | "foes"):
                return self.side_total(node, scope)
            case Call(function, arguments):
                return self.apply(node, [self.value(part, scope, function in COMPARING) for part in arguments])

    def apply(self, call: Call, values: list[Value]) -> Value:
        if call.function == "compare":
            links = zip(call.signs, values, values[1:], strict=False)
            return reduce(operator.and_, (FUNCTIONS[sign](left, right) for sign, left, right in links))
        if call.function == "lookup":
            index, found, *later = values
            for position, entry in enumerate(later, 1):
                if entry is not values[position] and position <= index.high:
                    found = select(index >= position, entry, found)
            return found
        if call.function in ("//", "%") and values[1].low <= 0 <= values[1].high:
            raise self.formula.error(DIVIDES_BY_ZERO, call)
        return FUNCTIONS[call.function](*values)

    def name(self, node: Name, scope: Scope) -> Value:
        stage, name, owner = scope.stage, node.name, node.owner
        if owner == "taken":
            return scope.names.get(f"taken.{name}", stage.graph.value(0))
        if owner.startswith("target"):
            scope = replace(scope, me=scope.target, target=scope.me)
        if define := stage.game.define.get(name):
            return Evaluation(define, self.identity(node), self.context).value(define.tree, scope)
        if name in scope.names:
            return scope.names[name]
        if name in stage.shared:
            return stage.shared[name].read()
        if name == "round":
            last = stage.game.turn.max_rounds
            return stage.graph.emit(Op.ROUND, [], (1, last), numbers=[last])[0]
        return scope.me[f"start.{name}" if owner.endswith("start") else name]

    def side_total(self, call: Call, scope: Scope) -> Value:
        stage = scope.stage

        def total(side: str) -> Value:
            # The caller's mask is left out, so that all who ask about a side share one sum.
            everyone, value = replace(scope, mask=stage.stands("a") | stage.stands("b")), stage.graph.value(0)
            for fighter in (fighter for fighter in stage.fighters if fighter.side == side):
                share = self.value(call.arguments[0], everyone.of(fighter).when(fighter.standing))
                value = self.held(value + fighter.standing * share, call, everyone)
            return value

        other = {"a": "b", "b": "a"}
        sides = {f: f.side if call.function == "allies" else other[f.side] for f in scope.me.masks}
        totals = {side: total(side) for side in dict.fromkeys(sides.values())}
        return scope.me.pick(lambda fighter: totals[sides[fighter]])

    def dice(self, node: Dice, scope: Scope) -> Value:
        graph, pool = scope.stage.graph, node.pool
        count, faces, mark = (self.value(argument, scope) for argument in node.arguments)
        count = count.max(0) * (faces > 0)

        def limited(value: Value, most: int, problem: str) -> Value:
            return graph.guard(value, scope.mask, self.formula.error(problem, node), (0, most))

        count = limited(count, limits.DICE, f"this rolled more than {limits.DICE:,} dice at once")
        faces = limited(faces.max(1), limits.FACES, f"this rolled a die of more than {limits.FACES:,} faces")
        if pool.explodes:
            limited(count & faces.equals(1), 0, "this rolled a one-sided die that explodes, which never stops")
        if count.number is None and count.high > 1:  # the kernel rolls for as long as any fight has dice left
            count *= scope.mask
        if pool.fudge and pool.success:  # a Fudge die is 1d3 - 2
            mark += 2
        identity, literal = self.identity(node), all(isinstance(size, Number) for size in node.arguments[:2])
        if literal and not pool.keep and not pool.success:
            graph.check_fits(count.high * faces.high)
        total = self.held(scope.roll(identity, self.context, pool, [count, faces, mark], literal), node, scope)
        if pool.fudge and not pool.success:
            kept = count.min(abs(pool.keep)) if pool.keep else count
            total = total - kept - kept
        shown = {"count": count, "faces": faces, "mark": mark, "total": total}
        scope.tell("dice", shown, identity=identity, pool=pool)
        return total
