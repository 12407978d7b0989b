"""Every scenario of a game side by side, also at each setting of some axes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Unpack

from trepsim.arguments.options import Effort, Options, manner
from trepsim.engine.workers import Workers
from trepsim.errors import TrepsimError
from trepsim.estimates.difficulty import NO_BAND, difficulty_of, verdict_of
from trepsim.estimates.measures import own
from trepsim.estimates.mixes import Mix
from trepsim.estimates.sampling import results_of, work, workers_for
from trepsim.questions.series import Series
from trepsim.questions.simulate import Result, cautions_on
from trepsim.rules.rules import Rules, Source, load
from trepsim.rules.scenarios import SCENARIO
from trepsim.search.grid import Axes, Grid
from trepsim.search.play import played_in
from trepsim.words.answer import Tabular
from trepsim.words.keys import settings
from trepsim.words.numbers import counted, percent
from trepsim.words.sentences import listing, sentence
from trepsim.words.sides import side_name
from trepsim.words.tables import Row, after_settings, aligned, indented

OWN_MATCHUP = "matchup"  # the name of the one fight of a game that has no scenarios
NO_SCENARIOS = "That is the one fight of these rules. Name others under [scenarios] to see them side by side."
NOT_A_SCENARIO = "The file's own [matchup] is not a scenario. To list it too, write `main = {}` under [scenarios]."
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
    grids = [Grid(rules, axes, optional=axes is None) for rules in named.values()]
    if SCENARIO not in game.params and any(SCENARIO in grid.axes for grid in grids):
        raise TrepsimError("a survey covers the scenarios already. To pick some, name them after the rules")
    cells = sum(grid.size for grid in grids)
    if cells > MOST_RESULTS:
        raise TrepsimError(f"a survey may have at most {MOST_RESULTS:,} results. For more, sweep over `scenario`")

    rule_sets = [grid.rules.tweak(setting) for grid in grids for setting in grid.every_setting]
    with workers_for(effort, cells * work(effort)) as workers:
        mixes = [mix for grid in grids for mix in played_in(grid, effort, workers, grid.every_place)]
        results = _results(rule_sets, mixes, effort, workers)
    count = grids[0].size  # of settings
    each = tuple(Survey(game, dict(zip(named, results[place::count], strict=True))) for place in range(count))
    return each[0] if axes is None else SurveyOver(tuple(grids[0].every_setting), each)


def _scenarios(game: Rules, names: Sequence[str] | None) -> dict[str, Rules]:
    if names is None and not game.scenarios:
        return {OWN_MATCHUP: game}
    if names is None:
        names = [game.scenario_name] if game.scenario_name else list(game.scenarios)
    if not names:
        raise TrepsimError("there is nothing to survey: name a scenario, or leave `scenarios` out for all")
    return {name: game.scenario(name) for name in ([names] if isinstance(names, str) else names)}


def _results(rule_sets: Sequence[Rules], mixes: Sequence[Mix], effort: Effort, workers: Workers) -> list[Result]:
    """All that have the same measures are fought in one go, which keeps every worker busy."""
    alike: dict[tuple[str, ...], list[int]] = {}
    for place, rules in enumerate(rule_sets):
        alike.setdefault(tuple(rules.measures), []).append(place)
    results = {}
    for places in alike.values():
        columns = results_of([mixes[place] for place in places], effort, workers)
        for row, place in enumerate(places):
            results[place] = Result.of(rule_sets[place], effort, mixes[place], columns, row)
    return [results[place] for place in range(len(rule_sets))]


@dataclass(frozen=True, repr=False)
class Survey(Tabular):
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

    def rows(self) -> Iterable[Row]:
        """A row for each scenario, with the columns of a sweep."""
        return (_row(name, {}, result) for name, result in self.scenarios.items())

    def lines(self) -> list[str]:
        results = list(self.scenarios.values())
        measures = list(dict.fromkeys(name for result in results for name in own(result.measures)))
        wins = "side a wins" if results[0].effort.exact else "side a wins (95% interval)"
        rows = [["", "", wins, "rounds", *measures]]
        for name, result in self.scenarios.items():
            found = [result.measures[one].briefly() if one in result.measures else "" for one in measures]
            word = "" if result.verdict == "none" else verdict_of(result.rules, result)
            rows.append([self.label(name), word, percent(result), f"{result.mean_rounds:.1f}", *found])
        return [*self.findings(), *indented(aligned(rows)), *self._left_out(), *_remarks(results)]

    def _left_out(self) -> list[str]:
        """A designer may look for the file's own fight among them."""
        are_all = self.scenarios.keys() == self.rules.scenarios.keys()
        matchups = [result.rules.matchup for result in self.scenarios.values()]
        sides = [(matchup.a, matchup.waves) for matchup in matchups]
        return [NOT_A_SCENARIO] if are_all and (self.rules.matchup.a, self.rules.matchup.waves) not in sides else []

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


class SurveyOver(Series[Survey]):
    """A survey for each setting of some axes."""

    @property
    def rules(self) -> Rules:
        return self.each[0].rules

    @property
    def scenarios(self) -> dict[str, list[Result]]:
        """Each scenario's results, in the order of `settings`."""
        return {name: [one.scenarios[name] for one in self.each] for name in self.each[0].scenarios}

    def rows(self) -> Iterable[Row]:
        """A row for each scenario at each setting, with the columns of a sweep."""
        return (_row(name, at, one.scenarios[name]) for name in self.scenarios for at, one in self.by_setting())

    def lines(self) -> list[str]:
        lines = self.findings()
        for first in range(0, len(self.settings), MOST_ACROSS):
            across = slice(first, first + MOST_ACROSS)
            rows = [["", *map(settings, self.settings[across])]]
            rows += [[self.each[0].label(name), *map(_cell, some[across])] for name, some in self.scenarios.items()]
            lines += indented(aligned(rows))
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
    row = after_settings(at, result.figures())
    return {"scenarios" if SCENARIO in row else SCENARIO: name} | row


def _remarks(results: Sequence[Result]) -> list[str]:
    """How the results were found, and any cautions about their rules."""
    effort = results[0].effort
    counts = {result.fights or 0 for result in results}
    fights = counted(max(counts), "fight") if len(counts) == 1 else f"up to {max(counts):,} fights"
    method = "Solved exactly" if effort.exact else f"Each had {fights} on seed {effort.seed}"
    return [f"{method}{manner(effort)}.", *cautions_on(results)]
