"""Conditions that fade, and budgets that are filled again, before anything reads what an effect has set."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from enum import Enum, auto
from typing import NamedTuple

from trepsim.errors import RuleError
from trepsim.formulas.dependencies import direct_mentions, mentions
from trepsim.formulas.parse import Formula
from trepsim.formulas.tree import Call, Dice, Name, Node
from trepsim.rules.checks.idle.bounds import Bounds
from trepsim.rules.checks.idle.finding import ANY_RULE, IdleRule
from trepsim.rules.names import written_out
from trepsim.rules.schema import Effect, Game, Weapon, effects, formulas


class Phase(Enum):
    """Of one fighter's round."""

    BEGINNING = auto()  # its turn, until its actions have been counted
    ACTING = auto()
    ENDING = auto()
    WAITING = auto()  # for its next turn


Phases = frozenset[Phase]
Roles = Mapping[str, Phases]  # the phases that a rule may find each party in: its owner "", "target" or "attacker"
ALWAYS = frozenset(Phase)
BEGINNING = frozenset([Phase.BEGINNING])
ACTING = frozenset([Phase.ACTING])
ENDING = frozenset([Phase.ENDING])
WAITING = frozenset([Phase.WAITING])
UNTIL_FADING = {  # the phases in order, from one fading to the next
    "turn": [Phase.BEGINNING, Phase.ACTING, Phase.ENDING, Phase.WAITING],
    "end": [Phase.WAITING, Phase.BEGINNING, Phase.ACTING, Phase.ENDING],
}
CAUSES = (*ANY_RULE, "measures")


class Setting(NamedTuple):
    """One entry of an effect's `set`."""

    value: Formula
    phases: Phases  # of the fighter whose number it sets


def mistimed_rules(game: Game) -> Iterator[IdleRule]:
    fading = {name: held.fades for name, held in game.conditions.items() if held.fades in UNTIL_FADING}
    if not fading and not game.turn.budget:
        return
    timetable = _Timetable(game, {*fading, *game.turn.budget})
    bounds = Bounds(game)
    for name, fades in fading.items():
        yield from _faded_unread(name, str(fades), timetable, bounds)
    for name, filled in game.turn.budget.items():
        is_carried_over = name in mentions(filled, timetable.defines)
        for setting in timetable.lost(name, "turn") if not is_carried_over else ():
            problem = (
                f"{name} is filled again as its owner's turn begins, before anything spends what this sets. Give a "
                'condition with fades = "end" instead, and let the budget read it, '
                f'as in {name} = "{filled.text} - slowed"'
            )
            yield IdleRule(setting.value.error(problem), CAUSES)


def _faded_unread(name: str, fades: str, timetable: "_Timetable", bounds: Bounds) -> Iterator[IdleRule]:
    givers = [setting for setting in timetable.settings[name] if bounds.of(setting.value.tree).high > 0]
    if any(bounds.of(setting.value.tree).high > 1 for setting in givers):  # it may outlast one fading
        return
    when = "begins" if fades == "turn" else "ends"
    other = "end" if fades == "turn" else "turn"
    problem = (
        f"{name} fades as its bearer's turn {when}, before any rule reads it. "
        f'Write conditions.{name}.fades = "{other}", or set it to 2'
    )
    lost = [setting for setting in timetable.lost(name, fades) if setting in givers]
    if lost and lost == givers:
        yield IdleRule(RuleError(problem, f"conditions.{name}.fades"), CAUSES)
    for setting in lost:
        yield IdleRule(setting.value.error(problem), CAUSES, is_setting=True)


