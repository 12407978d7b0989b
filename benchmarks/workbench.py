"""How soon the workbench answers, in the lab and in a sandbox. The sandbox's figures need chromium on the path.

python benchmarks/workbench.py
"""

import shutil
import statistics
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

import trepsim
from trepsim.site.sandbox_page import sandbox

SKIRMISH = Path(__file__).parent.parent / "tests" / "cases" / "d20-skirmish.toml"
GAMES = {"Trep": "trep", "skirmish": SKIRMISH, "trolls": "examples/srd-trolls"}
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
# Nudges a slider. Gives the milliseconds until the page shows its first answer, and its last.
NUDGE = """([slider, step]) => new Promise(resolve => {
  const bench = document.querySelector(".workbench"), began = performance.now();
  let first;
  new MutationObserver((_, observer) => {
    if (bench.matches(".out-of-date")) return;
    first ??= performance.now() - began;
    if (bench.querySelector(".effort").textContent.includes("sharpening")) return;
    observer.disconnect();
    resolve([first, performance.now() - began]);
  }).observe(bench, { subtree: true, childList: true });
  slider.value = +slider.value + step;
  slider.dispatchEvent(new Event("input"));
})"""


def figures():
    """Each as what it is, the figure and any target."""
    for name, game in GAMES.items():
        yield f"{name}: the lab's first answer, less the browser", f"{1000 * in_the_lab(game):.0f} ms", ""
    if not (chromium := shutil.which("chromium")):
        return
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        page = playwright.chromium.launch(executable_path=chromium, args=QUIET).new_page()
        for name, game in GAMES.items():
            yield from in_a_sandbox(page, name, trepsim.load(game), Path(folder, f"{name}.html"))


def in_the_lab(game):
    bench = trepsim.explore(game)
    slider = next(one for section in bench.form["sections"] for one in section["controls"] if "range" in one)
    times = []
    for step in (1, 2, 3):
        bench.working.result()
        began, bench.edits = time.perf_counter(), {slider["key"]: slider["value"] + step}
        while bench.answer["edits"] != bench.edits:
            time.sleep(0.001)
        times.append(time.perf_counter() - began)
    bench.working.result()
    bench.close()
    return statistics.median(times)


def in_a_sandbox(page, name, rules, path):
    """Medians of three moves of each kind of slider, one step from the published rules."""
    path.write_text(sandbox(rules), "utf-8")
    yield f"{name}: the sandbox's size", f"{path.stat().st_size / 1000:.0f} kB", "under 1 MB"
    kinds = {"a param": ".row:not([data-key*='.'])", "a number": "[data-key^='fighters.']", "a head count": "fieldset"}
    for kind, selector in kinds.items():
        times = []
        for _ in range(3):
            page.goto(path.as_uri())
            page.get_by_text("100,000 fights. ").wait_for()
            if slider := page.query_selector(f"{selector} input[type=range]"):
                times.append(page.evaluate(NUDGE, [slider, 1]))
            page.goto("about:blank")
        if times:
            first, last = map(statistics.median, zip(*times, strict=True))
            yield f"{name}: the sandbox's first answer for {kind}", f"{first:.0f} ms", "under 100 ms"
            yield f"{name}: and its 100,000 fights", f"{last / 1000:.2f} s", "under 1 s" * (name == "skirmish")


if __name__ == "__main__":
    for what, figure, target in figures():
        print(f"{what:66} {figure:>26}   {target}", flush=True)
