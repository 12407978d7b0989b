"""What the pages about Trep and Monitors say: each finding, its cause and its lever follow from their numbers."""

import re

import pytest
from conftest import ROOT
from notebook_runs import Run, assert_is_clean, few_builds, usual

import trepsim
from trepsim.games import monitors, trep

SMALL_TREP = trepsim.load("trep").tweak({"grid": False}).tweak({"grid.str_bonus": [0, 1]})
FREE_EVASION = {"turn.actions": 2}
NO_STUNNERS = {"fighters.guard.weapon": "blaster", "weapons.baton.damage.force": 1}
pytestmark = pytest.mark.xdist_group("browser")  # whose tests share the usual runs


def run(notebook, fights=4_000, **given):
    if notebook == "readings":
        given = {"rules": SMALL_TREP} | given
    with few_builds():
        return Run(notebook, fights=fights, **given)


@pytest.mark.parametrize(
    ("notebook", "usually", "settings", "then"),
    [
        (
            "exhaustion",
            ["^Exhaustion helps the DEX", "does least if wounds don't lower the limit"],
            {"fighters.dex.END": 1},
            ["^Exhaustion helps the STR"],
        ),
        (
            "poison",
            [
                "^Mostly not: for 4 of 5 .* near enough at potency 2",
                "Plain damage comes that near to stacking at potency 3, 4 and 5",
                "stacking is milder",
                "comes nearest to it is “No stacking: one dose at a time”",
                r"shrinking the doses raises .* second hit by itself lowers",
            ],
            {"weapons.light.hit": 0},
            ["^No: .* much like plain damage", "shrinking the doses makes no clear difference"],
        ),
        (
            "defence",
            ["^Armour favours the STR", r"raises the STR fighter's wins by 1\d\.\d.* bonus of 2 .* 2 free shots"],
            {"str_bonus": -1},
            ["^Armour favours the DEX"],
        ),
        (
            "readings",
            [r"from 3\d\.\d% to", "furthest from ours is “Wounds reach .* last”.* also assume “STR to hit"],
            {"str_bonus": 5, "define.aim": 0},
            [r"from [4-7]\d\.\d% to"],
        ),
        (
            "choices",
            [r"^No: .* wins (39|4[012])\..* DEX fighter gives up STR first", "damage bonus is 2"],
            {"str_bonus": 2, "dex_crit": 3},
            ["^Yes: "],
        ),
        (
            "characters",
            [r"^No: .* from [34]\d% to [89]\d%", "evening out the fighting stats"],
            {"attack.hit": 0, "turn.max_rounds": 2},
            ["^Yes: .* from 0% to 0%"],
        ),
        (
            "questions",
            [
                "“Evasion” does so most. It hurts the guards",
                "27 trials, none showed",
                "the guards' evading raises .* attacks, it lowers",
            ],
            FREE_EVASION,
            [
                "“Health adds damage” does so most",
                r"27 trials, [1-9]\d? showed",
                "When it gives 1, always evading pays",
            ],
        ),
        (
            "good-play",
            ["^The best build depends on the foe", "baton. In duels with blasters it is Health 15 and Finesse 15"],
            NO_STUNNERS,
            ["^The best duellist does about as well"],
        ),
    ],
)
def test_an_opening_follows_its_numbers(notebook, usually, settings, then):
    first = usual(notebook)
    second = run(notebook, settings=settings)
    for page, said, unsaid in ((first, usually, then), (second, then, usually)):
        assert [words for words in said if not re.search(words, page.opening)] == [], page.opening
        assert not re.search(unsaid[0], page.opening), page.opening
    assert re.search(r"Why\. \w.* What you could change\. \w", first.opening)
    assert not re.search(r"[\d)] points of wins?|\(points\)", first.text + "".join(first.pictures))
    assert_is_clean(first)
    captions = [{caption.text for caption in page.page.select("figcaption")} for page in (first, second)]
    assert len(captions[0] - captions[1]) >= len(captions[0]) / 2  # these settings leave some odds alone


