"""The sandbox in a real browser, from a file and with no network."""

import json
import subprocess
import sys
from itertools import count
from urllib.parse import urlencode

import pytest
from browsers import IN_A_BROWSER, new_page
from conftest import case
from playwright.sync_api import expect

import trepsim
from trepsim import show
from trepsim.site import sandbox_page as building
from trepsim.site.index import front_page
from trepsim.site.sandbox_page import sandbox

pytestmark = IN_A_BROWSER
FIGHTS, SEED = 5_000, 2**62 + 1
TREP, STARTER = trepsim.load("trep"), trepsim.load("examples/starter")
LISTENING = """Worker = class extends Worker {
  constructor(address) {
    super(address);
    this.addEventListener("message", ({ data }) => (window.latest = data));
  }
}"""


@pytest.fixture(scope="module")
def page():
    with new_page(offline=True) as page:
        page.add_init_script(LISTENING)
        yield page


@pytest.fixture
def visit(page, tmp_path, monkeypatch):
    """Write a sandbox and open it. No page may have an error, or ask for anything but a file."""
    monkeypatch.setattr(building, "FIGHTS", FIGHTS)
    faults, numbers = [], count()
    page.on("pageerror", on_error := lambda error: faults.append(error))
    page.on("request", on_request := lambda one: one.url.startswith(("file:", "blob:", "data:")) or faults.append(one))

    def visit(rules, name=None):
        path = tmp_path / (name or f"{next(numbers)}.html")
        path.write_text(sandbox(rules, FIGHTS, SEED), "utf-8")
        assert path.stat().st_size < 1_000_000
        page.goto(path.as_uri())
        return path

    yield visit
    page.remove_listener("pageerror", on_error)
    page.remove_listener("request", on_request)
    assert faults == []


def go_to(page, settings):
    address = urlencode({key: json.dumps(value) for key, value in settings.items()})
    page.evaluate("address => (location.hash = address)", address)


