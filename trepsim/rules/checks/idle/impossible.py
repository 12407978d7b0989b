"""Tests that can never hold, and costs that can never be paid."""

from collections.abc import Iterable, Iterator, Mapping

from trepsim.formulas.dependencies import joined_by, with_defines
from trepsim.formulas.parse import Formula
from trepsim.formulas.tree import Call, Name, Node, Number, comparisons, walk
from trepsim.rules.checks.idle.bounds import COUNT, Bounds, can_hold
from trepsim.rules.checks.idle.finding import ANY_RULE, IdleRule
from trepsim.rules.moments import MOMENTS
from trepsim.rules.names import STATE, declarations
from trepsim.rules.schema import Effect, Game, Weapon, effects

WHAT_REACHES_THE_FALLEN = ("damage.dead", "weapons.*.fallen", "*.weapon", "*.traits", "*.like", "*.use", "*.on")


def impossible_rules(game: Game) -> Iterator[IdleRule]:
    bounds = Bounds(game)
    rules: list[Weapon | Effect] = [*game.weapons.values(), *(effect for _, effect in effects(game))]
    tests = [game.damage.down, game.damage.dead]
    tests += [test for rule in rules for test in (rule.when, rule.want) if not isinstance(test.tree, Number)]
    for test in [*tests, *game.measures.values()]:
        yield from _stats_below_zero(game, bounds, test)
    for test in tests:
        yield from _out_of_reach(game, bounds, test)
    for key, effect in effects(game):
        yield from _down_too_soon(game, key, effect)
    yield from _too_dear(game, bounds)


def _needed_parts(game: Game, test: Formula) -> Iterator[Node]:
    """The parts of a test that must all hold."""
    return joined_by(["and"], test.tree, game.define)


def _stats_below_zero(game: Game, bounds: Bounds, test: Formula) -> Iterator[IdleRule]:
    """Such as `HP <= -3`. Beside another test of the same stat, as in `HP < 0 or HP == 0`, it does no harm."""
    for formula in with_defines(test, game.define):
        nodes = list(walk(formula.tree))
        names = [node.written for node in nodes if isinstance(node, Name)]
        for stat, sign, mark in comparisons(nodes):
            is_a_stat = stat.name in game.stats and stat.owner != "taken"
            if is_a_stat and names.count(stat.written) == 1 and _asks_for_less_than_zero(game, bounds, sign, mark):
                problem = (
                    f"a stat stops at 0, so {stat.name} is never below 0 and this can't hold. Write "
                    f"{stat.written} == 0. For damage past 0, see the recipe for death by overkill"
                )
                yield IdleRule(formula.error(problem, stat), causes=("stats",))


def _asks_for_less_than_zero(game: Game, bounds: Bounds, sign: str, mark: Node) -> bool:
    if isinstance(mark, Call) and mark.function == "//" and bounds.of(mark.arguments[1]).low >= 1:
        return _asks_for_less_than_zero(game, bounds, sign, mark.arguments[0])  # as in -start.HP // 2
    match mark:
        case Call("-", (Number(0), size)) if sign in ("<", "<=", "==") and not isinstance(size, Number):
            return bounds.of(size).low >= 0 or _is_positive_setting(game, size)
    return not can_hold(COUNT, sign, bounds.of(mark))


def _is_positive_setting(game: Game, node: Node) -> bool:
    if not isinstance(node, Name):
        return False
    if node.name in game.fields:
        default = game.fields[node.name].tree
        return isinstance(default, Number) and default.value > 0
    return game.params.get(node.name, 0) > 0


def _out_of_reach(game: Game, bounds: Bounds, test: Formula) -> Iterator[IdleRule]:
    """Such as `roll == 20`, where the roll is 2d6."""
    for name, sign, mark in comparisons(_needed_parts(game, test)):
        reach = bounds.of(name)
        wanted = bounds.of(mark)
        if name.name not in game.stats and not can_hold(reach, sign, wanted):
            limit = f"above {reach.high:.0f}" if reach.high <= wanted.low else f"below {reach.low:.0f}"
            problem = f"{name.written} is never {limit}, so this can't hold. Compare it with a number that it reaches"
            yield IdleRule(test.error(problem), causes=("define", "*rolls", "*.once"), is_setting=True)


