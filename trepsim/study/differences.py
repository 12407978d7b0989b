"""Some rule sets' results, and how each differs from the first: what `compare` and `tactics` are built on."""

from collections.abc import Sequence

from trepsim.rules.rules import Rules
from trepsim.study.mixes import Mix
from trepsim.study.options import Effort
from trepsim.study.pairs import Difference, paired
from trepsim.study.play import played
from trepsim.study.sampling import work, workers_for
from trepsim.study.simulate import Result


def differences_of(
    rule_sets: Sequence[Rules], effort: Effort, mixes: Sequence[Mix] = ()
) -> tuple[list[Result], list[Difference]]:
    """Each rule set's result, and how each but the first differs from it. `mixes` says how they are played."""
    with workers_for(effort, len(rule_sets) * work(effort, paired=True)) as workers:
        mixes = mixes or [played(rules, effort, workers) for rules in rule_sets]
        found = paired(mixes, effort, workers)
    each = zip(rule_sets, mixes, found.results, strict=True)
    return [Result.of(rules, effort, mix, columns) for rules, mix, columns in each], found.differences
