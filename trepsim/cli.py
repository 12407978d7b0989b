"""The command line: a thin layer over the Python interface. Heavy imports wait until a command needs them."""

from __future__ import annotations

import argparse
import gc
import json
import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import trepsim
from trepsim.errors import TrepsimError, unknown
from trepsim.study.options import FIGHTS, SEED, TOLERANCE
from trepsim.study.values import setting, typed

if TYPE_CHECKING:
    from trepsim.rules.rules import Rules
    from trepsim.study.answer import Answer

Given = argparse.Namespace
OPTIONS: dict[str, dict[str, Any]] = {
    "rules": {"help": "a built-in's name, such as trep, or a rule file's path"},
    "others": {"nargs": "*", "help": "the rule sets to compare with it"},
    "files": {"nargs": "+", "metavar": "rules", "help": "built-ins' names or rule files' paths"},
    "formula": {"help": "such as '2d6 + 1 >= 8'"},
    "names": {"nargs": "*", "help": "the stats, fields or params to price (default: all)"},
    "folder": {"type": Path, "help": "the folder to make the project in"},
    "--set": {"action": "append", "default": [], "metavar": "KEY=VALUE", "help": "change a param or a dotted key"},
    "--axis": {"action": "append", "default": [], "metavar": "KEY=0..5", "help": "or KEY=a,b,c (default: the [grid])"},
    "--fights": {"metavar": "N", "help": f"for each rule set (default: {FIGHTS:,})"},
    "--precision": {"metavar": "POINTS", "help": "fight until win_a is known to ± so many percentage points"},
    "--exact": {"action": "store_true", "help": "solve the fight as a Markov chain"},
    "--adaptive": {"action": "store_true", "help": "stop each cell once its verdict is clear; --fights is the cap"},
    "--tolerance": {"metavar": "POINTS", "help": f"the largest fair edge (default: {TOLERANCE:g})"},
    "--seed": {"default": SEED, "help": f"(default: {SEED})"},
    "--workers": {"metavar": "N", "help": "threads (default: one for each core)"},
    "--cluster": {"metavar": "ADDRESS", "help": "run on a Dask scheduler"},
    "--json": {"action": "store_true", "help": "print JSON"},
    "--out": {"type": Path, "metavar": "FILE", "help": "write a .csv or .parquet file, resuming if interrupted"},
    "--classic": {"action": "store_true", "help": "print one terse line for each cell"},
    "--fight": {"default": 0, "metavar": "N", "help": "which fight, from 0"},
    "--win": {"default": "50%", "metavar": "SHARE", "help": "side a's target, as 0.5 or 50%% (the default)"},
    "--rounds": {"metavar": "N", "help": "a target for the mean length too"},
    "--within": {"default": 2.5, "metavar": "POINTS", "help": "how near win_a must be (default: 2.5)"},
    "--side": {"default": "a", "help": "who gets the extra point (default: a)"},
    "--notebook": {"metavar": "NAME", "help": "a notebook's name or path (default: those that suit the rules)"},
    "--parameter": {"action": "append", "default": [], "metavar": "NAME=VALUE", "help": "for the notebook"},
    "--every-cell": {"action": "store_true", "help": "write a dossier of every cell of the grid"},
    "--to": {"type": Path, "default": Path("reports"), "metavar": "FOLDER", "help": "(default: reports)"},
    "--no-index": {"action": "store_true", "help": "leave the front page for `trepsim index`"},
    "--from": {"dest": "base", "metavar": "RULES", "help": "a built-in to start from (default: a small starter)"},
}
EFFORT = "--fights --precision --exact --tolerance --seed --workers"
COMMANDS: dict[str, tuple[Callable[[Given], int | None], str]] = {}


def command(options: str) -> Callable[[Callable[[Given], int | None]], None]:
    return lambda function: COMMANDS.__setitem__(function.__name__, (function, options))


