"""Looking through many rule sets: grids, races, equilibria and good play."""
