"""What all parts of the compiler share while they lay out one fight."""

from trepsim.compiler.graph import Graph, Variable
from trepsim.compiler.program import Watch
from trepsim.compiler.roster import Fighter, roster
from trepsim.compiler.value import Value, any_of
from trepsim.rules.names import mentioned
from trepsim.rules.schema import Game


class Stage:
    def __init__(self, game: Game, bits: int, watch: Watch):
        self.game, self.graph, self.watch = game, Graph(bits), watch
        self.fighters = roster(game)
        self.turns = len(game.matchup.a) + max(map(len, [game.matchup.b, *game.matchup.then]))  # at most
        self.shared: dict[str, Variable] = {}  # params, rolls and the encounter
        self.shaken: set[Fighter] = set()  # those whose numbers have changed since `down` was checked

        # A game pays only for the rules that it uses.
        weapons = [game.weapons[name] for fighter in self.fighters for name in fighter.sheet.weapon]
        effects = [*game.effects.values(), *(e for weapon in weapons for e in weapon.effects.values())]
        types = {kind for w in weapons for kind in w.damage} | {kind for e in effects for kind in e.hurt}
        self.settable = {name.removeprefix("target.") for effect in effects for name in effect.set}
        self.stacks_poison = game.poison.stacking != "plain" and bool(types & {"poison", "target.poison"})
        self.mentioned = mentioned(game)
        self.tires = bool(game.exhaustion.limit) or "fatigue" in self.mentioned

    def stands(self, side: str) -> Value:
        return any_of(fighter.standing for fighter in self.fighters if fighter.side == side)

    def fighting(self) -> Value:
        return self.stands("a") & self.stands("b")
