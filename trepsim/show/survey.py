"""A survey of a game's scenarios, for a page."""

from typing import Any

import pandas as pd

from trepsim.estimates.difficulty import verdict_of
from trepsim.estimates.measures import own
from trepsim.questions.simulate import Result
from trepsim.questions.survey import Survey, plain_word
from trepsim.rules.rules import Rules
from trepsim.words.keys import label
from trepsim.words.numbers import percent
from trepsim.words.sentences import listing
from trepsim.words.sides import side_name


def survey_points(survey: Survey) -> pd.DataFrame:
    """The survey's results for plotting, hardest first, with a `label` and one `word` for each fight."""
    results = {name: survey.scenarios[name] for name in survey.hardest_first}
    return pd.DataFrame(
        result.figures() | {"label": survey.label(name), "word": plain_word(result)} for name, result in results.items()
    )


def survey_table(survey: Survey) -> pd.DataFrame:
    """A row for each scenario in a reader's words, hardest first."""
    rules = survey.rules

    def row(name: str, result: Result) -> dict[str, Any]:
        cells: dict[str, Any] = {"Scenario": survey.label(name)}
        if result.verdict != "none":
            cells["Difficulty" if rules.difficulty else "Verdict"] = verdict_of(result.rules, result)
        cells["First side wins"] = percent(result)
        cells["Who fights"] = _who_fights(result.rules)
        cells["Rounds"] = str(result.measures["mean_rounds"])
        return cells | {label(rules, measure): str(result.measures[measure]) for measure in own(result.measures)}

    return pd.DataFrame(row(name, survey.scenarios[name]) for name in survey.hardest_first)


def _who_fights(rules: Rules) -> str:
    party = side_name(rules, "a") if "matchup.a" in rules.about else listing(rules.head_count(rules.matchup.a))
    foes = ", then ".join(listing(rules.head_count(wave)) for wave in rules.matchup.waves)
    return f"{party} against {foes}"
