"""A comparison in a reader's words: what was edited, and what that did to each fight and each promise."""

from typing import Any

import pandas as pd

from trepsim.estimates.measures import BUILT_IN, own
from trepsim.questions.changes import wording
from trepsim.questions.changes.edits import value_text
from trepsim.questions.changes.fight import Change, is_untouched, main_figure, result_before
from trepsim.questions.changes.game import MAIN_FIGHT, GameChange
from trepsim.questions.compare import Comparison
from trepsim.questions.promises import CheckedPromise
from trepsim.rules.keys import Key
from trepsim.rules.rules import Rules
from trepsim.words.keys import SIDES, label, setting
from trepsim.words.numbers import counted, percent, percentage_points
from trepsim.words.sentences import listing, sentence
from trepsim.words.sides import sides

LONGEST_CAUSE = 100  # characters. Longer edits are left to their table
FELT = 0.1  # a change in the length of fights by this share of it goes in the headline
MOST_FIGHTS = 15  # in a plot


def describe_changes(comparison: Comparison) -> list[str]:
    """The largest changes and their cause; then the fights with a new verdict, and what became of the promises."""
    game = comparison.games[0]
    if len(game.fights) > 1:
        happens = wording.across_the_game(game, wording.FOR_PAGES)
        details = wording.new_verdicts(game, wording.FOR_PAGES)
    else:
        happens = wording.what_happens(game.main, main_figure(game.main), wording.FOR_PAGES) + "."
        details = _of_one_fight(game.main)
    finding, *rest = _with_pace(game, sentence(happens))
    return [finding, _cause(comparison), *rest, *details, *wording.promises_in_brief(game.promises)]


def _with_pace(game: GameChange, happens: str) -> list[str]:
    """The headline, and what is left over. A large change in length is in it, and leads where wins hardly move."""
    pace = describe_pace(game.main)
    longer = game.main.of("mean_rounds")
    if max(longer.low, -longer.high) <= FELT * result_before(game.main).mean_rounds:
        return [happens, pace]
    slight = game.main.result.effort.tolerance / 2
    most = 100 * max(max(change.win_a_high, -change.win_a_low) for change in game.fights.values())
    if most < slight and main_figure(game.main) == "win_a":
        return [f"{pace} Wins move by under {slight:g} percentage points.", happens]
    return [f"{happens} {pace}"]


def _cause(comparison: Comparison) -> str:
    edits = edit_table(comparison).to_dict("records")
    since = f" since {comparison.since.date}" if comparison.since else ""
    if not edits:
        return f"No rule has changed{since}."
    told = listing(f"{edit['Rule']} going from {edit['Before']} to {edit['After']}" for edit in edits)
    if len(told) > LONGEST_CAUSE:
        return f"This comes of {counted(len(edits), 'edit')}{since}, listed below."
    return f"This comes of {told}{since}."


def _of_one_fight(change: Change) -> list[str]:
    before, after = wording.verdicts(change)
    sentences = []
    if "none" not in (before, after):
        sentences.append(f"It is still {after}." if before == after else f"It was {before}; now it is {after}.")
    rules = change.result.rules
    moved = [name for name in own(change.measures) if change.is_clear(name) and name != main_figure(change)]
    sentences += [f"“{label(rules, name)}” goes from {wording.from_and_to(change, name)}." for name in moved]
    return sentences


def describe_pace(change: Change) -> str:
    """For the change in a comparison's main fight."""
    longer = change.of("mean_rounds")
    if not longer.is_clear():
        return "No change in a fight's length can be told from zero."
    way = "longer" if longer.value > 0 else "shorter"
    return f"Fights get {way}: the main one goes from {wording.from_and_to(change, 'mean_rounds')} rounds on average."


def edit_table(comparison: Comparison) -> pd.DataFrame:
    """A row for each edit: the Rule, and its value Before and After."""
    game = comparison.games[0]
    rows = [
        [_rule(game.after, key), _value(game.before, key, before), _value(game.after, key, after)]
        for key, (before, after) in game.edits.items()
    ]
    return pd.DataFrame(rows, columns=["Rule", "Before", "After"])


def _rule(rules: Rules, key: str) -> str:
    match Key.read(key):
        case ["scenarios", name, *rest] if rest:
            return f"{rules.label('scenarios', name)}: {label(rules, str(Key.of(*rest)))}"
        case ["difficulty", band]:
            return f"What “{band}” means"
    return label(rules, key)


