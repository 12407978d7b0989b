"""What never came into play among those who fought: weapons, effects and conditions."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from trepsim.arguments.options import Effort
from trepsim.compiler.fight.marks import effect_keys
from trepsim.compiler.needs import needs_of
from trepsim.compiler.program import Watch
from trepsim.compiler.roster import roster
from trepsim.engine.cells import Cell
from trepsim.engine.jobs import record
from trepsim.engine.sharing import sharing_programs
from trepsim.engine.workers import Workers
from trepsim.estimates.mixes import Mix
from trepsim.estimates.sampling import workers_for
from trepsim.rules.rules import Rules
from trepsim.rules.schema import Effect, effects
from trepsim.words.answer import Answer
from trepsim.words.numbers import counted
from trepsim.words.sentences import listing

FIRST_LOOK = 1_024  # fights, in which most games use all their rules
MOST_FIGHTS = 20_000  # shared among the rule sets, though each gets a first look
MOST_NAMED = 8  # of one kind, in a sentence


@dataclass(frozen=True, repr=False)
class Unused(Answer):
    """It is false when every rule came into play. Effects go by their dotted keys, and the others by name."""

    fights: int  # that were looked at
    weapons: tuple[str, ...] = ()
    effects: tuple[str, ...] = ()
    conditions: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.weapons or self.effects or self.conditions)

    def to_dict(self) -> dict[str, Any]:
        return {name: list(value) if isinstance(value, tuple) else value for name, value in asdict(self).items()}

    def lines(self) -> list[str]:
        fights = counted(self.fights, "fight")
        if not self.fights:
            return ["With perfect play, nobody looked for rules that never came into play."]
        if not self:
            return [f"Every weapon, effect and condition of those who fought came into play within {fights}."]
        kinds = {"weapon": self.weapons, "effect": self.effects, "condition": self.conditions}
        named = [_named(noun, names) for noun, names in kinds.items() if names]
        return [f"Never came into play in the {fights} looked at: {'; '.join(named)}."]

    def warning(self) -> list[str]:
        """The line for another answer to end with, if there is anything to say."""
        return self.lines() if self else []


def _named(noun: str, names: Sequence[str]) -> str:
    return f"the {noun}{'s' if len(names) > 1 else ''} {listing(names, most=MOST_NAMED)}"


def unused_in(mixes: Sequence[Mix], effort: Effort) -> Unused:
    """Fight the first fights of some rule sets again, and find the rules that none of them uses.

    The runs that count pay nothing for this, since it has programs of its own.
    """
    if effort.play == "perfect":  # which no script can play again
        return Unused(0)
    most = max(FIRST_LOOK, MOST_FIGHTS // len(mixes))
    if not effort.exact:
        most = min(most, effort.fights)
    looks = [range(min(most, FIRST_LOOK)), range(FIRST_LOOK, most)]
    coverage = _Coverage()
    with workers_for(effort, 0) as workers:
        for fights in looks:
            for cell, part in (part for mix in mixes for part in mix.parts(fights)):
                coverage.watch(cell, effort.seed, part, workers)
    return coverage.unused()


class _Coverage:
    """Which rules have had their chance, and which of them came into play. Rules go by their dotted keys."""

    def __init__(self) -> None:
        self.fights = 0
        self.holders: dict[str, str] = {}  # each rule that had its chance, with the weapon or condition that holds it
        self.seen: set[str] = set()

    def watch(self, cell: Cell, seed: int, fights: range, workers: Workers) -> None:
        keys = tuple(_rules_in_play(cell, len(cell.rules.matchup.waves)))
        if self.fights and self.seen.issuperset(keys):
            return
        (shared,) = sharing_programs([cell], [len(fights)])
        jobs = ((shared, seed, chunk, Watch(marks=keys)) for chunk in workers.chunks(cell.rules, fights))
        for _, records in workers.map(record, jobs):
            last_encounter, *marks = records[:, -len(keys) - 1 :].max(axis=0).tolist()
            self.holders |= _rules_in_play(cell, last_encounter)
            self.seen |= {key for key, mark in zip(keys, marks, strict=True) if mark}
        self.fights += len(fights)

    def unused(self) -> Unused:
        """An unused weapon's own effects go without saying, and so do an unused condition's."""
        idle = [key for key in self.holders if key not in self.seen]
        effect_keys = [key for key in idle if self.holders[key] != key]
        names = [key for key in idle if self.holders[key] == key]
        return Unused(
            self.fights,
            weapons=_under("weapons.", names),
            effects=tuple(key for key in effect_keys if self.holders[key] not in idle),
            conditions=_under("conditions.", names),
        )


def _under(table: str, keys: Iterable[str]) -> tuple[str, ...]:
    return tuple(key.removeprefix(table) for key in keys if key.startswith(table))


def _rules_in_play(cell: Cell, last_encounter: int) -> dict[str, str]:
    """The key of each rule that those who enter by some encounter might use, with the key of whatever holds it.

    A weapon or a condition holds itself.
    """
    rules = cell.rules
    fighters = [fighter for fighter in roster(rules, dict(cell.pinned)) if fighter.encounter <= last_encounter]
    roles = dict.fromkeys(fighter.role for fighter in fighters)
    needs = needs_of(rules, roles, keeps_all_totals=False).values()
    weapons = dict.fromkeys(name for own in needs for name in own.weapons)
    settable = {name for own in needs for name in own.settable}
    conditions = [name for name in rules.conditions if name in settable or _nothing_gives(rules, name)]
    can_run = {id(effect) for own in needs for effect in own.effects}

    held_by: dict[str, Iterable[Effect]] = {}
    held_by |= {f"weapons.{name}": rules.weapons[name].all_effects.values() for name in weapons}
    held_by |= {f"conditions.{name}": rules.conditions[name].effects.values() for name in conditions}
    holders = {id(effect): key for key, held in held_by.items() for effect in held}
    found = {key: key for key in held_by}
    for identity, key in effect_keys(rules).items():
        if identity in can_run:
            found[key] = holders.get(identity, "")
    return found


def _nothing_gives(rules: Rules, condition: str) -> bool:
    """Whether no effect in the whole file sets it, as when its designer forgot to."""
    return not any(key.rpartition(".")[2] == condition for _, effect in effects(rules) for key in effect.set)
