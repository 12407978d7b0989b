"""The workbench in JupyterLab, in a real browser."""

import json
import os
import re
import secrets
import socket
import subprocess
import sys
import time

import nbformat
import pytest
from browsers import IN_A_BROWSER, free_port, new_page
from conftest import ROOT
from playwright.sync_api import expect

import trepsim
from trepsim.estimates.difficulty import verdict_of
from trepsim.words.numbers import percent

pytestmark = IN_A_BROWSER
TREP = trepsim.load("trep")
FIGHTS = 10_000  # at which the workbench stops sharpening here
UNNEEDED = [
    "apputils-extension:announcements",
    "apputils-extension:splash",
]  # parts of JupyterLab that are slow to start
UNNEEDED += [f"{name}-extension" for name in ("debugger", "extensionmanager", "lsp", "terminal", "toc", "running")]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    start = nbformat.read(ROOT / "notebooks" / "start.ipynb", as_version=4)
    place = next(place for place, cell in enumerate(start.cells) if "explore(" in cell.source)
    del start.cells[place + 1 :]  # which ask other questions
    (folder / "notebooks").mkdir()
    nbformat.write(start, folder / "notebooks" / "start.ipynb")
    (folder / "CONFIG" / "labconfig").mkdir(parents=True)
    unneeded = dict.fromkeys((f"@jupyterlab/{name}" for name in UNNEEDED), True)
    (folder / "CONFIG" / "labconfig" / "page_config.json").write_text(json.dumps({"disabledExtensions": unneeded}))
    startup = folder / "IPYTHON" / "profile_default" / "startup"
    startup.mkdir(parents=True)
    (startup / "quick.py").write_text(
        f"import trepsim.workbench.lab.answers as answers\nanswers.MOST_FIGHTS = {FIGHTS}"
    )
    return folder


@pytest.fixture(scope="module")
def address(project):
    """Of the start notebook, in JupyterLab on loopback."""
    port = free_port()
    token = secrets.token_hex()
    options = [f"--port={port}", f"--IdentityProvider.token={token}", "--ip=127.0.0.1", "--no-browser", "--allow-root"]
    options += ["--LabApp.news_url=None", "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    options += ["--LabApp.extension_manager=readonly", "--ServerApp.port_retries=0"]
    options += ["--LanguageServerManager.autodetect=False", "--ServerApp.terminals_enabled=False"]
    homes = {f"JUPYTER_{kind}_DIR": str(project / kind) for kind in ("CONFIG", "DATA", "RUNTIME")}
    homes["IPYTHONDIR"] = str(project / "IPYTHON")
    server = subprocess.Popen([sys.executable, "-m", "jupyterlab", *options], cwd=project, env=os.environ | homes)
    try:
        while server.poll() is None and socket.socket().connect_ex(("127.0.0.1", port)):
            time.sleep(0.05)
        yield f"http://127.0.0.1:{port}/lab/tree/notebooks/start.ipynb?token={token}&reset"
    finally:
        server.terminate()
        server.wait()


@pytest.fixture(scope="module")
def page(address):
    with new_page(viewport={"width": 1500, "height": 1100}) as page:
        page.goto(address)
        run_all_cells(page)
        yield page


def run_all_cells(page):
    page.get_by_text("| Idle").wait_for()
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.get_by_text("Run All Cells", exact=True).click()


@pytest.fixture
def bench(page):
    bench = page.locator(".workbench")
    expect(bench.locator(".finding")).to_contain_text("wins")
    if bench.get_by_label("Open").input_value() != "trep":
        bench.get_by_label("Open").select_option(label="trep")
        expect(bench.get_by_role("button", name="Reset all")).to_be_visible()
    reset = bench.get_by_role("button", name="Reset")
    if reset.is_enabled():
        reset.click()
    yield bench
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=f"{folder}/lab-{time.time():.0f}.png")


def assert_shows(bench, rules):
    result = trepsim.simulate(rules, FIGHTS)
    shows = "text => document.querySelector('.workbench:not(.out-of-date) .finding')?.textContent.endsWith(text)"
    bench.page.wait_for_function(shows, arg=f"wins {percent(result)}: {verdict_of(rules, result)}")


