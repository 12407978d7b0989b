"""Every scenario of a game side by side, also at each setting of some axes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, Unpack

from trepsim.arguments.options import Effort, Options, manner
from trepsim.engine.totals import measure_names
from trepsim.engine.workers import Workers
from trepsim.errors import TrepsimError
from trepsim.estimates.difficulty import NO_BAND, difficulty_of, verdict_of
from trepsim.estimates.measures import own
from trepsim.estimates.mixes import Mix
from trepsim.estimates.sampling import results_of, work, workers_for
from trepsim.questions.simulate import Result
from trepsim.rules.keys import column_name
from trepsim.rules.rules import Rules, Source, load
from trepsim.rules.scenarios import SCENARIO
from trepsim.search.grid import Axes, Grid
from trepsim.search.play import played, played_in
from trepsim.words.answer import Answer, frame
from trepsim.words.keys import settings
from trepsim.words.numbers import counted, percent
from trepsim.words.sentences import listing, sentence
from trepsim.words.sides import side_name

if TYPE_CHECKING:
    import pandas as pd

OWN_MATCHUP = "matchup"  # the name of the one fight of a game that has no scenarios
NO_SCENARIOS = "That is the one fight of these rules. Name others under [scenarios] to see them side by side."
MOST_RESULTS = 20_000  # each of which keeps its rules
MOST_ACROSS = 10  # settings that are printed side by side


def survey(
    rules: Source,
    axes: Axes | None = None,
    fights: float | None = None,
    *,
    scenarios: Sequence[str] | None = None,
    **options: Unpack[Options],
) -> Survey | SurveyOver:
    """Fight each of a game's `[scenarios]`, or those that are named. With `axes`, do so at each of their settings."""
    game = load(rules)
    effort = Effort.of(fights, options)
    named = _scenarios(game, scenarios)
    grids = {} if axes is None else _grids(game, named, axes)
    cells = sum(grid.size for grid in grids.values()) or len(named)
    if cells > MOST_RESULTS:
        raise TrepsimError(f"a survey may have at most {MOST_RESULTS:,} results. For more, sweep over `scenario`")

    with workers_for(effort, cells * work(effort)) as workers:
        entries = list(_entries(named, grids, effort, workers))
        results = _results(entries, effort, workers)
    if not grids:
        return Survey(game, dict(zip(named, results, strict=True)))
    count = cells // len(named)  # of settings
    each = [Survey(game, dict(zip(named, results[place::count], strict=True))) for place in range(count)]
    return SurveyOver(game, tuple(entry.settings for entry in entries[:count]), tuple(each))


def _scenarios(game: Rules, names: Sequence[str] | None) -> dict[str, Rules]:
    if names is None and not game.scenarios:
        return {OWN_MATCHUP: game}
    if names is None:
        names = [game.scenario_name] if game.scenario_name else list(game.scenarios)
    if not names:
        raise TrepsimError("there is nothing to survey: name a scenario, or leave `scenarios` out for all")
    return {name: game.scenario(name) for name in ([names] if isinstance(names, str) else names)}


def _grids(game: Rules, named: Mapping[str, Rules], axes: Axes) -> dict[str, Grid]:
    grids = {name: Grid(rules, axes) for name, rules in named.items()}
    if SCENARIO not in game.params and any(SCENARIO in grid.axes for grid in grids.values()):
        raise TrepsimError("a survey covers the scenarios already. To pick some, name them after the rules")
    return grids


class _Entry(NamedTuple):
    """One scenario at one setting, and how it is played."""

    rules: Rules
    settings: Mapping[str, Any]
    mix: Mix


def _entries(
    named: Mapping[str, Rules], grids: Mapping[str, Grid], effort: Effort, workers: Workers
) -> Iterator[_Entry]:
    for name, rules in named.items():
        if not grids:
            yield _Entry(rules, {}, played(rules, effort, workers))
            continue
        grid = grids[name]
        places = grid.places(range(grid.size))
        for place, mix in zip(places.tolist(), played_in(grid, effort, workers, places), strict=True):
            yield _Entry(rules.tweak(grid.settings(place)), grid.settings(place), mix)


