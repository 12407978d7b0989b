"""Which promises an edit broke or mended, as against those that were broken already."""

from dataclasses import asdict, dataclass
from typing import Any

from trepsim.arguments.options import Effort
from trepsim.questions.promises import MOST_FIGHTS, CheckedPromise, check
from trepsim.rules.rules import Rules

# What can become of a promise, with the most pressing first.
FATES = ("broke", "now in doubt", "mended", "new", "dropped", "already broken", "still in doubt", "still held")
TIMES_THE_FIGHTS = 10  # that a promise may take, since most are settled far sooner


@dataclass(frozen=True)
class PromiseChange:
    before: CheckedPromise | None  # None, if these rules don't make the promise
    after: CheckedPromise | None

    @property
    def fate(self) -> str:
        if not self.before:
            return "new"
        if not self.after:
            return "dropped"
        if self.before.status == self.after.status:
            return {"held": "still held", "undecided": "still in doubt", "broken": "already broken"}[self.after.status]
        return {"held": "mended", "undecided": "now in doubt", "broken": "broke"}[self.after.status]

    @property
    def latest(self) -> CheckedPromise:
        return next(promise for promise in (self.after, self.before) if promise)

    @property
    def claim(self) -> str:
        return self.latest.claim

    def to_dict(self) -> dict[str, Any]:
        return {"promise": self.claim, "fate": self.fate, **asdict(self)}


def promise_changes(before: Rules, after: Rules, effort: Effort) -> tuple[PromiseChange, ...]:
    """Each rule set's own promises, checked as `check` would. One that was reworded is dropped, and new."""
    old = _checked(before, effort)
    new = _checked(after, effort)
    changes = [PromiseChange(old.get(claim), new.get(claim)) for claim in new | old]
    return tuple(sorted(changes, key=lambda change: FATES.index(change.fate)))


def _checked(rules: Rules, effort: Effort) -> dict[str, CheckedPromise]:
    if not rules.promises:
        return {}
    fights = min(MOST_FIGHTS, TIMES_THE_FIGHTS * effort.fights)
    checked = check(rules, fights, seed=effort.seed, workers=effort.workers)
    return {promise.claim: promise for promise in checked.promises}
