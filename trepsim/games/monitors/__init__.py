"""Monitors beyond its rule file."""

from trepsim.games.monitors.checks import RANKS, armed, builds, chance, ladder, net_bonuses, traits

__all__ = ["RANKS", "armed", "builds", "chance", "ladder", "net_bonuses", "traits"]
