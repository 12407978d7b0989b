"""The sandbox in Chromium and in Firefox, from a file and with no network."""

import json
import os
import subprocess
import sys
from functools import cache
from itertools import count
from urllib.parse import urlencode

import pytest
from browsers import FIREFOX, IN_A_BROWSER, ChromiumTab, firefox_tab, new_page, served
from conftest import case, examples
from hypothesis import given, note
from hypothesis import strategies as st
from strategies import games

import trepsim
from trepsim import show
from trepsim.estimates.difficulty import verdict_of
from trepsim.site.index import front_page
from trepsim.site.sandbox_page import sandbox
from trepsim.words.verdicts import band_meaning, fair_band
from trepsim.workbench.sandbox import contents

pytestmark = IN_A_BROWSER
FIGHTS = 2_000
SEED = 2**62 + 1
TREP = trepsim.load("trep").tweak({"scenarios": False})  # each of which would be compiled
TROLLS = trepsim.load("examples/srd-trolls").tweak({"about": {"fields.AC": {"description": "How hard to hit."}}})
STARTER = trepsim.load("examples/starter")
LISTENING = """<script>
  const faults = (window.faults = []);
  addEventListener("error", error => faults.push(error.message));
  addEventListener("unhandledrejection", event => faults.push(String(event.reason)));
  Worker = class extends Worker {
    constructor(address) {
      super(address);
      this.addEventListener("message", ({ data }) => (window.latest = data));
    }
  };
</script>"""
IS_DONE = """(edits, scenario) => {
  const sorted = edits => JSON.stringify(Object.entries(edits).sort());
  const isShown = window.latest?.is_last && !document.querySelector(".out-of-date");
  return isShown && latest.scenario === scenario && sorted(latest.edits) === sorted(edits) && latest;
}"""


@pytest.fixture(scope="module")
def chromium():
    """No page may ask for anything that isn't on this computer."""
    asked = []
    with new_page() as page:
        page.on("request", lambda request: asked.append(request.url))
        yield ChromiumTab(page)
    assert [url for url in asked if not url.startswith(("file:", "blob:", "data:", "http://127.0.0.1:"))] == []


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    if not FIREFOX and not os.environ.get("CI"):
        pytest.skip("firefox is not on the path")
    with firefox_tab(tmp_path_factory.mktemp("firefox")) as tab:
        yield tab


@pytest.fixture(params=["chromium", "firefox"])
def tab(request):
    return request.getfixturevalue(request.param)


@cache
def page_of(rules):
    return sandbox(rules, FIGHTS, SEED)


@pytest.fixture
def visit(tab, tmp_path, monkeypatch):
    """Write a sandbox and open it, after running any script that is given. No page may have an error."""
    monkeypatch.setattr(contents, "FIGHTS", FIGHTS)
    numbers = count()

    def visit(rules, name=None, script=""):
        path = tmp_path / (name or f"{next(numbers)}.html")
        path.write_text(page_of(rules).replace("</title>", f"</title>{LISTENING}<script>{script}</script>", 1), "utf-8")
        tab.open(path.as_uri())
        return path

    yield visit
    assert tab.run("() => window.faults") == []


only_in_chromium = pytest.mark.parametrize("tab", ["chromium"], indirect=True)


def go_to(tab, settings):
    address = urlencode({key: json.dumps(value) for key, value in settings.items()})
    tab.run("address => (location.hash = address)", address)


def assert_has(tab, settings, scenario=""):
    """The page has settled on an answer for just these settings."""
    return tab.wait_for(IS_DONE, settings, scenario)


@cache
def in_python(before, after):
    return trepsim.compare(before, after, fights=FIGHTS, seed=SEED, workers=1)


def assert_is_as_in_python(tab, rules, settings, scenario="", *, edits=None, loose=()):
    """`loose` are the measures whose bounds depend on a slider, and whose intervals may so be wider."""
    answer = assert_has(tab, edits or settings, scenario)
    comparison = in_python(rules, rules.tweak(settings))
    (change,) = comparison.changes
    result = change.result
    counts = ("fights", "wins_a", "wins_b", "draws", "unresolved", "verdict")
    assert {name: answer[name] for name in counts} == {name: result[name] for name in counts}
    assert answer["altered"] == change.altered
    for part, found in {"figures": result, "original": comparison.before, "change": change}.items():
        assert list(answer[part]) == ["win_a", *(name for name, one in found.measures.items() if one.has_value)]
        for name, (value, low, high, _) in answer[part].items():
            assert value == pytest.approx(found[name], abs=1e-12), (part, name)
            if name in loose and part != "original":
                assert low <= found[f"{name}_low"] + 1e-12
                assert high >= found[f"{name}_high"] - 1e-12
            else:
                assert (low, high) == pytest.approx((found[f"{name}_low"], found[f"{name}_high"])), (part, name)
    return result