def _down_too_soon(game: Game, key: str, effect: Effect) -> Iterator[IdleRule]:
    """Such as `target.down` in a hit effect. A fighter goes down only at the check after the action."""
    needed = [(test, part) for test in (effect.when, effect.want) for part in _needed_parts(game, test)]
    for value in [*effect.set.values(), *effect.hurt.values(), *effect.damage.values()]:
        needed += [(value, term) for term in joined_by(["+", "*"], value.tree, {})]
    for formula, part in needed:
        if not isinstance(part, Name) or part.name not in STATE or part.name in dict(declarations(game)):
            continue
        if cure := _why_never_down(game, key, effect, part.owner):
            problem = f"{part.written} can't hold in this '{effect.on}' effect. {cure}"
            yield IdleRule(formula.error(problem), causes=(*WHAT_REACHES_THE_FALLEN, "define"))


def _why_never_down(game: Game, key: str, effect: Effect, whose: str) -> str:
    """With what to write instead; or nothing, if that fighter may be down as the effect runs."""
    has_fallen = game.damage.leaves_fallen
    is_victim = whose == "target" if "target" in MOMENTS[effect.on].others else not whose and effect.on == "attacked"
    if is_victim and not (has_fallen and any(weapon.fallen for weapon in _weapons_behind(game, key, effect))):
        return f"A fighter goes down only at the check after the action. Write {_down_test(game, whose)}"
    if not whose and effect.on == "ally_attacked":
        return "Only those who stand run it. For the ally, write target.HP or the like"
    if not whose and effect.on == "fall":
        return "Its owner is about to go down, and may yet be saved. Leave that test out"
    if not whose and not has_fallen and effect.on == "wounded":
        return f"A fighter goes down only at the next check. Write {_down_test(game, whose)}"
    if not whose and not has_fallen and effect.on in ("round", "turn"):
        return (
            "Whoever goes down is dead at once, and the dead run no effects. Add damage.dead, so that some lie fallen"
        )
    return ""


def _weapons_behind(game: Game, key: str, effect: Effect) -> list[Weapon]:
    """Those whose attacks can set off an effect."""
    for weapon in game.weapons.values() if key.startswith("weapons.") else ():
        if any(own is effect for own in weapon.all_effects.values()):
            return [weapon]
    for name, trait in game.traits.items() if "attacker" not in MOMENTS[effect.on].others else ():
        holders = [kind for kind, fighter in game.fighters.items() if name in fighter.traits]
        if holders and any(own is effect for own in trait.effects.values()):
            return [game.weapons[weapon] for weapon in weapons_at_hand(game, holders)]
    return list(game.weapons.values())


def weapons_at_hand(game: Game, kinds: Iterable[str]) -> set[str]:
    """All that some kinds of fighter might use."""
    return {*game.with_parts(game.carried_by(kinds)), *_granted(game)}


def _granted(game: Game) -> set[str]:
    return {effect.use for _, effect in effects(game) if effect.use is not None}


def _down_test(game: Game, whose: str) -> str:
    """The file's `damage.down`, as a formula about one fighter."""
    down = game.damage.down
    names = [node for node in walk(down.tree) if isinstance(node, Name) and not node.owner]
    text = down.text
    for name in sorted(names, key=lambda name: -name.column) if whose else ():
        if name.name not in game.params and name.name != "round":
            text = f"{text[: name.column]}{whose}.{text[name.column :]}"
    return text


def _too_dear(game: Game, bounds: Bounds) -> Iterator[IdleRule]:
    """A cost that is more than a budget can ever hold. A budget of 0 has been switched off on purpose."""
    if not game.turn.budget:
        return
    carried = game.carried_by(game.matchup.named)
    granted = _granted(game)  # a free action ignores its weapon's cost
    costs: list[Mapping[str, Formula]] = [game.cost_of(game.weapons[name]) for name in carried if name not in granted]
    costs += [effect.cost for _, effect in effects(game)]
    for name, filled in game.turn.budget.items():
        values = [value for _, e in effects(game) for key, value in e.set.items() if key.rpartition(".")[2] == name]
        most = max(bounds.of(value.tree).high for value in [filled, *values])
        for price in (cost[name] for cost in costs if name in cost):
            if 0 < most < bounds.of(price.tree).low:
                problem = (
                    f"nobody can pay this, since {name} never holds more than {most:.0f}. Lower the cost or raise "
                    f'turn.budget.{name}. To save up over turns, write turn.budget.{name} = "{name} + {most:.0f}"'
                )
                yield IdleRule(price.error(problem), causes=ANY_RULE, is_setting=True)
