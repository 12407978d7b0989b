"""Every argument that some command takes, as argparse declares it."""

from pathlib import Path
from typing import Any

from trepsim.study.options import FIGHTS, SEED, TOLERANCE

OPTIONS: dict[str, dict[str, Any]] = {
    "rules": {"help": "a built-in's name, such as trep, or a rule file's path"},
    "game": {"nargs": "?", "metavar": "rules", "help": "a built-in's name or a path (default: the project's game)"},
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
    "--play": {"metavar": "HOW", "help": "scripted (the default); best, of the [choices]; or perfect, with --exact"},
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
    "--measure": {"metavar": "NAME", "help": "what to price by, such as mean_rounds (default: win_a)"},
    "--notebook": {"metavar": "NAME", "help": "a notebook's name or path (default: those that suit the rules)"},
    "--parameter": {"action": "append", "default": [], "metavar": "NAME=VALUE", "help": "for the notebook"},
    "--every-cell": {"action": "store_true", "help": "write a dossier of every cell of the grid"},
    "--to": {"default": "reports", "metavar": "FOLDER", "help": "(default: reports)"},
    "--jobs": {"metavar": "N", "help": "pages to make at once (default: one for each core, up to 6)"},
    "--check": {"action": "store_true", "help": "change nothing, but list what is out of date; exits with 1 if any is"},
    "--no-index": {"action": "store_true", "help": "leave the front page for `trepsim index`"},
    "--from": {"dest": "base", "metavar": "RULES", "help": "a built-in to start from (default: a small starter)"},
}