class _Timetable:
    """The phases of a fighter's round in which some of its numbers may be read, and may be set.

    A formula whose time isn't known here may be worked out in any phase, so a new kind of rule is never refused.
    """

    def __init__(self, game: Game, names: set[str]):
        self.game = game
        self.defines = written_out(game)
        self.reads: dict[str, set[Phase]] = defaultdict(set)
        self.settings: dict[str, list[Setting]] = defaultdict(list)
        self._roles: dict[Formula, Roles] = {}
        self._setters: dict[Formula, str] = {}  # each with the number that it sets
        self._followed: set[tuple[object, ...]] = set()

        every_effect = [effect for _, effect in effects(game)]
        self.has_free_actions = any(effect.use is not None for effect in every_effect)
        self.acting, self.attacked = ACTING, WAITING
        if self.has_free_actions:
            acts_early = any(e.on in ("turn", "fall", "wounded") and e.use is not None for e in every_effect)
            self.acting = self.attacked = ALWAYS if acts_early else ALWAYS - BEGINNING

        self._place_turns()
        self._place_attacks(is_hurting=any(effect.hurt for effect in every_effect))
        self._place_effects()
        self._read_formulas(names)

    def lost(self, name: str, fades: str) -> list[Setting]:
        """The settings of a number that nothing can read before it next fades. One that is never read is a label."""
        if not self.reads[name]:
            return []
        order = UNTIL_FADING[fades]
        last_read = max(map(order.index, self.reads[name]))
        return [setting for setting in self.settings[name] if last_read < min(map(order.index, setting.phases))]

    def _place(self, rules: object, roles: Roles) -> None:
        for _, formula in formulas(rules):
            self._roles[formula] = roles

    def _place_turns(self) -> None:
        game = self.game
        for rules in (game.turn.budget, game.turn.actions, game.exhaustion.limit, game.exhaustion.pause):
            self._place(rules, {"": BEGINNING})
        has_start_effects = any(effect.on == "start" for _, effect in effects(game))
        if not (game.turn.reorder or game.matchup.then or has_start_effects):  # it is read before anything is set
            self._place(game.turn.initiative, {"": frozenset()})
        for name, condition in game.conditions.items():
            if not condition.acts:
                self.reads[name] |= ALWAYS if self.has_free_actions else BEGINNING | ACTING

    def _place_attacks(self, is_hurting: bool) -> None:
        game = self.game
        friendly = [weapon for weapon in game.weapons.values() if weapon.at != "foes"]
        attacks_friends = any(weapon.hit is None or weapon.damage or weapon.effects for weapon in friendly)
        self._place(game.attack, {"": self.acting, "target": ALWAYS if attacks_friends else self.attacked})
        if not is_hurting and not attacks_friends:
            self._place(game.damage.types, {"attacker": self.acting, "target": self.attacked})
        for tactic in [game.turn.target, *(fighter.target for fighter in game.fighters.values())]:
            self._place(tactic, {"": self.acting})
        for weapon in game.weapons.values():
            self._place(weapon, self._roles_in(weapon))
            for name in game.cost_of(weapon):
                self.reads[name].add(Phase.ACTING)
            for effect in weapon.all_effects.values():
                self._place_effect(effect, self._roles_in(weapon))

    def _roles_in(self, weapon: Weapon) -> Roles:
        return {"": self.acting, "target": self.attacked if weapon.at == "foes" else ALWAYS}

    def _place_effects(self) -> None:
        game = self.game
        roles: dict[str, Roles] = {on: {"": WAITING} for on in ("start", "round", "after_foe")}
        roles |= {on: {"": self.acting, "target": self.attacked} for on in ("use", "attack", "hit", "miss")}
        roles |= {"turn": {"": BEGINNING}, "end": {"": ENDING}}
        roles |= {"attacked": {"": self.attacked, "attacker": self.acting}}
        for holder in [game, *game.traits.values(), *game.conditions.values()]:
            for effect in holder.effects.values():  # type: ignore[attr-defined]
                self._place_effect(effect, roles.get(effect.on, {}))
        for name, condition in game.conditions.items():
            for effect in condition.effects.values():
                self.reads[name] |= roles.get(effect.on, {}).get("", ALWAYS)

    def _place_effect(self, effect: Effect, roles: Roles) -> None:
        self._place(effect, roles)
        for name in effect.cost:
            self.reads[name] |= roles.get("", ALWAYS)
        for key, value in effect.set.items():
            whose, _, name = key.rpartition(".")
            if whose != "taken":
                self.settings[name].append(Setting(value, roles.get(whose, ALWAYS)))
                self._setters[value] = name

    def _read_formulas(self, names: set[str]) -> None:
        """Defines, and what conditions add, are read where they are used."""
        game = self.game
        indirect = {*game.define.values(), *(more for held in game.conditions.values() for more in held.adds.values())}
        leading = names | self.defines.keys()
        for _, formula in game.every_formula:
            if formula not in indirect and not leading.isdisjoint(direct_mentions(formula)):
                self._read(formula.tree, self._roles.get(formula, {}), self._setters.get(formula, ""))

    def _read(self, node: Node, roles: Roles, being_set: str) -> None:
        """Reading a number only to set it again, as in `main - 1`, doesn't count."""
        match node:
            case Name("" | "target" | "attacker" as whose, name):
                phases = roles.get(whose, ALWAYS)
                if name != being_set:
                    self.reads[name] |= phases
                inner = {"": phases, "target": roles.get("", ALWAYS)} if whose else roles
                visit = (name, being_set, *inner.items())
                if name in self.defines and visit not in self._followed:
                    self._followed.add(visit)
                    self._read(self.defines[name].tree, inner, being_set)
            case Call("allies" | "foes" | "sum", parts):
                for part in parts:
                    self._read(part, {}, "")
            case Call(arguments=parts) | Dice(arguments=parts):
                for part in parts:
                    self._read(part, roles, being_set)
