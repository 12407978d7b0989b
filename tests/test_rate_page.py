"""A rating's page, and its encounter builder."""

from browsers import IN_A_BROWSER, new_page
from conftest import CASES, ROOT
from notebook_runs import Run, assert_is_clean, usual

from trepsim.site import orders

pytestmark = IN_A_BROWSER


def test_the_page_says_what_was_found_and_its_builder_adds_up(tmp_path):
    run = usual("rate")
    rating = run.names["rating"]
    assert_is_clean(run)
    assert f"listed XP gives it to within {rating.listed_error:.0f} percentage points." in run.finding
    assert "Raise the listed XP of wasp from 2 to " in run.opening
    with new_page() as page:
        page.goto(run.publish(tmp_path / "rate.html").as_uri())
        assert f"Total cost: {rating.total({'orc': 3}):.0f}, which is easy." in page.inner_text(".builder output")
        page.select_option(".builder select", index=1)
        group = {"orc": 3, "ogre": 1}
        said = page.inner_text(".builder output")
        assert f"Total cost: {rating.total(group):.0f}, which is {rating.band(group)}." in said
        assert f"about {100 * rating.predict(group):.0f}% of the time. Total of the listed XP: 44." in said


def test_the_page_suits_a_game_with_traits_and_no_bestiary(tmp_path):
    asked = {"traits": "grunt", "fighters": ["shield", "plate"], "groups": 16}
    run = Run("rate", rules=CASES / "muster.toml", fights=20_000, asked=asked)
    assert_is_clean(run)
    assert "With grunt at 10" in run.opening
    with new_page() as page:
        page.goto(run.publish(tmp_path / "rate.html").as_uri())
        assert "Total cost: 120 against 120." in page.inner_text(".builder output")


def test_prices_in_a_field_of_any_name(tmp_path):
    rules = tmp_path / "gold.toml"
    rules.write_text((CASES / "small-bestiary.toml").read_text().replace("XP", "Gold"))
    assert "give -p listed=Gold" in Run("rate", rules=rules, fights=10_000).text
    run = Run("rate", rules=rules, fights=10_000, listed="Gold")
    assert "Raise the listed Gold of wasp from 2 to " in run.opening
    assert "No prices were found" not in run.text


def test_a_built_in_that_the_site_lists_gets_just_that_page(monkeypatch):
    monkeypatch.chdir(ROOT)
    names = [order.name for order in orders.of_project({}, {})]
    assert [name for name in names if "bestiary" in name] == ["examples-srd-bestiary-rate"]
