"""A table with a row for each of a fighter's attacks."""

import re

import pytest

import trepsim
from trepsim import show

FOES = "name,HP,aim\nogre,30,1\ngiant rat,4,0\nrat,1,0\n"
ATTACKS = "fighter,name,times,damage\nogre,bite,,1d4\nogre,claw,2,1d6+1\ngiant rat,bite,1,1d2\n"
MAPPED = (
    '{ file = "attacks.csv", columns = { fighter = "fighter", name = "name", times = "times", damage = "damage" } }'
)


def load(folder, attacks=ATTACKS, more="", foes=FOES, table='"attacks.csv"', foe="ogre"):
    (folder / "foes.csv").write_text(foes)
    (folder / "attacks.csv").write_text(attacks, "utf-8")
    tables = f'tables.fighters = "foes.csv"\ntables.attacks = {table}'
    (folder / "game.toml").write_text(f'extends = "examples/starter"\nmatchup.b = ["{foe}"]\n{more}\n{tables}')
    return trepsim.load(folder / "game.toml")


def test_a_fighters_rows_are_one_routine(tmp_path):
    rules = load(tmp_path)
    assert rules.written("fighters.ogre.weapon") == ["ogre's routine"]
    assert rules.written("weapons.ogre's routine.routine") == ["ogre's bite", "ogre's claw", "ogre's claw"]
    assert rules.written("fighters.giant rat.weapon") == ["giant rat's bite"]
    assert rules.written("weapons.giant rat's bite.damage.normal") == "1d2"
    counting = rules.tweak({"turn.rounds": 1, "fighters.knight.HP": 99, "measures.blows": "sum(b, total.attacks)"})
    assert trepsim.simulate(counting, 100).blows == 3


def test_the_routine_comes_after_any_other_weapon(tmp_path):
    roar = 'weapons.roar = { when = "round == 1", damage = 1 }\n'
    in_the_file = load(tmp_path, more=f'{roar}fighters.ogre.weapon = "roar"')
    in_the_table = load(tmp_path, more=roar, foes="name,HP,weapon\nogre,30,roar\ngiant rat,4,\n")
    for rules in (in_the_file, in_the_table):
        assert rules.fighters["ogre"].weapon == ("roar", "ogre's routine")


def test_a_fighter_in_the_rule_file_needs_no_other_weapon(tmp_path):
    rules = load(tmp_path, f"{ATTACKS}imp,sting,,1\n", "fighters.imp.HP = 3", foe="imp")
    assert rules.fighters["imp"].weapon == ("imp's sting",)


def test_an_attack_with_a_cost_is_an_action_of_its_own(tmp_path):
    attacks = "fighter,name,times,damage,cost.rocks\nogre,club,2,1,\nogre,rock,,10,1\nogre,kick,0,99,\n"
    rules = load(tmp_path, attacks, 'fields.rocks = 1\nattack.hit = 1\nmeasures.dealt = "sum(b, total.damage)"')
    rules = rules.tweak({"turn.rounds": 3, "fighters.knight.HP": 99, "fighters.ogre.HP": 99}, plate=0)
    assert trepsim.simulate(rules, 100).dealt == 10 + 2 + 2


@pytest.mark.parametrize("table", ['"attacks.csv"', MAPPED], ids=["ours", "mapped"])
@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("ogre,claw", "orge,claw", "row 3, column fighter: unknown fighter 'orge'. Did you mean 'ogre'"),
        ("ogre,claw", ",claw", "row 3, column fighter: this row has no fighter"),
        ("ogre,claw", "ogre,", "row 3, column name: this row has no name"),
        ("ogre,claw", "Ogre,Bite", "ogre has 'Bite' twice, here and in row 2"),
        ("ogre,claw", "ogre,routine", "Give this another name"),
        ("claw,2", "claw,1d4", "column times: expected a whole number from 0 to 100"),
        ("claw,2", "claw,-1", "column times: expected a whole number"),
        ("claw,2,", "claw,", "row 3: this row has 3 cells"),
        ("1d6+1", "", "'claw' does no damage"),
        ("1d6+1", "special", "row 3, column damage: unknown name 'special'"),
    ],
)
def test_no_fighter_fights_with_an_attack_missing(tmp_path, table, old, new, said):
    with pytest.raises(trepsim.RuleError, match=f"(?s)attacks.csv: .*{said}"):
        load(tmp_path, ATTACKS.replace(old, new), table=table)


def test_a_faulty_attack_waits_until_its_fighter_fights(tmp_path):
    rules = load(tmp_path, ATTACKS.replace("1d6+1", "special") + "kraken,arm,8,3d6\n", table=MAPPED, foe="giant rat")
    assert list(rules.fighters) == ["knight", "duellist", "giant rat"]
    with pytest.raises(trepsim.RuleError, match="unknown name 'special'"):
        rules.tweak({"matchup.b": "ogre"})


def test_somebody_elses_attacks_leave_our_fighters_alone(tmp_path):
    assert load(tmp_path, f"{ATTACKS}Knight,lance,,3d6\n", table=MAPPED).fighters["knight"].weapon == ("sword",)
    with pytest.raises(trepsim.RuleError, match=r"'knight' is both this row and fighters\.knight"):
        load(tmp_path, f"{ATTACKS}knight,lance,,3d6\n", table=MAPPED)


