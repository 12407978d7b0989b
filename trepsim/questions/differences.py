"""Some rule sets' results, and how each differs from the first: what `compare` and `tactics` are built on."""

from collections.abc import Sequence

from trepsim.arguments.options import Effort
from trepsim.engine.workers import Workers
from trepsim.estimates.mixes import Mix
from trepsim.estimates.pairs import Difference, paired
from trepsim.estimates.sampling import work, workers_for
from trepsim.questions.simulate import Result
from trepsim.rules.rules import Rules
from trepsim.search.play import played


def differences_of(
    rule_sets: Sequence[Rules], effort: Effort, mixes: Sequence[Mix] = ()
) -> tuple[list[Result], list[Difference]]:
    """Each rule set's result, and how each but the first differs from it. `mixes` says how they are played."""
    with workers_for(effort, len(rule_sets) * work(effort, paired=True)) as workers:
        return differences_by(workers, rule_sets, effort, mixes)


def differences_by(
    workers: Workers, rule_sets: Sequence[Rules], effort: Effort, mixes: Sequence[Mix] = ()
) -> tuple[list[Result], list[Difference]]:
    """The same, as one part of some workers' job."""
    mixes = mixes or [played(rules, effort, workers) for rules in rule_sets]
    results, differences = paired(mixes, effort, workers)
    each = zip(rule_sets, mixes, results, strict=True)
    return [Result.of(rules, effort, mix, columns) for rules, mix, columns in each], differences
