"""A designer's questions, answered by running or solving fights."""
