"""The sentences of a comparison, for the command line and for its page."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from trepsim.estimates.difficulty import verdict_of
from trepsim.estimates.measures import BUILT_IN, own
from trepsim.questions.changes.edits import edit_texts
from trepsim.questions.changes.fight import Change, has_new_verdict, is_untouched, main_figure, result_before
from trepsim.questions.changes.game import MAIN_FIGHT, GameChange
from trepsim.questions.changes.promises import PromiseChange
from trepsim.questions.promises import CheckedPromise
from trepsim.rules.rules import Rules
from trepsim.search.choices import chosen_among
from trepsim.words.keys import label, settings
from trepsim.words.numbers import counted
from trepsim.words.sentences import listing, sentence
from trepsim.words.sides import side, side_name
from trepsim.words.tables import aligned, indented, under

COMPARED = "who wins, how long it lasts or any measure"
MOST_EDITS = 40  # that are printed
MOST_MOVES = 3  # measures, for each of several fights
SMALL = 0.1  # so that a measure which goes from 0.001 to 0.002 doesn't count as doubling
MOST_NAMED = 6  # fights or promises, in a sentence


class Naming(NamedTuple):
    """What sentences call things. Each takes the rules, and the thing's own name."""

    side: Callable[[Rules, str], str]
    fight: Callable[[Rules, str], str]
    measure: Callable[[Rules, str], str]


AS_TYPED = Naming(side, fight=lambda _, name: name, measure=lambda _, name: BUILT_IN.get(name, name))
FOR_PAGES = Naming(
    side_name,
    fight=lambda rules, name: name if name == MAIN_FIGHT else f"“{rules.label('scenarios', name)}”",
    measure=lambda rules, name: BUILT_IN.get(name) or f"“{label(rules, name)}”",
)


def game_lines(game: GameChange, cause: str) -> list[str]:
    """All about one later rule set. `cause` is such as `With plate 2 → 3`."""
    if len(game.fights) == 1 and not game.axes:
        headline = f"{cause}, {what_happens(game.main, main_figure(game.main))}."
        details = [*_edit_lines(game, cause), *_fight_details(game.main)]
        lines = [headline, *indented(details)]
    else:
        lines = [f"{cause}, {across_the_game(game)}", *new_verdicts(game), *promises_in_brief(game.promises)]
        lines += [*under("What was edited:", _edit_lines(game, cause)), *_fight_lines(game)]
    if game.unsolved:
        lines.append(f"Left out, as it can't be solved exactly: {listing(game.unsolved)}.")
    return [*lines, *_promise_lines(game.promises)]


def across_the_game(game: GameChange, naming: Naming = AS_TYPED) -> str:
    """Where the largest change is, and how many fights it is among."""
    changed = {name: change for name, change in game.fights.items() if not is_untouched(change)}
    if not changed:
        return f"none of the {len(game.fights):,} fights that were compared changes in {COMPARED}."
    name, largest = next(iter(changed.items()))
    name = naming.fight(game.after, name)
    happens = what_happens(largest, telling_figure(largest), naming)
    untouched = len(game.fights) - len(changed)
    if len(changed) == 1:
        rest = f" The other {counted(untouched, 'fight')} {'ends' if untouched == 1 else 'end'} as before."
        return f"only {name} changes: {happens}.{rest if untouched else ''}"
    among = f"Of the {len(game.fights):,} fights, {len(changed):,} change." if untouched else "Every fight changes."
    return f"the largest change is in {name}: {happens}. {among}"


