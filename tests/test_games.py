"""The shipped games: every file fights, and the rules that their authors state hold."""

import numpy as np
import pytest
from conftest import case
from hypothesis import given, settings
from hypothesis import strategies as st

import trepsim
from trepsim.engine.events import events_of
from trepsim.games import monitors, trep
from trepsim.games.trep.characters import POLICIES
from trepsim.games.trep.gear import TABLES
from trepsim.games.trep.traits import STATS, read_packages, read_traits
from trepsim.shipped import built_ins


@pytest.mark.parametrize("name", built_ins())
def test_every_built_in_fights_and_differs_from_its_base(name):
    rules = trepsim.load(name)
    assert trepsim.simulate(rules, 2_000).verdict != "stalls"
    if rules.base:
        altered = trepsim.compare(rules.base, rules, fights=2_000).changes[0].altered
        assert (altered == 0) == name.startswith(("trep/complete", "trep/choices/", "monitors/budget"))
    if rules.promises and not name.startswith("trep/"):
        assert trepsim.check(rules)


def test_the_fire_variant_is_the_fire_case():
    assert trepsim.compare("trep/variants/fire", case("trep-fire"), fights=5_000).changes[0].altered == 0


def test_the_literal_experiment():
    line = trepsim.load("trep").published["sample_line"].settings
    result = trepsim.simulate(trepsim.load("trep/variants/one-pair").tweak(line))
    assert abs(result.win_a - 0.5) < 4 * 0.5 / result.fights**0.5 + 0.0005


def test_cold_diminishes_for_fifteen_seconds_with_no_second_hit():
    blows = {"weapons.light": {"hit": 1, "damage": {"normal": 0}}, "weapons.heavy.hit": 0, "exhaustion": False}
    rules = trepsim.load("trep/variants/cold").tweak(blows | {"fighters.str.DEX": 50, "turn.max_rounds": 17})
    cold = [
        m["wounds"][0] for m in events_of(rules, range(1), 1, ["damage"]) if m.kind == "damage" and m["type"] == "cold"
    ]
    assert cold == [3, 2, 1, *[0] * 12, 3, 2]


@pytest.mark.parametrize(
    ("target", "chance"), [({}, 15), ({"moving": 1}, 10), ({"moving": 2}, 6), ({"parries": 0}, 26)]
)
def test_target_movement(target, chance):
    sevens = {"STR": 7, "DEX": 7, "END": 7}
    rules = trepsim.load("trep/complete").tweak(
        {"fighters": {"str": sevens, "dex": sevens | target}, "turn.max_rounds": 1}
    )
    hits = trepsim.fight_table(rules.tweak({"weapons.light.hit": 0}), 50_000)["str.total.hits"]
    assert abs(hits.mean() - chance / 36) < 4 * hits.sem()


def test_fighters_from_the_blogs_notation():
    rules = trep.bestiary()
    numbers = {name: {k: v.text for k, v in fighter.numbers.items()} for name, fighter in rules.fighters.items()}
    assert [
        rules.weapons[w].damage[t].text for w, t in [("torch", "fire"), ("ember blade", "fire"), ("fangs", "poison")]
    ] == ["1d6", "3", "3"]
    assert (numbers["drover"]["skill"], numbers["drover"]["fire_resistance"]) == ("-3", "3")
    assert [numbers["duellist"][key] for key in ("skill", "hard_to_hit", "armour")] == ["2", "1", "1"]
    fight = rules.tweak({"matchup": {"a": ["guard", "duellist"], "b": ["viper", "cinder bear"]}})
    assert 0 < trepsim.simulate(fight, 1_000).win_a < 1


