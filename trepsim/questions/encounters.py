"""An adventure room by room: who reaches each encounter, who clears it, and what side a has left by then."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from trepsim.arguments.options import Effort
from trepsim.compiler.needs import needs_of
from trepsim.compiler.roster import roster
from trepsim.engine.cells import Cell
from trepsim.engine.jobs import EncounterTotals, tally_encounters
from trepsim.engine.totals import OUTCOMES, measure_names
from trepsim.estimates import statistics
from trepsim.estimates.measures import Estimate, Measures, figures_of, parts
from trepsim.estimates.mixes import Mix
from trepsim.estimates.sampling import results_of, workers_for
from trepsim.estimates.statistics import Numbers
from trepsim.formulas.dependencies import mentions, summed_over
from trepsim.rules.names import declarations, vital_stats
from trepsim.rules.rules import Rules
from trepsim.words.numbers import percent
from trepsim.words.sentences import listing
from trepsim.words.sides import side_name

HARDLY_ANY = 0.01  # of fights
STANDING = "standing"  # among what side a walks in with, unless the game has a number of that name


@dataclass(frozen=True)
class Encounter:
    """Its shares are of all fights, and not only of those that get so far."""

    number: int  # from 1
    foes: tuple[str, ...]  # such as ("4 × orc", "ogre")
    reached: float
    reached_low: float
    reached_high: float
    cleared: float
    cleared_low: float
    cleared_high: float
    rounds: float  # that it lasts on average, in the fights that reach it
    measures: Mapping[str, Estimate]  # so far, as it ends. A fight that was over before keeps what it had
    walks_in_with: Mapping[str, float]  # side a's totals on average, in the fights that reach it
    wear: float  # the share of its starting health that side a loses here, in those fights

    @property
    def lost(self) -> float:
        """The share of all fights that get no further."""
        return self.reached - self.cleared

    @property
    def title(self) -> str:
        """Such as `encounter 2 (4 × orc and ogre)`."""
        return f"encounter {self.number} ({listing(self.foes)})"

    @property
    def heading(self) -> str:
        return f"E{self.title[1:]}"

    def line(self) -> str:
        if not self.reached:
            return f"{self.heading}: never reached."
        shares = f"reached in {self.reached:.1%} of fights and cleared in {percent(self, 'cleared')}"
        return f"{self.heading}: {shares}. It lasts {self.rounds:.1f} rounds."

    def __getitem__(self, name: str) -> Any:
        return self.to_dict()[name]

    def to_dict(self) -> dict[str, Any]:
        own = {name: value for name, value in vars(self).items() if name != "measures"}
        own |= {"foes": list(self.foes), "walks_in_with": dict(self.walks_in_with)}
        return own | {name: value for name, value in figures_of(self.measures).items() if name not in own}


def encounters_of(rules: Rules, mix: Mix, effort: Effort, fights: int | None) -> tuple[Encounter, ...]:
    """From the very fights that a result counted, which are fought again for this."""
    if not rules.matchup.then or effort.play == "perfect":  # whose play depends on the encounters to come
        return ()
    return _sampled(rules, mix, effort, fights) if fights else _solved(rules, mix, effort)


def _sampled(rules: Rules, mix: Mix, effort: Effort, fights: int) -> tuple[Encounter, ...]:
    supplies = _supplies(mix.cells[0])
    added: dict[str, str] = {}
    for place, (at_first, now) in enumerate(supplies.values()):
        added |= {f"measures.at_first_{place}_": at_first, f"measures.supply_{place}_": now}
    mix = mix._replace(cells=[replace(cell, rules=cell.rules.tweak(added)) for cell in mix.cells])
    totals = _totals(mix, effort, fights)
    measures = Measures([mix])
    names = measure_names(mix.rules)

    def means(row: Numbers) -> dict[str, float]:
        count, sums, _ = parts(row[None])
        return {name: _per(total, count.item()) for name, total in zip(names, sums[0], strict=True)}

    def supplied(found: Mapping[str, float], when: str) -> dict[str, float]:
        return {name: found[f"{when}_{place}_"] for place, name in enumerate(supplies)}

    def health(supply: Mapping[str, float]) -> float:
        return sum(supply[stat] for stat in vital_stats(rules))

    walks_in_with = supplied(means(totals[0].so_far), "at_first")
    full_health = health(walks_in_with)
    rounds_before = 0.0
    encounters = []
    for place, own in enumerate(totals):
        reached = own.reached[: len(OUTCOMES)].sum()
        at_end = means(own.reached)
        lost = health(walks_in_with) - health(supplied(at_end, "supply"))
        so_far = measures.summarise(_as_if_over(own)[None], effort.tolerance)
        encounters.append(
            Encounter(
                number=place + 1,
                foes=tuple(rules.head_count(rules.matchup.waves[place])),
                **statistics.named("reached", map(float, statistics.share(reached, fights))),
                **statistics.named("cleared", map(float, statistics.share(own.cleared, fights))),
                rounds=at_end["mean_rounds"] - rounds_before,
                measures=_measures_so_far(rules, mix, statistics.row(so_far)),
                walks_in_with=walks_in_with,
                wear=_per(lost, full_health),
            )
        )
        going_on = means(own.going_on)
        walks_in_with = supplied(going_on, "supply")
        rounds_before = going_on["mean_rounds"]
    return tuple(encounters)


def _as_if_over(own: EncounterTotals) -> Numbers:
    """The totals so far, in which a fight that goes on counts as won and not as a stall."""
    totals = own.so_far.copy()
    going_on = own.going_on[OUTCOMES.index("unresolved")]
    totals[OUTCOMES.index("unresolved")] -= going_on
    totals[OUTCOMES.index("a")] += going_on
    return totals


def _totals(mix: Mix, effort: Effort, fights: int) -> list[EncounterTotals]:
    totals: list[EncounterTotals] = []
    with workers_for(effort, fights) as workers:
        for cell, part in mix.parts(range(fights)):
            jobs = ((cell, effort.seed, chunk) for chunk in workers.chunks(cell.rules, part))
            for more in workers.map(tally_encounters, jobs):
                totals = list(map(EncounterTotals.plus, totals, more)) if totals else more
                workers.progress.advance(int(more[0].so_far[: len(OUTCOMES)].sum()))
    return totals


def _supplies(cell: Cell) -> dict[str, tuple[str, str]]:
    """What side a can run out of, each with measures of it as the fighters enter and as it now is."""
    rules = cell.rules
    fighters = roster(rules, dict(cell.pinned))
    needs = needs_of(rules, dict.fromkeys(fighter.role for fighter in fighters), keeps_all_totals=False)
    spent = {name for fighter in fighters if fighter.side == "a" for name in needs[fighter.role].payable}
    names = [*rules.stats, *(name for name in rules.fields if name in spent)]
    supplies = {name: (f"sum(a, start.{name})", f"sum(a, {name})") for name in names}
    if STANDING not in supplies and "down" not in dict(declarations(rules)):
        supplies[STANDING] = ("sum(a, 1)", "sum(a, not down)")
    return supplies


def _solved(rules: Rules, mix: Mix, effort: Effort) -> tuple[Encounter, ...]:
    """From the same day cut short at each encounter. An exact answer doesn't say what side a walks in with."""
    encounters = []
    reached = 1.0
    rounds_before = 0.0
    for place, foes in enumerate(rules.matchup.waves):
        cells = [replace(cell, rules=_cut_short(cell.rules, place)) for cell in mix.cells]
        with workers_for(effort, 1) as workers:
            found = statistics.row(results_of([mix._replace(cells=cells)], effort, workers))
        encounters.append(
            Encounter(
                number=place + 1,
                foes=tuple(rules.head_count(foes)),
                **statistics.named("reached", [reached] * 3),
                **statistics.named("cleared", [found["win_a"]] * 3),
                rounds=_per(found["mean_rounds"] - rounds_before, reached),
                measures=_measures_so_far(rules, mix, found),
                walks_in_with={},
                wear=math.nan,
            )
        )
        reached = found["win_a"]
        rounds_before = found["mean_rounds"]
    return tuple(encounters)


