"""Rules that can be seen to do nothing without a fight. `refuse.py` decides which of them are mistakes."""
