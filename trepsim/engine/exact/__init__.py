"""Exact results. `walk` finds where each state of a fight can lead, and `solve` follows the chances."""
