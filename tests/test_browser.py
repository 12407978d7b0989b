"""The site in a real browser."""

import os
import re
import shutil
from pathlib import Path
from unittest import mock

import pandas as pd
import pytest
from browsers import IN_A_BROWSER, launched, page_in
from clicking import Visit
from nbformat.v4 import new_code_cell, new_notebook, new_output
from notebook_runs import REPORTS, Run, usual
from playwright.sync_api import expect

import trepsim
from trepsim import show
from trepsim.site.index import front_page
from trepsim.site.page import Page
from trepsim.site.sandbox_page import sandbox
from trepsim.workbench.sandbox import contents

pytestmark = IN_A_BROWSER


@pytest.fixture(scope="module")
def browser():
    with launched() as browser:
        yield browser


@pytest.fixture
def page(browser):
    with page_in(browser) as page:
        yield page


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Trep's grid, with a dossier and a sandbox for it to link to, and beside them a page of each other notebook."""
    folder = tmp_path_factory.mktemp("site")
    for name in REPORTS:
        usual(name).publish(folder / f"{'trep' if name in ('grid', 'dossier') else 'other'}-{name}.html")
    Run("dossier", rules="examples/d20", fights=200).publish(folder / "party-dossier.html")
    trep = trepsim.load("trep")
    others = dict.fromkeys(list(trep.scenarios)[:-1], False)  # each of which would be compiled
    with mock.patch.object(contents, "FIGHTS", 500):
        (folder / "trep-sandbox.html").write_text(sandbox(trep.tweak({"scenarios": others}), 500), "utf-8")
    for name, content in front_page(list(folder.glob("*.html"))).items():
        (folder / name).write_bytes(content)
    return folder


def test_every_link_and_button_on_every_page_does_what_it_says(request, page):
    """`SITE=reports` tries a whole built site. Otherwise, of a grid's hundreds of like controls it tries the first."""
    if folder := os.environ.get("SITE"):
        visit = Visit(page, Path(folder))
    else:
        visit = Visit(page, request.getfixturevalue("site"), most_alike=25)
        assert {"heatmap cell", "Show all", "encounter builder", "sandbox scenario"} <= visit.pressed.keys()
    print(f"{len(visit.names)} pages, {visit.pressed.total()} controls: {dict(visit.pressed)}")
    assert visit.faults == []
    assert visit.pressed["link of the menu"] >= len(visit.names) > 0


BROKEN = {
    "<button>Roll</button>": "this test doesn't know",
    '<a href="gone.html">Gone</a>': "which is not there",
    '<a href="index.html">Dossier</a>': "“Dossier” leads to “all findings",
    '<a href="#gone">Down</a>': "doesn't bring its place into sight",
    '<p><a href="index.html?again#gone">Over there</a></p>': "leads to #gone",
    '<a download="a.csv" href="data:,">Empty</a>': "can't be read",
    '<details><summary onclick="return false">Stuck</summary><p>Text</p></details>': "doesn't open",
    '<a href="index.html" style="pointer-events: none">All findings</a>': "is covered",
    '<div class="table"><table><thead><tr><th><button>N</button><tbody><tr><td>2<tr><td>1</table></div>': "of order",
    "<script>console.error('Oops')</script>": "Oops",
}


def test_the_clicking_finds_each_kind_of_fault(page, tmp_path):
    (tmp_path / "index.html").write_text('<link rel="icon" href="data:,"><main>' + "<br>".join(BROKEN))
    faults = "\n".join(Visit(page, tmp_path).faults)
    assert [expected for expected in BROKEN.values() if expected not in faults] == []


def every_cell(page):
    return page.locator(".table:has(#cell-0)")


def links_of(page):
    return page.locator("a:visible:not([href^='#'], [href^='data:'])").evaluate_all("links => links.map(a => a.href)")


