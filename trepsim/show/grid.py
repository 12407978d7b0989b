"""What a sweep of a grid found, in a reader's words."""

from collections import Counter

import pandas as pd

from trepsim.estimates.difficulty import ALL_DRAWN, NO_BAND, verdict_of
from trepsim.questions.simulate import Result
from trepsim.show.results import verdicts
from trepsim.show.rule_sets import RuleSets, own_name
from trepsim.words.keys import label
from trepsim.words.numbers import counted, percent
from trepsim.words.sentences import listing
from trepsim.words.sides import sides
from trepsim.words.verdicts import band_meaning, fair_band

TOO_CLOSE = "too close to call"


def describe_levers(rule_sets: RuleSets, cells: pd.DataFrame) -> list[str]:
    """Which lever moves the wins most, and how the others compare."""
    means = rule_sets.by_lever(cells.loc[cells.verdict != "stalls", ["win_a"]])
    wins = means.groupby("lever", sort=False).win_a
    swings = (100 * (wins.max() - wins.min())).sort_values(ascending=False)
    if not swings.max() > 0:
        return ["No lever changes who wins."]
    own = means[means.lever == swings.index[0]].sort_values("win_a")
    worst = own.iloc[0]
    best = own.iloc[-1]
    sentences = [
        f"{best.lever} is the strongest lever: on average {rule_sets.sides[0]} wins {worst.win_a:.1%}"
        f" with it at {worst.setting}, and {best.win_a:.1%} with it at {best.setting}."
    ]
    if len(swings) > 1:
        sentences.append(f"No other moves that by more than {swings.iloc[1]:.1f} percentage points.")
    return sentences


def wanted_cells(cells: pd.DataFrame, as_written: Result) -> pd.DataFrame:
    """The rows that are clearly fair; or in a game with bands, clearly as hard as the rules as written."""
    words = pd.Series(verdicts(as_written.rules, cells), cells.index, dtype=str)
    return cells[words == _wanted(as_written)]


def _wanted(as_written: Result) -> str:
    return str(as_written.difficulty) if as_written.rules.difficulty else "fair"


def describe_map(rule_sets: RuleSets, cells: pd.DataFrame, as_written: Result) -> list[str]:
    """What the wanted rule sets have in common, and how far to trust a cell."""
    figure = "how far out of balance it is"
    widths = cells.edge_high - cells.edge_low
    if rule_sets.game.difficulty:
        figure = "how many fights in 100 are won"
        widths = 100 * (cells.win_a_high - cells.win_a_low)
    reading = f"A cell's number is {figure}, give or take {widths.max() / 2:.1f}."
    return [_shared(rule_sets, cells, as_written), reading]


def _shared(rule_sets: RuleSets, cells: pd.DataFrame, as_written: Result) -> str:
    shared = rule_sets.in_common(wanted_cells(cells, as_written).index)
    return f"Every {_wanted(as_written)} rule set has {listing(shared)}." if shared else ""


def describe_simplest(rule_sets: RuleSets, simplest: pd.DataFrame, as_written: Result) -> list[str]:
    """Which levers the first of some rule sets needs, and whether it is still what was wanted."""
    wanted = _wanted(as_written)
    if simplest.empty:
        return [f"No rule set came out clearly {wanted}."]
    game = rule_sets.game
    rules = rule_sets.rules(simplest.index[0])
    params = [key for key in rule_sets.axes if key in game.params]
    if not params:
        return ["These levers can't be left at 0, so no rule set is simpler than another."]
    used = [f"{label(game, key)} at {rules.params[key]}" for key in params if rules.params[key]]
    in_use = sum(game.params[key] != 0 for key in params)
    return [
        f"One of the simplest rule sets that were {wanted} needs {listing(used) if used else 'no lever at all'}.",
        f"With new dice it is {verdicts(game, simplest)[0]}.",
        f"Under {own_name(game)}, {in_use} of the levers {'is' if in_use == 1 else 'are'} in use.",
    ]


def describe_grid(rule_sets: RuleSets, cells: pd.DataFrame, as_written: Result) -> list[str]:
    """How many rule sets are as wanted and what those have in common; then the rest, and the rules as written."""
    game = rule_sets.game
    written = f"Under {own_name(game)}, {sides(game)[0]} wins {percent(as_written)}"
    if game.turn.rounds and not game.difficulty:
        finding = f"These fights stop after {game.turn.rounds} rounds, so no rule set is called fair or unfair."
        return [finding, f"{written}."]

    wanted = wanted_cells(cells, as_written)
    count = len(wanted)
    finding = f"{count:,} of {counted(len(cells), 'rule set')} {'is' if count == 1 else 'are'} {_wanted(as_written)}"
    finding += f" for {rule_sets.sides[0]}" if game.difficulty else f" between {listing(rule_sets.sides)}"
    if any(about.origin == "assumed" for about in game.about.values()):
        finding = f"Under our assumed rules, {finding}"
    rest = _the_rest(rule_sets, cells.drop(wanted.index))
    if rest[TOO_CLOSE] > count:  # then that count says more of the sample than of the rules
        finding += f" for sure; {rest[TOO_CLOSE]:,} more would take further fights to call"

    others = listing(f"{number:,} {what}" for what, number in rest.items())
    meaning = fair_band(as_written.effort.tolerance)
    if game.difficulty:
        meaning = band_meaning(game, as_written.difficulty) if as_written.difficulty else ""
    return [
        f"{finding}. {_shared(rule_sets, cells, as_written)}".strip(),
        meaning,
        f"That leaves {others}." if rest else "",
        f"{written}. Verdict: {verdict_of(game, as_written)}.",
    ]


def _the_rest(rule_sets: RuleSets, cells: pd.DataFrame) -> Counter[str]:
    """How many rule sets there are of each other kind."""
    a, b = rule_sets.sides
    kinds: Counter[str] = Counter()
    for word, edge in zip(verdicts(rule_sets.game, cells), cells.edge, strict=True):
        if word in rule_sets.game.difficulty:
            kinds[word] += 1
        elif word == ALL_DRAWN:
            kinds["where every fight is a draw"] += 1
        elif word == "stalls":
            kinds["where fights stall"] += 1
        elif word == "unfair":
            kinds[f"favouring {a if edge > 0 else b}"] += 1
        else:
            kinds["in none of the bands" if word == NO_BAND else TOO_CLOSE] += 1
    return Counter(dict(kinds.most_common()))