def _value(rules: Rules, key: str, value: Any) -> str:
    if value is None:
        return "not set"
    last_two = ".".join(Key.read(key)[-2:])
    if last_two == "matchup.then" and value:
        return "; then ".join(setting(rules, "matchup.b", side) for side in value)
    if isinstance(value, dict):
        return value_text(value)
    return str(setting(rules, last_two if last_two in SIDES else key, value))


def change_table(comparison: Comparison) -> pd.DataFrame:
    """A row for each fight that was compared, the largest change first."""
    game = comparison.games[0]
    rows = []
    for name, change in game.fights.items():
        before = result_before(change)
        row = {"Fight": game.after.label("scenarios", name), "Wins before": f"{before.win_a:.1%}"}
        row["Wins after"] = f"{change.result.win_a:.1%}"
        row["Change, in percentage points"] = "exactly 0" if is_untouched(change) else percentage_points(change)
        was, now = wording.verdicts(change)
        if (was, now) != ("none", "none"):
            row["Difficulty" if game.after.difficulty else "Verdict"] = now if was == now else f"{was} → {now}"
        row["What else moves most"] = "; ".join(wording.clear_moves(change, wording.FOR_PAGES, but="win_a"))
        rows.append(row)
    return pd.DataFrame(rows)


def figure_table(change: Change) -> pd.DataFrame:
    """A row for each Result of one fight: Before, After, and the Change."""
    results = (result_before(change), change.result)
    rules = change.result.rules
    side_a, _ = sides(*(result.rules for result in results))
    rows = [[f"Wins for {side_a}", *map(percent, results), change.of("win_a").as_change()]]
    for name, moved in change.measures.items():
        if name not in BUILT_IN or any(result[name] for result in results):
            title = BUILT_IN.get(name, "").capitalize() or label(rules, name)
            rows.append([title, *(str(result.measures[name]) for result in results), moved.as_change()])
    return pd.DataFrame(rows, columns=["Result", "Before", "After", "Change"])


def promise_table(comparison: Comparison) -> pd.DataFrame:
    """A row for each promise, with the most pressing first."""
    game = comparison.games[0]
    rows = []
    for promise in comparison.promises:
        words = _promised(game.after if promise.after else game.before, promise.latest)
        found = [wording.found_for(promise.before), wording.found_for(promise.after)]
        rows.append([promise.latest.matchup, words, promise.fate, *found])
    return pd.DataFrame(rows, columns=["Name", "Promise", "What became of it", "Before", "After"])


def _promised(rules: Rules, promise: CheckedPromise) -> str:
    """A promise with its side's name in place of a letter, and the play and the settings that it is for."""
    words = promise.promise.rstrip(".")
    letter, _, rest = words.partition(" ")
    if letter in ("a", "b"):
        promises = rules.promises[promise.matchup]
        settings = [rules.scenario(name) for name in promises.scenario] or [rules]
        names = sides(*(one.for_fight(promises.set) for one in settings))
        words = f"{names['ab'.index(letter)]} {rest}"
    if promise.play != "scripted":
        words += f", with {promise.play} play"
    if promise.cells > 1:
        words += f", at each of {promise.cells} settings (shown for the worst)"
    return sentence(words)


def before_and_after(comparison: Comparison) -> pd.DataFrame:
    """For a plot: two rows of results for each of the fights that changed most, with its `fight` and the `run`."""
    game = comparison.games[0]
    changed = {name: change for name, change in game.fights.items() if not is_untouched(change)}
    rows = []
    for name, change in list((changed or game.fights).items())[:MOST_FIGHTS]:
        for run, result in (("before", result_before(change)), ("after", change.result)):
            rows.append({**result.figures(), "fight": game.after.label("scenarios", name), "run": run})
    return pd.DataFrame(rows)


def largest_change(comparison: Comparison) -> tuple[str, Change]:
    """The fight that changed most, by the name that a page gives it."""
    game = comparison.games[0]
    name, change = next(iter(game.fights.items()))
    if is_untouched(change) and MAIN_FIGHT in game.fights:
        return MAIN_FIGHT, game.main
    return wording.FOR_PAGES.fight(game.after, name), change
