"""Fifth-edition monsters, from a JSON file to tables that a designer can edit."""

from trepsim.games.srd.conversion import Conversion, convert

__all__ = ["Conversion", "convert"]
