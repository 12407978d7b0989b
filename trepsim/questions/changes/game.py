"""How a whole game differs between two rule sets. Each part is worked out when it is first read."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from typing import Any

from trepsim.errors import TrepsimError
from trepsim.estimates.sampling import work, workers_for
from trepsim.questions.changes.edits import Edits, edits_between
from trepsim.questions.changes.fight import Change, bands, change_of, result_before, size
from trepsim.questions.changes.promises import PromiseChange, promise_changes
from trepsim.questions.differences import differences_by
from trepsim.rules.document import find
from trepsim.rules.rules import Rules
from trepsim.rules.scenarios import SCENARIO
from trepsim.words.keys import settings

MAIN_FIGHT = "the main fight"  # the rule file's own matchup


@dataclass(frozen=True)
class GameChange:
    main: Change  # in the rules' own matchup
    axes: Mapping[str, Sequence[Any]]
    unsolved: list[str] = field(default_factory=list)  # the scenarios that `exact` can't do, once they have been tried

    @property
    def before(self) -> Rules:
        return result_before(self.main).rules

    @property
    def after(self) -> Rules:
        return self.main.result.rules

    @cached_property
    def edits(self) -> Edits:
        return edits_between(self.before, self.after)

    @property
    def is_about_one_fight(self) -> bool:
        """Whether the caller picked a scenario, or gave side b, which would then stand in for every scenario's."""
        return any(
            rules.scenario_name or any(find(tweak, ["matchup", "b"]) for tweak in rules.tweaks)
            for rules in (self.before, self.after)
        )

    @cached_property
    def scenarios(self) -> dict[str, Change]:
        """The change in each scenario that both have, at each setting of the axes. The largest is first."""
        pairs = dict(self._pairs())
        if not pairs:
            return {}
        effort = self.main.result.effort
        changes = {}
        with workers_for(effort, 2 * len(pairs) * work(effort, paired=True)) as workers:
            for name, pair in pairs.items():
                try:
                    (before, after), (difference,) = differences_by(workers, pair, effort)
                    changes[name] = change_of(before, after, difference)
                except TrepsimError:
                    if not effort.exact:
                        raise
                    self.unsolved.append(name)
        return _largest_first(changes)

    @cached_property
    def fights(self) -> dict[str, Change]:
        """The scenarios, and the main fight unless it is one of them. The largest change is first."""
        if self.scenarios and (self.axes or any(map(self._is_main_fight, self.scenarios.values()))):
            return self.scenarios
        return _largest_first(self.scenarios | {MAIN_FIGHT: self.main})

    def _is_main_fight(self, change: Change) -> bool:
        return not (self.before.differences(result_before(change).rules) or self.after.differences(change.result.rules))

    @cached_property
    def promises(self) -> tuple[PromiseChange, ...]:
        if self.before.scenario_name or self.after.scenario_name:
            return ()
        return promise_changes(self.before, self.after, self.main.result.effort)

    def _pairs(self) -> Iterator[tuple[str, list[Rules]]]:
        """Each fight's name, with its rules before and after."""
        both = [self.before, self.after]
        named = {}
        if not self.is_about_one_fight and SCENARIO not in self.axes.keys() - self.after.params.keys():
            shared = [name for name in self.after.scenarios if name in self.before.scenarios]
            named = {name: [rules.scenario(name) for rules in both] for name in shared}
        if not self.axes:
            yield from named.items()
            return
        for values in product(*self.axes.values()):
            at = dict(zip(self.axes, values, strict=True))
            yield settings(at), [rules.tweak(at) for rules in both]
            for name, pair in named.items():
                yield f"{name} at {settings(at)}", [rules.tweak(at) for rules in pair]

    def to_dict(self) -> dict[str, Any]:
        return {
            "edits": self.edits,
            "scenarios": {name: _as_dict(change) for name, change in self.scenarios.items()},
            "unsolved": self.unsolved,
            "promises": [promise.to_dict() for promise in self.promises],
        }


def _largest_first(changes: Mapping[str, Change]) -> dict[str, Change]:
    return {name: changes[name] for name in sorted(changes, key=lambda name: size(changes[name]), reverse=True)}


def _as_dict(change: Change) -> dict[str, Any]:
    """The change's figures, and under `before` and `result` each side's own. A measure keeps its name."""
    results = {"before": result_before(change).figures(), "result": change.result.figures()}
    return {"difficulty": bands(change), **results} | change.figures()