def assert_reads_as_in_python(tab, result):
    details = tab.text(".details")
    assert str(result.measures["mean_rounds"]) in details
    if result.verdict != "none":
        assert f"wins {show.percent(result)}: {verdict_of(result.rules, result)}" in tab.text(".finding")
    if result.rules.difficulty:
        assert band_meaning(result.rules, result.difficulty) in details
    elif result.verdict not in ("none", "stalls"):
        assert fair_band(result.effort.tolerance, (result.wins_a + result.wins_b) / FIGHTS) in details


GAMES = {
    "trep": (
        lambda: TREP,
        [
            {"str_bonus": 2, "dex_crit": 5},
            {"fighters.dex.armour": 1},
            {"matchup.a": [{"str": 2}], "matchup.b": [{"dex": 3}]},
        ],
    ),
    "monitors": (
        lambda: trepsim.load("monitors").tweak({"scenarios": False}),
        [
            {"evasion": 2, "fighters.monitor.evades": 1, "fighters.guard.Health": 9},
            {"matchup.b": [{"guard": 0}, {"gunner": 2}, {"guard": 1}]},
        ],
    ),
    "srd-trolls": (
        lambda: TROLLS,
        [
            {"heal_below": 10, "fighters.troll.target": "-target.HP"},
            {
                "trolls": 3,
                "goblins": 0,
                "fighters.troll.HP": 168,
                "matchup.a": [{"fighter": 2}, {"rogue": 0}, {"cleric": 1}, {"wizard": 1}],
            },
        ],
    ),
    "columns that widen": (
        lambda: STARTER.tweak(
            {
                "fields.rage": 1,
                "effects.grow": {"on": "turn", "set": {"rage": "rage * 3 % 100000"}},
                "measures.fury": "sum(a, rage)",
            }
        ),
        [{"plate": 3}],
    ),
    "bands": (lambda: case("campaign", {"scenarios": False}), [{"plate": plate} for plate in (0, 1, 3, 4)]),
    "shared numbers, routines and guards": (lambda: trepsim.load("examples/ritual"), [{"segments": 5}]),
    "dice that a trait adds to a default": (
        lambda: STARTER.tweak({"traits.lucky.adds.aim": "1d3", "fighters.knight.traits": ["lucky"]}),
        [{"fighters.duellist.HP": 20}],
    ),
    "fire": (lambda: case("trep-fire"), []),
    "encounters": (lambda: case("d20-day"), []),
    "stalls": (lambda: case("trep-stalemate").tweak({"turn.max_rounds": 30}), []),
    "no verdict": (lambda: STARTER.tweak({"turn.rounds": 3, "measures.hurt": "sum(b, HP < start.HP)"}), [{"plate": 0}]),
    "keys with programs of their own": (
        lambda: STARTER.tweak(
            {
                "grid": {
                    "matchup.b": [["duellist"], ["knight", "duellist"]],
                    "turn.reorder": [True],
                    "weapons.sword.damage": ["1d6", "2d6"],
                }
            }
        ),
        [{"matchup.b": ["knight", "duellist"], "weapons.sword.damage": "2d6"}, {"turn.reorder": True}],
    ),
    "a fighter like another": (
        lambda: STARTER.tweak({"fighters.twin.like": "knight", "matchup.b": ["twin", "duellist"]}),
        [{"fighters.knight.HP": 25}],
    ),
    "a range that the rules refuse": (
        lambda: TREP.tweak({"params.wait": 2, "poison.delay": "wait", "weapons.light.damage.poison": 1}),
        [{"wait": 1}],
    ),
}


@pytest.mark.parametrize("name", GAMES)
def test_counts_intervals_and_verdicts_are_pythons(tab, visit, name):
    game, tweaks = GAMES[name]
    rules = game()
    assert visit(rules).stat().st_size < 1_000_000
    assert_reads_as_in_python(tab, assert_is_as_in_python(tab, rules, {}))
    for settings in tweaks:
        go_to(tab, settings)
        loose = ["mean_pauses", "falls", "slots_spent", "fireballs", "rogue_wounds"] * ("matchup.a" in settings)
        result = assert_is_as_in_python(tab, rules, settings, loose=loose)
        assert_reads_as_in_python(tab, result)
        assert name != "columns that widen" or result.fury_high > 126


