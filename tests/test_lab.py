"""The workbench in JupyterLab, in a real browser."""

import os
import re
import secrets
import shutil
import socket
import subprocess
import sys
import time

import pytest
from browsers import IN_A_BROWSER, new_page
from conftest import ROOT
from playwright.sync_api import expect

import trepsim
from trepsim.words.answer import percent

pytestmark = IN_A_BROWSER
TREP = trepsim.load("trep")


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    shutil.copytree(ROOT / "notebooks", folder / "notebooks")
    return folder


@pytest.fixture(scope="module")
def address(project):
    """Of the start notebook, in JupyterLab on loopback."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port, token = probe.getsockname()[1], secrets.token_hex()
    options = [f"--port={port}", f"--IdentityProvider.token={token}", "--ip=127.0.0.1", "--no-browser", "--allow-root"]
    options += ["--LabApp.news_url=None", "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    options += ["--LabApp.extension_manager=readonly", "--ServerApp.port_retries=0"]
    homes = {f"JUPYTER_{kind}_DIR": str(project / kind) for kind in ("CONFIG", "DATA", "RUNTIME")}
    server = subprocess.Popen([sys.executable, "-m", "jupyterlab", *options], cwd=project, env=os.environ | homes)
    try:
        while server.poll() is None and socket.socket().connect_ex(("127.0.0.1", port)):
            time.sleep(0.2)
        yield f"http://127.0.0.1:{port}/lab/tree/notebooks/start.ipynb?token={token}&reset"
    finally:
        server.terminate()
        server.wait()


@pytest.fixture(scope="module")
def page(address):
    with new_page(viewport={"width": 1500, "height": 1100}) as page:
        page.goto(address)
        page.get_by_text("| Idle").wait_for()
        page.get_by_role("menuitem", name="Run", exact=True).click()
        page.get_by_text("Run All Cells", exact=True).click()
        yield page


@pytest.fixture
def bench(page):
    bench = page.locator(".workbench")
    expect(bench.locator(".finding")).to_contain_text("wins")
    reset = bench.get_by_role("button", name="Reset")
    if reset.is_enabled():
        reset.click()
    yield bench
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=f"{folder}/lab-{time.time():.0f}.png")


def assert_shows(bench, rules):
    """The last answer is that of these rules, for however many fights it had time."""
    expect(bench).not_to_have_class(re.compile("out-of-date"))
    expect(bench.locator(".effort")).to_contain_text("fights. ")
    result = trepsim.simulate(rules, int(bench.locator(".effort").text_content().split()[0].replace(",", "")))
    expect(bench.locator(".finding")).to_contain_text(f"wins {percent(result)}: {result.verdict}")


def enter(bench, label, text):
    bench.get_by_label(f"{label}, typed", exact=True).fill(text)
    bench.page.keyboard.press("Enter")


def test_two_against_three_with_one_fighter_armoured(bench):
    bench.locator("summary", has_text="STR fighter").click()
    bench.get_by_role("button", name="Copy str").click()
    enter(bench, "str 2's armour", "2")
    bench.get_by_label("Add to First side").select_option(label="str_2")
    bench.get_by_label("Second side: how many DEX fighter").fill("3")
    armoured = {**TREP.written("fighters.str"), "armour": 2}
    assert_shows(bench, TREP.tweak({"fighters.str_2": armoured, "matchup": {"a": ["str", "str_2"], "b": ["dex"] * 3}}))
    expect(bench.locator(".changes li")).to_have_count(4)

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
    expect(bench.get_by_text("No setting of the free sliders is clearly fair")).to_be_visible()
    bench.get_by_role("button", name="Widen their ranges").click()
    bench.get_by_role("button", name="Apply: ").first.click()
    labels = {key: TREP.describe(key).label for key in TREP.params}
    shown = {key: int(bench.get_by_label(label, exact=True).input_value()) for key, label in labels.items()}
    assert (shown["str_bonus"], shown["str_stamina"]) == (2, 0)
    assert_shows(bench, TREP.tweak(shown))
    expect(bench.locator(".verdict")).to_have_text("fair")


def test_undoing_a_slip_keeps_the_change_before_it(bench):
    enter(bench, "STR crit bonus", "9")
    assert_shows(bench, TREP.tweak(str_crit=9))
    enter(bench, "STR crit bonus", "9 +")
    bench.get_by_role("button", name="Undo it").click()
    assert_shows(bench, TREP.tweak(str_crit=9))


def test_running_the_cells_again_keeps_unsaved_changes(bench, page):
    enter(bench, "STR crit bonus", "9")
    assert_shows(bench, TREP.tweak(str_crit=9))
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.get_by_text("Run All Cells", exact=True).click()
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
    page.get_by_text("| Idle").wait_for()
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.get_by_text("Run All Cells", exact=True).click()
    expect(bench.get_by_label("STR crit bonus", exact=True)).to_have_value("3")
    bench.get_by_label("Open").select_option(label="my-tweak.toml")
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

    bench.get_by_label("STR damage bonus", exact=True).fill("3")
    bench.get_by_role("button", name="Reset to saved").click()
    bench.get_by_role("button", name="Undo", exact=True).click()
    assert_shows(bench, saved.tweak(str_bonus=3))
    bench.get_by_role("button", name="Redo").click()
    bench.get_by_label("DEX crit bonus", exact=True).fill("2")
    bench.get_by_role("button", name="Save", exact=True).click()
    expect(bench.get_by_text("Saved data/axes.toml")).to_be_visible()
    assert trepsim.load(file).differences(saved) == {"dex_crit": (2, 0)}
