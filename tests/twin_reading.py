"""What the twin makes of a rule file, from the manual alone. It takes the product's parsed keys and nothing more."""

from functools import lru_cache
from types import SimpleNamespace

from trepsim.formulas.parse import Formula
from trepsim.formulas.tree import Call, Dice, Name, Number

MOST_ACTIONS = 100


def parts_of(node):
    """A node and all that are under it."""
    yield node
    for argument in getattr(node, "arguments", ()):
        yield from parts_of(argument)


@lru_cache(maxsize=4096)
def names_read(rules, formula, in_fight=True):
    """Every name that a formula reads: itself, through defines, and in a fight through what conditions add."""
    found = {node for node in parts_of(formula.tree) if isinstance(node, Name) and node.owner != "taken"}
    for node in list(found):
        behind = [rules.define[node.name]] if node.name in rules.define else []
        if in_fight and not node.owner.endswith("start"):
            behind += [held.adds[node.name] for held in rules.conditions.values() if node.name in held.adds]
        for other in behind:
            found |= names_read(rules, other, in_fight)
    return found


def reads_target(rules, formula):
    return any(name.owner.startswith("target") for name in names_read(rules, formula))


def has_dice(rules, formula):
    names = {node.name for node in names_read(rules, formula)}
    tables = [rules.define, *(condition.adds for condition in rules.conditions.values())]
    behind = [table[name] for table in tables for name in names & table.keys()]
    return any(isinstance(node, Dice) for part in (formula, *behind) for node in parts_of(part.tree))


def each_after_its_needs(rules, named, in_fight=True):
    """The names and formulas of a table, in an order in which they can be worked out."""
    left = dict(named)
    while left:
        for name, formula in left.items():
            needs = {node.name for node in names_read(rules, formula, in_fight)} - {name}
            if needs.isdisjoint(left):
                break
        else:
            raise AssertionError(f"these need each other: {list(left)}")
        yield name, left.pop(name)


def numbers_of(rules, sheet):
    """A fighter's stats and fields. A trait's addition is part of the same formula, which is how its dice are named."""
    numbers = {**rules.fields, **sheet.numbers}
    for trait in sheet.traits:
        for name, more in rules.traits[trait].adds.items():
            numbers[name] = Formula(f"({numbers[name].text}) + ({more.text})", numbers[name].key)
    return numbers


def is_shielded_from_boost(rules, numbers, stat, other):
    """Whether a stat ignores a boost to another stat: it subtracts the other, or both come from the same `[rolls]`."""

    def reads(name):
        return {node.name for node in names_read(rules, numbers[name], in_fight=False)}

    def subtracts(node, sign):
        if isinstance(node, Name):
            define = rules.define.get(node.name)
            return subtracts(define.tree, sign) if define else node.name == other and sign < 0
        if isinstance(node, Number):
            return False
        signs = [sign, -sign] if isinstance(node, Call) and node.function == "-" else [sign] * len(node.arguments)
        return any(map(subtracts, node.arguments, signs))

    have_a_roll_in_common = any(roll in reads(stat) and roll in reads(other) for roll in rules.rolls)
    return other in reads(stat) and (have_a_roll_in_common or subtracts(numbers[stat].tree, 1))


def kit_of(rules, sheet):
    """Its traits' weapons come first, but for those that it lists itself."""
    from_traits = [name for trait in sheet.traits for name in rules.traits[trait].weapon if name not in sheet.weapon]
    return list(dict.fromkeys([*from_traits, *sheet.weapon]))


def effects_of(weapon):
    """Its `set` comes before its other hit effects."""
    always = Formula("1")
    setting = SimpleNamespace(
        on="hit", set=weapon.set, when=always, want=always, rolls={}, cost={}, hurt={}, damage={}, use=None
    )
    return [setting, *weapon.effects.values()] if weapon.set else list(weapon.effects.values())


def has_ends_of_turns(rules):
    """Whether anything can happen as a turn ends, and so whether a check comes then."""
    holders = [rules, *rules.traits.values(), *rules.conditions.values()]
    moments = {effect.on for holder in holders for effect in holder.effects.values()}
    moments |= {condition.fades for condition in rules.conditions.values()}
    return not moments.isdisjoint(["end", "giver_end", "after_foe"])


def last_round(rules):
    return rules.turn.rounds or rules.turn.max_rounds
