"""Whom an action attacks: its candidates, scored once and then taken best first."""

from collections.abc import Mapping

from trepsim.compiler.fight.choices import rank_targets
from trepsim.compiler.fight.weapons import Candidates, Use
from trepsim.compiler.ir.graph import Variable
from trepsim.compiler.ir.value import Value, any_of, choose, select
from trepsim.compiler.roster import Who
from trepsim.compiler.scope import Scope
from trepsim.formulas.parse import Formula
from trepsim.rules.schema import is_random


class Aim:
    def __init__(self, scope: Scope, uses: list[Use]):
        candidates = {
            fighter: choose((use.mask, use.candidates[fighter]) for use in uses)
            for fighter in scope.stage.fighters
            if any(use.candidates[fighter].high for use in uses)
        }
        self.left = {fighter: Variable(scope.graph, is_one, (0, 1)) for fighter, is_one in candidates.items()}
        tactics = _tactics(scope, uses)
        self.at_random = choose((mask, int(is_random(tactic))) for tactic, mask in tactics.items())
        scored = {tactic: mask for tactic, mask in tactics.items() if not is_random(tactic)}
        self.scores = {
            fighter: choose((mask, scope.when(mask & is_one).at(fighter)(tactic)) for tactic, mask in scored.items())
            for fighter, is_one in candidates.items()
            if scored and len(candidates) > 1
        }

    def leave_to_player(self, scope: Scope, uses: list[Use], count: Value) -> None:
        """In perfect play, the player's ranking replaces the tactic's."""
        if scope.stage.watch.choices and len(self.left) > 1:
            left = {fighter: variable.read() for fighter, variable in self.left.items()}
            self.scores = rank_targets(scope, {use.name: use.mask for use in uses}, left, count)
            self.at_random = scope.graph.value(0)
            for fighter, score in self.scores.items():
                self.left[fighter].write(score > 0)

    def at_next(self, scope: Scope, number: Value) -> Scope:
        """The scope of the attack on the `number`th target, in the fights that have one left."""
        left = {fighter: variable.read() for fighter, variable in self.left.items()}
        scope = scope if number.number == 1 else scope.when(any_of(left.values()))
        target = Who.only(scope.graph, *left) if len(left) == 1 else self._choose(scope, left, number)
        for fighter, is_it in target.masks.items():
            self.left[fighter].write(left[fighter] > is_it)
        return scope.at(target)

    def _choose(self, scope: Scope, left: Candidates, number: Value) -> Who:
        chosen, by_lot, among = scope.graph.value(0), self.at_random, left
        if self.scores:
            best = scope.graph.value(min(score.low for score in self.scores.values()))
            for fighter, score in reversed(self.scores.items()):  # so that ties go to the first listed
                better = left[fighter] & (score >= best)
                chosen, best = select(better, fighter.number, chosen), select(better, score, best)
            if scope.game.turn.ties == "random":
                among = {f: left[f] & (by_lot | score.equals(best)) for f, score in self.scores.items()}
                by_lot = scope.graph.value(1)
        if by_lot.high:
            chosen = select(by_lot, _draw(scope.when(by_lot), among, number), chosen)
        return Who({fighter: chosen.equals(fighter.number) for fighter in left}, chosen)


def _tactics(scope: Scope, uses: list[Use]) -> Mapping[Formula, Value]:
    """Each with the fights that use it: the weapon's own, or else the fighter's, or else the file's."""
    masks: dict[Formula, list[Value]] = {}
    for use in uses:
        users = use.carriers.grouped(lambda f, use=use: use.weapon.target or f.sheet.target or scope.game.turn.target)  # type: ignore[misc]
        for tactic, who in users.items():
            masks.setdefault(tactic, []).append(use.mask if len(users) == 1 else use.mask & who.mask)
    return {tactic: any_of(some) for tactic, some in masks.items()}


def _draw(scope: Scope, among: Candidates, number: Value) -> Value:
    """The number of a candidate drawn by lot: the last one with fewer before it than the lot."""
    drawn = scope.graph.value(0)
    counts = [drawn]
    for is_one in among.values():
        counts.append(scope.held(counts[-1] + is_one, "matchup"))
    lot = scope.lot("turn.target", counts[-1].max(1), number)
    for fighter, before in zip(among, counts, strict=False):
        drawn = select(lot > before, fighter.number, drawn)
    return drawn
