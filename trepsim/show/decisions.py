"""What playing well consists of: each decision that departs from the script, in a reader's words."""

from collections.abc import Sequence
from typing import Any

from trepsim.estimates.mixes import Choice
from trepsim.questions.simulate import Result, simulate
from trepsim.rules.rules import Rules
from trepsim.search.choices import has_own, scripted, usual_targets
from trepsim.search.sides import kinds_on, twin_of, with_fighters_apart
from trepsim.show.blocks import Html, say
from trepsim.show.findings import see_also
from trepsim.show.stakes import outcome
from trepsim.words.keys import label, setting
from trepsim.words.sentences import listing
from trepsim.words.sides import side_name

FIGHTERS_OWN = {"weapon": "order of weapons", "order": "order of wounds"}
QUICK_LOOK = 20_000  # fights, for a page that is about something else


def choice(rules: Rules, some: Sequence[Choice]) -> str:
    """What one side plays, from a result's `choices.a` or `choices.b`."""
    plans = [listing(_changes(rules, one) or ["keeps to its script"]) for one in some]
    if len(some) == 1:
        return plans[0]
    return "; ".join(f"{one.share:.0%} of the time it {plan}" for one, plan in zip(some, plans, strict=True))


def departures(best: Result) -> dict[str, Rules]:
    """Each way in which a side's likeliest plan departs from its script, with rules where that is the only choice."""
    no_choices = _chosen_in(best.rules).tweak({"choices": False})
    found = {}
    for side in "ab":
        likeliest = getattr(best.choices, side)[0]
        for text, settings in _changes(best.rules, likeliest).items():
            only_these = {side: {key: [value] for key, value in settings.items()}}
            found[f"{side_name(best.rules, side)} {text}"] = no_choices.tweak({"choices": only_these})
    return found


def good_play(rules: Rules, fights: float, *, seed: int) -> Html:
    """A paragraph on what good play does to a scripted result. It is empty for a game with no `[choices]`."""
    if not has_own(rules):
        return Html()
    best = simulate(rules, min(fights, QUICK_LOOK), seed=seed, play="best")
    opening = "On this page every fighter follows its script, the fixed way of playing that the rule file gives it."
    estimate = f"When both sides choose well, {outcome(best)}, by a quick estimate."
    further = see_also(rules, "tactics", "The page on good play", "shows what each decision is worth.")
    return say(opening, estimate, *plans(best), *explanations(best)) + further


def plans(best: Result) -> list[str]:
    """A sentence for each side that does anything but follow its script."""
    sentences = []
    for side in "ab":
        some = getattr(best.choices, side)
        name = side_name(best.rules, side)
        if len(some) > 1:
            sentences.append(f"To play well, {name} draws lots before each fight: {choice(best.rules, some)}.")
        elif _changes(best.rules, some[0]):
            sentences.append(f"To play well, {name} {choice(best.rules, some)}.")
    return sentences


def explanations(best: Result) -> list[str]:
    """What `[about]` says of each field that a side's plans change."""
    rules = _chosen_in(best.rules)
    chosen = [_changes(best.rules, plan) for side in "ab" for plan in getattr(best.choices, side)]
    names = dict.fromkeys(rules.path(key)[-1] for plan in chosen for settings in plan.values() for key in settings)
    abouts = [rules.describe(f"fields.{name}") for name in names if name in rules.fields]
    return [f"About “{about.label}”: {about.description}" for about in abouts if about.description]


def _chosen_in(rules: Rules) -> Rules:
    """The rules that a plan's keys belong to. Without `[choices]`, a fighter who is on both sides has a twin."""
    return rules if has_own(rules) else with_fighters_apart(rules)


def _changes(rules: Rules, plan: Choice) -> dict[str, dict[str, Any]]:
    """The settings that differ from the script, under their description. Fighters who do the same go together."""
    rules = _chosen_in(rules)
    alike: dict[str, dict[str, Any]] = {}
    for key, value in plan.settings.items():
        before = scripted(rules, key)
        if _value(rules, key, before) != _value(rules, key, value):
            alike.setdefault(_change(rules, key, before, value), {})[key] = value
    return {text + _for_whom(rules, settings): settings for text, settings in alike.items()}


def _change(rules: Rules, key: str, before: Any, after: Any) -> str:
    match rules.path(key):
        case [*_, "target"] if before is not None:
            return f"targets {_value(rules, key, after)} rather than {_value(rules, key, before)}"
        case ["fighters", _, name]:
            what = f"the {FIGHTERS_OWN[name]}" if name in FIGHTERS_OWN else f"“{label(rules, name)}”"
        case _:
            what = f"“{label(rules, key)}”"
    listed = {*map(str, rules.choices.a.get(key, ())), *map(str, rules.choices.b.get(key, ()))}
    if listed == {"0", "1"} and str(before) in listed:
        return f"turns {'on' if str(after) == '1' else 'off'} {what}"
    start = "" if before is None else f" from {_value(rules, key, before)}"
    return f"changes {what}{start} to {_value(rules, key, after)}"


def _value(rules: Rules, key: str, value: Any) -> str:
    if key.endswith(".target") and str(value) in usual_targets(rules):
        return usual_targets(rules)[str(value)].replace(", at", " at")
    if isinstance(value, list | tuple) and not key.startswith("matchup."):
        return " then ".join(map(str, value))
    return str(setting(rules, key, value))


def _for_whom(rules: Rules, settings: dict[str, Any]) -> str:
    """Such as ` (for guard and gunner)`. It is empty where a whole side does the same."""
    kinds = [path[1] for path in map(rules.path, settings) if path[0] == "fighters"]
    if not kinds or any(set(kinds) == set(kinds_on(rules, side)) for side in "ab"):
        return ""
    names = [rules.label("fighters", kind.removesuffix(twin_of(""))) for kind in kinds]
    return f" (for {listing(names)})"
