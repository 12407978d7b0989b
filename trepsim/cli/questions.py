"""The commands that ask a question. Each is a thin layer over one function, and imports it only when run."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

import trepsim
from trepsim.arguments.options import Effort, Options
from trepsim.arguments.values import axis, real
from trepsim.cli.command import Given, as_json, command, read_pairs, show
from trepsim.errors import TrepsimError

if TYPE_CHECKING:
    from trepsim.rules.rules import Rules

EFFORT = "--fights --precision --exact --tolerance --seed --workers"


def _project_game() -> str:
    """For a command that names no rules."""
    from trepsim.site.orders import RULE_FILES, main_game

    if not RULE_FILES.is_dir():
        raise TrepsimError("name the rules, since this folder is no project: a built-in such as trep, or a file's path")
    return main_game()


def _rules(given: Given, source: str | None = None) -> Rules:
    """For the scenario that is asked for, with `--set` on top."""
    rules = trepsim.load(source or given.rules or _project_game())
    if given.scenario is not None:
        rules = rules.scenario(given.scenario)
    return rules.tweak(read_pairs(given.set))


def _axes(given: Given) -> dict[str, Any]:
    from trepsim.search.grid import chosen_axes

    rules = _rules(given)
    held = read_pairs(given.set)
    if given.scenario is not None and "scenario" not in rules.params:
        held["scenario"] = given.scenario
    return chosen_axes(rules, read_pairs(given.axis, str), held)


def _over(given: Given) -> dict[str, Any] | None:
    """For a question that needs no axes."""
    return _axes(given) if given.axis else None


def _effort(given: Given) -> dict[str, Any]:
    names = ("fights", *Options.__annotations__)
    return {name: value for name, value in vars(given).items() if name in names and value is not None}


@command(f"rules --scenario --set {EFFORT} --play --json")
def fight(given: Given) -> None:
    """Say who wins."""
    show(trepsim.simulate(_rules(given), **_effort(given)), given)


@command(f"rules scenarios --axis --scenario --set {EFFORT} --play --adaptive --cluster --json")
def survey(given: Given) -> None:
    """Fight every scenario of a game, and give them side by side."""
    rules = trepsim.load(given.rules or _project_game()).tweak(read_pairs(given.set))
    named = [*given.scenarios, *([] if given.scenario is None else [given.scenario])]
    show(trepsim.survey(rules, _over(given), scenarios=named or None, **_effort(given)), given)


@command(f"rules --axis --scenario --set {EFFORT} --play --adaptive --cluster --out --classic --json")
def sweep(given: Given) -> None:
    """Run every combination of some settings."""
    from trepsim.estimates.results_csv import to_csv
    from trepsim.questions.sweep import cautions_of, main_columns, results_for, stored_sweep
    from trepsim.search.grid import Grid

    if given.classic and (given.json or given.exact):
        raise TrepsimError("--classic goes with neither --json nor --exact")
    grid = Grid(_rules(given), _axes(given))
    options = _effort(given)
    effort = Effort.of(options.pop("fights", None), options)
    for caution in cautions_of(grid):
        print(caution, file=sys.stderr)
    if given.out and not (given.classic or given.json):
        with stored_sweep(grid, effort, given.out):
            print(f"Wrote {grid.size:,} cells to {given.out}.")
        return
    table = results_for(grid, effort, given.out)
    if given.classic:
        from trepsim.games.trep.classic import classic_lines

        print(*classic_lines(grid, table), sep="\n")
    elif given.json:
        print(table.to_json(orient="records", double_precision=15, indent=2))
    elif sys.stdout.isatty():
        print(main_columns(table).round(3).to_string(index=False))
    else:
        sys.stdout.write(to_csv(main_columns(table)).decode("utf-8-sig"))


@command("formulas --axis --set --json")
def odds(given: Given) -> None:
    """Give the exact odds of some formulas, side by side. --set names a number or a roll."""
    rolls = read_pairs([*given.set, *given.axis], str)
    axes = {name: axis(name, values) for name, values in read_pairs(given.axis, str).items()}
    show(trepsim.odds(*given.formulas, **rolls | axes), given)


@command("rules --fight --scenario --set --seed --json")
def replay(given: Given) -> None:
    """Tell one fight blow by blow."""
    show(trepsim.replay(_rules(given), given.fight, seed=given.seed), given)


@command(f"rules others --since --scenario --axis --set {EFFORT} --play --fail-over --json")
def compare(given: Given) -> int:
    """Say what an edit did to every scenario and promise. --set changes the later rule sets, or a copy of the first."""
    from trepsim.search.grid import chosen_axes

    first = given.rules or _project_game()
    settings = read_pairs(given.set)
    others = given.others or ([first] if settings or given.since else [])
    after = [trepsim.load(other).tweak(settings) for other in others]
    axes = chosen_axes(after[0], read_pairs(given.axis, str), settings) if given.axis and after else None
    limit = None if given.fail_over is None else real("--fail-over", given.fail_over, 0, 100)
    comparison = trepsim.compare(first, *after, since=given.since, scenario=given.scenario, axes=axes, **_effort(given))
    too_large = [] if limit is None else comparison.moved_over(limit)
    show(comparison, given)
    if too_large and not given.json:
        print(f"Side a's wins clearly move by more than {limit:g} percentage points in: {', '.join(too_large)}.")
    return 1 if too_large else 0


@command(
    "rules --axis --aim --most --least --win --rounds --within --scenario --set --exact --play --seed --workers --json"
)
def tune(given: Given) -> None:
    """Find the settings that reach, raise or lower a win share, a length or any measure."""
    aims = {"aim": read_pairs(given.aim, str), "most": given.most, "least": given.least, "within": given.within}
    show(trepsim.tune(_rules(given), _axes(given), given.win, given.rounds, **aims, **_effort(given)), given)


@command(f"rules --scenario --set {EFFORT} --no-worth --json")
def tactics(given: Given) -> None:
    """Say who wins when the sides choose well, and what each weapon is worth to them."""
    show(trepsim.tactics(_rules(given), worth=not given.no_worth, **_effort(given)), given)


@command("rules fighters --axis --seat --scenario --set --fights --precision --exact --play --seed --workers --json")
def tournament(given: Given) -> None:
    """Say whether any build is dominant or useless, when each meets every other."""
    builds = given.fighters or None
    show(trepsim.tournament(_rules(given), builds, _over(given), seat=given.seat, **_effort(given)), given)


@command(f"rules names --side --measure --scenario --set {EFFORT} --json")
def worth(given: Given) -> None:
    """Price one point of each stat, field and param, and each trait."""
    show(trepsim.worth(_rules(given), given.names, given.side, measure=given.measure, **_effort(given)), given)


@command(
    "rules rated --measure --listed --budget --armies --traits --no-pairs --axis --scenario --set"
    " --groups --fights --seed --workers --json"
)
def rate(given: Given) -> None:
    """Say what each kind of fighter should cost, so that a group's total predicts its fight."""
    asked = {name: getattr(given, name) for name in ("measure", "listed", "budget", "armies", "traits", "groups")}
    asked["pairs"] = not given.no_pairs
    show(trepsim.rate(_rules(given), given.rated, _over(given), **asked, **_effort(given)), given)


@command("files --scenario --set --fights --exact --play --seed --workers --json")
def check(given: Given) -> int:
    """Test the promises in rule files. Exits with 1 unless all hold."""
    games = [_rules(given, file) for file in given.files or [_project_game()]]
    promising = [rules for rules in games if rules.promises]
    checks = [trepsim.check(rules, **_effort(given)) for rules in promising or games]  # with none, it says so
    print(as_json([one.to_dict() for one in checks]) if given.json else "\n".join(map(str, checks)))
    return 0 if all(checks) else 1
