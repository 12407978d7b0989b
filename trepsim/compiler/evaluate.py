"""Formulas as steps."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any

from trepsim import limits
from trepsim.compiler.ir.dice import Handful
from trepsim.compiler.ir.graph import TooLarge, Variable
from trepsim.compiler.ir.value import Value, choose, select
from trepsim.compiler.program import Op
from trepsim.compiler.roster import Fighter
from trepsim.compiler.view import OUTGROWN, View
from trepsim.formulas.dice import FUDGE, Pool
from trepsim.formulas.parse import Formula
from trepsim.formulas.tree import (
    ARITHMETIC,
    COMPARISONS,
    DIVIDES_BY_ZERO,
    READINGS,
    Call,
    Dice,
    Name,
    Node,
    Number,
    walk,
)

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


def first_plain_dice(formula: Formula, node: Node | None = None) -> Dice | None:
    """Its first dice, if they are plain and only added or multiplied."""
    match node := node or formula.tree:
        case Dice((count, faces, _), _, pool) if pool == Pool() and formula.places[node] == "d#1":
            return None if any(isinstance(part, Dice) for size in (count, faces) for part in walk(size)) else node
        case Call("+" | "-" | "*", parts):
            return next(filter(None, (first_plain_dice(formula, part) for part in parts)), None)
    return None


@dataclass(frozen=True)
class Evaluation:
    """One formula being worked out. `path` and `occasion` say which dice are its own."""

    formula: Formula
    key: str  # of the rule that it serves, even inside a define
    path: str
    occasion: Sequence[Value]
    rolled: Mapping[Node, Value] = field(default_factory=dict)  # dice that have been rolled already

    def value(self, node: Node, view: View) -> Value:
        graph = view.graph
        try:
            return self.held(self.unchecked(node, view), node, view)
        except TooLarge:
            if graph.largest < limits.VALUE:
                raise
            raise self.formula.error(OUTGROWN.replace("went", "goes"), node) from None

    def identity(self, node: Dice | Name) -> str:
        return f"{self.path}/{self.formula.places[node]}"

    def held(self, value: Value, node: Node, view: View) -> Value:
        graph = view.graph
        fits = max(-value.low, value.high) <= graph.largest
        return value if fits else graph.guard(value, view.mask, self.formula.error(OUTGROWN, node))

    def unchecked(self, node: Node, view: View) -> Value:
        match node:
            case Number(number):
                return view.graph.value(number)
            case Name():
                return self.name(node, view)
            case Dice() if self.rolled and node in self.rolled:
                return self.rolled[node]
            case Dice():
                return self.total(self.handful(node, view), node.arguments[2], node, view)
            case Call(function, (Name(_, roll), *_)) if function in READINGS:
                return self.read_again(roll, node, view)
            case Call("if", (condition, yes, no)):
                test = self.value(condition, view)
                if (truth := test.differs(0).number) is not None:
                    return self.value(yes if truth else no, view)
                return select(test, self.value(yes, view.when(test)), self.value(no, view.when(~test)))
            case Call("and" | "or" as word, (left, right)):
                first = self.value(left, view).differs(0)
                if first.number == (word == "or"):
                    return first
                second = self.value(right, view.when(~first if word == "or" else first))
                return first | second if word == "or" else first & second
            case Call("option"):
                return self.option(view)
            case Call("allies" | "foes"):
                return self.side_total(node, view)
            case Call("sum", (Name(_, whom), each)):
                return self.sum_over(whom, each, view)
            case Call(function, arguments):
                return self.apply(node, [self.value(part, view) for part in arguments])

    def option(self, view: View) -> Value:
        """All fights in a column have the same one, so the others are skipped."""
        graph, options = view.graph, view.options(self.formula)
        found, ends = Variable(graph, 0, (0, 0)), list[int]()
        for is_it, formula in options:
            with graph.provided(is_it):
                found.write(value := replace(self, formula=formula).value(formula.tree, view))
                ends += value.low, value.high
        found.span = min(ends), max(ends)
        return found.read()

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

    def name(self, node: Name, view: View) -> Value:
        stage, graph, name, owner = view.stage, view.graph, node.name, node.owner
        if owner == "taken":
            return self.taken(node, view)
        if owner.startswith("total"):
            return view.me.pick(lambda fighter: fighter[key] if (key := f"{owner}.{name}") in fighter.state else 0)
        if owner.startswith("target") or (owner.startswith("attacker") and view.is_reaction):
            view = view.but(me=view.target, target=view.me)
        if define := view.game.define.get(name):
            return Evaluation(define, self.key, self.identity(node), self.occasion).value(define.tree, view)
        if name in view.names:
            return view.names[name]
        if name in stage.shared:
            return stage.shared[name].read()
        if owner.endswith("start"):
            return view.me[f"start.{name}"]
        if name in view.game.fields:
            return self.with_conditions(node, view)
        if name == "hit" and not any(name in fighter.state for fighter in view.me.masks):
            return view.blow.hit
        if name == "round":
            last = view.game.turn.last_round
            return graph.emit(Op.ROUND, [], (1, last), numbers=[last])[0]
        if name in ("down", "dead") and name not in stage.declared:
            return view.me.pick(lambda fighter: ~fighter.standing if name == "down" else fighter.dead)
        return view.me[name]

    def taken(self, node: Name, view: View) -> Value:
        total = view.graph.value(0)
        for kind, damage in view.blow.taken.items():
            if node.name == kind or node.name not in view.game.damage.types:
                total = self.held(total + damage, node, view)
        return total

    def with_conditions(self, node: Name, view: View) -> Value:
        """With what the fighter's conditions add."""
        value = view.me[node.name]
        for name, condition in view.game.conditions.items():
            if (more := condition.adds.get(node.name)) and (has := view.me[name].differs(0)).high:
                own = Evaluation(more, self.key, f"{self.identity(node)}/{name}", self.occasion)
                value = self.held(value + has * own.value(more.tree, view.when(has)), node, view)
        return value

    def sum_over(self, whom: str, each: Node, view: View) -> Value:
        """For a measure: over all of one kind or side who have entered."""

        def is_one(fighter: Fighter) -> bool:
            return whom == (fighter.kind if whom in view.game.fighters else fighter.side)

        total = view.graph.value(0)
        for fighter in filter(is_one, view.stage.fighters):
            entered = view.stage.shared["encounter"].read() >= fighter.encounter
            entered &= fighter["is.listed"]
            total = self.held(total + entered * self.value(each, view.of(fighter).when(entered)), each, view)
        return total

    def side_total(self, call: Call, view: View) -> Value:
        stage = view.stage

        def total(side: str) -> Value:
            # The caller's mask is left out, so that all who ask about a side share one sum.
            everyone, value = view.but(mask=stage.stands("a") | stage.stands("b")), stage.graph.value(0)
            for fighter in (fighter for fighter in stage.fighters if fighter.side == side):
                share = self.value(call.arguments[0], everyone.of(fighter).when(fighter.standing))
                value = self.held(value + fighter.standing * share, call, everyone)
            return value

        other = {"a": "b", "b": "a"}
        sides = {f: f.side if call.function == "allies" else other[f.side] for f in view.me.masks}
        totals = {side: total(side) for side in dict.fromkeys(sides.values())}
        return view.me.pick(lambda fighter: totals[sides[fighter]])

    def handful(self, node: Dice, view: View) -> Handful:
        graph, pool = view.graph, node.pool
        count, faces = (self.value(argument, view) for argument in node.arguments[:2])
        count, faces = count.max(0) * (faces > 0), faces.max(1)
        for value, most, problem in pool.faults(count, faces):
            held = graph.guard(value, view.mask, self.formula.error(f"this rolled {problem}", node), (0, most))
            count, faces = held if value is count else count, held if value is faces else faces
        if count.number is None and count.high > 1:  # the kernel rolls for as long as any fight has dice left
            count *= view.mask
        return Handful(self.identity(node), self.occasion, pool, count, faces)

    def total(self, handful: Handful, mark_node: Node, node: Node, view: View) -> Value:
        pool, mark = handful.pool, self.value(mark_node, view)
        mark += FUDGE * (pool.fudge and pool.reading == "count")
        total = self.held(view.roll(handful, mark), node, view)
        if pool.fudge:
            summed = pool.summed(handful.count, Value.min, Value.max)
            total = total - summed - summed
        shown = {"count": handful.count, "faces": handful.faces, "mark": mark, "total": total}
        view.tell("dice", shown, key=self.key, pool=pool, written_in=self.formula.key)
        return total

    def lay_out(self, view: View) -> tuple[Handful, Value]:
        """For a roll that is read several ways: its dice, and their total."""
        node: Any = self.formula.tree
        handful, graph = self.handful(node, view), view.graph
        if view.stage.watch.outside_dice:
            lying = view.ask("lying", handful, graph.value(0), (0, graph.largest + 1))
            handful = replace(handful, lying=self.held(lying, node, view))
        return handful, self.held(self.total(handful, node.arguments[2], node, view), node, view)

    def read_again(self, roll: str, call: Any, view: View) -> Value:
        cases, mark = view.handfuls.get(roll), call.arguments[1] if call.signs else Number(0, 0)
        if cases is None:  # one of [rolls], which were made in the first round
            identity, pool, terms = view.stage.handfuls[roll]
            count, faces, lying = (term.read() for term in terms)
            is_asked = view.stage.watch.outside_dice
            cases = [
                (view.graph.value(1), Handful(identity, (), pool, count, faces, lying=lying if is_asked else None))
            ]
        readings = ((mask, replace(dice, pool=dice.pool.read_as(call.function, *call.signs))) for mask, dice in cases)
        return choose((mask, self.total(dice, mark, call, view.when(mask))) for mask, dice in readings)