def enter(bench, label, text):
    bench.get_by_label(f"{label}, typed", exact=True).fill(text)
    bench.page.keyboard.press("Enter")


def test_two_against_three_with_one_fighter_armoured(bench):
    bench.locator("summary", has_text="STR fighter").click()
    bench.get_by_role("button", name="Copy STR fighter").click()
    enter(bench, "str 2's armour", "2")
    bench.get_by_label("Add to First side").select_option(label="str_2")
    bench.get_by_label("Second side: how many DEX fighter", exact=True).fill("3")
    armoured = {**TREP.written("fighters.str"), "armour": 2}
    assert_shows(bench, TREP.tweak({"fighters.str_2": armoured, "matchup": {"a": ["str", "str_2"], "b": ["dex"] * 3}}))
    titles = ["Fighter “str_2”", "str 2's armour", "First side", "Second side"]
    expect(bench.locator(".changes li b")).to_have_text(titles)

    bench.get_by_role("button", name="Take back First side").click()
    assert_shows(bench, TREP.tweak({"matchup.b": ["dex"] * 3}))


def test_a_mistake_in_a_closed_section_stays_beside_the_result(bench):
    section, label = bench.locator("summary", has_text="Exhaustion"), "Catching breath"
    section.click()
    bench.get_by_label(f"{label}, typed").press_sequentially("0")
    expect(bench.get_by_role("alert")).to_contain_text("Press Enter")
    enter(bench, label, "1d6 dex")
    section.click()
    bench.get_by_label("STR damage bonus", exact=True).fill("5")
    expect(bench.get_by_role("alert")).to_contain_text(re.compile("Out of date.*unexpected 'dex'"))
    expect(bench.get_by_role("alert")).to_be_in_viewport()
    bench.get_by_role("button", name="Save", exact=True).click()
    expect(bench.get_by_text("Mend the mistake first")).to_be_visible()

    bench.get_by_role("button", name="Show me").click()
    expect(bench.get_by_label(f"{label}, typed")).to_be_focused()
    enter(bench, label, "1d6")
    assert_shows(bench, TREP.tweak({"exhaustion.pause": "1d6"}, str_bonus=5))


def test_make_it_fair_says_that_nothing_will_do_until_a_range_is_widened(bench):
    bench.get_by_label("STR damage bonus", exact=True).press("ArrowRight")
    bench.get_by_role("button", name="Lock STR adds to stamina").click()
    bench.get_by_role("button", name="Make it fair").click()
    expect(bench.get_by_text("No setting of the free sliders clearly does it")).to_be_visible()
    bench.get_by_role("button", name="Widen their ranges").click()
    bench.get_by_role("button", name="Apply: ").first.click()
    labels = {key: TREP.describe(key).label for key in TREP.params}
    shown = {key: int(bench.get_by_label(label, exact=True).input_value()) for key, label in labels.items()}
    assert (shown["str_bonus"], shown["str_stamina"]) == (2, 0)
    assert_shows(bench, TREP.tweak(shown))
    assert trepsim.simulate(TREP.tweak(shown), 300_000).verdict == "fair"


def test_a_search_for_a_figure_can_be_stopped_and_its_nearest_miss_applied(bench):
    bench.get_by_label("Aim for", exact=True).select_option(label="Rounds…")
    bench.get_by_label("Value to aim for").fill("900")
    bench.get_by_role("button", name="Widen STR damage bonus").click()
    bench.get_by_role("button", name="Reach it").click()
    expect(bench.get_by_role("progressbar")).to_be_visible()
    bench.get_by_role("button", name="Stop").click()
    expect(bench.get_by_text("The search was stopped.")).to_be_visible()

    for lock in bench.get_by_role("button", name="Lock", pressed=False).element_handles():
        lock.click()
    expect(bench.get_by_text("First free a slider")).to_be_visible()
    bench.get_by_role("button", name="Lock STR damage bonus").click()
    bench.get_by_role("button", name="Reach it").click()
    bench.get_by_role("button", name="Apply anyway").click()
    assert_shows(bench, TREP.tweak(str_bonus=0))
    bench.get_by_label("Aim for", exact=True).select_option(label="fair")


