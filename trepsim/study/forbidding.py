"""What each weapon and reaction is worth to good play: forbid it, let both sides choose again, and see the loss."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from trepsim.engine.workers import Workers
from trepsim.rules.rules import Rules
from trepsim.rules.schema import Effect
from trepsim.study.choices import Choices
from trepsim.study.equilibrium import ROUNDING, Strategy
from trepsim.study.options import Effort
from trepsim.study.pairs import Difference, differences_of
from trepsim.study.play import Search
from trepsim.study.sampling import work
from trepsim.study.sides import kinds_on
from trepsim.study.simulate import Result
from trepsim.study.values import dotted

FORBIDDEN, IS_B = "_forbidden_option", "_is_on_side_b"  # a param and a field, so that all share their programs
CHOOSING, MEASURING = 1 / 16, 1 / 4  # of the fights that the main figures get


@dataclass(frozen=True)
class Option:
    """A weapon or a reaction, and how much of its side's win share, from 0 to 1, would go with it."""

    side: str
    name: str
    kind: str  # weapon or reaction
    worth: float
    worth_low: float
    worth_high: float
    verdict: str  # essential, useful, unclear, idle or harmful


class _Held(NamedTuple):
    side: str
    path: tuple[str, ...]
    when: str


def options_of(choices: Choices, start: tuple[Strategy, Strategy], effort: Effort, workers: Workers) -> list[Option]:
    """The most valuable of each side first. Each search begins at `start`, the equilibrium with nothing forbidden."""
    variants = list(_variants(choices))
    held = list({one[:2]: one for side in "ab" for rules in variants for one in _held(rules, side)}.values())
    if not held:
        return []
    choosing, measuring = (
        replace(effort, fights=max(1, round(part * work(effort))), precision=None, adaptive=False)
        for part in (CHOOSING, MEASURING)
    )
    search = Search(_with_bans(choices, held), choosing, workers, {FORBIDDEN: range(len(held) + 1)})
    search.start = start
    mixes = [search.best([place]) for place in range(len(held) + 1)]
    options = []
    for side in "ab":
        own = [place for place, one in enumerate(held) if one.side == side]
        some = [mixes[0], *(mixes[place + 1] for place in own)]
        (before, *_), differences = differences_of([choices.rules] * len(some), measuring, some)
        found = [_option(held[place], before, change) for place, change in zip(own, differences, strict=True)]
        options += sorted(found, key=lambda option: -option.worth)
    # The file's effects and its conditions are anyone's in name, though one side may have no way to them.
    used = {option.name for option in options if option.verdict != "idle" and option.kind == "reaction"}
    return [option for option in options if option.verdict != "idle" or option.name not in used]


def _option(held: _Held, before: Result, change: Difference) -> Option:
    worth = (change.win_a if held.side == "a" else change.win_b).reversed()
    wins = before[f"wins_{held.side}"] / (before.fights or 1)
    verdicts = {
        "idle": change.altered == 0 or max(-worth.low, worth.high) < ROUNDING,
        "unclear": not worth.is_clear(),
        "harmful": worth.value < 0,
        "essential": worth.low > wins / 2,
        "useful": True,
    }
    kind, name = ("weapon", held.path[1]) if len(held.path) == 2 and held.path[0] == "weapons" else ("reaction", "")
    name = name or ".".join(part for part in held.path[-3:] if part != "effects")
    return Option(held.side, name, kind, *worth[:3], next(word for word, holds in verdicts.items() if holds))


def _variants(choices: Choices) -> Iterator[Rules]:
    """The rules, and those in which one choice may bring in other fighters or weapons."""
    yield choices.rules
    for decision in (*choices.a, *choices.b):
        paths = [choices.rules.path(key) for key in decision[0]]
        brings = any(path[0] == "matchup" or path[-1] in ("weapon", "traits", "like") for path in paths)
        yield from map(choices.rules.tweak, decision if brings else ())


def _held(rules: Rules, side: str) -> Iterator[_Held]:
    """A reaction is an effect that has a cost or a `want`, or that gives a free action."""
    fighters = [rules.fighters[kind] for kind in kinds_on(rules, side)]
    weapons = dict.fromkeys(name for fighter in fighters for name in rules.kit(fighter))
    yield from (_Held(side, ("weapons", name), rules.weapons[name].when.text) for name in weapons)
    traits = dict.fromkeys(name for fighter in fighters for name in fighter.traits)
    holders: dict[tuple[str, ...], Mapping[str, Effect]] = {(): rules.effects}
    for table, names in (("weapons", weapons), ("traits", traits), ("conditions", rules.conditions)):
        holders |= {(table, name): getattr(rules, table)[name].effects for name in names}
    for path, effects in holders.items():
        for name, effect in effects.items():
            if effect.cost or effect.use or "want" in effect.model_fields_set:
                yield _Held(side, (*path, "effects", name), effect.when.text)


def _with_bans(choices: Choices, held: Sequence[_Held]) -> Choices:
    """Choices in which the param FORBIDDEN, counting from 1, says which option its side can't use."""
    bans: dict[tuple[str, ...], str] = {}
    for number, (side, path, _) in enumerate(held, 1):
        ban = f" and ({FORBIDDEN} != {number} or {IS_B} != {int(side == 'b')})"
        bans[(*path, "when")] = bans.get((*path, "when"), "") + ban

    def banning(changes: Mapping[str, Any]) -> dict[str, Any]:
        more = {key: bans.get(tuple(choices.rules.path(key))) for key in changes}
        return {key: f"({value}){more[key]}" if more[key] else value for key, value in changes.items()}

    names = {f"params.{FORBIDDEN}": 0, f"fields.{IS_B}": 0, f"matchup.boost.b.{IS_B}": 1}
    rules = choices.rules.tweak(names | banning({dotted(*one.path, "when"): one.when for one in held}))
    a, b = ([list(map(banning, decision)) for decision in side] for side in (choices.a, choices.b))
    return Choices(rules, a, b)
