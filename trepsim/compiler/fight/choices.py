"""What perfect play leaves to the players: weapons, targets, and effects that have a `want`.

Each is a "choice" stop. Its rows are `mask`, `fighter`, `sign` (1 for side a, -1 for b), `can.N` for each option,
and `seen.NAME` for the numbers that describe the moment. Python answers with the N of an option.
Without `Watch.choices`, nothing here adds a step.
"""

from collections.abc import Mapping, Sequence

from trepsim.compiler.ir.value import Operand, Value, choose, select
from trepsim.compiler.roster import Fighter
from trepsim.compiler.scope import Scope
from trepsim.compiler.stage import Stage
from trepsim.formulas.parse import Formula
from trepsim.rules.names import changeable, mentioned
from trepsim.rules.schema import Effect, Game, Weapon, effects

PASS = "(nothing)"
NO_MORE = "(no more)"
TAKE = "take"
LEAVE = "leave"
Masks = Mapping[str, Value]
Options = Sequence[tuple[str, Value]]  # each by its name, with the fights in which it can be taken


def tests_of(scope: Scope, rule: Weapon | Effect) -> tuple[Formula, ...]:
    """`when` is the rule book, and `want` is a script for the player."""
    return (rule.when,) if scope.stage.watch.choices else (rule.when, rule.want)


def pick_weapon(scope: Scope, usable: Masks) -> Masks:
    """Those of a kit that are left to use. A fighter may do nothing where a script could: if each has a `want`."""
    if not scope.stage.watch.choices:
        return usable
    compulsory = [mask for name, mask in usable.items() if not _may_go_unused(scope.game, name)]
    may_pass = ~scope.graph.any_of(compulsory)
    picked = _pick(scope, "weapon", [*usable.items(), (PASS, may_pass)])
    return dict(zip(usable, picked, strict=False))


def rank_targets(scope: Scope, weapons: Options, left: Mapping[Fighter, Value], count: Value) -> dict[Fighter, Value]:
    """A score for each candidate, or 0 if it is spared. All are named before any die of the action is rolled."""
    game = scope.game
    zero = scope.graph.value(0)
    may_stop = scope.graph.any_of(mask for name, mask in weapons if _is_optional(game.weapons[name]))
    weapon = choose((mask, list(game.weapons).index(name)) for name, mask in weapons)
    scores = dict.fromkeys(left, zero)
    for done in range(count.high):
        scope = scope.when(count > done)
        options = [(fighter.name, left[fighter] & ~score) for fighter, score in scores.items()]
        options.append((NO_MORE, may_stop if done else zero))
        *picked, stops = _pick(scope, "target", options, weapon=weapon)
        for fighter, is_it in zip(left, picked, strict=True):
            scores[fighter] = select(is_it, count.high - done, scores[fighter])
        scope = scope.when(~stops)
    return scores


def take_or_leave(scope: Scope, name: str, effect: Effect) -> Scope:
    """Of the fights in which an effect can run, those in which it does."""
    if not (scope.stage.watch.choices and _is_optional(effect)):
        return scope
    always = scope.graph.value(1)
    takes, _ = _pick(scope, "effect", [(TAKE, always), (LEAVE, always)], name, target=scope.target.number)
    return scope.when(takes)


def counts_actions(stage: Stage) -> bool:
    """Whether to number a turn's actions. If only their limit needs it, the solver may prove that none gets there."""
    return not (stage.watch.short_turns and stage.game.turn.is_open_ended and "action" not in stage.mentioned)


def forget_budget(scope: Scope) -> None:
    """After a turn in perfect play, empty what only that turn could spend. Leftovers would multiply the states."""
    if scope.stage.watch.choices:
        for name in turn_only_budget(scope.game):
            scope.me.write(name, 0, scope.mask)


def turn_only_budget(game: Game) -> list[str]:
    """The parts of the budget that can't matter outside their owner's turn."""
    used = mentioned(game).union(*(effect.cost for _, effect in effects(game)))
    return [name for name in game.turn.budget if name not in used]


def _may_go_unused(game: Game, name: str) -> bool:
    """Whether a script could pass over a weapon: by its own `want`, or by those of all its parts."""
    weapon = game.weapons[name]
    parts = [game.weapons[part] for part in weapon.routine]
    return _is_optional(weapon) or (bool(parts) and all(map(_is_optional, parts)))


def _is_optional(rule: Weapon | Effect) -> bool:
    return "want" in rule.model_fields_set


def _pick(scope: Scope, what: str, options: Options, name: str = "", **about: Operand) -> list[Value]:
    """For each option, the mask of the fights that take it. Python is asked only where there are several."""
    masks = [scope.mask & mask for _, mask in options]
    some = scope.graph.value(0)
    several = scope.graph.value(0)
    for mask in masks:
        earlier = some
        some |= mask
        several |= earlier & mask
    if not several.high:
        return masks
    sign = scope.me.key % scope.graph.value(2) * 2 - 1  # side a's keys are odd
    shown = {"mask": several, "fighter": scope.me.number, "sign": sign, **about}
    shown |= {f"can.{number}": mask for number, mask in enumerate(masks)}
    shown |= {f"seen.{key}": value for key, value in _in_sight(scope).items() if not value.fixed}
    facts = {"what": what, "name": name, "options": [label for label, _ in options], "least": 0}
    answer = scope.graph.stop("choice", shown, (0, len(options) - 1), **facts)
    return [select(several, answer.equals(number), mask) for number, mask in enumerate(masks)]


def _in_sight(scope: Scope) -> dict[str, Value]:
    """The numbers that describe the moment to a player."""
    stage = scope.stage
    names = [*changeable(scope.game), "fatigue", "resting"]
    seen = {f"{fighter.name}.{name}": fighter[name] for fighter in stage.fighters for name in names}
    of_fight = [name for name in (*scope.game.rolls, *scope.game.shared, "encounter") if name in stage.state]
    seen |= {name: stage.state[name].read() for name in of_fight}
    seen |= {f"taken.{kind}": taken for kind, taken in scope.blow.taken.items()}
    return {**seen, "hit": scope.blow.hit, **scope.names}
