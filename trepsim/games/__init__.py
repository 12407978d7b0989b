"""Python that is about one game. The engine imports none of it."""
