"""The keys under [choices] are checked as a file loads."""

import pytest

import trepsim


@pytest.mark.parametrize(
    ("key", "meant"),
    [("evasoin", "evasion"), ("fighters.moniter.evades", "monitor"), ("fighters.monitor.evade", "evades")],
)
def test_a_misspelt_choice_is_named(key, meant, tmp_path, command):
    (file := tmp_path / "mine.toml").write_text(f'extends = "monitors"\nchoices.a.{key} = [0, 1]')
    status, _, error = command("check", file)
    assert status
    assert "mine.toml: choices.a" in error
    assert f"Did you mean '{meant}'" in error


def test_a_removed_fighter_takes_its_choices_with_it():
    rules = trepsim.loads('extends = "monitors"\nfighters.gunner = false\nmatchup.b = ["guard"]')
    assert list(trepsim.loads(rules.to_toml()).choices.b) == ["fighters.guard.evades"]
