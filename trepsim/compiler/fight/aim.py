"""Whom an action attacks: its candidates, scored once and then taken best first."""

from collections.abc import Mapping

from trepsim.compiler.fight.choices import rank_targets
from trepsim.compiler.fight.weapons import Use
from trepsim.compiler.ir.graph import Variable
from trepsim.compiler.ir.value import Value, any_of, choose, select
from trepsim.compiler.roster import Fighter, Who
from trepsim.compiler.scope import Scope
from trepsim.formulas.parse import Formula
from trepsim.rules import schema
from trepsim.rules.schema import is_random

Candidates = Mapping[Fighter, Value]  # each with the mask of the fights where it is one


class Aim:
    def __init__(self, scope: Scope, uses: list[Use]):
        reached = [fighter for fighter in scope.stage.fighters if any(fighter in use.reaches for use in uses)]
        candidates = {fighter: _is_candidate(fighter, uses) for fighter in reached}
        self.left = {fighter: Variable(scope.graph, is_one, (0, 1)) for fighter, is_one in candidates.items()}
        self.tactics = _tactics(scope, uses)
        self.where_used = {tactic: any_of(users.values()) for tactic, users in self.tactics.items()}
        self.at_random = choose((mask, int(is_random(tactic))) for tactic, mask in self.where_used.items())
        self.scores: dict[Fighter, Value] = {}
        self.in_lots = set[Fighter]()  # those who may be drawn at random
        if len(candidates) > 1:
            for fighter, is_one in candidates.items():
                self._score(scope, fighter, is_one)

    def _score(self, scope: Scope, fighter: Fighter, is_candidate: Value) -> None:
        """By the tactics of those weapons that can reach this fighter."""
        tactics = [tactic for tactic, users in self.tactics.items() if any(fighter in use.reaches for use in users)]
        scoring = {tactic: self.where_used[tactic] for tactic in tactics if not is_random(tactic)}
        if scoring:
            aimed = scope.when(is_candidate).at(fighter)
            self.scores[fighter] = choose((mask, aimed.when(mask)(tactic)) for tactic, mask in scoring.items())
        if any(map(is_random, tactics)) or scope.game.turn.ties == "random":
            self.in_lots.add(fighter)

    def _still_left(self) -> Candidates:
        return {fighter: variable.read() for fighter, variable in self.left.items()}

    def leave_to_player(self, scope: Scope, uses: list[Use], count: Value) -> None:
        """In perfect play, the player's ranking replaces the tactic's."""
        if scope.stage.watch.choices and len(self.left) > 1:
            weapons = [(use.name, use.mask) for use in uses]
            self.scores = rank_targets(scope, weapons, self._still_left(), count)
            self.at_random = scope.graph.value(0)
            for fighter, score in self.scores.items():
                self.left[fighter].write(score > 0)

    def at_next(self, scope: Scope, number: Value) -> Scope:
        """The scope of the attack on the `number`th target, in the fights that have one left."""
        left = self._still_left()
        if number.number != 1:  # a weapon is used only if it has a first
            scope = scope.when(any_of(left.values()))
        target = Who.only(scope.graph, *left) if len(left) == 1 else self._choose(scope, left, number)
        for fighter, is_it in target.masks.items():
            self.left[fighter].write(left[fighter] > is_it)
        return scope.at(target)

    def _choose(self, scope: Scope, left: Candidates, number: Value) -> Who:
        chosen = scope.graph.value(0)  # its key
        by_lot = self.at_random
        in_lot = {fighter: is_left for fighter, is_left in left.items() if fighter in self.in_lots}
        if self.scores:
            chosen, best = self._best(scope, left)
            if scope.game.turn.ties == "random":
                for fighter in in_lot:
                    in_lot[fighter] &= self.at_random | best.equals(self.scores.get(fighter, best))
                by_lot = scope.graph.value(1)
        if by_lot.high and in_lot:
            chosen = select(by_lot, _draw(scope.when(by_lot), in_lot, number), chosen)
        is_here = left if scope.stage.has_waves else dict.fromkeys(left, 1)  # each wave has the same keys
        return Who({fighter: chosen.equals(fighter.key) & is_here[fighter] for fighter in left}, chosen)

    def _best(self, scope: Scope, left: Candidates) -> tuple[Value, Value]:
        """The key of the first listed among those with the best score, and that score."""
        key = scope.graph.value(0)
        best = scope.graph.value(min(score.low for score in self.scores.values()))
        for fighter, score in reversed(self.scores.items()):
            is_as_good = left[fighter] & (score >= best)
            key = select(is_as_good, fighter.key, key)
            best = select(is_as_good, score, best)
        return key, best


def _is_candidate(fighter: Fighter, uses: list[Use]) -> Value:
    """Most weapons ask the same of a fighter, and reach all on one side alike. Those share their steps."""
    reaching: dict[Value, list[Value]] = {}  # by what the weapons ask
    for use in uses:
        if fighter in use.reaches:
            is_used = use.mask if len(uses) > 1 else 1
            reaching.setdefault(use.suits[fighter], []).append(is_used & use.reaches[fighter])
    return any_of(any_of(masks) & suits for suits, masks in reaching.items())


def _tactics(scope: Scope, uses: list[Use]) -> Mapping[Formula, Mapping[Use, Value]]:
    """Where each is used, and with which weapons. It is the weapon's own, or else the fighter's, or else the file's."""

    def tactic_of(sheet: schema.Fighter) -> Formula:
        return use.weapon.target or sheet.target or scope.game.turn.target

    found: dict[Formula, dict[Use, Value]] = {}
    for use in uses:
        users = use.carriers.grouped(tactic_of)
        for tactic, who in users.items():
            for is_it, option in scope.options(tactic):
                found.setdefault(option, {})[use] = use.mask & is_it & (1 if len(users) == 1 else who.mask)
    return found


def _draw(scope: Scope, among: Candidates, number: Value) -> Value:
    """The key of a candidate drawn by lot: the last one with fewer before it than the lot."""
    count = scope.graph.value(0)
    before: dict[Fighter, Value] = {}
    for fighter, is_one in among.items():
        before[fighter] = count
        count = scope.held(count + is_one, "matchup")
    lot = scope.lot("turn.target", count.max(1), number)
    drawn = scope.graph.value(0)
    for fighter in among:
        drawn = select(lot > before[fighter], fighter.key, drawn)
    return drawn
