"""Short ways to say who fights: a fighter that is `like` another, and head counts."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from trepsim import limits
from trepsim.errors import RuleError, unknown
from trepsim.formulas.dependencies import in_order, mentions, nodes_of
from trepsim.formulas.parse import Formula
from trepsim.formulas.tree import Dice, Name, Number

HeadCount = dict[str, Formula]  # such as `{ goblin = "2 * n" }`


def with_likenesses(fighters: Mapping[str, Any]) -> dict[str, Any]:
    """Each fighter as it is written, laid over the one that it is like. Nothing is validated yet."""

    def whole(name: str, chain: tuple[str, ...]) -> Any:
        own = fighters[name]
        model = own.get("like") if isinstance(own, dict) else None
        if not isinstance(model, str):
            return own
        key = f"fighters.{name}.like"
        if model not in fighters:
            raise RuleError(unknown("fighter", model, fighters), key)
        if model in chain:
            raise RuleError(f"these are like each other: {' → '.join([*chain, model])}", key)
        if len(chain) > limits.EXTENDS:
            raise RuleError(f"at most {limits.EXTENDS} fighters in a row may be like the next", key)
        base = whole(model, (*chain, model))
        return base | own if isinstance(base, dict) else own

    return {name: whole(name, (name,)) for name in fighters}


class Group(NamedTuple):
    kind: str
    heads: Formula | None  # its head count, if it has one


def groups_of(side: Sequence[str | HeadCount]) -> tuple[Group, ...]:
    groups = []
    for entry in side:
        if isinstance(entry, str):
            groups.append(Group(entry, None))
        else:
            groups += [Group(kind, count) for kind, count in entry.items()]
    return tuple(groups)


def each_listed(
    sides: Sequence[Sequence[Group]], params: Mapping[str, int], defines: Mapping[str, Formula]
) -> list[tuple[str, ...]]:
    """Side a, and then each wave, with a name for each of its fighters."""
    keys = "matchup.a", "matchup.b", *["matchup.then"] * (len(sides) - 2)
    return [_listed(side, key, params, defines) for side, key in zip(sides, keys, strict=True)]


def _listed(
    side: Sequence[Group], key: str, params: Mapping[str, int], defines: Mapping[str, Formula]
) -> tuple[str, ...]:
    names: list[str] = []
    for kind, formula in side:
        count = 1
        if formula:
            formula.key = key
            count = head_count(formula, params, defines)
            if count < 0:
                raise formula.error(f"a head count is 0 or more, and this comes to {count}")
        names += [kind] * min(count, limits.SIDE + 1)
    if not 1 <= len(names) <= limits.SIDE:
        found = "more" if names else "nobody"
        raise RuleError(f"a side holds at least 1 fighter and at most {limits.SIDE}, and this has {found}", key)
    return tuple(names)


def head_count(formula: Formula, params: Mapping[str, int], defines: Mapping[str, Formula]) -> int:
    match formula.tree:
        case Number(count):
            return count
        case Name("", name) if name in params:
            return params[name]
    from trepsim.formulas.odds import distribution  # a slow import, which few games need

    used = in_order({name: defines[name] for name in sorted(mentions(formula, defines) & defines.keys())}, {})
    for node in nodes_of(formula, defines):
        if isinstance(node, Dice):
            raise formula.error("a head count has no dice. To try several, make it a param and sweep it")
        if isinstance(node, Name) and (node.owner or node.name not in {*params, *defines}):
            raise formula.error("a head count is a formula of params: " + unknown("param", node.name, params))
    values = {name: Formula(str(value)) for name, value in params.items()}
    (count,) = distribution(formula, values | used)
    return count