def test_only_the_rows_that_fight_are_in_play(tmp_path):
    rules = load(tmp_path, foe="giant rat")
    assert list(rules.in_play.fighters) == ["knight", "duellist", "giant rat"]
    assert list(rules.in_play.weapons) == ["sword", "rapier", "giant rat's bite"]
    assert rules.fighters["ogre"].numbers["HP"].text == "30"
    written_out = trepsim.loads(rules.to_toml())
    assert list(written_out.fighters) == ["knight", "duellist", "ogre", "giant rat"]
    assert trepsim.compare(rules, written_out, fights=500).changes[0].altered == 0


def test_an_answer_says_what_is_left_out(tmp_path):
    rules = load(tmp_path, foes="name,HP,left out\nogre,30,Rage; rat (a reaction)\ngiant rat,4,Disease\n")
    said = str(trepsim.simulate(rules, 100))
    assert "Left out of ogre, and so of this answer: Rage; rat (a reaction)." in said
    assert "Disease" not in said
    assert "giant rat, and so of this answer: Disease." in str(
        trepsim.tournament(rules, ["ogre", "giant rat"], fights=100)
    )
    seated = trepsim.tournament(rules, ["duellist", "giant rat"], fights=100, seat="knight")
    assert str(seated).count("Left out of") == 2


LACKING = "name,HP,left out\nogre,30,Rage\ngiant rat,4,Disease\n"


def test_a_replay_says_what_is_left_out(tmp_path):
    told = trepsim.replay(load(tmp_path, foes=LACKING))
    assert told.lines()[-1] == "Left out of ogre, and so of this answer: Rage."
    assert told.to_dict()["cautions"] == told.lines()[-1:]


@pytest.mark.parametrize(
    ("words", "lacking"),
    [
        (["--axis", "plate=1,2"], ["Rage"]),
        (["--axis", "matchup.b=duellist,giant rat"], ["Disease"]),
        (["--axis", "rats=0,1", "--scenario", "cellar"], ["Rage", "Disease"]),
    ],
)
def test_a_sweep_says_what_is_left_out_of_any_cell(command, tmp_path, words, lacking):
    load(
        tmp_path, foes=LACKING, more='params.rats = 0\nscenarios.cellar.matchup.b = ["ogre", { "giant rat" = "rats" }]'
    )
    status, output, errors = command("sweep", tmp_path / "game.toml", "--fights", 100, *words)
    assert status == 0
    assert re.findall(r"Left out of .*: (\w+)", errors) == lacking
    assert "Left out" not in output


@pytest.mark.parametrize(
    ("question", "options"),
    [
        ("tournament", {}),
        ("tournament", {"seat": "knight"}),
        ("tournament", {"over": {"plate": [1, 2]}}),
        ("rate", {"groups": 6}),
        ("rate", {"groups": 6, "over": {"plate": [1, 2]}}),
    ],
)
def test_an_answer_about_all_fighters_names_the_faulty_rows(tmp_path, question, options):
    rules = load(tmp_path, ATTACKS.replace("1d6+1", "special"), foe="giant rat")
    answer = getattr(trepsim, question)(rules, fights=50, workers=1, **options)
    assert "Left out for a fault in a table's row: ogre and rat." in str(answer)
    figures = answer.to_dict()
    assert figures.get("each", [figures])[0]["faulty_rows"] == ["ogre", "rat"]


def test_the_tournaments_page_names_the_faulty_rows(tmp_path):
    rules = load(tmp_path, ATTACKS.replace("1d6+1", "special"), foe="giant rat")
    found = trepsim.tournament(rules, show.entrants(rules), fights=50)
    assert "a table's row: ogre and rat." in show.tournament_doubts(found)[0]


def test_an_answer_about_some_fighters_names_no_faulty_row(tmp_path):
    rules = load(tmp_path, ATTACKS.replace("1d6+1", "special"), foe="giant rat")
    assert not trepsim.tournament(rules, ["knight", "duellist"], fights=50).faulty_rows
    assert not trepsim.rate(rules, ["duellist"], fights=50, groups=4, workers=1).faulty_rows


def test_a_game_may_have_its_own_left_out():
    rules = trepsim.load("examples/starter").tweak({"fields.left_out": 0, "fighters.knight.left_out": "1d4"})
    assert rules.fighters["knight"].numbers["left_out"].text == "1d4"
    assert not rules.cautions


def test_the_srd_bestiary():
    result = trepsim.simulate(trepsim.load("examples/srd-bestiary"), 40_000, workers=1)
    assert result.win_a == pytest.approx(0.7900, abs=4 * 0.0021)
    assert result.a_death == pytest.approx(0.239, abs=4 * 0.0022)
    assert result.mean_rounds == pytest.approx(4.232, abs=2 * (result.mean_rounds_high - result.mean_rounds) + 0.003)
    assert result.falls == pytest.approx(2.256, abs=2 * (result.falls_high - result.falls) + 0.003)
    assert result.difficulty == "deadly"