def what_happens(change: Change, figure: str, naming: Naming = AS_TYPED) -> str:
    """A clause on the change in one figure."""
    before = result_before(change)
    after = change.result
    if change.altered == 0:
        return f"not one of {counted(after.fights or 0, 'fight')} changes in {COMPARED}"
    if figure != "win_a":
        return f"the change in {naming.measure(after.rules, figure)} is {moved(change, figure)}"
    if before.rules.matchup.a == after.rules.matchup.a:
        wins = f"{naming.side(before.rules, 'a')} wins"
        shares = f"from {before.win_a:.1%} to {after.win_a:.1%}"
    else:
        wins = "side a wins"
        shares = f"from {before.win_a:.1%} for {_party(before.rules)} to {after.win_a:.1%} for {_party(after.rules)}"
    amount = change.of("win_a").as_change()
    if change.is_clear():
        return f"{wins} {'more' if change.win_a > 0 else 'less'} often, {shares}, which is {amount}"
    if before.effort.exact:
        return f"{wins} just as often: {after.win_a:.1%}"
    return f"the change in how often {wins} can't be told from zero: {amount}"


def telling_figure(change: Change) -> str:
    """The main figure; or, where that stays put, as in a fight that is always won, a measure that clearly moves."""
    figures = [main_figure(change), *own(change.measures), "mean_rounds"]
    return next((figure for figure in figures if change.is_clear(figure)), figures[0])


def moved(change: Change, figure: str) -> str:
    """Such as `+0.5 (+0.4 to +0.6), from 2.30 to 2.80`."""
    found = change.of(figure)
    if found.is_clear():
        return f"{found.as_change()}, from {from_and_to(change, figure)}"
    if change.result.effort.exact:
        return f"{found.as_change()}, at {found._replace(value=change.result[figure]).briefly()}"
    return f"{found.as_change()}, which may be zero"


def from_and_to(change: Change, figure: str) -> str:
    """Such as `2.30 to 2.80`."""
    results = (result_before(change), change.result)
    return " to ".join(change.of(figure)._replace(value=result[figure]).briefly() for result in results)


def clear_moves(change: Change, naming: Naming, but: str) -> list[str]:
    """Such as `falls from 2.30 to 2.80`, for the measures that clearly move, and most for their size."""
    before = result_before(change)
    clear = [name for name in change.measures if name != but and change.is_clear(name)]
    clear.sort(key=lambda name: -abs(change[name]) / (abs(before[name]) + abs(change.result[name]) + SMALL))
    return [f"{naming.measure(before.rules, name)} from {from_and_to(change, name)}" for name in clear[:MOST_MOVES]]


def verdicts(change: Change) -> tuple[str, str]:
    """The word for the fight before, and after: a difficulty, where the game has bands."""
    before = result_before(change)
    return verdict_of(before.rules, before), verdict_of(change.result.rules, change.result)


def new_verdicts(game: GameChange, naming: Naming = AS_TYPED) -> list[str]:
    """A sentence for each fight that is in another band."""
    changed = {name: change for name, change in game.fights.items() if has_new_verdict(change)}
    moves = {naming.fight(game.after, name): verdicts(change) for name, change in changed.items()}
    lines = [sentence(f"{name} was {before}; now it is {after}.") for name, (before, after) in moves.items()]
    if len(lines) > MOST_NAMED:
        return [*lines[:MOST_NAMED], f"The verdict changes in {len(lines) - MOST_NAMED:,} more."]
    return lines


def promises_in_brief(promises: Sequence[PromiseChange]) -> list[str]:
    """A sentence for each thing that became of some promises, but for being held as before."""
    openings = {
        "broke": "This breaks {}",
        "now in doubt": "It leaves {} too close to call",
        "mended": "It mends {}",
        "new and broken": "It adds {} that the rules don't keep",
        "dropped": "It drops {}",
        "already broken": "{} had been broken already",
    }
    claims: dict[str, list[str]] = {}
    for promise in promises:
        is_broken = promise.after is not None and promise.after.status == "broken"
        fate = "new and broken" if promise.fate == "new" and is_broken else promise.fate
        claims.setdefault(fate, []).append(f"“{promise.claim}”")
    lines = []
    for fate, opening in openings.items():
        if fate in claims:
            count = counted(len(claims[fate]), "promise")
            lines.append(f"{opening.format(count)}: {listing(claims[fate], most=MOST_NAMED)}.")
    return lines


