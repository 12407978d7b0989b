"""The part of a game that its matchup brings into play, and which of those formulas read each param."""

from collections.abc import Iterator
from functools import cached_property

from trepsim.compiler.needs import Role, needs_of
from trepsim.formulas.dependencies import direct_mentions, mentions
from trepsim.formulas.parse import Formula
from trepsim.rules.keys import Key
from trepsim.rules.rules import Rules
from trepsim.rules.schema import NOT_RULES, formulas

ONLY_IF_USED = ("fighters", "weapons", "traits", "define")
FOR_EVERYONE = [table for table in Rules.model_fields if table not in (*NOT_RULES, *ONLY_IF_USED)]
HABITS = ("want", "target")  # formulas that say how somebody plays, and not what the rules allow


class InPlay:
    def __init__(self, rules: Rules):
        self.rules = rules
        side_a, *waves = rules.matchup.groups
        roles = [Role("a", kind) for kind, _ in side_a] + [Role("b", kind) for wave in waves for kind, _ in wave]
        needs = needs_of(rules.in_play, roles, keeps_all_totals=False).values()
        self.fighters = list(dict.fromkeys(kind for _, kind in roles))
        self.weapons = rules.with_parts(weapon for own in needs for weapon in own.weapons)
        self.traits = list(dict.fromkeys(trait for kind in self.fighters for trait in rules.fighters[kind].traits))

    @cached_property
    def formulas(self) -> dict[Key, Formula]:
        """With the defines that they lead to."""
        rules = self.rules
        holders = [Key.of(table) for table in FOR_EVERYONE]
        holders += [Key.of("fighters", kind) for kind in self.fighters]
        holders += [Key.of("weapons", name) for name in self.weapons]
        holders += [Key.of("traits", name) for name in self.traits]
        found = {key: formula for holder in holders for key, formula in formulas_under(rules, holder)}
        names = {name for formula in found.values() for name in mentions(formula, rules.define)}
        return found | {Key.of("define", name): formula for name, formula in rules.define.items() if name in names}

    def readers(self, param: str) -> dict[Key, Formula]:
        return {key: formula for key, formula in self.formulas.items() if param in direct_mentions(formula)}

    def is_idle(self, param: str) -> bool:
        return not self.readers(param) and param not in self.rules.matchup.counting

    def is_habit(self, param: str) -> bool:
        """Whether it says how a side plays. To move such a param is to make a side play better or worse."""
        choices = self.rules.choices
        if any(self.rules.path(key) == Key.of_param(param) for key in (*choices.a, *choices.b)):
            return True
        readers = self.readers(param)
        return bool(readers) and all(key[-1] in HABITS for key in readers) and param not in self.rules.matchup.counting


def formulas_under(rules: Rules, holder: Key) -> Iterator[tuple[Key, Formula]]:
    """Those of a whole table, such as `turn`, or of one entry, such as `weapons.axe`."""
    table, *name = holder
    part = getattr(rules, table)[name[0]] if name else getattr(rules, table)
    for inner, formula in formulas(part):
        yield Key.of(*holder, *inner.split(".")), formula
