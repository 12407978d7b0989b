"""The manual's examples run, and its tables are true."""

import doctest
import json
import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import jsonschema
import pytest
from conftest import CASES, ROOT

import trepsim
from trepsim.rules.files.json_schema import json_schema
from trepsim.shipped import built_ins, manual

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
WITH_COMMANDS = os.environ | {
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    "FIGHTS": "2000",
}


def blocks(page):
    """Each fenced block's language, the file that it names, and its text."""
    return re.findall(r"^```(\w+) ?(\S*)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_examples_and_links(page):
    assert not doctest.testfile(str(page), module_relative=False).failed
    for language, file, text in blocks(page):
        if language == "python":
            exec(text, {})
        elif language == "toml" and not file:
            rules = trepsim.loads(text)
            assert trepsim.simulate(rules, 1_000).verdict != "stalls"
            assert not rules.base or rules.differences(rules.base) or trepsim.check(rules)
    for file, _, heading in re.findall(r"\]\(([^)#]*)(#([^)]*))?\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists()
        assert not heading or heading in re.findall(
            r"^#+-(.*)", target.read_text().lower().replace(" ", "-"), re.MULTILINE
        )


def events_of(page, folder):
    """Write a page's files and run its commands, in order."""
    script = [
        text if language == "sh" else f"cat > {file} <<'END'\n{text}END"
        for language, file, text in blocks(page)
        if file or language == "sh"
    ]
    return subprocess.run(
        ["bash", "-ec", "\n".join(script)],
        cwd=folder,
        env=WITH_COMMANDS | {"MAKEFLAGS": ""},
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    ).stdout


GUIDES = [page for page in PAGES if any(language == "sh" for language, _, _ in blocks(page))]


@pytest.mark.slow
@pytest.mark.parametrize("page", GUIDES, ids=lambda page: page.stem)
def test_a_guides_commands_print_what_it_shows(page, tmp_path):
    """A line of … stands for lines that the guide leaves out."""
    output = events_of(page, tmp_path)
    is_output = False
    for language, _, text in blocks(page):
        is_output = language == "sh" or (is_output and language == "text")
        if is_output and language == "text":
            for part in text.split("…\n"):
                assert part in output
    for front_page in tmp_path.glob("*/reports/index.html"):
        assert "Fair jousting" in front_page.read_text()


@pytest.mark.parametrize("game", ["trep", "monitors"])
def test_a_games_page_gives_every_rules_origin(game):
    page = (ROOT / "docs" / f"{game}.md").read_text()
    for key, about in trepsim.load(game).about.items():
        is_a_rule = not key.startswith("scenarios.")
        assert not is_a_rule or f"| {about.label} | `{key}` | {about.origin} | {about.description}" in page


def test_the_schema_passes_real_files_and_marks_slips():
    schema = json.loads(json_schema())
    validator = jsonschema.Draft7Validator(schema)
    for path in [*built_ins().values(), *CASES.glob("*.toml")]:
        assert validator.is_valid(tomllib.loads(path.read_text())), path
    assert validator.is_valid(tomllib.loads('[promises.fair.over]\nlevel = "1..10"\nfighters.orc.HP = [5, 9]'))
    for slip in (
        {"exhuastion": {}},
        {"poison": {"stacking": "some"}},
        {"weapons": {"axe": {"damgae": 1}}},
        {"params": {"x": "1"}},
        {"traits": {"big": {"add": {"HP": 1}}}},
        {"traits": {"big": {"effects": {"roar": {"on": "wound"}}}}},
        {"conditions": {"prone": {"fades": "ends"}}},
        {"turn": {"budget": {"main": 1.5}}},
        {"measures": {"falls": [1]}},
        {"choices": {"c": {}}},
        {"matchup": {"b": [{"goblin": [1]}]}},
    ):
        assert not validator.is_valid(slip)
    assert schema["properties"]["turn"]["properties"]["actions"]["description"].startswith("Actions in a turn")
    for text, where in {
        "weapons.axe.damgae = 1": ["weapons", "axe"],
        "tables.fighters.fiel = 1": ["tables", "fighters"],
    }.items():
        (error,) = validator.iter_errors(tomllib.loads(text))
        assert (list(error.path), error.validator) == (where, "additionalProperties")
    mapped = 'tables.fighters = { file = "a.csv", columns.HP = "Hit Points" }'
    assert validator.is_valid(tomllib.loads(f"{mapped}\nturn = false\nweapons.axe.damage.fire = false"))
    assert not validator.is_valid({"turn": True})


def unhinted(shape, key=""):
    """The keys with no keys under them, and no hint."""
    others = shape.get("additionalProperties")
    parts = shape.get("properties", {}) | ({"*": others} if isinstance(others, dict) and "properties" in others else {})
    if not parts and "description" not in shape:
        yield key
    for name, part in parts.items():
        yield from unhinted(part, f"{key}.{name}".lstrip("."))


def test_every_rule_has_a_hint():
    schema = json.loads(json_schema())
    assert {key.partition(".")[0] for key in unhinted(schema)} == {"about", "published"}  # hinted whole
    assert "](" not in json_schema()


def test_a_projects_manual_has_every_topic_and_no_dead_link():
    text = manual()
    prose = re.sub(r"^```.*?^```", "", text, flags=re.MULTILINE | re.DOTALL)
    headings = [f"#{title.lower().replace(' ', '-')}" for title in re.findall(r"^#+ (.*)", prose, re.MULTILINE)]
    assert len(set(headings)) == len(headings)
    assert {"#formulas", "#a-fight", "#recipes"} <= set(re.findall(r"\]\((.*?)\)", text)) <= set(headings)