def test_a_head_count_stays_within_its_slider_and_can_be_typed_or_removed(bench):
    label = "Second side: how many DEX fighter"
    slider = bench.get_by_label(label, exact=True)
    for _ in range(3):
        slider.press("End")
    expect(slider).to_have_value("6")
    enter(bench, label, "8")
    expect(slider).to_have_attribute("max", "8")
    bench.get_by_label("Add to Second side").select_option(label="STR fighter")
    bench.get_by_role("button", name="Second side: remove DEX fighter").click()
    assert_shows(bench, TREP.tweak({"matchup.b": ["str"]}))


def test_a_rule_is_added_from_lines_and_a_copy_takes_what_was_just_typed(bench):
    bench.locator("summary", has_text="Add rules").click()
    lines = bench.get_by_label("Lines to add")
    lines.fill("weapons.fang.damage = 1d4")
    bench.get_by_role("button", name="Add these lines").click()
    expect(bench.locator(".lines")).to_contain_text("Formulas and text go in quotes")
    lines.fill('weapons.fang.damage = "1d4"')
    bench.get_by_role("button", name="Add these lines").click()
    expect(lines).to_have_value("")

    bench.locator("summary", has_text="fang").click()
    bench.get_by_label("Name for a copy of fang").fill("tusk")
    bench.get_by_label("fang's damage, typed").fill("2d6")  # and not entered
    bench.get_by_role("button", name="Copy fang").click(delay=50)
    expect(bench.get_by_label("tusk's damage, typed")).to_have_value("2d6")
    bench.locator("summary", has_text="DEX fighter").click()
    for weapon in ("tusk", "fang"):
        bench.get_by_label("Add to DEX fighter's weapon").select_option(label=weapon)
    bench.get_by_role("button", name="Put tusk first").click()
    bench.get_by_role("button", name="Take fang from").click()
    expect(bench.locator(".changes")).to_contain_text("DEX weapon → tusk, DEX weapon")
    assert_shows(bench, TREP.tweak({"weapons.tusk.damage": "2d6", "fighters.dex.weapon": ["tusk", "light"]}))


def test_undoing_a_slip_keeps_the_change_before_it(bench):
    enter(bench, "STR crit bonus", "9")
    assert_shows(bench, TREP.tweak(str_crit=9))
    enter(bench, "STR crit bonus", "9 +")
    bench.get_by_role("button", name="Undo it").click()
    assert_shows(bench, TREP.tweak(str_crit=9))


def test_running_the_cells_again_keeps_unsaved_changes(bench, page):
    enter(bench, "STR crit bonus", "9")
    assert_shows(bench, TREP.tweak(str_crit=9))
    run_all_cells(page)
    expect(bench.get_by_text("Your unsaved changes are kept")).to_be_visible()
    assert_shows(bench, TREP.tweak(str_crit=9))


def test_save_restart_and_carry_on(bench, page, project):
    enter(bench, "STR crit bonus", "9")
    bench.get_by_role("button", name="Replay").click()
    bench.get_by_role("button", name="Save", exact=True).click()
    story, saved = bench.get_by_text("Fight 0 of seed 1"), bench.get_by_text("Saved data/my-tweak.toml")
    expect(story).to_be_visible()
    expect(saved).to_be_visible()
    enter(bench, "STR crit bonus", "1")
    expect(story.or_(saved)).to_have_count(0)

    page.get_by_role("menuitem", name="Kernel", exact=True).click()
    page.get_by_text("Restart Kernel…", exact=True).click()
    page.get_by_role("button", name="Confirm Kernel Restart").click()
    expect(bench.get_by_role("alert")).to_contain_text("The kernel has stopped")
    run_all_cells(page)
    expect(bench.get_by_text("Your unsaved changes are kept")).to_be_visible()
    expect(bench.locator(".changes")).to_contain_text("STR crit bonus 3 → 1")
    bench.get_by_role("button", name="Reset to saved").click()
    expect(bench.locator(".changes")).to_contain_text("STR crit bonus 3 → 9")
    bench.get_by_label("DEX crit bonus, typed").fill("2")  # and not entered
    bench.get_by_role("button", name="Save", exact=True).click(delay=150)
    expect(saved).to_be_visible()
    kept = trepsim.load(project / "data" / "my-tweak.toml")
    assert TREP.differences(kept) == {
        "str_crit": (3, 9),
        "dex_crit": (0, 2),
    }
    assert_shows(bench, TREP.tweak(str_crit=9, dex_crit=2))


