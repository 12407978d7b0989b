"""Choosing the figure that costs are to predict, and finding which way it moves as side b grows."""

import math

from trepsim import limits
from trepsim.engine.cells import Cell
from trepsim.engine.totals import measure_names
from trepsim.errors import TrepsimError, unknown
from trepsim.estimates import statistics
from trepsim.estimates.costs import Scale
from trepsim.estimates.measures import Estimate, Measures
from trepsim.estimates.mixes import Mix
from trepsim.formulas.dependencies import summed_over
from trepsim.rules.rules import Rules
from trepsim.search.costs.bouts import Referee
from trepsim.search.sides import kinds_on

WINS = Scale("win_a", is_share=True, at_par=0.5, sign=-1)
ARMIES = Scale("win_a", is_share=True, at_par=0.5, sign=-1, is_armies=True)
PAR_FIGHTS = 50_000  # every cost depends on the measure in the file's own fight
TRIAL_FIGHTS = 1_000


def figure_to_fit(rules: Rules, measure: str | None, is_armies: bool) -> str:
    """By default the win share, or with `turn.rounds` the file's first measure."""
    if is_armies:
        if measure not in (None, "win_a"):
            raise TrepsimError("armies and traits are priced by who wins, so they take no measure")
        return "win_a"
    figure = measure or next(iter(rules.measures if rules.turn.rounds else ()), "win_a")
    known = ["win_a", *measure_names(rules)]
    if figure not in known:
        raise TrepsimError(unknown("measure", str(figure), known))
    return figure


def scale_of(referee: Referee, figure: str, is_armies: bool) -> Scale:
    """At par, a share is a half, and a mean is what it is in the file's own fight."""
    if figure == "win_a":
        return ARMIES if is_armies else WINS
    rules = referee.rules
    own = _measured(referee, rules, figure, PAR_FIGHTS)
    if not own.has_value or _is_of_a_foe(rules, figure):
        raise TrepsimError(f"{figure} is about a kind of fighter that most groups won't have. Sum over a or b instead")
    if not own.is_share and not own.is_clear():
        problem = f"a total of 100 is to match the file's own fight, but {figure} is 0 there"
        raise TrepsimError(f"{problem}. Make side b a harder fight")
    return Scale(figure, own.is_share, 0.5 if own.is_share else own.value, _sign(referee, figure, own))


def _is_of_a_foe(rules: Rules, figure: str) -> bool:
    ours = {"a", "b", *kinds_on(rules, "a")}
    return figure in rules.measures and not summed_over(rules.measures[figure], rules.define) <= ours


def _sign(referee: Referee, figure: str, own: Estimate) -> int:
    """1 if a measure rises with the number of foes, and -1 if it falls."""
    foes = list(referee.rules.matchup.b)
    for many in (math.ceil(len(foes) / 2), min(2 * len(foes), limits.SIDE), 1, limits.SIDE):
        side = (foes * many)[:many]
        other = _measured(referee, referee.rules.tweak({"matchup.b": side}), figure, TRIAL_FIGHTS)
        if many != len(foes) and (other.low > own.high or other.high < own.low):
            return 1 if (other.value > own.value) == (many > len(foes)) else -1
    raise TrepsimError(f"{figure} doesn't change with the number of foes, so it can't tell what they should cost")


def _measured(referee: Referee, rules: Rules, figure: str, fights: int) -> Estimate:
    measures = Measures([Mix([Cell(rules)])])
    columns = measures.summarise(referee.totals_of([Cell(rules)], fights), tolerance=0)
    return Estimate.of(statistics.row(columns), figure, bool(measures.is_share[0, measures.names.index(figure)]))
