"""Rule files and tweaks mean what their writer meant, or are refused."""

from pathlib import Path

import pytest

import trepsim

STARTER = trepsim.load("examples/starter")


@pytest.mark.parametrize("kind", [str, Path])
def test_a_notebook_finds_its_projects_files(tmp_path, monkeypatch, kind):
    for folder in ("data", "notebooks", "elsewhere"):
        (tmp_path / folder).mkdir()
    (tmp_path / "data/my-tweak.toml").write_text('extends = "examples/starter"\nparams.plate = 3')
    monkeypatch.chdir(tmp_path / "notebooks")
    assert trepsim.load(kind("data/my-tweak.toml")) == STARTER.tweak(plate=3)
    assert trepsim.load(kind("../data/my-tweak.toml")) == STARTER.tweak(plate=3)
    with pytest.raises(trepsim.RuleError, match=r"Did you mean 'data.my-tweak\.toml'"):
        trepsim.load(kind("data/my-twaek.toml"))
    monkeypatch.chdir(tmp_path / "elsewhere")
    with pytest.raises(trepsim.RuleError, match="unknown rule file"):
        trepsim.load(kind("data/my-tweak.toml"))
