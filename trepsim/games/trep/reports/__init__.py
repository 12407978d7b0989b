"""Reports on the questions that Trep's blog raises."""
