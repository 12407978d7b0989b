"""Monte Carlo balance research for tabletop RPG designers."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from trepsim.errors import RuleError, TrepsimError
    from trepsim.rules.rules import Rules, load, loads
    from trepsim.study.odds import odds
    from trepsim.study.simulate import Result, fight_table, simulate
    from trepsim.study.store import read_results
    from trepsim.study.sweep import sweep

# Each name is imported when it is first used, so that `trepsim --help` never waits for numba.
_HOMES = {
    "errors": ["RuleError", "TrepsimError"],
    "rules.rules": ["Rules", "load", "loads"],
    "study.odds": ["odds"],
    "study.simulate": ["Result", "fight_table", "simulate"],
    "study.store": ["read_results"],
    "study.sweep": ["sweep"],
}
__all__ = [
    "Result",
    "RuleError",
    "Rules",
    "TrepsimError",
    "fight_table",
    "load",
    "loads",
    "odds",
    "read_results",
    "simulate",
    "sweep",
]


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"trepsim.{home}"), name)
    raise AttributeError(f"module 'trepsim' has no attribute '{name}'")


def __dir__() -> list[str]:
    return __all__
