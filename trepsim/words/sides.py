"""What the two sides are called."""

from trepsim.rules.rules import Rules
from trepsim.words.sentences import is_plural, listing, possessive

BY_PLACE = {"a": "the first side", "b": "the second side"}  # for sides that would have the same name


def side_name(rules: Rules, letter: str) -> str:
    """Such as `the party` or `knight`. It is always singular, so that any verb fits: `the heroes' side wins`."""
    name = _distinct_name(rules, letter)
    return f"{possessive(name)} side" if is_plural(name) else name


def side(rules: Rules, letter: str) -> str:
    """With the letter that rule files and options use for it, as in `side a (the party)`."""
    name = _distinct_name(rules, letter)
    return f"side {letter}" if name == BY_PLACE[letter] else f"side {letter} ({name})"


def sides(*rule_sets: Rules) -> tuple[str, str]:
    """Names for side a and side b. Where the rule sets field different fighters, a name lists them all."""

    def names(letter: str) -> str:
        distinct = dict.fromkeys(side_name(rules, letter) for rules in rule_sets)
        return listing(distinct, "or")

    return names("a"), names("b")


def _distinct_name(rules: Rules, letter: str) -> str:
    names = {side: _own_name(rules, side) for side in "ab"}
    return BY_PLACE[letter] if names["a"] == names["b"] else names[letter]


def _own_name(rules: Rules, letter: str) -> str:
    """Its label or its one kind of fighter, or else a name after its first fighter."""
    name = rules.side_name(letter)
    if name != f"side {letter}":
        return name
    first = rules.label("fighters", getattr(rules.matchup, letter)[0])
    needs_article = first.islower() and not first.startswith("the ")
    return f"the {possessive(first)} side" if needs_article else f"{possessive(first)} side"
