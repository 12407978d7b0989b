"""The site and the workbench in a real browser."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import unquote, urlparse

import pytest
from conftest import ROOT
from playwright.sync_api import expect, sync_playwright

import trepsim

CHROMIUM = shutil.which("chromium")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
pytestmark = [
    pytest.mark.slow,
    pytest.mark.xdist_group("browser"),
    pytest.mark.skipif(not CHROMIUM and not os.environ.get("CI"), reason="chromium is not on the path"),
]
expect.set_options(timeout=120_000)


@pytest.fixture
def page():
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET).new_page()
        page.set_default_timeout(120_000)
        yield page


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    subprocess.run(
        [sys.executable, "-m", "trepsim", "report", "quick-trep", "--fights", "500", "--to", folder], check=True
    )
    return folder


def test_pages_stand_alone_fit_a_phone_and_link_to_each_other(site, page, tmp_path):
    requests, errors = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    page.on("pageerror", lambda error: errors.append(error))
    page.set_viewport_size({"width": 375, "height": 700})
    files = sorted(site.glob("*.html"))
    assert len(files) >= 8
    for file in files:
        alone = Path(shutil.copy(file, tmp_path))
        requests.clear()
        page.goto(alone.as_uri())
        assert [url for url in requests if not url.startswith("data:")] == [alone.as_uri()]
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
        assert page.evaluate(
            "document.images.length && [...document.images].every(i => i.naturalWidth && i.alt.length > 30)"
        )
        links = [
            url for url in page.evaluate("[...document.links].map(link => link.href)") if not url.startswith("data:")
        ]
        assert len(links) >= 4
        assert all((site / Path(unquote(urlparse(url).path)).name).exists() for url in links)
        alone.unlink()
    assert errors == []


def test_a_table_sorts_and_filters_and_the_code_hides(site, page):
    page.goto((site / "quick-trep-grid.html").as_uri())
    cells = page.locator(".table.long").first
    cells.get_by_text("Out of balance").click()
    sizes = [float(text.split()[0]) for text in cells.locator("td:nth-child(7)").all_text_contents()]
    assert (len(sizes), sizes) == (864, sorted(sizes))
    page.get_by_placeholder("Filter rows").first.fill("undecided")
    assert set(cells.locator("tr:visible td:nth-child(8)").all_text_contents()) == {"undecided"}
    expect(page.get_by_text("GridReport").first).to_be_hidden()
    page.get_by_label("Show code").check()
    expect(page.get_by_text("GridReport").first).to_be_visible()
    with page.expect_download() as download:
        page.get_by_text("Rule file (TOML)").click()
    assert trepsim.load(download.value.path()) == trepsim.load("quick-trep")


@pytest.fixture
def lab(tmp_path):
    """JupyterLab on loopback, in a project with our notebooks. Gives the address of one of them."""
    shutil.copytree(ROOT / "notebooks", tmp_path / "notebooks")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port, token = probe.getsockname()[1], secrets.token_hex()
    options = [f"--port={port}", f"--IdentityProvider.token={token}", "--ip=127.0.0.1", "--no-browser", "--allow-root"]
    options += ["--LabApp.news_url=None", "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    options += ["--LabApp.extension_manager=readonly", "--ServerApp.port_retries=0"]
    homes = {f"JUPYTER_{kind}_DIR": str(tmp_path / kind) for kind in ("CONFIG", "DATA", "RUNTIME")}
    server = subprocess.Popen([sys.executable, "-m", "jupyterlab", *options], cwd=tmp_path, env=os.environ | homes)
    try:
        while server.poll() is None and socket.socket().connect_ex(("127.0.0.1", port)):
            time.sleep(0.2)
        yield lambda name: f"http://127.0.0.1:{port}/lab/tree/notebooks/{name}.ipynb?token={token}&reset"
    finally:
        server.terminate()
        server.wait()


def run_all(page, address):
    page.goto(address)
    page.get_by_text("| Idle").wait_for()
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.get_by_text("Run All Cells", exact=True).click()


def test_the_workbench_in_jupyterlab(lab, page, tmp_path):
    page.set_viewport_size({"width": 1500, "height": 1600})
    run_all(page, lab("start"))
    finding = page.locator(".finding")
    expect(finding).to_contain_text(": fair")

    page.locator(".widget-slider", has_text="STR damage bonus").locator(".noUi-handle").press("ArrowRight")
    expect(finding).to_contain_text("wins 61.")
    expect(page.get_by_text("points from the starting rules")).to_contain_text("+9.")

    page.get_by_text("exhaustion", exact=True).click()
    pause = page.get_by_label("Catching breath (assumed)")
    pause.fill("1d6 dex")
    expect(page.get_by_text("unexpected 'dex'")).to_be_visible()
    expect(finding).to_contain_text("wins 61.")
    pause.fill("1d6")
    expect(page.get_by_text("unexpected 'dex'")).to_be_hidden()

    page.get_by_role("button", name="Replay").click()
    expect(page.get_by_text("Fight 0 of seed 1")).to_be_visible()
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("Run make for its reports")).to_be_visible()
    saved = trepsim.load(tmp_path / "data" / "my-tweak.toml")
    assert saved.base.differences(saved) == {"str_bonus": (1, 2), "exhaustion.pause": ("2d6", "1d6")}
    if shot := os.environ.get("SCREENSHOT"):
        page.screenshot(path=shot)
