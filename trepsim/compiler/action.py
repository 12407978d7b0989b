"""One action: choose a weapon and its targets, then attack each.

The weapon may differ from fight to fight. Only its own formulas are worked out weapon by weapon; their
results are merged, so that targets are chosen and wounded once.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from trepsim import limits
from trepsim.compiler.effects import run_attack_effects, run_effects
from trepsim.compiler.graph import Variable
from trepsim.compiler.harm import gets_through, inflict
from trepsim.compiler.roster import Fighter, Who
from trepsim.compiler.scope import Scope
from trepsim.compiler.value import Value, any_of, choose, select
from trepsim.rules.names import in_order
from trepsim.rules.schema import Weapon, is_random


@dataclass(frozen=True)
class Use:
    """A weapon, the fights in which it is the one used, and whom it may be used on."""

    name: str
    weapon: Weapon
    mask: Value
    candidates: Mapping[Fighter, Value]


def act(scope: Scope) -> None:
    stage, graph, game = scope.stage, scope.stage.graph, scope.stage.game
    uses = _choose_weapon(scope)
    armed = any_of([graph.value(0), *(use.mask for use in uses)])
    scope.when(~armed).tell("idle")
    if not uses:
        return
    scope = scope.when(armed)
    candidates = {
        fighter: scope.mask & choose((use.mask, use.candidates[fighter]) for use in uses)
        for fighter in stage.fighters
        if any(use.candidates[fighter].high for use in uses)
    }
    scores, at_random = _score(scope, uses, candidates)
    reach = [scope.when(use.mask)(use.weapon.targets).max(0).min(min(len(candidates), limits.SIDE)) for use in uses]
    targets = scope.mask * choose((use.mask, most) for use, most in zip(uses, reach, strict=True))

    for use in uses:
        run_effects(scope.when(use.mask), use.weapon.effects, "use")
    run_effects(scope, game.effects, "use")

    left = {fighter: Variable(graph, is_open, (0, 1)) for fighter, is_open in candidates.items()}

    def attack_next(number: Value, weapons: list[Use]) -> None:
        still_open = {fighter: variable.read() for fighter, variable in left.items()}
        aiming = scope.when(number <= targets).when(1 if number.number == 1 else any_of(still_open.values()))
        target = _choose_target(aiming, still_open, scores, at_random, number)
        for fighter, is_it in target.masks.items():
            left[fighter].write(still_open[fighter] & ~is_it)
        _attack(aiming.at(target), weapons)

    attack_next(graph.value(1), uses)
    if targets.high > 1:
        with graph.provided(targets > 1):
            for number in graph.count_to(targets, first=2):
                attack_next(number, [use for use, most in zip(uses, reach, strict=True) if most.high > 1])

    if stage.tires:
        cost = scope(game.exhaustion.cost)
        scope.me.write("fatigue", scope.held(scope.me["fatigue"] + scope.mask * cost, "exhaustion.cost").max(0))


def _choose_weapon(scope: Scope) -> list[Use]:
    """Each fighter takes its first weapon that has a candidate."""
    game, me, no = scope.stage.game, scope.me, scope.stage.graph.value(0)
    holders = {kit: any_of(who.masks.values()) for kit, who in me.grouped(lambda f: f.sheet.weapon).items()}
    on_side = {side: me.pick(lambda fighter, side=side: int(fighter.side == side)) for side in "ab"}  # type: ignore[misc]
    candidates: dict[str, dict[Fighter, Value]] = {}
    for name in dict.fromkeys(name for kit in holders for name in kit):
        weapon, holding = game.weapons[name], scope.when(any_of(m for k, m in holders.items() if name in k))
        candidates[name] = {}
        for fighter in scope.stage.fighters:
            is_ally = on_side[fighter.side]
            reach = {"foes": ~is_ally, "allies": is_ally, "self": me.masks.get(fighter, no)}
            in_reach = fighter.standing & reach[weapon.at]
            allowed = holding.when(in_reach).at(fighter)(weapon.when) if in_reach.high else no
            candidates[name][fighter] = in_reach & allowed

    used = dict.fromkeys(candidates, no)
    for kit, undecided in holders.items():
        for name in kit:
            weapon = game.weapons[name]
            # While a fighter acts, it and a foe stand: so a weapon with no condition has a candidate.
            usable = 1 if weapon.when.text == "1" else any_of(candidates[name].values())
            used[name] |= undecided & usable
            undecided &= ~used[name]
    return [Use(name, game.weapons[name], mask, candidates[name]) for name, mask in used.items() if mask.high]


def _score(scope: Scope, uses: list[Use], among: Mapping[Fighter, Value]) -> tuple[dict[Fighter, Value], Value]:
    """Each candidate's score, and the mask of the fights where a lot decides in its place."""
    tactics = [(use.mask, use.weapon.target or scope.stage.game.turn.target) for use in uses]
    users = {tactic: any_of(m for m, t in tactics if t is tactic) for _, tactic in tactics}
    scored = {tactic: mask for tactic, mask in users.items() if not is_random(tactic)}
    scores = {
        fighter: choose((mask, scope.when(mask & is_open).at(fighter)(t)) for t, mask in scored.items())
        for fighter, is_open in among.items()
        if scored and len(among) > 1
    }
    return scores, choose((mask, int(is_random(tactic))) for tactic, mask in users.items())