def _party(rules: Rules) -> str:
    return " + ".join(rules.head_count(rules.matchup.a))


def _edit_lines(game: GameChange, cause: str) -> list[str]:
    """Those that the headline hasn't given."""
    lines = edit_texts(game.edits)
    if len(lines) > MOST_EDITS:
        return [*lines[:MOST_EDITS], f"and {len(lines) - MOST_EDITS:,} more, which --json lists"]
    return [line for line in lines if line not in cause]


def _fight_lines(game: GameChange) -> list[str]:
    """Two lines for each fight that changed, and one for all the rest."""
    untouched = [name for name, change in game.fights.items() if is_untouched(change)]
    if len(untouched) == len(game.fights):
        return []
    lines = []
    for name, change in game.fights.items():
        if is_untouched(change):
            continue
        main = main_figure(change)
        lines.append(f"{name}: {'wins of side a' if main == 'win_a' else main} {moved(change, main)}.")
        others = clear_moves(change, AS_TYPED, but=main)
        if others:
            lines.append(f"  Also: {'; '.join(others)}.")
    if untouched:
        lines.append(f"No change in {COMPARED}: {listing(untouched, most=5 * MOST_NAMED)}.")
    return under("Fight by fight, the largest change first:", lines)


def _figure_name(figure: str) -> str:
    if figure in BUILT_IN:
        return f"{BUILT_IN[figure].capitalize()} a fight"
    return "Wins of side a" if figure == "win_a" else figure


def _fight_details(change: Change) -> list[str]:
    """Every figure of one fight, but the one that its headline gives."""
    before = result_before(change)
    after = change.result
    lines = []
    if change.altered == 0:
        lines.append(f"An effect on under {100 * change.win_a_high:.2g}% of fights could have been missed.")
    else:
        for figure in ("win_a", *change.measures):
            ever_happens = before[figure] or after[figure] or figure in own(change.measures)
            if figure != main_figure(change) and ever_happens:
                lines.append(f"{_figure_name(figure)}: {moved(change, figure)}.")
    for when, result in (("before", before), ("after", after)):
        alone = [name for name in result.measures if name not in change.measures]
        lines += [f"{name}: {result.measures[name]}, measured only {when}." for name in alone]
    lines += _play_lines(change)
    word_before, word_after = verdicts(change)
    if {word_before, word_after} != {"none"}:
        heading = "Difficulty" if after.rules.difficulty else "Verdict"
        lines.append(f"{heading}: {word_before} before; {word_after} after.")
    return lines


def _play_lines(change: Change) -> list[str]:
    before = result_before(change).choices
    after = change.result.choices
    if not before or not after:
        return []
    lines = [f"Best play overrules {key}." for key in chosen_among(change.result.rules, change.differences)]
    for letter in "ab":
        old = before.text(letter)
        new = after.text(letter)
        lines.append(f"Side {letter} plays {new}" + (", as before." if new == old else f". Before, it played {old}."))
    return lines


def _promise_lines(promises: Sequence[PromiseChange]) -> list[str]:
    news = [promise for promise in promises if promise.fate != "still held"]
    if not promises:
        return []
    if not news:
        return ["Every promise still holds."]
    lines = aligned([(promise.fate, f"{promise.claim}. {_evidence(promise)}") for promise in news])
    if len(news) < len(promises):
        lines.append(f"Still held: {counted(len(promises) - len(news), 'other promise')}.")
    return under("Promises:", lines)


def _evidence(promise: PromiseChange) -> str:
    if promise.before and promise.after:
        return f"Before: {found_for(promise.before)}. Now: {found_for(promise.after)}."
    return f"Found {found_for(promise.after)}: {promise.after.status}." if promise.after else "It is no longer made."


def found_for(promise: CheckedPromise | None) -> str:
    """Its figure; and if it covers several settings, the worst of them, which that figure is for."""
    if not promise:
        return "not promised"
    return f"{promise.found} at {settings(promise.at)}" if promise.cells > 1 else promise.found
