"""What each weapon and reaction is worth to good play: forbid it, let both sides choose again, and see the loss."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from trepsim.arguments.options import Effort
from trepsim.engine.workers import Workers
from trepsim.estimates.measures import Estimate
from trepsim.estimates.pairs import Difference
from trepsim.estimates.sampling import work
from trepsim.questions.differences import differences_of
from trepsim.questions.simulate import Result
from trepsim.rules.keys import dotted
from trepsim.rules.rules import Rules
from trepsim.rules.schema import Effect
from trepsim.search.choices import Choices, Decision
from trepsim.search.equilibrium import ROUNDING, Strategy
from trepsim.search.play import Search
from trepsim.search.sides import ON_SIDE_B, SIDES_MARKED, kinds_on
from trepsim.search.stakes import Stakes, Wins

FORBIDDEN = "_forbidden_option"  # a param, so that all options share their programs
CHOOSING = 1 / 16  # of the fights that the main figures get
MEASURING = 1 / 4


@dataclass(frozen=True)
class Option:
    """A weapon or a reaction, and what its side would lose with it: a share of wins, or some of the measure."""

    side: str
    name: str
    kind: str  # weapon or reaction
    worth: float
    worth_low: float
    worth_high: float
    verdict: str  # essential, useful, unclear, idle or harmful


@dataclass(frozen=True)
class _Usable:
    """A weapon or a reaction that a side may use."""

    side: str
    path: tuple[str, ...]
    when: str

    @property
    def kind(self) -> str:
        return "weapon" if self.path[:-1] == ("weapons",) else "reaction"

    @property
    def name(self) -> str:
        if self.kind == "weapon":
            return self.path[1]
        return ".".join(part for part in self.path[-3:] if part != "effects")


def options_of(choices: Choices, start: tuple[Strategy, Strategy], effort: Effort, workers: Workers) -> list[Option]:
    """The most valuable of each side first. Each search begins at `start`, the equilibrium with nothing forbidden."""
    usable = _everything_usable(choices)
    if not usable:
        return []
    bans = range(len(usable) + 1)  # the first forbids nothing
    search = Search(_with_bans(choices, usable), _part_of(effort, CHOOSING), workers, {FORBIDDEN: bans})
    search.start = start
    free, *banned = [search.best([ban]) for ban in bans]
    options = []
    for side in "ab":
        own = {one: mix for one, mix in zip(usable, banned, strict=True) if one.side == side}
        mixes = [free, *own.values()]
        results, changes = differences_of([choices.rules] * len(mixes), _part_of(effort, MEASURING), mixes)
        found = [_option(one, results[0], change, search.stakes) for one, change in zip(own, changes, strict=True)]
        options += sorted(found, key=lambda option: -option.worth)
    # The file's effects and its conditions are anyone's in name, though one side may have no way to them.
    used = {option.name for option in options if option.verdict != "idle" and option.kind == "reaction"}
    return [option for option in options if option.verdict != "idle" or option.name not in used]


def _part_of(effort: Effort, part: float) -> Effort:
    return replace(effort, fights=max(1, round(part * work(effort))), precision=None, adaptive=False)


def _option(usable: _Usable, before: Result, change: Difference, stakes: Stakes) -> Option:
    if isinstance(stakes, Wins):
        worth = (change.win_a if usable.side == "a" else change.win_b).reversed()
        whole = before[f"wins_{usable.side}"] / (before.fights or 1)
    else:
        moved = change.measures[stakes.figure]
        worth = moved.reversed() if usable.side == "a" else moved
        whole = abs(before[stakes.figure])
    verdict = "idle" if change.altered == 0 else _verdict(worth, whole)
    return Option(usable.side, usable.name, usable.kind, worth.value, worth.low, worth.high, verdict)


def _verdict(worth: Estimate, whole: float) -> str:
    if max(-worth.low, worth.high) < ROUNDING:
        return "idle"
    if not worth.is_clear():
        return "unclear"
    if worth.value < 0:
        return "harmful"
    return "essential" if worth.low > whole / 2 else "useful"


def _everything_usable(choices: Choices) -> list[_Usable]:
    """What each side may use, as scripted or after any one choice."""
    variants = [choices.rules]
    for decision in (*choices.a, *choices.b):
        paths = [choices.rules.path(key) for key in decision[0]]
        if any(path[0] == "matchup" or path[-1] in ("weapon", "traits", "like") for path in paths):
            variants += map(choices.rules.tweak, decision)
    found = {(one.side, one.path): one for side in "ab" for rules in variants for one in _usable_by(rules, side)}
    return list(found.values())


def _usable_by(rules: Rules, side: str) -> Iterator[_Usable]:
    """A side's weapons and reactions. A reaction is an effect that has a cost or a `want`, or gives a free action."""
    kinds = kinds_on(rules, side)
    weapons = rules.with_parts(rules.carried_by(kinds))
    for name in weapons:
        yield _Usable(side, ("weapons", name), rules.weapons[name].when.text)
    traits = dict.fromkeys(name for kind in kinds for name in rules.fighters[kind].traits)
    holders: dict[tuple[str, ...], Mapping[str, Effect]] = {(): rules.effects}
    for table, names in (("weapons", weapons), ("traits", traits), ("conditions", rules.conditions)):
        holders |= {(table, name): getattr(rules, table)[name].effects for name in names}
    for path, effects in holders.items():
        for name, effect in effects.items():
            if effect.cost or effect.use or "want" in effect.model_fields_set:
                yield _Usable(side, (*path, "effects", name), effect.when.text)


def _with_bans(choices: Choices, usable: Sequence[_Usable]) -> Choices:
    """Choices in which the param FORBIDDEN, counting from 1, says which option its side can't use."""
    bans: dict[tuple[str, ...], str] = {}  # what to add to each `when`
    for number, one in enumerate(usable, 1):
        path = (*one.path, "when")
        ban = f" and ({FORBIDDEN} != {number} or {ON_SIDE_B} != {int(one.side == 'b')})"
        bans[path] = bans.get(path, "") + ban

    def banning(changes: Mapping[str, Any]) -> dict[str, Any]:
        more = {key: bans.get(choices.rules.path(key)) for key in changes}
        return {key: f"({value}){more[key]}" if more[key] else value for key, value in changes.items()}

    def each_banning(decisions: Sequence[Decision]) -> list[Decision]:
        return [list(map(banning, decision)) for decision in decisions]

    whens = banning({dotted(*one.path, "when"): one.when for one in usable})
    rules = choices.rules.tweak({dotted("params", FORBIDDEN): 0, **SIDES_MARKED, **whens})
    return replace(choices, rules=rules, a=each_banning(choices.a), b=each_banning(choices.b))
