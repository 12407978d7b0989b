"""Formulas: parsing, the tree, and exact odds."""
