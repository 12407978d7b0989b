"""Who enters a tournament, what sets them apart, and what it found, in a reader's words."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import pandas as pd

from trepsim.errors import RuleError
from trepsim.questions.tournaments.duels import LOOSE, SHOWN, Tournament
from trepsim.questions.tournaments.seats import Seating
from trepsim.rules.cautions import left_out_of
from trepsim.rules.document import find
from trepsim.rules.keys import dotted
from trepsim.rules.rules import Rules
from trepsim.rules.uses import names_in
from trepsim.show.blocks import Html
from trepsim.show.stakes import outcome, stake
from trepsim.words.faulty_rows import faulty_rows_of
from trepsim.words.keys import label, setting
from trepsim.words.sentences import listing
from trepsim.words.sides import side_name

MOST_SWAPS = 8
PICKED = 0.005  # the least share of picks that is worth a mention


def entrants(rules: Rules) -> list[str]:
    """The fighters that a player might pick. Those who are only ever foes stay out, unless the game is a duel."""
    fights = [{"matchup": rules.written("matchup")}, *(rules.written("scenarios") or {}).values()]
    fights += [promise.get("set", {}) for promise in (rules.written("promises") or {}).values()]
    foes = set(names_in([find(fight, ["matchup", side]) for fight in fights for side in ("b", "then")]))
    everyone = list(dict.fromkeys([*rules.matchup.a, *rules.matchup.b, *rules.fighters]))
    spare = [kind for kind in rules.in_play.fighters if kind not in foes]  # which leaves out a bestiary's rows
    builds = list(dict.fromkeys([*rules.matchup.a, *spare]))
    is_duel = len(rules.matchup.a) == len(rules.matchup.b) == 1
    return (everyone if is_duel or len(builds) < 2 else builds)[:SHOWN]


def build_table(rules: Rules, kinds: Sequence[str]) -> pd.DataFrame:
    """A row for each fighter, with its weapons and whatever else is not the same for them all."""
    sheets = [_sheet(rules, kind) for kind in kinds]
    table = pd.DataFrame({"Build": [rules.label("fighters", kind) for kind in kinds]})
    for name in sheets[0]:
        column = [_shown(rules, name, sheet[name]) for sheet in sheets]
        if name == "weapon" or len(set(column)) > 1:
            table[_title(rules, name)] = column
    notes = [rules.describe(f"fighters.{kind}").description for kind in kinds]
    return table.assign(Notes=notes) if any(notes) else table


def describe_build(rules: Rules, kind: str) -> str:
    """Who a fighter is: what `[about]` says, or else its weapons and stats."""
    name = rules.label("fighters", kind)
    description = rules.describe(f"fighters.{kind}").description
    if description:
        return f"About {name}: {description}"
    sheet = _sheet(rules, kind)
    stats = listing(f"{stat} {sheet[stat]}" for stat in rules.stats)
    return f"The build called {name} has {stats}, and fights with {_shown(rules, 'weapon', sheet['weapon'])}."


def swaps(rules: Rules, kind: str, rival: str) -> dict[str, Rules]:
    """For each way in which two fighters differ, the rules with the first given what its rival has."""
    ours = _sheet(rules, kind)
    theirs = _sheet(rules, rival)
    found: dict[str, Rules] = {}
    for name in ours:
        if ours[name] != theirs[name] and len(found) < MOST_SWAPS:
            title = "" if name == "weapon" else f"{_title(rules, name)} "
            text = f"{title}{_shown(rules, name, theirs[name])} in place of {_shown(rules, name, ours[name])}"
            with suppress(RuleError):  # such as a spell for a fighter who can't pay for it
                found[text] = rules.tweak({dotted("fighters", kind, name): theirs[name]})
    return found


def _sheet(rules: Rules, kind: str) -> dict[str, Any]:
    fighter = rules.fighters[kind]
    numbers = {**rules.fields, **fighter.numbers}
    sheet = {"weapon": list(fighter.weapon), "traits": list(fighter.traits)}
    return sheet | {name: numbers[name].text for name in (*rules.stats, *rules.fields)}


def _title(rules: Rules, name: str) -> str:
    return {"weapon": "Weapon", "traits": "Traits"}.get(name) or label(rules, name)


def _shown(rules: Rules, name: str, value: Any) -> str:
    if name == "weapon":
        return listing(f"the {rules.label('weapons', weapon).replace('_', ' ')}" for weapon in value)
    return str(setting(rules, name, value or None))


def describe_tournament(found: Tournament) -> list[str]:
    """Whether one build beats all the others, and which are never worth picking."""

    def named(kind: str) -> str:
        return found.rules.label("fighters", kind)

    if found.dominant:
        lowest = found.pairs.query("build == @found.dominant != against").score.min()
        is_close = 200 * lowest - 100 <= found.effort.tolerance
        lead = "One build leads, but only just" if is_close else "One build beats every other in a duel"
        sentences = [f"{lead}: {named(found.dominant)} takes at least {lowest:.1%} of the wins against each."]
    else:
        picked = sorted((kind for kind in found.names if found.mix[kind] >= PICKED), key=lambda kind: -found.mix[kind])
        mix = listing(f"{named(kind)} {found.mix[kind]:.0%}" for kind in picked)
        sentences = [
            f"No build clearly beats all others in a duel. Players who pick well would take {mix} of the time."
        ]
        if any(found.mix_high[kind] - found.mix_low[kind] > LOOSE for kind in found.names):
            sentences.append("Those shares are rough: others may be as good, or it takes more fights to tell.")
        if found.useless:
            sentences.append(f"Never worth picking for a duel: {listing(map(named, found.useless))}.")
    for cycle in found.cycles[:1]:
        circle = ", who beats ".join(map(named, [*cycle[1:], cycle[0]]))
        sentences.append(f"As in rock, paper, scissors, {named(cycle[0])} beats {circle}.")
    if found.stalling:
        pairs = listing(f"{named(one)} against {named(other)}" for one, other in found.stalling)
        sentences.append(f"Some fights never end, and count as draws, for {pairs}.")
    return sentences


def tournament_doubts(found: Tournament) -> list[str]:
    """What the builds lack, and who could not enter."""
    return [*left_out_of(found.rules, found.names), *faulty_rows_of(found.rules.faulty_rows)]


def describe_swaps(rules: Rules, scores: pd.DataFrame) -> list[str]:
    """What a build relies on, and the swap that evens its duel most. The first row of `scores` has no swap."""
    plain = scores.iloc[0]
    kind = rules.label("fighters", plain.build)
    opening = f"Against its hardest opponent, {rules.label('fighters', plain.against)}, {kind} takes {plain.score:.0%}"
    worse = scores[scores.score_high < plain.score_low].sort_values("score")
    if worse.empty:
        return [f"{opening} of the wins, and no one difference between them clearly accounts for that."]
    most = worse.iloc[0]
    cause = f"{opening} of the wins, but only {most.score:.0%} with {most.swap}."
    gentlest = worse.iloc[-1]
    change = f"Of the changes that would weaken {kind}, the gentlest tried is {gentlest.swap}"
    return [cause, f"{change}, which leaves it {gentlest.score:.0%} of those wins."]


def describe_seating(found: Seating) -> str:
    """Which builds do best and which worst, in one fighter's place."""
    best = found.results[found.ranking[0]]
    worst = found.results[found.ranking[-1]]
    names = {kind: best.rules.label("fighters", kind) for kind in [found.seat, *found.ranking]}
    fight = f"In {names[found.seat]}'s place against {side_name(best.rules, 'b')}"
    leaders = [names[kind] for kind in found.ranking if stake(found.results[kind]).high >= stake(best).low]
    if len(leaders) == len(found.ranking):
        return f"{fight}, no build clearly does better than another."
    figures = f"{outcome(best, 'that side')}, against {stake(worst).briefly()} with {names[found.ranking[-1]]}"
    return f"{fight}, it is best to have {listing(leaders, 'or')}: then {figures}."


def score_map(rules: Rules, tournament: Tournament, caption: str) -> Html:
    """A heatmap of each build's score against each other, with the best build first."""
    import seaborn as sns

    from trepsim.show.charts import figure

    order = tournament.ranking
    scores = 100 * tournament.pairs.pivot(index="build", columns="against", values="score").loc[order, order]
    scores.index = pd.Index(f"{rules.label('fighters', name)} ({rank})" for rank, name in enumerate(order, 1))
    scores.columns = pd.RangeIndex(1, len(order) + 1)
    look = {"cmap": "PRGn", "vmin": 0, "vmax": 100, "cbar": False, "xticklabels": 1, "yticklabels": 1}
    sns.heatmap(scores, annot=len(order) <= SHOWN, fmt=".0f", **look)
    key = "Each cell says how many duels in 100 the build on its left wins, with a draw as half a win."
    return figure(f"{caption} {key}", x="Against the build with this number")