def _choose_target(
    scope: Scope, among: Mapping[Fighter, Value], scores: Mapping[Fighter, Value], at_random: Value, number: Value
) -> Who:
    graph = scope.stage.graph
    if len(among) == 1:
        return Who.only(graph, *among)
    chosen = graph.value(0)
    if scores:
        best = next(iter(scores.values()))
        for fighter, is_open in among.items():
            score = scores[fighter]
            better = is_open & (~chosen | (score > best if score is not best else 0))
            chosen, best = select(better, fighter.number, chosen), select(better, score, best)
    if at_random.high:
        seen = [graph.value(0)]
        for is_open in among.values():
            seen.append(scope.held(seen[-1] + is_open, "matchup"))
        lot = scope.when(at_random).lot("turn.target", seen[-1].max(1), number)
        drawn = graph.value(0)
        for fighter, before in zip(among, seen, strict=False):  # the last one with fewer before it than the lot
            drawn = select(lot > before, fighter.number, drawn)
        chosen = select(at_random, drawn, chosen)
    return Who({fighter: chosen.equals(fighter.number) for fighter in among}, chosen)


def _attack(scope: Scope, uses: list[Use]) -> None:
    game = scope.stage.game
    rolled, hits, amounts = {}, {}, {}
    for use in uses:
        swing = scope.when(use.mask)
        for name, formula in in_order(game.rolls_of(use.weapon), game.define).items():
            swing = swing.knowing({name: swing(formula)})
            swing.tell("roll", {"value": swing.names[name]}, name=name)
        rolled[use.name], hits[use.name] = swing, swing(use.weapon.hit or game.attack.hit)
        swing.tell("attack", {"hit": hits[use.name]}, weapon=use.name)
        amounts[use.name] = {kind: swing.when(hits[use.name])(f) for kind, f in use.weapon.damage.items()}
    hit = choose((use.mask, hits[use.name]) for use in uses)

    amount, taken = {}, {}
    for kind in dict.fromkeys(kind for use in uses for kind in use.weapon.damage):
        dealers = [use for use in uses if kind in use.weapon.damage]
        amount[kind] = choose((use.mask, amounts[use.name][kind]) for use in dealers)
        taken[kind] = gets_through(scope.when(_used(dealers, uses)), kind, amount[kind], hit)
    # Each weapon applies its types in its own order: so all first types, then all second types, and so on.
    for place, kind in sorted({entry for use in uses for entry in enumerate(use.weapon.damage)}):
        dealers = [use for use in uses if kind in use.weapon.damage]
        now = [use for use in dealers if list(use.weapon.damage).index(kind) == place]
        inflict(scope.when(hit & _used(now, uses)), kind, _used(now, dealers) * taken[kind], amount[kind])
    if scope.stage.watch.table:
        _keep_count(scope, hit, taken)

    aftermath = {f"taken.{kind}": damage for kind, damage in taken.items()}
    for use in uses:
        run_attack_effects(rolled[use.name].knowing(aftermath), use.weapon.effects, hits[use.name])
    shared = [name for name in rolled[uses[0].name].names if all(name in s.names for s in rolled.values())]
    rolls = {name: choose((use.mask, rolled[use.name].names[name]) for use in uses) for name in shared}
    run_attack_effects(scope.knowing(rolls | aftermath), game.effects, hit)


def _used(some: list[Use], among: list[Use]) -> Value:
    """The mask of the fights that use one of some weapons, given that they use one of a longer list."""
    return some[0].mask.graph.value(1) if len(some) == len(among) else any_of(use.mask for use in some)


def _keep_count(scope: Scope, hit: Value, taken: Mapping[str, Value]) -> None:
    gains = [("attacks", scope.mask), ("hits", scope.mask & hit), *(("damage", d) for d in taken.values())]
    for name, gain in gains:
        scope.me.write(f"count.{name}", scope.held(scope.me[f"count.{name}"] + gain, "weapons"))
