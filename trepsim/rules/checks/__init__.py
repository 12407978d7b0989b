"""What is refused, and in what words. `whole_game.py` has the order of the checks."""