@examples(1 / 50)
@given(rules=games(most_a_side=2), data=st.data())
def test_generated_games_are_fought_as_in_python(tab, visit, rules, data):
    """With any one slider moved, if the page has one. Where a slider is left out, it must change nothing."""
    note(rules.to_toml())
    page = visit(rules).read_text("utf-8")
    loose = ["mean_pauses", *rules.measures]
    published = assert_is_as_in_python(tab, rules, {}, loose=loose)
    game = json.loads(page.partition('id="game">')[2].partition("</script>")[0])
    ranges = {key: allowed["range"] for key, allowed in contents.linkable_settings(game).items()}
    if ranges:
        key = data.draw(st.sampled_from(sorted(ranges)))
        now = tab.run("key => document.querySelector(`[data-key='${key}'] input`).valueAsNumber", key)
        settings = {key: data.draw(st.integers(*ranges[key]).filter(lambda value: value != now))}
        go_to(tab, settings)
        assert_is_as_in_python(tab, rules, settings, loose=loose)
    idle = {f"fighters.{kind}.charge": 2 for kind in rules.matchup.a if not rules.fighters[kind].like}
    idle = {key: value for key, value in idle.items() if f'"key": "{key}"' not in page}
    assert in_python(rules, rules.tweak(idle)).changes[0].result.figures() == pytest.approx(
        published.figures(), nan_ok=True
    )


def test_each_scenario_is_fought_as_in_the_variant_that_the_page_gives(tab, visit):
    rules = case("campaign")
    visit(rules)
    tab.press("Knight's armour", "ArrowLeft")
    tab.press("Rapier damage bonus", "ArrowLeft")
    tab.choose("Scenario", "pair")
    assert_is_as_in_python(tab, rules.scenario("pair"), {"lunge": 0}, "pair", edits={"plate": 1, "lunge": 0})
    tab.press("Knight's armour in “pair”", "ArrowLeft")
    tab.press("Second side in “pair”: how many duellist", "ArrowRight")
    edits = {"plate": 1, "lunge": 0, "scenarios.pair.plate": 3, "scenarios.pair.matchup.b": [{"duellist": 3}]}
    assert_has(tab, edits, "pair")
    tab.wait_for("() => location.hash.includes('duellist')")
    tab.reload()
    assert_has(tab, edits, "pair")

    variant = trepsim.loads(tab.download("Download as a variant").read_text().replace("campaign.toml", rules.source))
    for name in rules.scenarios:
        tab.choose("Scenario", name)
        result = trepsim.simulate(variant.scenario(name), FIGHTS, seed=SEED)
        assert assert_has(tab, edits, name)["wins_a"] == result.wins_a
        assert_reads_as_in_python(tab, result)

    go_to(tab, {"scenario": "pair", "plate": 1})  # as another page would link, meaning what --set does
    assert_is_as_in_python(tab, rules.scenario("pair"), {"plate": 1}, "pair", edits={"scenarios.pair.plate": 1})


def test_by_keyboard_to_a_link_and_a_variant(tab, visit):
    visit(TREP)

    def tab_to(name):
        for _ in range(40):
            tab.press(None, "Tab")
            if tab.run("() => document.activeElement.ariaLabel ?? document.activeElement.textContent") == name:
                return
        pytest.fail(f"Tab doesn't reach {name}")

    for name in ["STR damage bonus", "Second side: how many DEX fighter", "DEX fighter", "DEX fighter's armour"]:
        tab_to(name)
        tab.press(None, "Enter" if name == "DEX fighter" else "ArrowRight")
    settings = {"str_bonus": 2, "matchup.b": [{"dex": 2}], "fighters.dex.armour": 1}
    assert_is_as_in_python(tab, TREP, settings, loose=["mean_pauses"])

    tab.wait_for("() => location.hash.includes('armour')")
    tab.reload()
    assert_has(tab, settings)
    assert trepsim.load(tab.download("Download as a variant")).differences(TREP.tweak(settings)) == {}


