"""A designer's questions: one to a file, with its answer."""
