"""What a trait is worth to those who gain or lose it."""

import pytest
from notebook_runs import Run

import trepsim

GAME = trepsim.loads("""
stats = ["HP"]
fields.aim = 0
attack.hit = "1d6 + aim >= 4"
damage.down = "HP == 0"
weapons.fist.damage = 1
traits = { keen.adds.aim = 1, tough.adds.HP = 1 }
fighters.monk = { weapon = "fist", HP = 2, traits = ["keen"] }
fighters.novice = { like = "monk", HP = 1 }
fighters.thug = { weapon = "fist", HP = 3 }
matchup = { a = ["monk", "novice"], b = ["thug"] }
""")


def wins(rules, **traits):
    changes = {f"fighters.{kind}.traits": held for kind, held in traits.items()}
    return trepsim.simulate(rules.tweak(changes), exact=True).win_a


def test_traits_are_priced_by_default():
    prices = {price.name: price for price in trepsim.worth(GAME, exact=True).prices}
    assert [prices[name].step for name in ("keen", "tough")] == ["held", "gained"]
    assert prices["keen"].win_a == pytest.approx(wins(GAME) - wins(GAME, monk=[]))
    assert prices["tough"].win_a == pytest.approx(prices["HP"].win_a)


def test_one_fighters_trait_leaves_those_like_it_alone():
    priced = trepsim.worth(GAME, "monk.keen", exact=True)
    assert priced.prices[0].win_a == pytest.approx(wins(GAME) - wins(GAME, monk=[], novice=["keen"]))
    assert str(priced).startswith("The trait monk.keen counts most")


@pytest.mark.parametrize("side", "ab")
def test_a_fighter_on_both_sides_gains_it_on_one(side):
    mirror = GAME.tweak({"matchup": {"a": ["thug"], "b": ["thug"]}})
    point, trait = (trepsim.worth(mirror, name, side, exact=True).prices[0].win_a for name in ("HP", "thug.tough"))
    assert trait == pytest.approx(point)
    assert abs(trait) > 0.1


def test_a_trait_that_cant_be_priced_is_named_and_spares_the_rest():
    circular = GAME.tweak({"traits.vain.adds": {"HP": "aim", "aim": "HP"}})
    priced = trepsim.worth(circular, exact=True)
    assert {price.name for price in priced.prices} == {"HP", "aim", "keen", "tough"}
    assert "vain is not priced" in str(priced)
    with pytest.raises(trepsim.RuleError, match="depend on each other"):
        trepsim.worth(circular, "vain")


def test_a_trait_is_priced_for_a_fighter_who_is_on_both_sides_and_in_a_measure():
    mirror = GAME.tweak({"matchup.b": ["monk"], "measures.brought": "sum(monk, start.HP)"})
    (price,) = trepsim.worth(mirror, "keen", exact=True).prices
    assert price.win_a > 0
    assert price.brought == pytest.approx(0)


@pytest.mark.parametrize(("name", "meant"), [("tuogh", "tough"), ("monk.kean", "keen"), ("mnok.keen", "monk")])
def test_a_misspelt_name(name, meant):
    with pytest.raises(trepsim.TrepsimError, match=f"Did you mean '{meant}'"):
        trepsim.worth(GAME, name)


def test_the_page_can_lead_with_a_trait(tmp_path):
    (file := tmp_path / "game.toml").write_text(GAME.tweak({"traits.keen.adds.aim": 3}).to_toml())
    finding = Run("worth", rules=str(file), fights=2_000).page.select_one(".finding").text
    assert finding.startswith("The trait keen (held) counts most")


def test_a_field_that_only_a_reaction_fills_is_not_priced():
    marking = GAME.tweak({"fields.marked": 0, "effects.mark": {"on": "attacked", "set": {"attacker.marked": 1}}})
    assert {price.name for price in trepsim.worth(marking, fights=100).prices} == {"HP", "aim", "keen", "tough"}


def test_a_param_that_nothing_mentions_is_priced_only_if_it_is_named():
    dragon = trepsim.load("examples/srd-dragon")  # it inherits `trolls`, and has `zombies` in a head count
    priced = {price.name for price in trepsim.worth(dragon, fights=100).prices}
    assert priced & dragon.params.keys() == {"zombies", "legendary_actions", "heal_below", "blast_from"}
    (trolls,) = trepsim.worth(dragon, ["trolls"], fights=100).prices
    assert trolls.win_a == 0