def _pairs(texts: Sequence[str], read: Callable[[str], Any] = typed) -> dict[str, Any]:
    pairs: dict[str, Any] = {}
    for key, value in map(setting, texts):
        if key in pairs:
            raise TrepsimError(f"{key} is given twice")
        pairs[key] = read(value)
    return pairs


def _rules(given: Given) -> Rules:
    return trepsim.load(given.rules).tweak(_pairs(given.set))


def _axes(given: Given) -> dict[str, Any]:
    from trepsim.study.grid import chosen_axes

    return chosen_axes(_rules(given), _pairs(given.axis, str), _pairs(given.set))


def _effort(given: Given) -> dict[str, Any]:
    names = ("fights", "precision", "exact", "adaptive", "tolerance", "seed", "workers", "cluster")
    return {name: value for name, value in vars(given).items() if name in names and value is not None}


def _show(answer: Answer, given: Given) -> None:
    print(json.dumps(answer.to_dict(), indent=2) if given.json else answer)


@command(f"rules --set {EFFORT} --json")
def fight(given: Given) -> None:
    """Say who wins."""
    _show(trepsim.simulate(_rules(given), **_effort(given)), given)


@command(f"rules --axis --set {EFFORT} --adaptive --cluster --out --classic --json")
def sweep(given: Given) -> None:
    """Run every combination of some settings."""
    from trepsim.study import store
    from trepsim.study.classic import classic
    from trepsim.study.grid import Grid
    from trepsim.study.options import Effort

    if given.classic and (given.json or given.exact):
        raise TrepsimError("--classic goes with neither --json nor --exact")
    rules, options = _rules(given), _effort(given)
    if given.out and not (given.classic or given.json):
        grid = Grid(rules, _axes(given))
        store.write_sweep(grid, Effort.of(options.pop("fights", None), options), given.out)
        return print(f"Wrote {grid.size:,} cells to {given.out}.")
    table = trepsim.sweep(rules, _axes(given), out=given.out, **options)
    if given.classic:
        print("\n".join(classic(rules, row) for row in table.to_dict("records")))
    elif given.json:
        print(table.to_json(orient="records", double_precision=15, indent=2))
    elif sys.stdout.isatty():
        shown = ["win_a", "edge", "edge_low", "edge_high", "verdict", "mean_rounds", "mean_pauses"]
        print(table[[*table.columns[: list(table).index("fights") + 1], *shown]].round(3).to_string(index=False))
    else:
        sys.stdout.write(store.to_csv(table).decode("utf-8-sig"))


@command("formula --set --json")
def odds(given: Given) -> None:
    """Give a formula's exact odds. --set names a number or a roll."""
    _show(trepsim.odds(given.formula, **_pairs(given.set, str)), given)


@command("rules --fight --set --seed --json")
def replay(given: Given) -> None:
    """Tell one fight blow by blow."""
    _show(trepsim.replay(_rules(given), given.fight, seed=given.seed), given)


@command(f"rules others --set {EFFORT} --json")
def compare(given: Given) -> None:
    """Say what a tweak did. --set changes the later rule sets, or a copy of the first."""
    others = given.others or [given.rules] * bool(given.set)
    after = [trepsim.load(other).tweak(_pairs(given.set)) for other in others]
    _show(trepsim.compare(given.rules, *after, **_effort(given)), given)


@command("rules --axis --win --rounds --within --set --seed --workers --json")
def tune(given: Given) -> None:
    """Find the settings that reach a win share."""
    win = typed(given.win.removesuffix("%"))
    share = win / 100 if given.win.endswith("%") and isinstance(win, int | float) else win
    _show(trepsim.tune(_rules(given), _axes(given), share, given.rounds, within=given.within, **_effort(given)), given)


@command(f"rules names --side --set {EFFORT} --json")
def worth(given: Given) -> None:
    """Price one point of each stat, field and param."""
    _show(trepsim.worth(_rules(given), given.names, given.side, **_effort(given)), given)


