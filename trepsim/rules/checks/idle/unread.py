"""Keys that nothing reads, and promises about nothing."""

from collections.abc import Iterator

from trepsim.errors import RuleError
from trepsim.formulas.dependencies import mentions
from trepsim.formulas.parse import Formula
from trepsim.formulas.tree import Call, Name, walk
from trepsim.rules.checks.idle.finding import ANY_RULE, IdleRule
from trepsim.rules.difficulty import misread_units
from trepsim.rules.keys import Key
from trepsim.rules.names import mentioned
from trepsim.rules.schema import Game, Promises, effects

WHO_FIGHTS = ("matchup", "fighters")


def unread_rules(game: Game) -> Iterator[IdleRule]:
    if game.poison.stacking == "plain":
        for key in sorted(game.poison.model_fields_set & {"delay", "timer"}):
            problem = (
                'plain poison is ordinary damage, so no stack lands again. Write poison.stacking = "full" '
                f"or another way to stack, or drop poison.{key}"
            )
            yield IdleRule(RuleError(problem, f"poison.{key}"), switch="poison.stacking")
    if game.exhaustion.limit is None and "pause" in game.exhaustion.model_fields_set:
        problem = "nobody ever pauses, since there is no exhaustion.limit. Give one, or drop exhaustion.pause"
        yield IdleRule(RuleError(problem, "exhaustion.pause"), switch="exhaustion.limit", is_setting=True)
    for band, problem in misread_units(game).items():
        yield IdleRule(RuleError(problem, f"difficulty.{band}"), causes=("measures", "define"))
    for name, promises in game.promises.items():
        if not promises.set and not promises.scenario:  # any other is about rules that are made only when it is checked
            yield from _about_nobody(game, name, promises)
            yield from _over_nothing(game, name, promises)


def kinds_in_matchup(game: Game) -> list[str]:
    """Even those whose head count is 0 at this setting."""
    return list(dict.fromkeys(kind for side in game.matchup.groups for kind, _ in side))


def summed_over(game: Game, measure: Formula) -> set[str]:
    """The sides and the kinds of fighter that a measure adds up."""
    defines = [game.define[name] for name in mentions(measure, game.define) & game.define.keys()]
    found = set()
    for node in (node for formula in (measure, *defines) for node in walk(formula.tree)):
        match node:
            case Call("sum", (Name(_, whom), _)):
                found.add(whom)
    return found


def _about_nobody(game: Game, name: str, promises: Promises) -> Iterator[IdleRule]:
    fighting = kinds_in_matchup(game)
    for promise in promises.that:
        measure = game.measures.get(promise.figure) if promise.is_of_measure else None
        about = summed_over(game, measure) if measure else set()
        if about and all(kind in game.fighters and kind not in fighting for kind in about):
            kind = min(about)
            alike = [other for other in fighting if game.fighters[other].like == kind]
            cure = f"{alike[0]} is like {kind}, but is a kind of its own: write sum({alike[0]}, …)" if alike else ""
            cure = cure or "Sum over a kind that fights, or over a side, as in sum(a, …)"
            problem = f"'{promise.text}' is about nobody, since no {kind} fights. {cure} in measures.{promise.figure}"
            yield IdleRule(RuleError(problem, f"promises.{name}.that"), causes=(*WHO_FIGHTS, "measures", "define"))


def _over_nothing(game: Game, name: str, promises: Promises) -> Iterator[IdleRule]:
    """Other axes may bring a key into play, so they must be params, which can't."""
    for key, values in promises.over.items():
        is_alone = promises.over.keys() - {key} <= game.params.keys()
        reason = _why_unread(game, key) if len(values) > 1 and is_alone else ""
        if reason:
            problem = f"this changes no fight, since {reason}"
            yield IdleRule(RuleError(problem, f"promises.{name}.over.{key}"), causes=(*WHO_FIGHTS, *ANY_RULE))


def _why_unread(game: Game, key: str) -> str:
    """Why nobody in the matchup can feel a change to a key, with what to write; or nothing, if somebody may."""
    fighters = {kind: game.fighters[kind] for kind in kinds_in_matchup(game)}
    first = next(iter(fighters))
    match ["params", key] if key in game.params else Key.read(key):
        case ["params", param] if param in game.params and param not in mentioned(game):
            return f"no formula mentions {param}. Use it in a rule, or vary another key"
        case ["fields", field] if all(field in fighter.numbers for fighter in fighters.values()):
            return f"each fighter has its own {field}, in place of this default. Vary fighters.{first}.{field}"
        case ["fighters", kind, _] if kind in game.fighters and kind not in with_models(game, list(fighters)):
            return f"no {kind} fights. Vary one who does, such as fighters.{first}"
        case ["weapons", weapon, *_] if weapon in game.weapons and weapon not in _weapons_at_hand(game):
            return f"nobody in the matchup has the weapon {weapon}. Give it to a fighter, or vary another"
        case ["traits", trait, *_] if trait in game.traits and all(trait not in f.traits for f in fighters.values()):
            return f"nobody in the matchup has the trait {trait}. Give it to a fighter, or vary another"
    return ""


def with_models(game: Game, kinds: list[str]) -> list[str]:
    """Some kinds of fighter, and all that they are `like`."""
    for kind in kinds:
        model = game.fighters[kind].like
        if model and model not in kinds:
            kinds.append(model)
    return kinds


def _weapons_at_hand(game: Game) -> set[str | None]:
    carried = {weapon for kind in kinds_in_matchup(game) for weapon in game.kit(game.fighters[kind])}
    return {*game.with_parts(carried), *(effect.use for _, effect in effects(game))}
