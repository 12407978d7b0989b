"""Our figures beside those that a game's author published."""

from dataclasses import dataclass

from trepsim.rules.schema import Published
from trepsim.show.base import Report
from trepsim.study.answer import percent
from trepsim.study.simulate import Result
from trepsim.study.statistics import share

ROUNDING = 0.005  # how far off a figure given as "about" may be


@dataclass(frozen=True)
class Match:
    theirs: Published
    ours: Result

    @classmethod
    def of(cls, report: Report, theirs: Published) -> "Match":
        return cls(theirs, report.simulate(report.rules.tweak(theirs.settings)))

    @property
    def span(self) -> tuple[float, float]:
        """What the published win share leaves open."""
        win_a, fights = self.theirs.win_a, self.theirs.fights
        low, high = share(win_a * fights, fights)[1:] if fights else (win_a - ROUNDING, win_a + ROUNDING)
        return float(low), float(high)

    def agrees_with(self, result: Result) -> bool:
        return self.span[0] <= result.win_a_high and result.win_a_low <= self.span[1]

    @property
    def quoted(self) -> str:
        win_a, (low, high) = self.theirs.win_a, self.span
        return f"{win_a:.1%} ({low:.1%} to {high:.1%})" if self.theirs.fights else f"about {win_a:.1%}"

    def sentence(self) -> str:
        theirs = f"the author has {self.ours.rules.side_name('a')} winning {self.quoted}"
        ours = f"we have {percent(self.ours)}: they {'agree' if self.agrees_with(self.ours) else 'do not match'}"
        return f"For {self.theirs.label}, {theirs} and {ours}. {self.theirs.note}".strip()


def matches(report: Report) -> list[Match]:
    return [Match.of(report, theirs) for theirs in report.rules.published.values()]
