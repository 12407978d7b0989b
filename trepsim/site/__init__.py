"""Notebooks as the pages of a static site."""