@only_in_chromium
def test_on_a_phone_in_the_dark_scrolling_moves_no_slider(tab, visit):
    page = tab.page
    wide = page.viewport_size
    page.set_viewport_size({"width": 390, "height": 700})
    page.emulate_media(color_scheme="dark")
    device = page.context.new_cdp_session(page)
    device.send("Emulation.setTouchEmulationEnabled", {"enabled": True})
    visit(TREP)
    assert_has(tab, {})

    def swipe(start, across, down):
        """From some share of the way along a slider."""
        slider = page.get_by_label("STR crit bonus", exact=True)
        slider.evaluate("slider => slider.scrollIntoView({ block: 'center' })")
        box = slider.bounding_box()
        for step in range(9):
            x = box["x"] + box["width"] * (start + across * step / 8)
            y = box["y"] + box["height"] / 2 + down * step / 8
            kind = "touchMove" if step else "touchStart"
            device.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
        device.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        return slider.input_value()

    assert swipe(0.6, across=0.4, down=5) == "5"
    assert swipe(0.22, across=0, down=0) == "1"  # a tap
    assert swipe(0.8, across=0.02, down=-150) == "1"
    assert_has(tab, {"str_crit": 1})

    assert 0 <= page.locator(".finding").bounding_box()["y"] < 600
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    style = page.locator(".headline").evaluate("e => [getComputedStyle(e).color, getComputedStyle(e).backgroundColor]")
    assert style == ["rgb(255, 255, 255)", "rgb(26, 26, 26)"]
    device.detach()
    page.set_viewport_size(wide)


def test_an_empty_side_or_a_failed_guard_is_a_mistake_that_can_be_undone(tab, visit):
    growing = {"on": "turn", "set": {"rage": "rage * (100000 if plate == 1 else 1)"}}
    rules = STARTER.tweak({"fields.rage": 1, "effects.grow": growing, "measures.fury": "sum(a, rage)"})
    visit(rules)
    for settings, mistake, control in [
        ({"matchup.b": [{"duellist": 0}]}, "the second side would have 0", "Second side: how many duellist"),
        ({"plate": 1}, "effects.grow.set.rage", "Knight's armour"),
    ]:
        go_to(tab, settings)
        tab.wait_for_text("[role=alert]", mistake)
        tab.click("Show me")
        assert tab.run("() => document.activeElement.ariaLabel") == control
        tab.click("Undo it")
        assert_is_as_in_python(tab, rules, {})
        tab.wait_for("() => location.hash === ''")
    go_to(tab, {"matchup.b": [{"duellist": 0}], "plate": 3})
    tab.wait_for_text("[role=alert]", "would have 0")
    tab.click("Undo it")  # the head count, though it is not the latest change
    assert_is_as_in_python(tab, rules, {"plate": 3})


def test_any_step_can_be_undone_and_redone(tab, visit):
    visit(STARTER)
    tab.drag_to_end("Knight's armour")  # through 3 to 4, which is one step
    tab.press("Rapier damage bonus", "ArrowRight")
    assert_has(tab, {"plate": 4, "lunge": 2})
    tab.click("Reset all")
    assert_has(tab, {})
    for settings in [{"plate": 4, "lunge": 2}, {"plate": 4}, {}]:
        tab.click("Undo", times=2)  # a double click is one press
        assert_has(tab, settings)
    tab.click("Redo")
    tab.press("Knight's armour", "Control+Shift+Z")
    assert_has(tab, {"plate": 4, "lunge": 2})
    tab.click("Take back Knight's armour", times=2)
    assert_is_as_in_python(tab, STARTER, {"lunge": 2})


def test_settings_travel_as_text(tab, visit):
    visit(TREP)
    settings = {"str_bonus": 2, "matchup.b": [{"dex": 2}], "fighters.dex.armour": 1}
    go_to(tab, settings)
    assert_has(tab, settings)
    assert "Copy link" not in tab.text(".workbench")  # which would be a path on this disk
    tab.click("Copy settings")
    tab.wait_for_text(".workbench", "Copied.")

    visit(TREP)
    assert_has(tab, {})
    tab.click("Paste someone's settings")
    tab.press("Settings to use", "Control+v")
    text = tab.wait_for("() => document.activeElement.value")
    assert trepsim.loads(text).differences(TREP.tweak(settings)) == {}
    tab.click("Use these settings")
    assert_has(tab, settings)

    tab.type("Settings to use", "params.str_bonus = 3\nweapons.axe.damage = 9")
    tab.click("Use these settings")
    tab.wait_for_text(".lines .mistake", "nothing was changed:\nweapons.axe.damage = 9")
    assert_has(tab, settings)
    tab.type("Settings to use", "> str_crit=4\n> matchup.a = [{“str” = 2}]")  # as mail may pass it on
    tab.click("Use these settings")
    assert_has(tab, {"str_crit": 4, "matchup.a": [{"str": 2}]})


def test_settings_are_shown_where_a_browser_will_not_copy_them(tab, visit):
    visit(STARTER, script="navigator.clipboard.writeText = () => Promise.reject()")
    go_to(tab, {"plate": 3})
    assert_has(tab, {"plate": 3})
    tab.click("Copy settings")
    tab.wait_for_text(".workbench", "params.plate = 3")


