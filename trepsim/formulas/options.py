"""Several formulas or lists of weapons in the place of one, with a param that picks among them.

A sweep writes these into its own copy of the rules, so that its cells can share one program.
"""

from collections.abc import Sequence

OR = "\ue000"  # a character for private use, which no designer types


def joined(param: str, formulas: Sequence[object]) -> str:
    return OR.join([param, *map(str, formulas)])


def joined_kits(param: str, kits: Sequence[Sequence[str]]) -> list[str]:
    return [OR + param, *(name for kit in kits for name in (OR, *kit))]


def kits_in(weapons: Sequence[str]) -> tuple[str, list[Sequence[str]]]:
    """The param and the kits, or else no param and the list as it is."""
    if not weapons or not weapons[0].startswith(OR):
        return "", [weapons]
    starts = [place for place, name in enumerate(weapons) if name == OR]
    return weapons[0].removeprefix(OR), [weapons[a + 1 : b] for a, b in zip(starts, [*starts[1:], None], strict=True)]