def test_reset_returns_to_what_was_saved_and_can_be_undone(bench, project):
    (project / "data").mkdir(exist_ok=True)
    file = project / "data" / "axes.toml"
    file.write_text('extends = "trep"\nweapons.axe.damage = "1d10"\nfighters.str.weapon = ["axe"]\n')
    saved = trepsim.load(file)
    enter(bench, "STR crit bonus", "4")  # which also lists the files again
    bench.get_by_label("Open").select_option(label="axes.toml")
    expect(bench.locator(".changes small")).to_have_text(["saved", "saved"])
    expect(bench.get_by_role("button", name="Undo", exact=True)).to_be_disabled()

    expect(bench.locator("[data-key=str_bonus]")).to_contain_text("No rule of this fight reads this number")
    expect(bench.get_by_label("STR damage bonus", exact=True)).to_be_hidden()
    bench.get_by_label("DEX crit bonus", exact=True).fill("3")
    bench.get_by_role("button", name="Reset to saved").click()
    bench.get_by_role("button", name="Undo", exact=True).click()
    assert_shows(bench, saved.tweak(dex_crit=3))
    bench.get_by_role("button", name="Redo").click()
    bench.get_by_label("DEX crit bonus", exact=True).fill("2")
    bench.get_by_role("button", name="Save", exact=True).click()
    expect(bench.get_by_text("Saved data/axes.toml")).to_be_visible()
    assert trepsim.load(file).differences(saved) == {"dex_crit": (2, 0)}
    bench.get_by_role("button", name="Remove DEX crit bonus").click()
    expect(bench.locator(".changes")).to_contain_text("DEX crit bonus is no longer changed")
    assert_shows(bench, saved)


def test_a_bestiary_is_searched_by_name_and_a_scenario_is_made_hard(bench, project):
    data = project / "data"
    data.mkdir(exist_ok=True)
    (data / "beasts.csv").write_text("name,HP\n" + "".join(f"Beast {n},{n}\n" for n in range(1, 200)) + "Owlbear,6\n")
    (data / "attacks.csv").write_text("fighter,name,times,damage\nOwlbear,Beak,1,1d4\nOwlbear,Claw,2,1d2\n")
    tables = 'tables = { fighters = "beasts.csv", attacks = "attacks.csv" }\n'
    (data / "zoo.toml").write_text(tables + (ROOT / "tests" / "cases" / "campaign.toml").read_text())
    enter(bench, "STR crit bonus", "4")  # which also lists the files again
    bench.get_by_label("Open").select_option(label="zoo.toml")
    bench.get_by_label("Scenario").first.select_option(label="mirror_match")
    expect(bench.locator(".matchup")).to_have_text("knight against knight")

    search = bench.get_by_label("Add to Second side")
    search.fill("owl")
    search.press("Enter")
    bench.get_by_role("button", name="remove knight").last.click()
    bench.locator("summary", has_text="Owlbear's routine").click()
    bench.get_by_role("button", name="Take Owlbear's Claw").last.click()
    changes = {"matchup.b": ["Owlbear"], "weapons.Owlbear's routine.routine": ["Owlbear's Beak", "Owlbear's Claw"]}
    rules = trepsim.load(data / "zoo.toml").scenario("mirror_match").tweak(changes)
    assert_shows(bench, rules)
    assert bench.locator("summary", has_text="Beast").count() == 0

    bench.get_by_role("button", name="Lock Second side in “mirror_match”: how many Owlbear").click()
    bench.get_by_label("Aim for", exact=True).select_option(label="deadly")
    bench.get_by_role("button", name="Make it deadly").click()
    bench.get_by_role("button", name="Apply: ").first.click()
    expect(bench.locator(".verdict")).to_have_text("deadly")
