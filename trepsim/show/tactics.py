"""What `tactics` found, in a reader's words."""

from collections.abc import Mapping

import pandas as pd

from trepsim.questions.simulate import Result
from trepsim.questions.tactics import Tactics
from trepsim.show.decisions import choice, explanations, plans
from trepsim.show.stakes import outcome, outcome_table, stake
from trepsim.words.numbers import counted, estimate
from trepsim.words.sentences import listing
from trepsim.words.sides import side_name, sides

VERDICTS = {
    "essential": "can't do without it",
    "useful": "useful",
    "unclear": "may be worth nothing",
    "idle": "makes no difference",
    "harmful": "does better without it",
}


def play_table(found: Tactics) -> pd.DataFrame:
    """An `outcome_table` of the four ways to play, with what each side does as `plan_a` and `plan_b`."""
    rules = found.scripted.rules
    a, b = sides(rules)
    ways = {
        "Both follow their scripts": found.scripted,
        f"Only {a} plays well": found.best_a,
        f"Only {b} plays well": found.best_b,
        "Both play well": found.equilibrium,
    }
    table = outcome_table(ways)
    for side in "ab":
        table[f"plan_{side}"] = [choice(rules, getattr(result.choices, side)) for result in ways.values()]
    return table


def describe_tactics(found: Tactics) -> list[str]:
    """Who wins when both sides play well, and what they do."""
    best = found.equilibrium
    if found.counts == (1, 1):
        advice = "To ask this question, give a fighter a second weapon, or the rule file some [choices]."
        return [f"Neither side has anything to choose, and {outcome(best)}.", advice]
    answer = f"When both sides play well, {outcome(best)}, against {stake(found.scripted).briefly()} as scripted."
    told = plans(best) or ["Both sides do best to keep to their scripts."]
    sentences = [f"{answer} {told[0]}"] if len(told) == 1 else [answer, *told]
    return [*sentences, *explanations(best)]


def describe_departures(found: Tactics, alone: Mapping[str, Result]) -> list[str]:
    """The decision that does most by itself, from the result of each when it is the only one."""
    if not alone:
        return ["Good play makes no decision that the scripts don't."]
    scripted = stake(found.scripted)
    text = max(alone, key=lambda text: abs(stake(alone[text]).value - scripted.value))
    result = alone[text]
    if stake(result).low <= scripted.high and scripted.low <= stake(result).high:
        return ["No one decision makes a clear difference by itself."]
    return [f"If {text}, and nothing else changes, {outcome(result)} in place of {scripted.briefly()}."]


def option_table(found: Tactics) -> pd.DataFrame:
    """A row for each weapon and reaction: the `option`, its `holder`, its `worth`, that as `text`, and a `note`."""
    rules = found.scripted.rules
    table = found.worth
    table[["worth", "worth_low", "worth_high"]] *= 100 if stake(found.scripted).is_share else 1
    table["option"] = [rules.label("weapons", name).replace("_", " ").replace(".", ": ") for name in table.name]
    table["holder"] = [side_name(rules, side) for side in table.side]
    table["text"] = estimate(table, "worth")
    table["note"] = table.verdict.map(VERDICTS)
    return table


def describe_options(found: Tactics) -> list[str]:
    """The weapon or reaction that matters most, and those that never earn their place."""
    table = option_table(found)
    names = "“" + table.option.astype(str) + "” for " + table.holder.astype(str)
    sentences = []
    if table.verdict.isin(["essential", "useful"]).any():
        top = int(table.worth.argmax())
        unit = " percentage points" if stake(found.scripted).is_share else ""
        unit += " of wins" if found.measure == "win_a" else ""
        cost = f"forbidding it, with nothing new in its place, costs that side {table.worth[top]:.1f}{unit}"
        sentences.append(f"The weapon or reaction that matters most is {names[top]}: {cost}.")
    spare = names[table.verdict.isin(["idle", "harmful"])]
    if len(spare):
        sentences.append(f"Never worth using, so make it stronger or cut it: {listing(spare)}.")
    return sentences or ["No weapon or reaction is clearly worth anything."]


def describe_search(found: Tactics) -> list[str]:
    """What "playing well" was chosen among, for a caveat."""
    rules = found.scripted.rules
    a, b = sides(rules)
    of_a, of_b = found.counts
    sentences = [f"Playing well here means the best of {counted(of_a, 'plan')} for {a}, and of {of_b:,} for {b}."]
    if not found.is_covered:
        sentences.append("Those are too many to try them all, so a better one may have been missed.")
    for side in found.better_as_scripted:
        sentences.append(f"The plans for {side_name(rules, side)} leave out its script, which does better.")
    return sentences
