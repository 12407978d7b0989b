"""A scope is a moment in the fight. The rules in fight/ are written in its words."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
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


@dataclass(frozen=True)
class Scope(View):
    is_free: Value  # the fights in which this is part of a free action

    @classmethod
    def opening(cls, stage: Stage) -> Scope:
        zero, one = stage.graph.value(0), stage.graph.value(1)
        nobody = Who({}, zero)
        return cls(stage, one, nobody, nobody, {"action": zero}, {}, Blow(zero), False, zero, None, "", zero)

    def __call__(self, formula: Formula) -> Value:
        return self._evaluation(formula).value(formula.tree, self)

    def _evaluation(self, formula: Formula) -> Evaluation:
        return Evaluation(formula, formula.key, self.via + formula.key, self.occasion)

    def one_of(self, cases: Sequence[tuple[Value, Scope, Formula]], dice: str) -> Value:
        """Whichever formula's mask is on. Only one is ever wanted, so they all go by one name for their dice.

        Hashing is much of a fight's work. If their first dice are plain, those are rolled in one go.
        """
        evaluations = [Evaluation(formula, formula.key, dice, self.occasion) for _, _, formula in cases]
        firsts = {n: node for n, (_, _, formula) in enumerate(cases) if (node := first_plain_dice(formula))}
        if len(firsts) > 1 and not self.stage.watch.stops:
            handfuls = {n: evaluations[n].handful(node, cases[n][1]) for n, node in firsts.items()}
            handfuls = {n: handful for n, handful in handfuls.items() if handful.faces.high <= SMALL_DIE}
            if len({(handful.count, handful.faces) for handful in handfuls.values()}) > 1:
                wanted = self.when(any_of(cases[n][1].mask for n in handfuls))
                count = wanted.mask * choose((cases[n][0], handful.count) for n, handful in handfuls.items())
                faces = choose((cases[n][0], handful.faces) for n, handful in handfuls.items())
                total = wanted.roll(replace(handfuls[min(handfuls)], count=count, faces=faces), self.graph.value(0))
                evaluations = [
                    replace(e, rolled={firsts[n]: total}) if n in handfuls else e for n, e in enumerate(evaluations)
                ]
        return choose(
            (mask, e.value(e.formula.tree, scope)) for e, (mask, scope, _) in zip(evaluations, cases, strict=True)
        )

    def among(self, test: Callable[[Fighter], object]) -> Scope:
        """In the fights where this is one of some fighters, so that nobody else's numbers need be looked up."""
        who = self.me.those(test)
        if len(who.masks) == 1:  # then the scope's mask says all that there is to say
            return self.when(who.mask).of(Who(dict.fromkeys(who.masks, self.graph.value(1)), who.key))
        return self if len(who.masks) == len(self.me.masks) else self.of(who).when(who.mask)

    def having(self, condition: str) -> Scope:
        own = self.among(lambda fighter: condition in self.stage.needs(fighter).settable)
        return own.when(own.me[condition])

    def each(self, is_one: Callable[[Fighter], Operand]) -> Iterator[Scope]:
        """As each of some fighters, in listed order."""
        scopes = (self.of(fighter).when(is_one(fighter)) for fighter in self.stage.fighters)
        return (own for own in scopes if own.mask.high)

    def still_fighting(self) -> Scope:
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
        scope = self
        for name, formula in in_order(rolls, self.stage.written_out).items() if rolls else ():
            if name in self.stage.read_several_ways:
                handful, total = scope._evaluation(formula).lay_out(scope)
                scope = scope.but(handfuls={**scope.handfuls, name: [(scope.graph.value(1), handful)]})
            else:
                total = scope(formula)
            scope = scope.knowing({name: total})
            scope.tell("roll", {"value": scope.names[name]}, name=name, formula=formula)
        return scope

    def knowing_shared(self, cases: Sequence[tuple[Value, Scope]]) -> Scope:
        """With the rolls that all of some scopes have made, each in the fights of its mask."""
        names = [name for name in cases[0][1].names if all(name in scope.names for _, scope in cases)]
        values = {name: choose((mask, scope.names[name]) for mask, scope in cases) for name in names}
        pools = [name for name in names if name in cases[0][1].handfuls]
        handfuls = {name: [(m & n, h) for m, scope in cases for n, h in scope.handfuls[name]] for name in pools}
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
        own = self.among(lambda fighter: total in fighter.state)
        if own.me.masks and gain.high:
            own.me.write(total, own.held(own.me[total] + own.mask * gain, "measures"))
