"""Finding how builds do: against each other, or in one seat of a party against the same foes."""
