"""What the two sides are called."""

from trepsim.rules.rules import Rules
from trepsim.words.sentences import listing

BY_PLACE = {"a": "the first side", "b": "the second side"}  # for sides that would have the same name


def side_name(rules: Rules, letter: str) -> str:
    """Such as `the party`, `knight` or `the knight's side`."""
    names = {side: _own_name(rules, side) for side in "ab"}
    return BY_PLACE[letter] if names["a"] == names["b"] else names[letter]


def side(rules: Rules, letter: str) -> str:
    """With the letter that rule files and options use for it, as in `side a (the party)`."""
    name = side_name(rules, letter)
    return f"side {letter}" if name == BY_PLACE[letter] else f"side {letter} ({name})"


def sides(*rule_sets: Rules) -> tuple[str, str]:
    """Names for side a and side b. Where the rule sets field different fighters, a name lists them all."""

    def names(letter: str) -> str:
        distinct = dict.fromkeys(side_name(rules, letter) for rules in rule_sets)
        return listing(distinct, "or")

    return names("a"), names("b")


def _own_name(rules: Rules, letter: str) -> str:
    """Its label or its one kind of fighter, or else a name after its first fighter."""
    name = rules.side_name(letter)
    if name != f"side {letter}":
        return name
    first = rules.label("fighters", getattr(rules.matchup, letter)[0])
    needs_article = first.islower() and not first.startswith("the ")
    return f"the {first}'s side" if needs_article else f"{first}'s side"
