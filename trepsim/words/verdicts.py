"""What a verdict means, in the win shares that a reader sees."""

from trepsim.rules.promise import Promise
from trepsim.rules.rules import Rules
from trepsim.words.sentences import listing
from trepsim.words.sides import BY_PLACE


def fair_band(tolerance: float, decided: float = 1) -> str:
    """The win shares that count as fair, where `decided` is the share of fights that have a winner."""
    low = max(0, (decided - tolerance / 100) / 2)
    high = min(decided, (decided + tolerance / 100) / 2)
    opening = "A" if decided > 0.999 else f"Since {1 - decided:.1%} of these fights have no winner, a"
    return f"{opening} fair fight is one that each side wins {low:.1%} to {high:.1%} of the time."


def band_meaning(rules: Rules, band: str) -> str:
    """What the designer means by one of the words in `[difficulty]`."""
    statements = [_with_label(rules, statement) for statement in rules.difficulty[band]]
    if not statements:
        return f"“{band}” is any fight that no other band takes."
    return f"“{band}” means that {listing(statements)}."


def _with_label(rules: Rules, statement: Promise) -> str:
    """Such as `a_death (A hero dies) is over 20%`."""
    text = statement.text.rstrip(".")
    if statement.figure in ("wins_a", "wins_b"):  # a bare `a` would read as the article
        return BY_PLACE[statement.figure[-1]] + text[1:]
    label = rules.label("measures", statement.figure)
    return text if label == statement.figure else text.replace(statement.figure, f"{statement.figure} ({label})", 1)
