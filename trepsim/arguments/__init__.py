"""What a caller gives a question, checked: numbers, settings, axes, and how hard to look."""