def _results(entries: Sequence[_Entry], effort: Effort, workers: Workers) -> list[Result]:
    """All that have the same measures are fought in one go, which keeps every worker busy."""
    alike: dict[tuple[str, ...], list[int]] = {}
    for place, entry in enumerate(entries):
        alike.setdefault(tuple(measure_names(entry.rules)), []).append(place)
    results = {}
    for places in alike.values():
        columns = results_of([entries[place].mix for place in places], effort, workers)
        for row, place in enumerate(places):
            results[place] = Result.of(entries[place].rules, effort, entries[place].mix, columns, row)
    return [results[place] for place in range(len(entries))]


@dataclass(frozen=True, repr=False)
class Survey(Answer):
    rules: Rules
    scenarios: Mapping[str, Result]  # in the file's order

    @property
    def hardest_first(self) -> list[str]:
        """The scenarios' names: by their difficulty, and then by side a's wins."""

        def ease(name: str) -> tuple[int, float]:
            result = self.scenarios[name]
            bands = [*result.rules.difficulty, ""]
            return bands.index(difficulty_of(result.rules, result).band), result.win_a

        return sorted(self.scenarios, key=ease)

    def label(self, name: str) -> str:
        return self.rules.label("scenarios", name)

    def to_dict(self) -> dict[str, Any]:
        return {"scenarios": {name: result.to_dict() for name, result in self.scenarios.items()}}

    @property
    def table(self) -> pd.DataFrame:
        """A row for each scenario, with the columns of a sweep."""
        return frame(_row(name, {}, result) for name, result in self.scenarios.items())

    def lines(self) -> list[str]:
        results = list(self.scenarios.values())
        measures = list(dict.fromkeys(name for result in results for name in own(result.measures)))
        wins = "side a wins" if results[0].effort.exact else "side a wins (95% interval)"
        rows = [["", "", wins, "rounds", *measures]]
        for name, result in self.scenarios.items():
            found = [result.measures[one].briefly() if one in result.measures else "" for one in measures]
            word = "" if result.verdict == "none" else verdict_of(result.rules, result)
            rows.append([self.label(name), word, percent(result), f"{result.mean_rounds:.1f}", *found])
        return [*self.findings(), *_aligned(rows), *_remarks(results)]

    def findings(self) -> list[str]:
        """How many scenarios are of each difficulty, and which are the hardest and the easiest."""
        if len(self.scenarios) == 1:
            ((name, result),) = self.scenarios.items()
            if not self.rules.scenarios:
                return [sentence(f"{self._wins(name)}{_word_after(result)}."), NO_SCENARIOS]
            return [sentence(f"{self._wins(name)} in {self.label(name)}{_word_after(result)}.")]
        hardest, *_, easiest = self.hardest_first
        ends = f"The hardest is {self.label(hardest)}, where {self._wins(hardest)}."
        ends += f" The easiest is {self.label(easiest)}, where {self._wins(easiest)}."
        if len({(plain_word(result), result.win_a) for result in self.scenarios.values()}) == 1:
            ends = f"The first side wins {self.scenarios[hardest].win_a:.1%} of the fights in each."
        counts = Counter(plain_word(self.scenarios[name]) for name in self.hardest_first)
        counts.pop("none", None)
        tally = listing(_so_many(count, word) for word, count in counts.items())
        return [f"Of {counted(len(self.scenarios), 'scenario')}, {tally}.", ends] if counts else [ends]

    def _wins(self, name: str) -> str:
        result = self.scenarios[name]
        return f"{side_name(result.rules, 'a')} wins {result.win_a:.1%}"