@command("files --set --fights --exact --seed --workers --json")
def check(given: Given) -> int:
    """Test the promises in rule files. Exits with 1 unless all hold."""
    games = [trepsim.load(file).tweak(_pairs(given.set)) for file in given.files]
    checks = [trepsim.check(rules, **_effort(given)) for rules in [g for g in games if g.promises] or games]
    print(json.dumps([one.to_dict() for one in checks], indent=2) if given.json else "\n".join(map(str, checks)))
    return 0 if all(checks) else 1


@command("rules --notebook --set --axis --fights --seed --tolerance --parameter --every-cell --to --no-index")
def report(given: Given) -> None:
    """Write HTML reports."""
    from trepsim.publish.reports import write_reports
    from trepsim.publish.site import write_index

    options = {name: getattr(given, name) for name in ("fights", "seed", "tolerance") if getattr(given, name)}
    options |= {"axes": _pairs(given.axis, str)} if given.axis else {}
    options |= _pairs(given.parameter)
    for page in write_reports(given.rules, _pairs(given.set), given.to, given.notebook, options, given.every_cell):
        print(f"Wrote {page}", flush=True)
    if not given.no_index:
        print(f"Wrote {write_index(given.to)}")


@command("--to")
def index(given: Given) -> None:
    """Write the front page, and link the reports to each other."""
    from trepsim.publish.site import write_index

    print(f"Wrote {write_index(given.to)}")


@command("folder --from")
def init(given: Given) -> None:
    """Start a project for your own game."""
    from trepsim.publish.starter import start_project

    print(start_project(given.folder, given.base))


@command("")
def schema(given: Given) -> None:
    """Print the JSON Schema of rule files, for editors."""
    from trepsim.rules.hints import json_schema

    print(json_schema())


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise TrepsimError(f"{message}. See `{self.prog} --help`.")


def parse(arguments: Sequence[str]) -> Given:
    parser = _Parser(prog="trepsim", description=trepsim.__doc__)
    parser.add_argument("--version", action="version", version=f"trepsim {trepsim.__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, (function, options) in COMMANDS.items():
        one = commands.add_parser(name, help=function.__doc__, description=function.__doc__, allow_abbrev=False)
        for option in options.split():
            one.add_argument(*["-p"] * (option == "--parameter"), option, **OPTIONS[option])
    if arguments and arguments[0] not in COMMANDS and not arguments[0].startswith("-"):
        raise TrepsimError(unknown("command", arguments[0], COMMANDS))
    if not arguments or arguments[0] not in COMMANDS:
        return parser.parse_args(arguments or ["--help"])
    name, *rest = arguments
    # argparse would take a formula such as -1d6 for an option.
    rest = [f" {word}" if name == "odds" and word[:1] == "-" and word[1:2] not in "-h" else word for word in rest]
    given, strays = commands.choices[name].parse_known_intermixed_args(rest, Given(command=name))
    if strays:
        known = [option for option in COMMANDS[name][1].split() if option.startswith("-")]
        is_option = strays[0].startswith("-")
        raise TrepsimError(
            unknown("option", strays[0].split("=")[0], known) if is_option else f"unexpected '{strays[0]}'"
        )
    return given


def run(arguments: Sequence[str]) -> int:
    """Exit status 0 is success, 1 a promise that didn't hold, and 2 bad input."""
    try:
        given = parse(arguments)
        return COMMANDS[given.command][0](given) or 0
    except TrepsimError as error:
        print(f"trepsim: {error}", file=sys.stderr)
        return 2


def main() -> NoReturn:
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        status = run(sys.argv[1:])
        sys.stdout.flush()
    except KeyboardInterrupt:
        print("\ntrepsim: stopped.", file=sys.stderr, flush=True)
        os._exit(130)  # at once, even if a thread is compiling
    except BrokenPipeError:
        os._exit(141)
    gc.freeze()  # which spares the exit a search through all that was imported
    sys.exit(status)
