"""Fighters and weapons from CSV and xlsx files."""
