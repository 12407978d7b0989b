"""What never came into play."""

import json

import pytest
from conftest import case

import trepsim

STARTER = trepsim.load("examples/starter")
SPARE = {"weapons.dagger.damage": "1d4", "fighters.duellist.weapon": ["rapier", "dagger"]}


def unused(rules, fights=2_000, **options):
    return trepsim.simulate(rules, fights, **options).unused


def test_a_game_that_uses_everything_says_nothing_and_looks_no_further():
    result = trepsim.simulate("examples/srd-trolls", 5_000)
    assert not result.unused
    assert result.to_dict()["unused"] == {"fights": 1_024, "weapons": [], "effects": [], "conditions": []}
    assert "Never" not in str(result)


def test_a_weapon_an_effect_and_a_condition_are_named_with_the_fights_looked_at():
    rules = STARTER.tweak(
        SPARE
        | {"weapons.dagger.effects.twist": {"on": "hit", "hurt": {"target.normal": 1}}}
        | {"effects.rally": {"on": "turn", "when": "HP > start.HP", "set": {"bold": 1}}}
        | {"effects.calm": {"on": "end", "set": {"bold": 0}}}
        | {"conditions": {"bold": {"effects": {"roar": {"on": "turn"}}}, "forgotten": {}}}
    )
    assert trepsim.simulate(rules, 3_000).lines()[-1] == (
        "Never came into play in the 3,000 fights looked at: the weapon dagger; the effect effects.rally; "
        "the conditions bold and forgotten."
    )


def test_it_agrees_with_the_table_of_the_same_fights():
    rules = STARTER.tweak(SPARE | {"weapons.rapier.when": "1d1000 > 1 or 1d6 > 1"})
    uses = trepsim.fight_table(rules, 20_000)["duellist.total.uses.dagger"]
    first = int((uses > 0).idxmax())
    assert first > 0
    assert unused(rules, first).weapons == ("dagger",)
    assert unused(rules, first + 1).weapons == ()


def test_only_those_who_fought_count():
    assert not unused(case("srd-trolls", {"goblins": 0, "blast_from": 1}))
    ogre = {"fighters.ogre": {"weapon": "club", "HP": 9}, "weapons.club.damage": 1, "matchup.then": [["ogre"]]}
    assert not unused(STARTER.tweak(ogre | {"fighters.duellist.HP": 1000}))  # the ogre is never reached
    assert not unused(STARTER.tweak(ogre))
    assert unused(STARTER.tweak(ogre | SPARE | {"weapons.club.want": 0})).weapons == ("dagger", "club")


def test_exact_answers_and_best_play_have_it_too():
    assert trepsim.simulate(STARTER.tweak(SPARE), exact=True).unused.weapons == ("dagger",)
    assert unused(STARTER.tweak(SPARE), play="best").weapons == ("dagger",)
    assert unused(STARTER.tweak(SPARE | {"weapons.dagger.damage": 9}), play="best").weapons == ("rapier",)


def test_check_names_what_no_promised_fight_uses(command, tmp_path):
    (file := tmp_path / "game.toml").write_text(STARTER.tweak(SPARE).to_toml())
    assert command("check", file)[1].endswith("looked at: the weapon dagger.\n")
    assert json.loads(command("check", file, "--json")[1])[0]["unused"]["weapons"] == ["dagger"]
    drawn = {"set": {"fighters.duellist.weapon": "dagger"}, "that": "a wins over 1%"}
    assert not trepsim.check(STARTER.tweak(SPARE | {"promises.knife": drawn})).unused


def test_nothing_is_fought_again_until_it_is_read(monkeypatch):
    monkeypatch.setattr("trepsim.questions.simulate.unused_in", lambda *_: pytest.fail("it was worked out"))
    assert trepsim.simulate(STARTER, 100).figures()["fights"] == 100


def test_a_measure_may_be_called_unused():
    result = trepsim.simulate(STARTER.tweak(SPARE | {"measures.unused": "2"}), 100)
    assert result.unused == result.to_dict()["unused"] == 2
    assert "dagger" in result.lines()[-1]
