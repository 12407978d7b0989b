"""How a page opens and how it ends: its finding, its doubts and its method."""

import re
from pathlib import Path
from urllib.parse import quote

import pandas as pd

from trepsim import __version__
from trepsim.estimates.results_csv import to_csv
from trepsim.rules.rules import Rules
from trepsim.shipped import built_ins
from trepsim.show.blocks import Html, download, prose, say, tag
from trepsim.show.difficulty import describe_bands
from trepsim.show.names import page_name
from trepsim.show.tables import table
from trepsim.words.keys import label, setting
from trepsim.words.numbers import counted
from trepsim.words.sentences import listing
from trepsim.words.verdicts import fair_band

ORIGINS = ["assumed", "changed", "borrowed", "stated", None]  # the most doubtful first
PLAIN = re.compile(r"[-+\d d]+")  # a number or dice, which a reader needs no help with


def finding(rules: Rules, answer: str, *details: str) -> Html:
    """The answer to a notebook's question. Wherever it stands in the notebook, the page opens with it."""
    base = rules.base
    tweaks = base.differences(rules) if base and base.source == rules.source else {}
    told = [f"{label(rules, key)} {setting(rules, key, value)}" for key, (_, value) in tweaks.items()]
    subject = f"{rules.name}, with {listing(told)}" if told else rules.name
    return tag("p", subject, class_="game") + say(answer, kind="finding") + say(*details)


def why(*sentences: str) -> Html:
    """The cause of a finding."""
    return _led_by("Why.", sentences)


def lever(*sentences: str) -> Html:
    """What a designer might change about a finding."""
    return _led_by("What you could change.", sentences)


def _led_by(lead: str, sentences: tuple[str, ...]) -> Html:
    text = prose(sentences)
    return tag("p", tag("b", lead), " ", text, class_="reason") if text else Html()


def see_also(rules: Rules, notebook: str, link: str, rest: str) -> Html:
    """A sentence that begins with a link to another page of these rules. It shows only where the site has that page."""
    address = f"{quote(page_name(rules.source, notebook))}.html"
    return tag("p", tag("a", link, href=address), " ", rest, class_="see-also", hidden="")


def caveat(rules: Rules, *doubts: str) -> Html:
    """What a finding rests on: any doubts given, the assumed rules, and how fighters pick their targets."""
    assumed = sum(about.origin == "assumed" for about in rules.about.values())
    holds = f"All this holds under {counted(assumed, 'assumed rule')}, listed at the foot of the page."
    paragraphs = [holds if assumed else "", *doubts, _tactics(rules)]
    return tag("div", *map(say, paragraphs), class_="doubt") if any(paragraphs) else Html()


def _tactics(rules: Rules) -> str:
    if all(len(side) == 1 for side in (rules.matchup.a, rules.matchup.b, *rules.matchup.then)):
        return ""
    tactic = {"random": "at random", "0": "in listed order"}.get(rules.turn.target.text, "as the rule file says")
    own = [rules.label("weapons", name) for name, weapon in rules.weapons.items() if weapon.target]
    own += [rules.label("fighters", name) for name, fighter in rules.fighters.items() if fighter.target]
    return f"Fighters pick targets {tactic}" + (f", except for {listing(own)}." if own else ".")


def method(rules: Rules, results: pd.DataFrame, effort: str, *, seed: int, tolerance: float) -> Html:
    """The rules' description and origins, the raw results and the rule file to download, and what made the page."""
    files = download("Raw results (CSV)", "results.csv", to_csv(results))
    files += download("Rule file (TOML)", "rules.toml", rules.to_toml().encode())
    source = rules.source if rules.source in built_ins() else Path(rules.source).name
    made = say(
        f"Made by trepsim {__version__} from the rules {source} ({rules.fingerprint}), with seed {seed} and {effort}.",
        "Ranges in brackets, bars and shading are 95% intervals.",
        *(describe_bands(rules) or _fairness(tolerance)),
        kind="made",
    )
    return say(rules.description, kind="description") + _origins(rules) + tag("p", files) + made


def _origins(rules: Rules) -> Html:
    """A table of the params and of all that `[about]` describes, without its empty columns."""
    keys = list(dict.fromkeys([*rules.params, *(key for key in rules.about if not key.startswith("scenarios."))]))
    keys.sort(key=lambda key: ORIGINS.index(rules.describe(key).origin))
    values = [str(rules.written(key)) for key in keys]
    columns: dict[str, list[str]] = {
        "Rule": [rules.describe(key).label if key in rules.about else label(rules, key) for key in keys],
        "Value": [value if PLAIN.fullmatch(value) else "" for value in values],
        "Origin": [rules.describe(key).origin or "" for key in keys],
        "What it says": [rules.describe(key).description for key in keys],
    }
    return table({title: column for title, column in columns.items() if any(column)}) if keys else Html()


def _fairness(tolerance: float) -> list[str]:
    return [
        fair_band(tolerance),
        "Where some fights are drawn or never end, that band is lower by half their share.",
        "An edge is one side's wins less its losses, in 100 fights.",
    ]