TOO_SMALL_OR_CROPPED = """() => {
  const faults = [], width = document.documentElement.clientWidth;
  const check = (element, size, frame) => {
    const box = element.getBoundingClientRect();
    const isOutside = ["left", "top"].some(edge => box[edge] < frame[edge] - 1)
      || ["right", "bottom"].some(edge => box[edge] > frame[edge] + 1);
    if (box.width && (size < 11 || isOutside)) faults.push([element.textContent.slice(0, 40) || element.alt, size]);
  };
  const sizeOf = (element, part) => parseFloat(getComputedStyle(element, part).fontSize);
  for (const element of document.querySelectorAll("body *")) {
    check(element, Math.min(sizeOf(element), sizeOf(element, "::before")), { left: 0, right: width });
    const isClipped = element.scrollHeight > element.clientHeight + 1 || element.scrollWidth > element.clientWidth + 1;
    const isBox = getComputedStyle(element).overflow !== "visible" && !element.matches("input, select");
    if (isClipped && isBox) faults.push([element.className, "clipped"]);
  }
  for (const image of [...document.images]) {  // text inside a plot, at the size that the page shows it
    const holder = document.body.appendChild(document.createElement("div"));
    const bytes = Uint8Array.from(atob(image.src.split(",")[1]), letter => letter.charCodeAt(0));
    holder.innerHTML = new TextDecoder().decode(bytes);
    const plot = holder.querySelector("svg");
    plot.style.cssText = `width: ${image.width}px; height: ${image.height}px`;
    const scale = image.width / plot.viewBox.baseVal.width;
    for (const text of plot.querySelectorAll("text")) check(text, scale * sizeOf(text), plot.getBoundingClientRect());
    if (!image.naturalWidth || image.alt.length < 30) faults.push([image.alt, "no picture or no alt text"]);
    holder.remove();
  }
  return faults;
}"""


def test_on_a_phone_nothing_is_cropped_or_tiny_and_nothing_is_fetched(site, page):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.set_viewport_size({"width": 390, "height": 800})
    files = sorted(set(site.glob("*.html")) - {site / "trep-sandbox.html"})
    assert len(files) == len(REPORTS) + 2
    for file in files:
        page.goto(file.as_uri())
        assert page.evaluate(TOO_SMALL_OR_CROPPED) == [], file.name
    assert all(url.startswith(("data:", site.as_uri())) for url in requests)


def test_a_page_copied_alone_works_and_has_no_dead_links(site, page, tmp_path):
    page.goto(Path(shutil.copy(site / "trep-grid.html", tmp_path)).as_uri())
    assert links_of(page) == []
    page.locator(".map td a").first.click()
    expect(page.get_by_role("dialog")).to_contain_text("trepsim report trep --notebook dossier --set dex_cap=0")
    page.keyboard.press("Escape")
    with page.expect_download() as download:
        page.get_by_text("Rule file (TOML)").click()
    assert download.value.suggested_filename == "trep-grid.toml"
    assert trepsim.load(download.value.path()) == trepsim.load("trep")


def test_a_page_opens_with_its_finding_hides_its_code_and_follows_a_dark_theme(site, page):
    page.emulate_media(color_scheme="dark")
    page.goto((site / "trep-grid.html").as_uri())
    expect(page.locator("main p").nth(1)).to_contain_text("of 864 rule sets")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(26, 26, 26)"
    code = page.locator(".input", has_text="cells = trepsim.sweep(")
    expect(code).to_be_hidden()
    page.get_by_label("Show code").check()
    expect(code).to_be_visible()


def test_tab_goes_through_a_whole_page(site, page):
    page.goto((site / "trep-grid.html").as_uri())
    stops = []
    while "Rule file (TOML)" not in stops and len(stops) < 200:
        page.keyboard.press("Tab")
        stops.append(page.evaluate("document.activeElement.textContent"))
    assert stops[-1] == "Rule file (TOML)"
    assert {"All findings", "Out of balance", "Download CSV", "Show all 864 rows"} <= set(stops)


def test_a_table_can_be_copied_after_a_click_on_its_heading(site, page):
    page.goto((site / "other-encounters.html").as_uri())
    table = page.locator("table").first
    table.get_by_role("button", name="Wins").click()
    table.evaluate("table => getSelection().selectAllChildren(table)")
    page.keyboard.press("ControlOrMeta+c")
    page.evaluate("document.body.appendChild(document.createElement('textarea')).focus()")
    page.keyboard.press("ControlOrMeta+v")
    lines = page.locator("textarea").input_value().strip().splitlines()
    assert lines[0].split("\t") == ["Party", "Against", "Wins", "Rounds"]
    assert len(lines) == 1 + table.locator("tbody tr").count()


def test_a_table_sorts_filters_and_downloads_as_shown(site, page):
    page.goto((site / "trep-grid.html").as_uri())
    table = every_cell(page)
    table.get_by_label("STR damage bonus").select_option("1")
    table.get_by_label("Out of balance").fill("<9")
    table.get_by_role("button", name="Out of balance").click()
    table.get_by_role("button", name="Show all").click()
    shown = table.locator("tr:visible td:nth-child(7)").all_text_contents()
    sizes = [float(text.split()[0]) for text in shown]
    cells = usual("grid").names["cells"]
    assert sizes == sorted(cells.query("str_bonus == 1 and out_of_balance < 9").out_of_balance.round(1))
    expect(table.get_by_role("status")).to_have_text(f"{len(sizes)} of 864 rows")
    with page.expect_download() as download:
        table.get_by_text("Download CSV").click()
    saved = pd.read_csv(download.value.path())
    assert saved["Out of balance"].tolist() == sizes
    assert saved["Out of balance"].between(saved["Out of balance, low"], saved["Out of balance, high"]).all()


