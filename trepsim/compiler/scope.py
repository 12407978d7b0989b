"""A scope is a moment in the fight. The rules in fight/ are written in its words."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from trepsim.compiler.evaluate import Evaluation, first_plain_dice
from trepsim.compiler.ir.dice import Handful
from trepsim.compiler.ir.value import Operand, Value, any_of, choose
from trepsim.compiler.program import SMALL_DIE
from trepsim.compiler.roster import Fighter, Who
from trepsim.compiler.stage import Stage
from trepsim.compiler.view import Blow, View
from trepsim.formulas.dependencies import in_order
from trepsim.formulas.dice import Pool
from trepsim.formulas.parse import Formula

DAMAGE_DICE = "attack.damage_dice"  # its value is among the names that an attack knows, beside its rolls


@dataclass(frozen=True, eq=False)
class Alternative:
    """One weapon's damage, among those of all the weapons that may be in use."""

    mask: Value  # the fights in which it is the one
    scope: Scope
    formula: Formula


@dataclass(eq=False)
class Scope(View):
    is_free: Value  # the fights in which this is part of a free action

    @classmethod
    def opening(cls, stage: Stage) -> Scope:
        """In every fight, and as nobody."""
        zero = stage.graph.value(0)
        nobody = Who({}, zero)
        return cls(
            stage=stage,
            graph=stage.graph,
            game=stage.game,
            mask=stage.graph.value(1),
            me=nobody,
            target=nobody,
            ally=None,
            names={"action": zero},
            handfuls={},
            blow=Blow(zero),
            is_reaction=False,
            serial=zero,
            pinned=None,
            via="",
            is_free=zero,
        )

    def __call__(self, formula: Formula) -> Value:
        return self._evaluation(formula).value(formula.tree, self)

    def _evaluation(self, formula: Formula) -> Evaluation:
        return Evaluation(formula, formula.key, self.via + formula.key, self.occasion)

    def damage(self, formula: Formula) -> Value:
        """A formula that adds to an attack's damage."""
        return replace(self._evaluation(formula), times=self.names.get(DAMAGE_DICE)).value(formula.tree, self)

    def damage_by_one_of(self, alternatives: Sequence[Alternative], dice: str) -> Value:
        """Whichever formula's mask is on. Only one is ever wanted, so they all go by one name for their dice."""
        evaluations = {}
        for each in alternatives:
            times = each.scope.names.get(DAMAGE_DICE)
            evaluations[each] = Evaluation(each.formula, each.formula.key, dice, self.occasion, times=times)
        if not self.stage.watch.stops:
            evaluations |= self._with_first_dice_rolled(evaluations)
        return choose((each.mask, evaluations[each].value(each.formula.tree, each.scope)) for each in alternatives)

    def _with_first_dice_rolled(self, evaluations: Mapping[Alternative, Evaluation]) -> dict[Alternative, Evaluation]:
        """Hashing is much of a fight's work. So those whose first dice are plain, and differ, roll them in one go."""
        firsts = {each: first_plain_dice(each.formula) for each in evaluations}
        plain = {each: dice for each, dice in firsts.items() if dice}
        if len(plain) < 2:
            return {}
        handfuls = {each: evaluations[each].handful(dice, each.scope) for each, dice in plain.items()}
        small = {each: handful for each, handful in handfuls.items() if handful.faces.high <= SMALL_DIE}
        if len({(handful.count, handful.faces) for handful in small.values()}) < 2:
            return {}
        wanted = self.when(any_of(each.scope.mask for each in small))
        count = wanted.mask * choose((each.mask, handful.count) for each, handful in small.items())
        faces = choose((each.mask, handful.faces) for each, handful in small.items())
        whichever = replace(next(iter(small.values())), count=count, faces=faces)
        total = wanted.roll(whichever, self.graph.value(0))
        return {each: replace(evaluations[each], rolled={plain[each]: total}) for each in small}

    def among(self, fighters: Collection[Fighter]) -> Scope:
        """In the fights where this is one of some fighters, so that nobody else's numbers need be looked up."""
        who = self.me.those(lambda fighter: fighter in fighters)
        if len(who.masks) == 1:  # then the scope's mask says all that there is to say
            return self.when(who.mask).of(Who(dict.fromkeys(who.masks, self.graph.value(1)), who.key))
        if len(who.masks) == len(self.me.masks):
            return self
        return self.of(who).when(who.mask)

    def having(self, condition: str) -> Scope:
        """In the fights where this fighter has a condition."""
        own = self.among([fighter for fighter in self.me.masks if condition in self.stage.needs(fighter).settable])
        return own.when(own.me[condition])

    def each(self, is_one: Callable[[Fighter], Operand]) -> Iterator[Scope]:
        """As each of some fighters, in listed order."""
        scopes = (self.of(fighter).when(is_one(fighter)) for fighter in self.stage.fighters)
        return (own for own in scopes if own.mask.high)

    def still_fighting(self) -> Scope:
        """In the fights where this fighter and a foe both stand."""
        return self.when(self.stage.fighting()).when(self.me["is.standing"])

    def is_stunned(self) -> Value:
        """Whether this fighter has a condition that keeps it from acting."""
        stunned = self.graph.value(0)
        for name, condition in self.game.conditions.items():
            if not condition.acts:
                stunned |= self.me[name]
        return stunned

    def able_to_act(self) -> Scope:
        return self.still_fighting().when(~self.is_stunned())

    def rolling(self, rolls: Mapping[str, Formula]) -> Scope:
        """With some rolls made, each after those that it needs."""
        if not rolls:
            return self
        scope = self
        for name, formula in in_order(rolls, self.stage.written_out).items():
            if name in self.stage.read_several_ways:
                handful, total = scope._evaluation(formula).lay_out(scope)
                scope = scope.but(handfuls={**scope.handfuls, name: [(scope.graph.value(1), handful)]})
            else:
                total = scope(formula)
            scope = scope.knowing({name: total})
            scope.tell("roll", {"value": total}, name=name, formula=formula)
        return scope

    def knowing_common_rolls(self, cases: Sequence[tuple[Value, Scope]]) -> Scope:
        """With the rolls that all of some scopes have made, each in the fights of its mask."""
        _, first = cases[0]
        names = [name for name in first.names if all(name in scope.names for _, scope in cases)]
        values = {name: choose((mask, scope.names[name]) for mask, scope in cases) for name in names}
        handfuls = {
            name: [(mask & is_it, handful) for mask, scope in cases for is_it, handful in scope.handfuls[name]]
            for name in names
            if name in first.handfuls
        }
        return self.knowing(values).but(handfuls=handfuls)

    def arising(self, key: str) -> Scope:
        """For what a rule sets off, whoever that involves. Its dice differ each time that the rule runs."""
        return self.but(pinned=self.occasion, via=f"{self.via}{key}/")

    def lot(self, key: str, among: Value, number: Operand = 0) -> Value:
        """One of the engine's own dice: the `number`th lot that this fighter draws from 1 to `among`."""
        value = self.graph.value
        occasion = self.me.key, value(number), self.serial
        return self.roll(Handful(f"{key}/lot", occasion, Pool(), value(1), among), value(0))

    def count(self, total: str, gain: Value) -> None:
        """Add to one of this fighter's totals, if anything asks for it."""
        own = self.among(self.me.keeping(total).masks)
        if own.me.masks and gain.high:
            own.me.write(total, own.held(own.me[total] + own.mask * gain, "measures"))
