"""Monitors beyond its rule file."""

from trepsim.games.monitors.checks import RANKS, builds, chance, ladder, net_bonuses, traits

__all__ = ["RANKS", "builds", "chance", "ladder", "net_bonuses", "traits"]
