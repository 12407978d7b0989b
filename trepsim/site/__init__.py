"""From notebooks to a static site, and from nothing to a designer's own project."""
