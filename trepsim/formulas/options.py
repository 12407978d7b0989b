"""Several formulas or lists of weapons in the place of one, with a param that picks among them.

A sweep writes these into its own copy of the rules, so that its cells can share one program.
"""

from collections.abc import Sequence
from itertools import pairwise

from trepsim.formulas.tree import Name, Node, Number

OR = "\ue000"  # a character for private use, which no designer types
INPUT = "_input_"  # how a param's name begins if it stands in for a number, so that a program can take it as an input


def is_plain_number(node: Node) -> bool:
    """Whether the designer wrote a number here."""
    return isinstance(node, Number) or (isinstance(node, Name) and node.name.startswith(INPUT))


def joined(param: str, formulas: Sequence[object]) -> str:
    """One formula that is the first of these while the param is 0, the second while it is 1, and so on."""
    return OR.join([param, *map(str, formulas)])


def joined_kits(param: str, kits: Sequence[Sequence[str]]) -> list[str]:
    """One list of weapons that stands for several lists in the same way."""
    weapons = [OR + param]
    for kit in kits:
        weapons += [OR, *kit]
    return weapons


def kits_in(weapons: Sequence[str]) -> tuple[str, list[Sequence[str]]]:
    """The param and the kits that were joined, or else no param and the list as it is."""
    if not weapons or not weapons[0].startswith(OR):
        return "", [weapons]
    starts = [place for place, name in enumerate(weapons) if name == OR]
    kits = [weapons[start + 1 : end] for start, end in pairwise([*starts, len(weapons)])]
    return weapons[0].removeprefix(OR), kits
