"""The kernel: jitted code that runs a program over a column of fights."""
