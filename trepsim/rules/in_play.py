"""The fighters and weapons that take part in a game's fight, of all those that it has."""

from trepsim.rules.schema import Game


def fighting(game: Game) -> list[str]:
    """Each kind of fighter in the matchup, in listed order."""
    return list(dict.fromkeys(kind for side in (game.matchup.a, *game.matchup.waves) for kind in side))
