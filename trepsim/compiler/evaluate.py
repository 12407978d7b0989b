"""Formulas as steps."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import cast

from trepsim import limits
from trepsim.compiler.ir.dice import Handful
from trepsim.compiler.ir.graph import TooLarge, Variable
from trepsim.compiler.ir.value import Value, choose, select
from trepsim.compiler.needs import Role
from trepsim.compiler.program import Op
from trepsim.compiler.view import PAST_THE_LIMIT, View
from trepsim.formulas.dependencies import joined_by
from trepsim.formulas.dice import FUDGE, Pool, Reading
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
from trepsim.rules.as_written import can_be_multiplied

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
LAZY = {"and", "or", "if", "option", "allies", "foes", "sum", *READINGS}  # which work out their own arguments


def first_plain_dice(formula: Formula) -> Dice | None:
    """Its first dice, if they are plain and only added or multiplied."""
    for term in joined_by(["+", "-", "*"], formula.tree, {}):  # which are always worked out
        if isinstance(term, Dice) and formula.places[term] == "d#1":
            is_sized_by_dice = any(isinstance(part, Dice) for size in term.arguments for part in walk(size))
            return term if term.pool == Pool() and not is_sized_by_dice else None
    return None


def _look_up(index: Value, entries: Sequence[Value]) -> Value:
    found = entries[0]
    for position in range(1, min(len(entries), index.high + 1)):
        if entries[position] is not entries[position - 1]:
            found = select(index >= position, entries[position], found)
    return found


@dataclass(slots=True)
class Evaluation:
    """One formula being worked out. `path` and `occasion` say which dice are its own."""

    formula: Formula
    key: str  # of the rule that it serves, even inside a define
    path: str
    occasion: Sequence[Value]
    rolled: Mapping[Node, Value] | None = None  # dice that have been rolled already
    times: Value | None = None  # as many dice as are written, in an attack's damage

    def value(self, node: Node, view: View) -> Value:
        try:
            return self.held(self.unchecked(node, view), node, view)
        except TooLarge:
            if view.graph.largest < limits.VALUE:  # wider columns will be tried
                raise
            raise self.formula.error(PAST_THE_LIMIT.replace("went", "goes"), node) from None

    def identity(self, node: Dice | Name) -> str:
        """What tells these dice, or the dice behind this name, from all others on the same occasion."""
        return f"{self.path}/{self.formula.places[node]}"

    def held(self, value: Value, node: Node, view: View) -> Value:
        """The value, with a guard if it might not fit the columns."""
        graph = view.graph
        if -graph.largest <= value.low and value.high <= graph.largest:
            return value
        return graph.guard(value, view.mask, self.formula.error(PAST_THE_LIMIT, node))

    def unchecked(self, node: Node, view: View) -> Value:
        if type(node) is Name:  # these tests are several times as quick as a `match`
            return self.name(node, view)
        if type(node) is Number:
            return view.graph.value(node.value)
        if type(node) is Call:
            return self.call(node, view)
        assert type(node) is Dice
        if self.rolled and node in self.rolled:
            return self.rolled[node]
        return self.total(self.handful(node, view), node.arguments[2], node, view)

    # Calls

    def call(self, node: Call, view: View) -> Value:
        if node.function in LAZY:
            match node:
                case Call("and" | "or" as word, (left, right)):
                    return self.logic(word, left, right, view)
                case Call("if", (condition, yes, no)):
                    return self.either(condition, yes, no, view)
                case Call("option"):
                    return self.option(view)
                case Call("allies" | "foes"):
                    return self.allies_or_foes(node, view)
                case Call("sum", (Name(_, whom), each)):
                    return self.sum_over(whom, each, view)
                case Call(_, (Name(_, roll), *_)):
                    return self.read_again(roll, node, view)
        return self.apply(node, [self.value(part, view) for part in node.arguments])

    def either(self, condition: Node, yes: Node, no: Node, view: View) -> Value:
        test = self.value(condition, view)
        truth = test.as_mask().number
        if truth is not None:
            return self.value(yes if truth else no, view)
        return select(test, self.value(yes, view.when(test)), self.value(no, view.when(~test)))

    def logic(self, word: str, left: Node, right: Node, view: View) -> Value:
        """The right side counts only in the fights where the left doesn't settle it."""
        first = self.value(left, view).as_mask()
        if word == "or":
            return first if first.number == 1 else first | self.value(right, view.when(~first))
        return first if first.number == 0 else first & self.value(right, view.when(first))

    def option(self, view: View) -> Value:
        """The formula that a sweep has picked. All fights in a column have the same one, so the others are skipped."""
        graph = view.graph
        options = view.options(self.formula)
        found = Variable(graph, 0, (0, 0))
        values = []
        for is_it, formula in options:
            with graph.provided(is_it):
                values.append(replace(self, formula=formula).value(formula.tree, view))
                found.write(values[-1])
        found.span = min(value.low for value in values), max(value.high for value in values)
        return found.read()

    def apply(self, call: Call, values: list[Value]) -> Value:
        if len(call.signs) == 1:
            return FUNCTIONS[call.signs[0]](*values)
        if call.function == "compare":
            links = zip(call.signs, values, values[1:], strict=False)
            return reduce(operator.and_, (FUNCTIONS[sign](left, right) for sign, left, right in links))
        if call.function == "lookup":
            return _look_up(values[0], values[1:])
        if call.function in ("//", "%") and values[1].low <= 0 <= values[1].high:
            raise self.formula.error(DIVIDES_BY_ZERO, call)
        return FUNCTIONS[call.function](*values)

    def sum_over(self, whom: str, each: Node, view: View) -> Value:
        """For a measure: over all of one kind or side who have entered."""
        total = view.graph.value(0)
        for fighter in view.stage.fighters:
            kinds = [kind for kind in fighter.sheets if Role(fighter.side, kind).is_among(whom, view.game)]
            if kinds:
                has_entered = (view.stage.encounter() >= fighter.encounter) & fighter["is.listed"]
                counts = has_entered & fighter.is_one_of(kinds)
                share = self.value(each, view.of(fighter).when(counts))
                total = self.held(total + counts * share, each, view)
        return total

    def allies_or_foes(self, call: Call, view: View) -> Value:
        other_side = {"a": "b", "b": "a"}
        sides = {f: f.side if call.function == "allies" else other_side[f.side] for f in view.me.masks}
        totals = {side: self.side_total(side, call, view) for side in dict.fromkeys(sides.values())}
        return view.me.pick(lambda fighter: totals[sides[fighter]])

    def side_total(self, side: str, call: Call, view: View) -> Value:
        stage = view.stage
        # The caller's mask is left out, so that all who ask about a side share one sum.
        everyone = view.but(mask=stage.stands("a") | stage.stands("b"))
        total = stage.graph.value(0)
        for fighter in stage.on_side(side):
            share = self.value(call.arguments[0], everyone.of(fighter).when(fighter.standing))
            total = self.held(total + fighter.standing * share, call, everyone)
        return total

    # Names

    def name(self, node: Name, view: View) -> Value:
        if not node.owner:
            return self.own_name(node, view)
        if node.owner == "taken":
            return self.taken(node, view)
        if node.owner.startswith("total"):
            return view.me.or_0(f"{node.owner}.{node.name}")
        if view.ally and node.owner.startswith("target"):
            return self.own_name(node, view.but(me=view.ally, ally=view.me))
        is_other_partys = node.owner.startswith("target") or (node.owner.startswith("attacker") and view.is_reaction)
        if is_other_partys:
            view = view.but(me=view.target, target=view.me)
        return self.own_name(node, view)

    def own_name(self, node: Name, view: View) -> Value:
        """A name as the view's own fighter knows it."""
        stage = view.stage
        name = node.name
        if name in stage.game.define:
            define = stage.game.define[name]
            return Evaluation(define, self.key, self.identity(node), self.occasion).value(define.tree, view)
        if name in view.names:
            return view.names[name]
        if name in stage.state:
            return stage.state[name].read()
        if node.owner.endswith("start"):
            return view.me[f"start.{name}"]
        if name in stage.game.fields:
            return self.with_conditions(node, view)
        if name == "hit" and not view.me.keeping(name).masks:
            return view.blow.hit
        if name == "round":
            last = stage.game.turn.last_round
            return stage.graph.emit(Op.ROUND, [], (1, last), numbers=[last])[0]
        if name == "down" and name not in stage.declared:
            return view.me.pick(lambda fighter: ~fighter.standing)
        if name == "dead" and name not in stage.declared:
            return view.me.pick(lambda fighter: fighter.dead)
        return view.me[name]

    def taken(self, node: Name, view: View) -> Value:
        is_all = node.name not in view.game.damage.types
        total = view.graph.value(0)
        for kind, damage in view.blow.taken.items():
            if is_all or kind == node.name:
                total = self.held(total + damage, node, view)
        return total

    def with_conditions(self, node: Name, view: View) -> Value:
        """A field, with what the fighter's conditions add."""
        value = view.me[node.name]
        for name, condition in view.game.conditions.items():
            if node.name not in condition.adds:
                continue
            more = condition.adds[node.name]
            has_it = view.me[name].as_mask()
            if has_it.high:
                own = Evaluation(more, self.key, f"{self.identity(node)}/{name}", self.occasion)
                value = self.held(value + has_it * own.value(more.tree, view.when(has_it)), node, view)
        return value

    # Dice

    def handful(self, node: Dice, view: View) -> Handful:
        """A term's dice, not yet rolled."""
        count = self.value(node.arguments[0], view)
        faces = self.value(node.arguments[1], view)
        if self.times and can_be_multiplied(node):
            count = self.held(count * self.times, node, view)
        count = count.max(0) * (faces > 0)
        faces = faces.max(1)
        for limited, most, problem in node.pool.faults(count, faces):
            held = view.graph.guard(limited, view.mask, self.formula.error(f"this rolled {problem}", node), (0, most))
            if limited is count:
                count = held
            if limited is faces:
                faces = held
        if count.number is None and count.high > 1:  # the kernel rolls for as long as any fight has dice left
            count *= view.mask
        return Handful(self.identity(node), self.occasion, node.pool, count, faces)

    def total(self, handful: Handful, mark_node: Node, node: Node, view: View) -> Value:
        """What dice come to. The kernel rolls a Fudge die as a d3, so this allows for the difference."""
        pool = handful.pool
        mark = self.value(mark_node, view)
        if pool.fudge and pool.reading == "count":
            mark += FUDGE
        total = self.held(view.roll(handful, mark), node, view)
        if pool.fudge:
            summed = pool.summed(handful.count, Value.min, Value.max)
            total = total - summed - summed
        shown = {"count": handful.count, "faces": handful.faces, "mark": mark, "total": total}
        view.tell("dice", shown, key=self.key, pool=pool, written_in=self.formula.key)
        return total

    def lay_out(self, view: View) -> tuple[Handful, Value]:
        """For a roll that is read several ways: its dice, and their total."""
        node = self.formula.tree
        assert isinstance(node, Dice)
        graph = view.graph
        handful = self.handful(node, view)
        if view.stage.watch.outside_dice:
            lying = view.ask("lying", handful, graph.value(0), (0, graph.largest + 1))
            handful = replace(handful, lying=self.held(lying, node, view))
        return handful, self.held(self.total(handful, node.arguments[2], node, view), node, view)

    def read_again(self, roll: str, call: Call, view: View) -> Value:
        """Such as `highest(pool)`, of dice that were rolled under a name."""
        mark = call.arguments[1] if call.signs else Number(0, 0)
        cases = view.handfuls[roll] if roll in view.handfuls else [(view.graph.value(1), _opening_roll(roll, view))]

        def reading(dice: Handful, mask: Value) -> Value:
            pool = dice.pool.read_as(cast(Reading, call.function), *call.signs)
            return self.total(replace(dice, pool=pool), mark, call, view.when(mask))

        return choose((mask, reading(dice, mask)) for mask, dice in cases)


def _opening_roll(name: str, view: View) -> Handful:
    """The dice of one of `[rolls]`, which were rolled in the first round."""
    kept = view.stage.opening_rolls[name]
    handful = Handful(kept.identity, (), kept.pool, kept.how_many.read(), kept.faces.read())
    return replace(handful, lying=kept.lying.read()) if view.stage.watch.outside_dice else handful
