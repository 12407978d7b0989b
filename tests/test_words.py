"""Names in sentences: plural sides, weapons that are named for their owners, and names with commas."""

import pytest

import trepsim
from trepsim import show
from trepsim.questions.rate.sentences import group_text
from trepsim.words.keys import label
from trepsim.words.sides import side, side_name

STARTER = trepsim.load("examples/starter")


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("the heroes", "the heroes' side"),
        ("the watchmen", "the watchmen's side"),
        ("Ann and Bo", "Ann and Bo's side"),
        ("the knights of Karn", "the knights of Karn's side"),
        ("Ann and Bo's side", "Ann and Bo's side"),
        ("the party", "the party"),
        ("the boss", "the boss"),
        ("Marcus", "Marcus"),
        ("the lord of wolves", "the lord of wolves"),
    ],
)
def test_a_sides_name_is_singular(written, said):
    rules = STARTER.tweak({"about": {"matchup.a": {"label": written}}})
    assert side_name(rules, "a") == said
    assert side(rules, "a") == f"side a ({written})"


def test_a_plural_side_agrees_with_its_verb():
    assert "The heroes' side wins" in str(trepsim.survey("examples/ritual", fights=100))


def test_a_side_that_is_named_after_a_plural_fighter():
    rules = STARTER.tweak({"fighters.wolves.like": "duellist", "matchup.b": ["wolves", "duellist"]})
    assert side_name(rules, "b") == "the wolves' side"
    assert label(rules, "fighters.wolves.HP") == "wolves' HP"


def test_edits_to_a_table_of_attacks_read_as_english(tmp_path):
    def game(name, attacks):
        (tmp_path / f"{name}.csv").write_text(f"fighter,name,times,damage\nbear,bite,,1d6\n{attacks}")
        text = f'extends = "examples/starter"\ntables.attacks = "{name}.csv"\nfighters.bear.HP = 9'
        (tmp_path / f"{name}.toml").write_text(f'{text}\nmatchup.b = ["bear"]')
        return trepsim.load(tmp_path / f"{name}.toml")

    before = game("before", "bear,claw,2,1d4")
    after = game("after", "bear,claw,1,1d8\nbear,hug,,2").tweak({"damage.dead": 0})
    edits = show.edit_table(trepsim.compare(before, after, fights=10))
    assert sorted(edits.to_numpy().tolist()) == [
        ["the damage of bear's claw", "1d4", "1d8"],
        [
            "the parts of bear's routine",
            "bear's bite, bear's claw and bear's claw",
            "bear's bite, bear's claw and bear's hug",
        ],
        ["the test for being dead", "not set", "never"],
        ["the weapon bear's hug", "absent", "present"],
    ]


def test_a_name_that_could_be_read_as_two_is_quoted_in_a_list():
    assert group_text({"Wolf, Dire": 2, "rat": 1}) == "2 × “Wolf, Dire” and 1 × rat"
    assert group_text({"grunt (shield, plate)": 2}) == "2 × grunt (shield, plate)"
    weak = STARTER.tweak({"fighters": {"Rat, Sick": {"like": "duellist", "HP": 1}}})
    found = trepsim.tournament(weak, ["knight", "Rat, Sick"], {"plate": [2, 3]}, 200)
    assert "Never worth picking at any: “Rat, Sick”." in found.lines()