@pytest.mark.parametrize(
    ("notebook", "said"),
    [
        ("exhaustion", "helps neither fighter clearly"),
        ("poison", "^These fights can't tell"),
        ("defence", "^Armour has no clear favourite"),
        ("readings", "fair under 0 of the 16"),
        ("choices", "^These fights can't tell"),
        ("characters", "^These fights can't tell"),
        ("questions", "^Not one of the author's"),
        ("good-play", "^The best duellist does about as well"),
    ],
)
def test_two_fights_prove_nothing(notebook, said):
    page = run(notebook, fights=2)
    assert re.search(said, page.opening), page.opening
    assert_is_clean(page)


def test_the_armoury_says_what_each_item_does_and_its_advice_follows_the_rules():
    page = usual("armoury")
    assert "DEX weapon, plus 3 poison damage" in page.text
    assert "Hard to hit −1" in page.text
    assert "Thick hide from +2 to +1" in page.opening
    useless_armour = run("armoury", settings={"damage.types.normal.taken": "amount - target.armour // 9"})
    assert "Thick hide from +2 to +1" not in useless_armour.opening


def test_the_best_builds_fight_on_fresh_dice_and_the_headline_has_its_rows():
    page = usual("good-play")
    heat, final, guards, against = (page.names[name] for name in ("heat", "final", "guards", "against"))
    same_dice = against(guards, heat, fights=10, seed=1)
    assert heat.win_a.tolist() != same_dice.win_a.tolist()
    assert final.win_a.tolist() == against(guards, final, fights=800, seed=1).win_a.tolist()
    rows = [row["Build"] for row in page.rows("Against the best duellist")]
    assert rows[2:] == ["the marksman", "the brawler", "even stats"]
    assert rows[0] in page.finding
    assert rows[1].removesuffix(", with a blaster") in page.finding


def figures_in_the_manual(game, notebook):
    """The numbers in a notebook's row of the table of findings."""
    page = (ROOT / "docs" / f"{game}.md").read_text("utf-8")
    (row,) = re.findall(rf"^\| \[`{notebook}`\]\S+ \| (.*) \|$", page, re.MULTILINE)
    return re.findall(r"\d[\d,.]*%|\d[\d,]*", row)


def test_the_manual_has_the_figures_of_treps_pages():
    wins = [trepsim.simulate(reading).win_a for reading in trep.variants("readings", "trep").values()]
    assert figures_in_the_manual("trep", "readings") == [f"{min(wins):.0%}", f"{max(wins):.0%}"]
    results = [trepsim.simulate("trep")]
    results += [trepsim.simulate(f"trep/choices/{name}", play="best") for name in ("wounds", "rests")]
    assert figures_in_the_manual("trep", "choices") == [f"{result.win_a:.0%}" for result in results]
    tireless = trepsim.simulate(trepsim.load("trep").tweak({"exhaustion.limit": False}))
    assert figures_in_the_manual("trep", "exhaustion") == [f"{tireless.win_a:.0%}"]


def test_the_manual_has_the_figures_of_the_monitors_pages():
    (trials,) = figures_in_the_manual("monitors", "questions")
    assert f"Of {trials} trials, none showed" in usual("questions").opening
    count, health, finesse = figures_in_the_manual("monitors", "good-play")
    assert count == f"{len(monitors.builds()):,}"
    assert f"it is Health {health} and Finesse {finesse}." in usual("good-play").finding


def test_the_manual_has_the_ladder_of_monitors():
    page = (ROOT / "docs" / "monitors.md").read_text("utf-8")
    assert f"| Rank | {' | '.join(monitors.RANKS)} |" in page
    added = re.search(r"^\| Added to the stat \| (.*) \|$", page, re.MULTILINE)[1].replace("−", "-").split(" | ")
    assert str(list(map(int, added))) in trepsim.load("monitors").written("define.ladder")


def test_the_fights_of_monitors_fall_in_its_bands_and_a_variant_may_have_its_own():
    found = trepsim.survey("monitors", fights=10_000).scenarios
    assert {result.difficulty for result in found.values()} == {"deadly", "hard", "moderate", "easy"}
    for line, word in [("difficulty = false", "unfair"), ("difficulty.usual = true", "usual")]:
        variant = trepsim.loads(f'extends = "monitors"\n{line}')
        assert trepsim.simulate(variant, 2_000).lines()[0].endswith(f"{word}.")
        assert "difficulty.deadly" not in variant.about
