"""Exact results. `walk` finds where each state of a fight can lead, and `carry` follows the chances.

For perfect play, `positions` lists all that the players could bring about, and `perfect` chooses among them.
"""