def test_filters_take_what_people_type(page, tmp_path):
    figures = ["1.0 (0.5 to 3.3)", "3.3 (3.0 to 3.6)", "+4.5 (+4.0 to +5.0)", "33.0 (32.0 to 34.0)", "−2.0", "1,200"]
    links = [show.cell_link(trepsim.load("trep"), {})] * 6
    table = show.table({"Name": ["a", "b", "c", "d", "fair", "unfair"], "Size": figures, "Open": links})
    output = new_output("display_data", {"text/html": table._repr_html_()})
    notebook = new_notebook(cells=[new_code_cell("", outputs=[output])])
    (tmp_path / "page.html").write_text(Page(notebook, "page", False).html(), "utf-8")
    page.goto((tmp_path / "page.html").as_uri())
    page.get_by_role("button", name="Filter").click()
    in_size = {">2 <5": "b c", "3.3": "b", "=3.3": "b", "3": "b", "2-5": "b c", "-3 to 1": "a fair", "≥ 1000": "unfair"}
    anywhere = {"fair": "fair", "dossier": "", "trepsim": "", "0.5": "", "c >4": "c"}
    for label, cases in [("Size", in_size), ("Any column", anywhere)]:
        for typed, names in cases.items():
            page.get_by_label(label).fill(typed)
            assert page.locator("tbody tr:visible td:first-child").all_text_contents() == names.split(), typed
            assert page.get_by_text("No row matches.").is_visible() == (not names)
        page.get_by_label(label).fill("")


def test_a_downloaded_table_holds_no_formulas(page, tmp_path):
    rules = trepsim.load("examples/starter").tweak({"about.plate.label": '=1+1,"x"'})
    page.goto(Run("worth", rules=rules, fights=50).publish(tmp_path / "worth.html").as_uri())
    with page.expect_download() as download:
        page.get_by_text("Download CSV").last.click()
    assert pd.read_csv(download.value.path()).Rule[0] == '\'=1+1,"x"'


def test_one_cell_is_found_on_a_phone_and_back_keeps_the_filter(site, page):
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto((site / "trep-grid.html").as_uri())
    table, trep = every_cell(page), trepsim.load("trep")
    for key, value in trep.params.items():
        table.get_by_label(trep.describe(key).label).select_option(str(value))
    expect(table.get_by_role("status")).to_have_text("1 of 864 rows")
    table.get_by_role("link", name="Dossier").click()
    expect(page.get_by_text("These are the author's final rules.")).to_be_visible()
    page.go_back()
    expect(table.get_by_label("STR crit bonus")).to_have_value("3")
    expect(table.locator("tbody tr:visible")).to_have_count(1)

    wins = table.locator("tbody tr:visible td").nth(5).text_content()
    page.get_by_role("link", name="★ the author's final rules").click()
    expect(page.get_by_role("dialog")).to_contain_text(wins)


def test_every_link_of_a_grid_does_what_it_says(command, page, tmp_path, monkeypatch):
    command("init", tmp_path / "game")
    monkeypatch.chdir(tmp_path / "game")
    Path("site.toml").write_text('game = ["grid", "sandbox"]')
    trepsim.build(fights=300, axes={"plate": [2, 500]})  # which is far past the sandbox's slider
    grid = Path("reports/game-grid.html").resolve().as_uri()
    page.goto(grid)
    page.get_by_role("link", name="Look up one rule set").click()
    expect(page.get_by_role("heading", name="Every rule set")).to_be_in_viewport()

    card = page.get_by_role("dialog")
    page.locator(".map td a").last.click()
    expect(card).to_contain_text("500")
    expect(card.get_by_role("link", name="Sandbox")).to_have_count(0)
    for name, heading in [("Sandbox", "Rounds"), ("Dossier", "Rules and method")]:
        page.goto(grid)
        page.reload()
        page.locator(".map td a").first.click()
        card.get_by_role("link", name=name).click()
        expect(page).to_have_url(re.compile(f"game-{name.lower()}"))
        expect(page.locator("main")).to_contain_text(re.compile(heading, re.IGNORECASE))


def test_the_menu_closes_on_escape_and_on_a_click_outside(site, page):
    page.goto((site / "trep-grid.html").as_uri())
    for close in (lambda: page.keyboard.press("Escape"), lambda: page.locator("footer").click()):
        page.get_by_text("Reports", exact=True).click()
        menu = page.locator("nav div").bounding_box()
        assert menu["y"] + menu["height"] < page.locator("h1").bounding_box()["y"]
        close()
        expect(page.locator("nav p").first).to_be_hidden()
