"""One fight told blow by blow, from the events that the kernel stops at."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from trepsim import limits
from trepsim.arguments.options import SEED, valid_seed
from trepsim.arguments.values import whole
from trepsim.engine.events import events_of
from trepsim.engine.totals import OUTCOMES
from trepsim.rules.rules import Rules, Source, load
from trepsim.show.story import Teller
from trepsim.words.answer import Answer
from trepsim.words.sides import side

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, repr=False)
class Replay(Answer):
    rules: Rules
    fight: int
    seed: int
    winner: str  # a, b, draw or unresolved
    rounds: int
    pauses: int
    story: tuple[str, ...]
    history: tuple[dict[str, Any], ...]  # each fighter's stats after each round; round 0 is the start

    @property
    def stats(self) -> pd.DataFrame:
        import pandas as pd

        return pd.DataFrame(self.history)

    def to_dict(self) -> dict[str, Any]:
        names = ("fight", "seed", "winner", "rounds", "pauses", "story", "history")
        cautions = {"cautions": self.rules.cautions} if self.rules.cautions else {}
        return {name: getattr(self, name) for name in names} | cautions

    def lines(self) -> list[str]:
        endings = {"draw": "both sides fall in", "unresolved": "it is unresolved after"}
        ending = endings.get(self.winner) or f"{side(self.rules, self.winner)} wins in"
        headline = f"Fight {self.fight} of seed {self.seed}: {ending} round {self.rounds}."
        return [headline, *self.story, *self.rules.cautions]

    def _repr_html_(self) -> str:
        from trepsim.show.blocks import tag
        from trepsim.show.timeline import timeline

        first, *story = self.lines()
        told = tag("pre", "\n".join(story), style="max-height: 24em; overflow: auto")
        return (timeline(self.rules, self.stats, first) + told)._repr_html_()


def replay(rules: Source, fight: int = 0, *, seed: int = SEED) -> Replay:
    """Tell the very fight that a simulation with this seed counts under this number, from 0."""
    rules = load(rules)
    fight = whole("fight", fight, 0, limits.FIGHTS)
    seed = valid_seed(seed)
    teller = Teller(rules)
    for event in events_of(rules, range(fight, fight + 1), seed):
        teller.hear(event)
    outcome, rounds, pauses = (int(event[name][0]) for name in ("outcome", "rounds", "pauses"))  # of the last
    return Replay(rules, fight, seed, OUTCOMES[outcome], rounds, pauses, tuple(teller.story), tuple(teller.history))