def assert_legal(made, traits, packages):
    points = dict(zip(traits.name, traits.points, strict=True))
    signs = {
        name: np.sign(value) for name, value in [*points.items(), *zip(packages.name, packages.points, strict=True)]
    }
    negative_culture = set(traits.name[(traits.kind == "culture") & (traits.points < 0)])
    for one in made.itertuples():
        held = [*one.race_traits, *one.training_traits, *one.culture_traits]
        race, training, culture, changes = (
            [[signs[name] for name in names].count(sign) for sign in (1, -1)]
            for names in (one.race_traits, one.training_traits, one.culture_traits, one.packages)
        )
        own = traits[traits.race.isin(one.race.split("/")) & (traits.kind == "race")]
        assert len(set(held)) == len(held)
        assert max(*changes, len(one.education)) <= 1
        assert one.stat_points == sum(getattr(one, stat) // 3 - 2 for stat in STATS)
        assert one.trait_points == one.stat_points + sum(points[name] for name in held)
        assert race[0] <= race[1]
        assert set(one.race_traits) <= set(own.name)
        assert "/" in one.race or set(own.name[own.automatic]) <= set(one.race_traits)
        assert training[0] <= 2
        assert culture[0] <= 1 + (culture[1] > 0)
        assert one.ageing == max(16, 32 - one.trait_points)
        assert one.ageing >= 18 or negative_culture <= set(held)


@settings(max_examples=12)
@given(st.sampled_from(list(POLICIES)), st.integers(0, 10**9))
def test_characters_keep_every_constraint(policy, seed):
    made = trep.make_characters(150, policy=policy, seed=seed)
    assert_legal(made, read_traits(TABLES / "traits.csv"), read_packages(TABLES / "packages.csv"))


@settings(max_examples=25)
@given(
    st.lists(
        st.tuples(st.sampled_from(["race,elf", "race,orc", "training,", "culture,"]), st.integers(-9, 15).filter(bool)),
        min_size=1,
        max_size=14,
    )
)
def test_and_so_with_a_designers_own_tables(tmp_path_factory, rows):
    path = tmp_path_factory.mktemp("tables") / "traits.csv"
    path.write_text(
        "name,kind,race,points\n" + "\n".join(f"trait {n},{kind},{points}" for n, (kind, points) in enumerate(rows))
    )
    made = trep.make_characters(100, policy="random", traits=path)
    assert_legal(made, read_traits(path), read_packages(TABLES / "packages.csv"))


def test_early_ageing_forces_negative_traits_and_stops_at_16(tmp_path):
    (path := tmp_path / "traits.csv").write_text("name,kind,points\nProdigy,training,16\nHaunted,culture,-1\n")
    made = trep.make_characters(2_000, policy="random", traits=path)
    assert made.ageing.min() == 16
    assert all("Haunted" in traits for traits in made.culture_traits[made.ageing < 18])


def test_a_character_reads_and_fights():
    character = trep.make_character(3)
    assert f"STR {character.sheet['STR']}" in str(character)
    table = trepsim.fight_table(character.against("dex"), 10)
    assert (table["character.start.END"] == character.sheet["END"]).all()


def test_the_monitors_figures():
    assert [monitors.chance(stat) for stat in (5, 9, 15)] == [0.25, 0.45, 0.75]
    assert (monitors.chance(15, "Formidable"), monitors.chance(5, "elementary")) == (0.25, 1)
    assert monitors.chance(5, 1) == monitors.chance(7)
    assert (monitors.chance(5, -9), monitors.chance(1, 9)) == (0, monitors.chance(1, "Elementary"))
    builds = monitors.builds()
    assert (len(builds.drop_duplicates()), set(builds.sum(axis=1)), builds.max().max()) == (7_051, {45}, 15)


def test_monitors_traits_stack():
    assert monitors.net_bonuses(["Graceful", "agreeable", "Aristocratic"]) == 3
    assert monitors.net_bonuses("Agreeable", "Intimidating") == 0
    for helping, problem in [(["Graceful", "Historian", "Theorist"], "only 2 Personal"), (["Gracefull"], "Graceful")]:
        with pytest.raises(trepsim.TrepsimError, match=problem):
            monitors.net_bonuses(helping)


def test_monitors_injury_and_armour():
    rules = trepsim.load("monitors").tweak({"matchup.b": ["guard"], "fighters.guard": {"armour": 9, "Health": 50}})
    table = trepsim.fight_table(rules, 2_000)
    assert table["monitor.total.damage"].equals(table["monitor.total.hits"])  # armour leaves 1
    assert (table["guard.Wits"] == 6).all()  # and nothing spills
    numb = rules.tweak({"fighters.guard.Finesse": 0, "fighters.monitor.Finesse": 0})
    assert trepsim.simulate(numb, 100).verdict == "stalls"


@pytest.mark.parametrize("question", trepsim.load("monitors").params)
def test_each_open_question_changes_the_fight(question):
    melee = trepsim.load("monitors").tweak({"matchup.a": ["brawler"], "fighters.guard.weapon": "baton"})
    assert trepsim.sweep(melee, {question: melee.grid[question]}, 5_000).wins_a.is_unique