def _cut_short(rules: Rules, later_encounters: int) -> Rules:
    return rules.tweak({"matchup.then": rules.written("matchup.then")[:later_encounters]})


def _measures_so_far(rules: Rules, mix: Mix, found: Mapping[str, Any]) -> dict[str, Estimate]:
    """Those about side a, but for any that asks whether it won, which can't be told midway."""
    foes = {kind for wave in rules.matchup.groups[1:] for kind, _ in wave}
    is_share = {measure.name: measure.is_share for measure in mix.measures()}
    return {
        name: Estimate.of(found, name, is_share[name])
        for name, formula in rules.measures.items()
        if summed_over(formula, rules.define).isdisjoint({"b", *foes})
        and "a_won" not in mentions(formula, rules.define)
    }


def _per(total: float, fights: float) -> float:
    return float(total / fights) if fights else math.nan


def harm_done(rules: Rules, encounters: Sequence[Encounter]) -> str:
    """A sentence on the encounter that ends the most fights; or, if hardly any end early, that hurts side a most."""
    party = side_name(rules, "a")
    deadliest = max(encounters, key=lambda encounter: encounter.lost)
    hurting = [encounter for encounter in encounters if encounter.wear > 0]
    if deadliest.lost >= HARDLY_ANY or (deadliest.lost and not hurting):
        return f"The most harm is done by {deadliest.title}, which stops {party} in {deadliest.lost:.1%} of all fights."
    if not hurting:
        return f"No encounter stops {party}."
    worst = max(hurting, key=lambda encounter: encounter.wear)
    cost = f"{worst.wear:.0%} of its starting {listing(vital_stats(rules))}"
    return f"The most harm is done by {worst.title}, which costs {party} {cost}, though no encounter often stops it."