@dataclass(frozen=True, repr=False)
class SurveyOver(Answer):
    """A survey for each setting of some axes."""

    rules: Rules
    settings: tuple[Mapping[str, Any], ...]
    each: tuple[Survey, ...]

    @property
    def scenarios(self) -> dict[str, list[Result]]:
        """Each scenario's results, in the order of `settings`."""
        return {name: [one.scenarios[name] for one in self.each] for name in self.each[0].scenarios}

    def to_dict(self) -> dict[str, Any]:
        return {"each": [{"settings": at, **one.to_dict()} for at, one in zip(self.settings, self.each, strict=True)]}

    @property
    def table(self) -> pd.DataFrame:
        """A row for each scenario at each setting, with the columns of a sweep."""
        return frame(
            _row(name, at, result)
            for name, results in self.scenarios.items()
            for at, result in zip(self.settings, results, strict=True)
        )

    def lines(self) -> list[str]:
        lines = self.findings()
        for first in range(0, len(self.settings), MOST_ACROSS):
            across = slice(first, first + MOST_ACROSS)
            rows = [["", *map(settings, self.settings[across])]]
            rows += [[self.each[0].label(name), *map(_cell, some[across])] for name, some in self.scenarios.items()]
            lines += _aligned(rows)
        results = [result for some in self.scenarios.values() for result in some]
        key = "Each figure is how often side a wins."
        if any(_is_in_doubt(result) for result in results):
            key += " A ? marks a fight that may belong to another band."
        return [*lines, key, *_remarks(results)]

    def findings(self) -> list[str]:
        """Which scenario's win share the axes move the most."""

        def spread(name: str) -> float:
            wins = [result.win_a for result in self.scenarios[name]]
            return max(wins) - min(wins)

        name = max(self.scenarios, key=spread)
        axes = listing(self.settings[0])
        if not spread(name):
            return [f"The first side wins just as often at every setting of {axes}."]
        results = self.scenarios[name]
        places = sorted(range(len(results)), key=lambda place: results[place].win_a)
        least, most = (_wins_at(self.settings[place], results[place]) for place in (places[0], places[-1]))
        wins = f"{side_name(results[0].rules, 'a')} wins from {least} to {most}."
        if len(self.scenarios) == 1:
            return [sentence(wins)]
        return [f"The scenario that depends most on {axes} is {self.each[0].label(name)}, where {wins}"]


def plain_word(result: Result) -> str:
    """Its difficulty or its verdict, with no `perhaps`."""
    if result.rules.difficulty and result.verdict not in ("stalls", "none"):
        return difficulty_of(result.rules, result).band or NO_BAND
    return result.verdict


def _word_after(result: Result) -> str:
    return "" if result.verdict == "none" else f" ({verdict_of(result.rules, result)})"


def _wins_at(at: Mapping[str, Any], result: Result) -> str:
    return f"{result.win_a:.1%} at {settings(at)}{_word_after(result)}"


def _so_many(count: int, word: str) -> str:
    if word == "stalls":
        return f"{count} stalls" if count == 1 else f"{count} stall"
    return f"{count} is {word}" if count == 1 else f"{count} are {word}"


def _is_in_doubt(result: Result) -> bool:
    return result.verdict not in ("stalls", "none") and bool(difficulty_of(result.rules, result).perhaps)


def _cell(result: Result) -> str:
    word = "" if result.verdict == "none" else plain_word(result)
    return f"{result.win_a:4.0%} {word}{'?' if _is_in_doubt(result) else ''}"


def _row(name: str, at: Mapping[str, Any], result: Result) -> dict[str, Any]:
    figures = result.figures()
    row = {column_name(key, figures): value for key, value in at.items()} | figures
    return {"scenarios" if SCENARIO in row else SCENARIO: name} | row


def _remarks(results: Sequence[Result]) -> list[str]:
    """How the results were found, and any cautions about their rules."""
    effort = results[0].effort
    counts = {result.fights or 0 for result in results}
    fights = counted(max(counts), "fight") if len(counts) == 1 else f"up to {max(counts):,} fights"
    method = "Solved exactly" if effort.exact else f"Each had {fights} on seed {effort.seed}"
    cautions = dict.fromkeys(caution for result in results for caution in result.rules.cautions)
    return [f"{method}{manner(effort)}.", *cautions]


def _aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
