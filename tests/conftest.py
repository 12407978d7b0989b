import gc
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, settings

import trepsim
from trepsim import cli

ROOT = Path(__file__).parent.parent
CASES = ROOT / "tests" / "cases"

# At the usual threshold, a tenth of the tests' time goes on searching all that has been imported for garbage.
gc.set_threshold(50_000)

# Seeded and quick. `EXAMPLES=5000 pytest` searches further, at random.
settings.register_profile(
    "trepsim",
    max_examples=int(os.environ.get("EXAMPLES", 150)),
    derandomize="EXAMPLES" not in os.environ,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
    phases=[Phase.explicit, Phase.generate, *[Phase.shrink] * ("SHRINK" in os.environ)],
)
settings.load_profile("trepsim")


def examples(share):
    """Fewer of them, for a test whose examples are slow."""
    return settings(max_examples=max(1, int(share * settings.default.max_examples)))


def case(name, changes=None):
    return trepsim.load(CASES / f"{name}.toml").tweak(changes)


@pytest.fixture
def command(capsys):
    """Run a command line in this process: its exit status, its output and its errors."""

    def run(*words):
        return cli.run(list(map(str, words))), *capsys.readouterr()

    return run


@pytest.fixture(autouse=True)
def generated_games_may_have_idle_rules(request, monkeypatch):
    """A game made at random is full of rules that do nothing, which a designer's file would be refused for."""
    makes_games = any(getattr(value, "__module__", "") == "strategies" for value in vars(request.module).values())
    if makes_games and hasattr(getattr(request, "function", None), "hypothesis"):
        monkeypatch.setattr("trepsim.rules.rules.refuse_idle_rules", lambda *_, **__: None)
        monkeypatch.setattr(
            "trepsim.rules.checks.traps.refuse_repeated_dice", lambda *_: None
        )  # each needs its own key
