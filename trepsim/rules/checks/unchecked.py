"""What is still to be checked in a game: all of it as it loads, and after most tweaks a few fighters or weapons."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from trepsim.formulas.parse import Formula
from trepsim.rules.schema import Fighter, Game, Weapon, is_random


@dataclass(frozen=True)
class Unchecked:
    weapons: Mapping[str, Weapon]
    fighters: Mapping[str, Fighter]
    all_else: bool  # the rules that they share, and every effect, a weapon's too

    @classmethod
    def all_of(cls, game: Game) -> Unchecked:
        return cls(game.weapons, game.fighters, all_else=True)


def tactics_of(game: Game, unchecked: Unchecked) -> list[Formula]:
    """Each formula that scores candidates."""
    written = [game.turn.target] if unchecked.all_else else []
    written += [weapon.target for weapon in unchecked.weapons.values() if weapon.target]
    written += [fighter.target for fighter in unchecked.fighters.values() if fighter.target]
    return [tactic for formula in written for tactic in formula.options if not is_random(tactic)]
