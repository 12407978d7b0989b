"""What a Trep fighter chose under best play, in the game's own words."""

from collections.abc import Sequence

from trepsim.estimates.mixes import Choice
from trepsim.rules.keys import Key
from trepsim.words.sentences import listing


def plan(choices: Sequence[Choice]) -> str:
    """The likeliest of a result's `choices.a` or `choices.b`, for the files in `trep/choices`."""
    likeliest = choices[0]
    chosen = {Key.read(key)[-1]: value for key, value in likeliest.settings.items()}
    steps = []
    if chosen.get("spread") == "ordered":
        first, *rest = chosen["order"]
        steps.append(f"gives up {first} first ({', '.join(f'then {stat}' for stat in rest)})")
    if chosen.get("breather_at"):
        steps.append(f"takes a breather within {chosen['breather_at']} of its limit")
    if chosen.get("pause_at"):
        steps.append(f"pauses early within {chosen['pause_at']} of its limit")
    how_often = f" {likeliest.share:.0%} of the time" if len(choices) > 1 else ""
    return listing(steps or ["keeps to the script"]) + how_often
