"""Trep beyond its rule files: fighters from gear and creature tables, and character creation."""

from trepsim.games.trep.characters import make_characters
from trepsim.games.trep.gear import bestiary
from trepsim.games.trep.items import armoury
from trepsim.games.trep.plans import plan
from trepsim.games.trep.sheet import Character, make_character
from trepsim.games.trep.variant_files import variants

__all__ = ["Character", "armoury", "bestiary", "make_character", "make_characters", "plan", "variants"]
