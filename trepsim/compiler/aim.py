"""Which weapon a fighter uses, and on whom."""

from collections.abc import Mapping
from dataclasses import dataclass

from trepsim.compiler.graph import Variable
from trepsim.compiler.roster import Fighter, Who
from trepsim.compiler.scope import Scope
from trepsim.compiler.value import Value, any_of, choose, select
from trepsim.rules.schema import Weapon, is_random

Candidates = Mapping[Fighter, Value]  # each with the mask of the fights where it is one


@dataclass(frozen=True, eq=False)
class Use:
    """A weapon, who carries it, the fights in which it is the one used, and whom it may be used on."""

    name: str
    weapon: Weapon
    carriers: Who
    mask: Value
    candidates: Candidates

    def own(self, scope: Scope) -> Scope:
        """The scope of the weapon's own formulas, which need look up nobody's numbers but its carriers'."""
        return scope.of(self.carriers).when(self.mask)


def choose_weapon(scope: Scope) -> list[Use]:
    """Each fighter takes its first weapon that has a candidate."""
    weapons, kits = scope.stage.game.weapons, scope.me.grouped(lambda fighter: fighter.sheet.weapon)
    carriers = {name: scope.me.carrying(name) for kit in kits for name in kit}
    candidates = {name: _candidates(scope.of(who).when(who.mask), weapons[name]) for name, who in carriers.items()}
    used = dict.fromkeys(carriers, scope.stage.graph.value(0))
    for kit, who in kits.items():
        undecided = who.mask
        for name in kit:
            # While a fighter acts, it and a foe stand: so a weapon with no condition has a candidate.
            usable = 1 if weapons[name].when.text == "1" else any_of(candidates[name].values())
            used[name] |= undecided & usable
            undecided &= ~used[name]
    uses = [Use(name, weapons[name], carriers[name], used[name], candidates[name]) for name in carriers]
    return [use for use in uses if use.mask.high and any(is_one.high for is_one in use.candidates.values())]


def _candidates(scope: Scope, weapon: Weapon) -> Candidates:
    def candidate(other: Fighter) -> Value:
        in_reach = other.standing & scope.me.pick(lambda fighter: int(fighter.reaches(other, weapon.at)))
        return in_reach & scope.when(in_reach).at(other)(weapon.when) if in_reach.high else in_reach

    return {other: candidate(other) for other in scope.stage.fighters}


class Aim:
    """An action's candidates, scored once and then taken best first."""

    def __init__(self, scope: Scope, uses: list[Use]):
        candidates = {
            fighter: scope.mask & choose((use.mask, use.candidates[fighter]) for use in uses)
            for fighter in scope.stage.fighters
            if any(use.candidates[fighter].high for use in uses)
        }
        self.left = {fighter: Variable(scope.stage.graph, is_one, (0, 1)) for fighter, is_one in candidates.items()}
        tactics = {use: use.weapon.target or scope.stage.game.turn.target for use in uses}
        self.at_random = choose((use.mask, int(is_random(tactic))) for use, tactic in tactics.items())
        scored = {
            tactic: any_of(use.mask for use in uses if tactics[use] is tactic)
            for tactic in tactics.values()
            if not is_random(tactic)
        }
        self.scores = {
            fighter: choose((mask, scope.when(mask & is_one).at(fighter)(tactic)) for tactic, mask in scored.items())
            for fighter, is_one in candidates.items()
            if scored and len(candidates) > 1
        }

    def at_next(self, scope: Scope, number: Value) -> Scope:
        """The scope of the attack on the `number`th target, in the fights that have one left."""
        left = {fighter: variable.read() for fighter, variable in self.left.items()}
        scope = scope if number.number == 1 else scope.when(any_of(left.values()))
        target = Who.only(scope.stage.graph, *left) if len(left) == 1 else self._choose(scope, left, number)
        for fighter, is_it in target.masks.items():
            self.left[fighter].write(left[fighter] & ~is_it)
        return scope.at(target)

    def _choose(self, scope: Scope, left: Candidates, number: Value) -> Who:
        chosen = scope.stage.graph.value(0)
        if self.scores:
            best = scope.stage.graph.value(min(score.low for score in self.scores.values()))
            for fighter, score in reversed(self.scores.items()):  # so that ties go to the first listed
                better = left[fighter] & (score >= best)
                chosen, best = select(better, fighter.number, chosen), select(better, score, best)
        if self.at_random.high:
            chosen = select(self.at_random, _draw(scope.when(self.at_random), left, number), chosen)
        return Who({fighter: chosen.equals(fighter.number) for fighter in left}, chosen)


def _draw(scope: Scope, among: Candidates, number: Value) -> Value:
    """The number of a candidate drawn by lot: the last one with fewer before it than the lot."""
    drawn = scope.stage.graph.value(0)
    counts = [drawn]
    for is_one in among.values():
        counts.append(scope.held(counts[-1] + is_one, "matchup"))
    lot = scope.lot("turn.target", counts[-1].max(1), number)
    for fighter, before in zip(among, counts, strict=False):
        drawn = select(lot > before, fighter.number, drawn)
    return drawn
