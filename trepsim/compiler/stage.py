"""What all parts of the compiler share while they lay out one fight."""

from collections.abc import Mapping
from typing import NamedTuple

from trepsim.compiler.ir.graph import Graph, Variable
from trepsim.compiler.ir.value import Range, Value, any_of
from trepsim.compiler.needs import Needs, Role, joined, needs_of
from trepsim.compiler.program import Watch
from trepsim.compiler.roster import Fighter, most_turns, roster
from trepsim.formulas.dependencies import has_dice, in_order, mentions, read_several_ways
from trepsim.formulas.dice import Pool
from trepsim.formulas.parse import Formula
from trepsim.rules.moments import BY_GIVER
from trepsim.rules.names import budget_order, declarations, mentioned, written_out
from trepsim.rules.schema import Game


class OpeningRoll(NamedTuple):
    """The dice of one of `[rolls]`, kept so that formulas can read them in other ways later in the fight."""

    identity: str
    pool: Pool
    how_many: Variable
    faces: Variable
    lying: Variable


class Part(NamedTuple):
    """One place in a routine."""

    routine: str
    weapon: str
    is_last: bool


class Stage:
    def __init__(self, game: Game, bits: int, spans: Mapping[str, Range], watch: Watch):
        """`spans` has the params that a sweep moves."""
        self.game = game
        self.spans = spans
        self.watch = watch
        self.graph = Graph(bits, can_pass_on=not watch.stops)

        # Who fights in this program
        everyone = roster(game, spans)
        self.fighters = [f for f in everyone if f.side == "a" or watch.encounter in (0, f.encounter)]
        self.has_waves = bool(game.matchup.then) and not watch.encounter
        self.last_number = len(everyone)  # in the roster, which has those of other encounters too
        self.turns = most_turns(self.fighters)

        # What their rules can do
        roles = dict.fromkeys(Role(fighter.side, kind) for fighter in everyone for kind in fighter.sheets)
        self._needs = needs_of(game, roles, keeps_all_totals=watch.table)
        self._needs_of_slots = {side: joined(self._needs[role] for role in roles if role.side == side) for side in "ab"}
        self.effects = [effect for needs in self._needs.values() for effect in needs.effects]
        self.moments = {effect.on for effect in self.effects}
        self.fading = self._moments_of_fading()
        self.granted = list(dict.fromkeys(name for f in self.fighters for name in self.needs(f).granted))
        self.settable = {name for needs in self._needs.values() for name in needs.settable}  # for anyone
        self.payable = {name for needs in self._needs.values() for name in needs.payable}
        self.changing_shared = [name for name in game.shared if name in self.settable or name in self.payable]
        self.parts = self._parts_of_routines()
        self.stacks_poison = game.poison.stacking != "plain" and self._anything_deals_poison()

        # What their formulas mention
        self.written_out = written_out(game)
        self.budget_order = budget_order(game)
        self.mentioned = mentioned(game)
        self.numbers = {kind: self._numbers_that_matter(kind) for _, kind in roles}
        self.declared = {name for name, _ in declarations(game)}
        self.read_several_ways = {name for _, formula in game.every_formula for name in read_several_ways(formula)}
        self.vital = self._mentions(game.damage.down, game.damage.dead)
        self.measured = self._mentions(*game.measures.values())
        self.tires = bool(game.exhaustion.limit) or "fatigue" in self.mentioned

        # Filled in as the fight is laid out
        self.state: dict[str, Variable] = {}  # params, rolls, `[shared]`, and all else of the fight as a whole
        self.opening_rolls: dict[str, OpeningRoll] = {}
        self.checked: dict[Fighter, int] = {}  # how often each one's vital numbers had been written at the last check

    def _numbers_that_matter(self, kind: str) -> dict[str, Formula]:
        """Each after those that it needs. A field that no rule uses, such as a price, must not widen the columns."""
        game = self.game
        is_watched = self.watch.table or self.watch.stops
        used = {*game.stats, *self.mentioned, *self.settable, *self.payable}
        numbers = in_order(game.numbers_of(game.fighters[kind]), game.define)
        return {name: formula for name, formula in numbers.items() if is_watched or name in used}

    def _moments_of_fading(self) -> set[str]:
        """A condition whose giver is gone fades each round."""
        ways = {condition.fades for condition in self.game.conditions.values() if condition.fades}
        return {moment for way in ways for moment in ((BY_GIVER[way], "round") if way in BY_GIVER else (way,))}

    def _parts_of_routines(self) -> list[Part]:
        parts = []
        for name in dict.fromkeys(name for fighter in self.fighters for name in self.needs(fighter).weapons):
            routine = self.game.weapons[name].routine
            parts += [Part(name, weapon, is_last=place == len(routine)) for place, weapon in enumerate(routine, 1)]
        return parts

    def _anything_deals_poison(self) -> bool:
        weapons = [self.game.weapons[name] for needs in self._needs.values() for name in needs.weapons]
        keys = [key for weapon in weapons for key in weapon.damage]
        keys += [key for effect in self.effects for key in (*effect.damage, *effect.hurt, *effect.set)]
        return any(key.rpartition(".")[2] == "poison" for key in keys)

    def _mentions(self, *formulas: Formula) -> set[str]:
        return {name for formula in formulas for name in mentions(formula, self.written_out)}

    def needs(self, fighter: Fighter) -> Needs:
        return self._needs_of_slots[fighter.side] if fighter.codes else self._needs[fighter.role]

    def on_side(self, side: str) -> list[Fighter]:
        return [fighter for fighter in self.fighters if fighter.side == side]

    def has_work_at(self, *moments: str) -> bool:
        """Whether any effect runs, or any condition fades, at one of these moments."""
        return any(moment in self.moments or moment in self.fading for moment in moments)

    def may_roll(self, formula: Formula) -> bool:
        """Whether it has dice, or is damage, which may set off others."""
        return ".hurt." in formula.key or has_dice(formula, self.written_out)

    # How the fights stand at this point of the program

    def stands(self, side: str) -> Value:
        return any_of(fighter.standing for fighter in self.fighters if fighter.side == side)

    def fighting(self) -> Value:
        return self.stands("a") & self.stands("b")

    def encounter(self) -> Value:
        return self.state["encounter"].read()

    def shared_numbers(self) -> dict[str, Value]:
        """Each of `[shared]` by its key, for a table of fights or a replay."""
        return {f"shared.{name}": self.state[name].read() for name in self.game.shared}

    def foes_wait(self) -> Value:
        """Whether a further encounter is still to come."""
        return self.encounter() <= len(self.game.matchup.then)
