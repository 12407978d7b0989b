"""What players chose, and how builds fared against each other."""

from collections.abc import Sequence
from typing import Any

from trepsim.estimates.mixes import Choice
from trepsim.rules.rules import Rules
from trepsim.search.choices import usual_targets
from trepsim.show.blocks import Html
from trepsim.show.words import label, setting
from trepsim.words.sentences import listing


def choice(rules: Rules, some: Sequence[Choice]) -> str:
    """What one side plays, from a result's `choices.a` or `choices.b`."""
    plans = ["; ".join(_decision(rules, *pair) for pair in one.settings.items()) or "its script" for one in some]
    return (
        plans[0]
        if len(some) == 1
        else listing(f"{one.share:.0%} of the time, {plan}" for one, plan in zip(some, plans, strict=True))
    )


def _decision(rules: Rules, key: str, value: Any) -> str:
    if key.endswith(".target") and (way := usual_targets(rules).get(str(value))):
        return f"{label(rules, key)}: {way}"
    in_order = isinstance(value, list) and not key.startswith("matchup.")
    return f"{label(rules, key)}: {' then '.join(map(str, value)) if in_order else setting(rules, key, value)}"


def score_map(rules: Rules, tournament: Any, caption: str) -> Html:
    """A heatmap of each build's score against each other, with the best build first."""
    import seaborn as sns

    from trepsim.show.figures import figure

    order = tournament.ranking
    scores = 100 * tournament.pairs.pivot(index="build", columns="against", values="score").loc[order, order]
    scores.index = [f"{rules.label('fighters', name)} ({rank})" for rank, name in enumerate(order, 1)]
    scores.columns = range(1, len(order) + 1)
    look = {"cmap": "PRGn", "vmin": 0, "vmax": 100, "cbar": False, "xticklabels": 1, "yticklabels": 1}
    sns.heatmap(scores, annot=len(order) <= 12, fmt=".0f", **look)
    return figure(f"{caption} Each cell is the score, out of 100, of the build on its left.", x="Against")
