"""A survey of a game's scenarios, for a page."""

from typing import Any

import pandas as pd

from trepsim.estimates.difficulty import difficulty_of, verdict_of
from trepsim.estimates.measures import own
from trepsim.questions.encounters import harm_done
from trepsim.questions.simulate import Result
from trepsim.questions.survey import Survey, SurveyOver, plain_word
from trepsim.rules.rules import Rules
from trepsim.show.blocks import Html, say, tag
from trepsim.show.difficulty import band_style, difficulty_key
from trepsim.words.keys import label
from trepsim.words.numbers import percent
from trepsim.words.sentences import listing, sentence


def describe_survey(survey: Survey | SurveyOver) -> list[str]:
    """What a survey found, the finding first."""
    if isinstance(survey, SurveyOver):
        return survey.findings()
    sentences = survey.findings()
    days = [name for name in survey.hardest_first if survey.scenarios[name].rules.matchup.then]
    for name in days[:1]:
        result = survey.scenarios[name]
        if result.each_encounter:
            harm = harm_done(result.rules, result.each_encounter)
            sentences.append(f"In {survey.label(name)}, {harm[0].lower()}{harm[1:]}")
    return sentences


def survey_points(survey: Survey | SurveyOver) -> pd.DataFrame:
    """The survey's table for plotting, hardest first, with a `label` and one `word` for each fight."""
    surveys = survey.each if isinstance(survey, SurveyOver) else (survey,)
    names = list(surveys[0].scenarios)
    results = [(name, one.scenarios[name]) for name in names for one in surveys]
    table = survey.table.assign(
        label=[surveys[0].label(name) for name, _ in results],
        word=[plain_word(result) for _, result in results],
    )
    places = [surveys[0].hardest_first.index(name) for name, _ in results]
    return table.iloc[pd.Series(places).argsort(kind="stable")].reset_index(drop=True)


def survey_map(survey: SurveyOver, caption: str) -> Html:
    """A table of how often side a wins each scenario at each setting, shaded by difficulty where there are bands."""
    head = tag("tr", tag("td"), *(tag("th", listing(map(str, at.values())), scope="col") for at in survey.settings))
    rows = [
        tag("tr", tag("th", survey.each[0].label(name), scope="row"), *map(_box, survey.scenarios[name]))
        for name in survey.each[0].hardest_first
    ]
    axes = listing(label(survey.rules, key) for key in survey.settings[0])
    key = difficulty_key(survey.rules) + say(f"Across: {axes}. A number is how many fights in 100 the first side wins.")
    return tag("figure", tag("figcaption", sentence(caption)), key, tag("table", head, *rows), class_="map")


def _box(result: Result) -> Html:
    band = difficulty_of(result.rules, result).band
    hint = f"{verdict_of(result.rules, result)}; wins {percent(result)}"
    shade = band_style(result.rules, band) if band else None
    return tag("td", tag("a", f"{100 * result.win_a:.0f}", title=hint), style=shade)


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
    party = (
        rules.describe("matchup.a").label if "matchup.a" in rules.about else listing(rules.head_count(rules.matchup.a))
    )
    foes = ", then ".join(listing(rules.head_count(wave)) for wave in rules.matchup.waves)
    return f"{party} against {foes}"