def test_a_page_on_the_web_has_a_link_to_copy(tab, visit, tmp_path):
    path = visit(STARTER)
    with served(tmp_path) as folder:
        address = folder + path.name
        tab.open(f"{address}#plate=3")
    assert_has(tab, {"plate": 3})
    tab.click("Copy link")
    tab.wait_for_text(".workbench", "Copied.")
    tab.click("Reset all")
    assert_has(tab, {})
    tab.click("Paste someone's settings")
    tab.press("Settings to use", "Control+v")
    assert tab.wait_for("() => document.activeElement.value") == f"{address}#plate=3"
    tab.click("Use these settings")
    assert_has(tab, {"plate": 3})


def test_a_reader_can_tell_what_the_fight_is_and_what_each_control_does(tab, visit):
    visit(TROLLS)
    page = tab.text("main")
    fight = "fighter, rogue, cleric and wizard against 2 × troll and 4 × goblin"
    assert page.index(TROLLS.description) < page.index(fight) < page.index("Who fights")
    assert "target.HP < heal_below" in tab.text("[data-key=heal_below]")
    assert "This page can't change a formula" in page
    assert "How hard to hit." in tab.text("[data-key='fighters.goblin.AC']")
    keys = tab.run("() => [...document.querySelectorAll('.row:has(input)')].map(row => row.dataset.key)")
    numbers = {key.removeprefix("fighters.goblin.") for key in keys if key.startswith("fighters.goblin.")}
    assert numbers == {"AC", "aim", "DEX", "attacks"}
    tab.choose("troll's target", "the foe with the lowest HP")
    assert_has(tab, {"fighters.troll.target": "-target.HP"})


def test_a_slider_that_changes_no_fight_says_so(tab, visit):
    visit(STARTER.tweak({"weapons.rapier.damage": "1d6 + min(lunge, 1)"}))
    tab.press("Rapier damage bonus", "ArrowRight")
    tab.wait_for_text(".headline", "Your changes make no difference to any of these 2,000 fights.")
    tab.press("Knight's armour", "ArrowRight")
    assert_has(tab, {"lunge": 2, "plate": 3})
    assert "no difference" not in tab.text(".headline")
    tab.press("Rapier damage bonus", "ArrowRight")
    tab.wait_for_text(".headline", "Your last change made no difference to the results of 2,000 fights.")


@pytest.mark.parametrize(
    ("lack", "named"),
    [
        ("WebAssembly.validate = () => false", "vector instructions"),
        ("delete window.WebAssembly", "needs WebAssembly,"),
    ],
)
def test_a_browser_that_cannot_run_it_is_told_why(tab, visit, lack, named):
    visit(STARTER, script=lack)
    tab.press("Rapier damage bonus", "ArrowRight")
    tab.wait_for_text("[role=alert]", named)
    assert "mistake" not in tab.text("[role=alert]")


def test_names_and_the_address_stay_text(tab, visit):
    text = "</script><img src=x onerror=alert(1)>"
    rules = STARTER.tweak({"name": text, "description": text, "about.plate.label": text})
    rules = rules.tweak({"fighters": {text: rules.written("fighters.knight")}, "matchup.a": [text]})
    visit(rules)
    settings = {f"fighters.{text}.HP": 25}
    go_to(tab, settings)
    assert_is_as_in_python(tab, rules, settings)
    assert text in tab.text(".finding")
    for junk in [{text: text}, {"plate": text}, {"plate": 99}, {"__proto__": {}}, {"matchup.b": None}]:
        go_to(tab, junk)
        tab.wait_for_text("[role=alert]", f"The address sets {next(iter(junk))} to")
    assert tab.run("() => document.images.length") == 0


def test_a_grids_cell_opens_with_its_settings(tab, visit, tmp_path):
    visit(TREP, "trep-sandbox.html")
    settings = {"str_stamina": 1, "dex_cap": 0, "str_bonus": 5, "str_crit": 0, "dex_crit": 5}
    grid = tmp_path / "grid.html"
    grid.write_text(f'<p id="site"></p>{show.cell_link(TREP, settings).markup}<script src="navigation.js"></script>')
    for name, content in front_page([tmp_path / "trep-sandbox.html"]).items():
        (tmp_path / name).write_bytes(content)
    tab.open(grid.as_uri())
    tab.open(tab.run("() => document.querySelector('.cell-link a:not([hidden])').href"))
    assert_is_as_in_python(tab, TREP, settings)


def test_another_process_does_not_compile_the_kernel_again():
    contents.modules()
    build = "import subprocess, trepsim.engine.browser as browser; subprocess.run = None; browser.modules()"
    assert subprocess.run([sys.executable, "-c", build], capture_output=True, check=True).stderr == b""
