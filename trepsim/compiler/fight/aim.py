"""Whom an action attacks: its candidates, scored once and then taken best first."""

from collections.abc import Mapping

from trepsim.compiler.fight.choices import rank_targets
from trepsim.compiler.fight.weapons import Use
from trepsim.compiler.ir.graph import Variable
from trepsim.compiler.ir.value import Value, any_of, choose, select
from trepsim.compiler.roster import Fighter, Who
from trepsim.compiler.scope import Scope
from trepsim.formulas.parse import Formula
from trepsim.rules.schema import is_random

Candidates = Mapping[Fighter, Value]  # each with the mask of the fights where it is one


class Aim:
    def __init__(self, scope: Scope, uses: list[Use]):
        reached = [fighter for fighter in scope.stage.fighters if any(fighter in use.reaches for use in uses)]
        candidates = {fighter: _is_candidate(fighter, uses) for fighter in reached}
        self.left = {fighter: Variable(scope.graph, is_one, (0, 1)) for fighter, is_one in candidates.items()}
        tactics = _tactics(scope, uses)
        masks = {tactic: any_of(users.values()) for tactic, users in tactics.items()}
        self.at_random = choose((mask, int(is_random(tactic))) for tactic, mask in masks.items())
        self.scores: dict[Fighter, Value] = {}
        self.in_lots = set[Fighter]()
        for fighter, is_one in candidates.items() if len(candidates) > 1 else ():
            own = [tactic for tactic, users in tactics.items() if any(fighter in use.reaches for use in users)]
            if scored := [tactic for tactic in own if not is_random(tactic)]:
                aimed = scope.when(is_one).at(fighter)
                self.scores[fighter] = choose((masks[t], aimed.when(masks[t])(t)) for t in scored)
            if len(scored) < len(own) or scope.game.turn.ties == "random":
                self.in_lots.add(fighter)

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
        chosen, by_lot = scope.graph.value(0), self.at_random
        among = {fighter: is_left for fighter, is_left in left.items() if fighter in self.in_lots}
        if self.scores:
            best = scope.graph.value(min(score.low for score in self.scores.values()))
            for fighter, score in reversed(self.scores.items()):  # so that ties go to the first listed
                better = left[fighter] & (score >= best)
                chosen, best = select(better, fighter.key, chosen), select(better, score, best)
            if scope.game.turn.ties == "random":
                among = {f: is_left & (by_lot | best.equals(self.scores.get(f, best))) for f, is_left in among.items()}
                by_lot = scope.graph.value(1)
        if by_lot.high and among:
            chosen = select(by_lot, _draw(scope.when(by_lot), among, number), chosen)
        is_one = left if scope.stage.has_waves else dict.fromkeys(left, 1)  # each wave has the same keys
        return Who({fighter: chosen.equals(fighter.key) & is_one[fighter] for fighter in left}, chosen)


def _is_candidate(fighter: Fighter, uses: list[Use]) -> Value:
    """Most weapons ask the same of a fighter, and reach all on one side alike. Those share their steps."""
    reaching: dict[Value, list[Value]] = {}
    for use in (use for use in uses if fighter in use.reaches):
        reaching.setdefault(use.suits[fighter], []).append((use.mask if len(uses) > 1 else 1) & use.reaches[fighter])
    return any_of(any_of(masks) & suits for suits, masks in reaching.items())


def _tactics(scope: Scope, uses: list[Use]) -> Mapping[Formula, Mapping[Use, Value]]:
    """Where each is used, and with which weapons. It is the weapon's own, or else the fighter's, or else the file's."""

    def tactic_of(fighter: Fighter) -> Formula:
        return use.weapon.target or fighter.sheet.target or scope.game.turn.target

    found: dict[Formula, dict[Use, Value]] = {}
    for use in uses:
        users = use.carriers.grouped(tactic_of)
        for tactic, who in users.items():
            for is_it, option in scope.options(tactic):
                found.setdefault(option, {})[use] = use.mask & is_it & (1 if len(users) == 1 else who.mask)
    return found


def _draw(scope: Scope, among: Candidates, number: Value) -> Value:
    """The number of a candidate drawn by lot: the last one with fewer before it than the lot."""
    drawn = scope.graph.value(0)
    counts = [drawn]
    for is_one in among.values():
        counts.append(scope.held(counts[-1] + is_one, "matchup"))
    lot = scope.lot("turn.target", counts[-1].max(1), number)
    for fighter, before in zip(among, counts, strict=False):
        drawn = select(lot > before, fighter.key, drawn)
    return drawn
