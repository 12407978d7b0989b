"""What all parts of the compiler share while they lay out one fight."""

from collections.abc import Iterator, Mapping, Sequence

from trepsim.compiler.ir.graph import Graph, Variable
from trepsim.compiler.ir.value import Range, Value, any_of
from trepsim.compiler.needs import Needs, needs_of
from trepsim.compiler.program import Watch
from trepsim.compiler.roster import Fighter, most_turns, roster
from trepsim.formulas.dependencies import mentions, read_several_ways
from trepsim.formulas.dice import Pool
from trepsim.formulas.parse import Formula
from trepsim.formulas.tree import Dice, Node, walk
from trepsim.rules.names import declarations, mentioned, written_out
from trepsim.rules.schema import Game


class Stage:
    def __init__(self, game: Game, bits: int, spans: Mapping[str, Range], watch: Watch):
        self.game, self.graph, self.watch = game, Graph(bits, not watch.stops), watch
        self.spans, everyone = spans, roster(game, spans)  # of the params that a sweep moves
        self.has_waves = bool(game.matchup.then) and not watch.encounter
        self.fighters = [f for f in everyone if f.side == "a" or watch.encounter in (0, f.encounter)]
        self.turns = most_turns(self.fighters)
        self.shared: dict[str, Variable] = {}  # params, rolls, and what the engine keeps of the fight as a whole
        self.handfuls: dict[str, tuple[str, Pool, Sequence[Variable]]] = {}  # of [rolls] that are read several ways
        self.checked: dict[Fighter, int] = {}  # how often each one's vital numbers had been written at the last check

        self._needs = needs_of(game, dict.fromkeys((f.side, f.kind) for f in everyone), keeps_all_totals=watch.table)
        self.effects = [effect for needs in self._needs.values() for effect in needs.effects]
        self.moments = {effect.on for effect in self.effects}
        self.fading = {condition.fades for condition in game.conditions.values()}
        weapons = [game.weapons[name] for needs in self._needs.values() for name in needs.weapons]
        dealt = [*(w.damage for w in weapons), *(keys for e in self.effects for keys in (e.damage, e.hurt, e.set))]
        has_poison = any(key.rpartition(".")[2] == "poison" for keys in dealt for key in keys)
        self.stacks_poison = game.poison.stacking != "plain" and has_poison
        self.granted = list({name: None for fighter in self.fighters for name in self.needs(fighter).granted})

        self.mentioned, self.written_out = mentioned(game), written_out(game)
        self.read_several_ways = {name for _, formula in game.every_formula for name in read_several_ways(formula)}
        self.declared = {name for name, _ in declarations(game)}
        self.vital = mentions(game.damage.down, self.written_out) | mentions(game.damage.dead, self.written_out)
        self.measured = {name for measure in game.measures.values() for name in mentions(measure, self.written_out)}
        self.tires = bool(game.exhaustion.limit) or "fatigue" in self.mentioned

    def needs(self, fighter: Fighter) -> Needs:
        return self._needs[fighter.side, fighter.kind]

    def nodes_of(self, formula: Formula) -> Iterator[Node]:
        """With its defines and whatever conditions add to its fields."""
        behind = mentions(formula, self.written_out) & self.written_out.keys()
        return (node for part in (formula, *map(self.written_out.__getitem__, behind)) for node in walk(part.tree))

    def may_roll(self, formula: Formula) -> bool:
        """Whether it has dice, or is damage, which may set off others."""
        return ".hurt." in formula.key or any(isinstance(node, Dice) for node in self.nodes_of(formula))

    def stands(self, side: str) -> Value:
        return any_of(fighter.standing for fighter in self.fighters if fighter.side == side)

    def fighting(self) -> Value:
        return self.stands("a") & self.stands("b")

    def foes_wait(self) -> Value:
        return self.shared["encounter"].read() <= len(self.game.matchup.then)
