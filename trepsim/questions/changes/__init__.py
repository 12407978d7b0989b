"""The parts of `compare`'s answer: what was edited, and what that did to each fight and each promise."""