def assert_is_as_in_python(page, rules, settings, loose=()):
    """`loose` are the measures whose bounds depend on a slider, and whose intervals may so be wider."""
    is_done = """edits => window.latest?.is_last && !document.querySelector(".out-of-date")
      && JSON.stringify(Object.entries(latest.edits).sort()) === JSON.stringify(Object.entries(edits).sort())"""
    page.wait_for_function(is_done, arg=settings)
    answer, comparison = (
        page.evaluate("latest"),
        trepsim.compare(rules, rules.tweak(settings), fights=FIGHTS, seed=SEED),
    )
    change, result = comparison.changes[0], trepsim.simulate(rules.tweak(settings), FIGHTS, seed=SEED)
    counts = ("fights", "wins_a", "wins_b", "draws", "unresolved", "verdict")
    assert {name: answer[name] for name in counts} == {name: result[name] for name in counts}
    assert answer["edge"][:3] == pytest.approx([result.edge, result.edge_low, result.edge_high])
    assert list(answer["figures"]) == ["win_a", *result.measures]
    for part, found in {"figures": result, "original": comparison.before, "change": change}.items():
        for name, (value, low, high, _) in answer[part].items():
            assert value == pytest.approx(found[name], abs=1e-12), (part, name)
            if name in loose and part != "original":
                assert low <= found[f"{name}_low"] + 1e-12
                assert high >= found[f"{name}_high"] - 1e-12
            else:
                assert (low, high) == pytest.approx((found[f"{name}_low"], found[f"{name}_high"])), (part, name)
    if result.verdict != "none":
        expect(page.locator(".finding")).to_contain_text(f"wins {show.percent(result)}: {result.verdict}")
    return result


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
        lambda: trepsim.load("monitors"),
        [
            {"evasion": 2, "fighters.monitor.evades": 1, "fighters.guard.Health": 9},
            {"matchup.b": [{"guard": 0}, {"gunner": 2}, {"guard": 1}]},
        ],
    ),
    "srd-trolls": (
        lambda: trepsim.load("examples/srd-trolls"),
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
def test_counts_intervals_and_verdicts_are_pythons(page, visit, name):
    game, tweaks = GAMES[name]
    visit(rules := game())
    assert_is_as_in_python(page, rules, {})
    for settings in tweaks:
        go_to(page, settings)
        loose = ["mean_pauses", "falls", "slots_spent", "fireballs", "rogue_wounds"] * ("matchup.a" in settings)
        result = assert_is_as_in_python(page, rules, settings, loose)
        assert name != "columns that widen" or result.fury_high > 126


def test_by_keyboard_on_a_phone_in_the_dark_to_a_link_and_a_variant(page, visit):
    page.set_viewport_size({"width": 390, "height": 700})
    page.emulate_media(color_scheme="dark")
    visit(TREP)

    def tab_to(name):
        for _ in range(40):
            page.keyboard.press("Tab")
            if page.evaluate("document.activeElement.ariaLabel ?? document.activeElement.textContent") == name:
                return page.keyboard
        pytest.fail(f"Tab doesn't reach {name}")

    tab_to("STR damage bonus").press("ArrowRight")
    tab_to("Second side: how many DEX fighter").press("ArrowRight")
    tab_to("DEX fighter").press("Enter")
    tab_to("DEX fighter's armour").press("ArrowRight")
    settings = {"str_bonus": 2, "matchup.b": [{"dex": 2}], "fighters.dex.armour": 1}
    assert_is_as_in_python(page, TREP, settings, loose=["mean_pauses"])
    expect(page.locator(".finding")).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    colours = page.locator(".headline").evaluate(
        "e => (({color, backgroundColor}) => [color, backgroundColor])(getComputedStyle(e))"
    )
    assert colours == ["rgb(255, 255, 255)", "rgb(26, 26, 26)"]

    page.wait_for_url("**/*armour*")
    page.reload()
    assert_is_as_in_python(page, TREP, settings, loose=["mean_pauses"])
    with page.expect_download() as download:
        tab_to("Download as a variant").press("Enter")
    assert trepsim.load(download.value.path()).differences(TREP.tweak(settings)) == {}


def test_an_empty_side_or_a_failed_guard_is_a_mistake_that_can_be_undone(page, visit):
    growing = {"on": "turn", "set": {"rage": "rage * (100000 if plate == 1 else 1)"}}
    visit(rules := STARTER.tweak({"fields.rage": 1, "effects.grow": growing, "measures.fury": "sum(a, rage)"}))
    for settings, mistake in [
        ({"matchup.b": [{"duellist": 0}]}, "the second side would have 0"),
        ({"plate": 1}, "effects.grow.set.rage"),
    ]:
        go_to(page, settings)
        expect(page.get_by_role("alert")).to_contain_text(mistake)
        page.get_by_role("button", name="Undo it").click()
        assert_is_as_in_python(page, rules, {})
        page.wait_for_url("**/*.html#")
    go_to(page, {"matchup.b": [{"duellist": 0}], "plate": 3})
    page.get_by_role("button", name="Undo it").click()  # the head count, though it is not the latest change
    assert_is_as_in_python(page, rules, {"plate": 3})


def test_any_step_can_be_undone_and_redone(page, visit):
    visit(STARTER)
    slider = page.get_by_label("Knight's armour", exact=True).first
    box = slider.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"], box["y"], steps=5)  # one drag, through 3 to 4
    page.mouse.up()
    page.get_by_label("Rapier damage bonus").press("ArrowRight")
    page.get_by_role("button", name="Reset all").click()
    for settings in [{"plate": 4, "lunge": 2}, {"plate": 4}, {}]:
        page.get_by_role("button", name="Undo", exact=True).click()
        assert_is_as_in_python(page, STARTER, settings)
    page.get_by_role("button", name="Redo").click()
    slider.press("Control+Shift+Z")
    assert_is_as_in_python(page, STARTER, {"plate": 4, "lunge": 2})


@pytest.mark.parametrize(
    ("lack", "named"),
    [
        ("WebAssembly.validate = () => false", "vector instructions"),
        ("delete window.WebAssembly", "needs WebAssembly,"),
    ],
)
def test_a_browser_that_cannot_run_it_is_told_why(page, visit, lack, named):
    path = visit(STARTER)
    path.write_text(path.read_text("utf-8").replace("<head>", f"<head><script>{lack}</script>"), "utf-8")
    page.reload()
    page.get_by_label("Rapier damage bonus").press("ArrowRight")
    expect(page.get_by_role("alert")).to_contain_text(named)
    expect(page.get_by_role("alert")).not_to_contain_text("mistake")


def test_names_and_the_address_stay_text(page, visit):
    text = "</script><img src=x onerror=alert(1)>"
    rules = STARTER.tweak({"name": text, "description": text, "about.plate.label": text})
    visit(rules := rules.tweak({"fighters": {text: rules.written("fighters.knight")}, "matchup.a": [text]}))
    go_to(page, settings := {f"fighters.{text}.HP": 25})
    assert_is_as_in_python(page, rules, settings)
    expect(page.locator(".finding")).to_contain_text(text)
    for junk in [{text: text}, {"plate": text}, {"plate": 99}, {"__proto__": {}}, {"matchup.b": None}]:
        go_to(page, junk)
        expect(page.get_by_role("alert")).to_contain_text(f"The address sets {next(iter(junk))} to")
    assert page.locator("img").count() == 0


def test_a_grids_cell_opens_with_its_settings(page, visit, tmp_path):
    visit(TREP, "trep-sandbox.html")
    settings = {"str_stamina": 1, "dex_cap": 0, "str_bonus": 5, "str_crit": 0, "dex_crit": 5}
    (grid := tmp_path / "grid.html").write_text(
        f'<p id="site"></p>{show.cell_link(TREP, settings).markup}<script src="navigation.js"></script>'
    )
    for name, content in front_page([tmp_path / "trep-sandbox.html"]).items():
        (tmp_path / name).write_bytes(content)
    page.goto(grid.as_uri())
    page.locator(".cell-link").get_by_role("link", name="Sandbox").click()
    assert_is_as_in_python(page, TREP, settings)


def test_another_process_does_not_compile_the_kernel_again():
    building.modules()
    build = "import subprocess, trepsim.site.sandbox_page as p; subprocess.run = None; p.modules()"
    assert subprocess.run([sys.executable, "-c", build], capture_output=True, check=True).stderr == b""
