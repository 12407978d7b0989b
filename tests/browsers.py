"""What the tests in a real browser share."""

import gc
import json
import os
import shutil
import socket
import threading
import time
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which("chromium")
FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
LIGHT = ["--disable-gpu", "--disable-software-rasterizer"]  # which spare it from imitating a graphics card
IN_A_BROWSER = [
    pytest.mark.slow,
    pytest.mark.xdist_group("browser"),
    pytest.mark.skipif(not CHROMIUM and not os.environ.get("CI"), reason="chromium is not on the path"),
]
PATIENCE = 1000 * int(os.environ.get("PATIENCE", 120))
expect.set_options(timeout=PATIENCE)


@contextmanager
def launched():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=[*QUIET, *LIGHT])


@contextmanager
def page_in(browser, **options):
    with browser.new_page(**options) as page:
        page.set_default_timeout(PATIENCE)
        yield page


@contextmanager
def new_page(**options):
    """In a browser of its own, which takes a second to start."""
    with launched() as browser, page_in(browser, **options) as page:
        yield page


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def served(folder):
    """Gives the address of a folder, on loopback."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


def named(name):
    """The XPath of a control, by what a screen reader would call it."""
    ways = [f'//*[@aria-label="{name}"]', f'//button[.="{name}"]', f'//summary[.="{name}"]']
    ways += [f'//label[text()="{name} " or span="{name}"]/select']
    return f"({' | '.join(ways)})[1]"


class Tab:
    """What a reader can do in either browser. Playwright drives Chromium, but no Firefox except its own build."""

    def wait_for(self, function, *arguments):
        """Gives what a JavaScript function does, once that is true."""
        deadline = time.monotonic() + PATIENCE / 1000
        while not (found := self.run(function, *arguments)):
            assert not self.run("() => window.faults")
            assert time.monotonic() < deadline, f"{arguments} in {self.text('.result')}"
            time.sleep(0.01)
        return found

    def text(self, selector):
        return self.run("selector => document.querySelector(selector)?.textContent ?? ''", selector)

    def wait_for_text(self, selector, text):
        self.wait_for(
            "(selector, text) => document.querySelector(selector)?.textContent.includes(text)", selector, text
        )


class ChromiumTab(Tab):
    def __init__(self, page):
        self.page = page

    def open(self, address):
        self.page.goto(address)

    def reload(self):
        self.page.reload()

    def run(self, function, *arguments):
        return json.loads(self.page.evaluate(f"given => JSON.stringify(({function})(...given) ?? null)", arguments))

    def _find(self, name):
        return self.page.locator(f"xpath={named(name)}")

    def click(self, name, times=1):
        self._find(name).click(click_count=times)

    def choose(self, name, option):
        self._find(name).select_option(label=option)

    def type(self, name, text):
        self._find(name).fill(text)

    def press(self, name, keys):
        """With no name, wherever the focus is."""
        (self._find(name) if name else self.page.keyboard).press(keys)

    def drag_to_end(self, name):
        """From the middle of a slider."""
        self._find(name).hover()
        box = self._find(name).bounding_box()
        self.page.mouse.down()
        self.page.mouse.move(box["x"] + box["width"], box["y"] + box["height"] / 2, steps=5)
        self.page.mouse.up()

    def download(self, name):
        with self.page.expect_download() as download:
            self.click(name)
        return download.value.path()


class FirefoxTab(Tab):
    def __init__(self, driver, downloads):
        self.driver = driver
        self.downloads = downloads

    def open(self, address):
        self.driver.navigate(address)

    def reload(self):
        self.driver.refresh()

    def run(self, function, *arguments):
        script = f"return JSON.stringify(({function})(...JSON.parse(arguments[0])) ?? null)"
        return json.loads(self.driver.execute_script(script, [json.dumps(arguments)], sandbox=None))

    def _find(self, name):
        return self.driver.find_element("xpath", named(name))

    def _mouse_on(self, name):
        element = self._find(name)
        self.driver.execute_script("arguments[0].scrollIntoView({ block: 'center' })", [element])
        return self.driver.actions.sequence("pointer", "mouse", {"pointerType": "mouse"}).pointer_move(
            0, 0, origin=element
        )

    def click(self, name, times=1):
        mouse = self._mouse_on(name)
        for _ in range(times):
            mouse.click()
        mouse.perform()
        self.driver.actions.release()  # or the next click would count as part of this one

    def choose(self, name, option):
        self._find(name).find_element("xpath", f'option[.="{option}"]').click()

    def type(self, name, text):
        self._find(name).clear()
        self._find(name).send_keys(text)

    def press(self, name, keys):
        from marionette_driver.keys import Keys

        if name:
            self.driver.execute_script("arguments[0].focus()", [self._find(name)])
        codes = [getattr(Keys, key.upper().replace("ARROW", ""), key) for key in keys.split("+")]
        keyboard = self.driver.actions.sequence("key", "keyboard")
        for code in codes:
            keyboard.key_down(code)
        keyboard.perform()
        self.driver.actions.release()

    def drag_to_end(self, name):
        mouse = self._mouse_on(name).pointer_down()
        for _ in range(5):
            mouse.pointer_move(int(self._find(name).rect["width"] / 10), 0, origin="pointer")
        mouse.pointer_up().perform()

    def download(self, name):
        self.click(name)
        deadline = time.monotonic() + PATIENCE / 1000
        while not (done := [file for file in self.downloads.glob("*.toml") if file.stat().st_size]):
            assert time.monotonic() < deadline
            time.sleep(0.01)
        return done[0].rename(self.downloads.parent / done[0].name)


@contextmanager
def firefox_tab(folder):
    """Through Marionette, which is built into Firefox."""
    from marionette_driver.marionette import Marionette

    downloads = folder / "downloads"
    downloads.mkdir()
    preferences = {"browser.download.dir": str(downloads), "browser.download.folderList": 2}
    preferences["browser.download.alwaysOpenPanel"] = False
    options = {"headless": True, "gecko_log": str(folder / "log"), "workspace": str(folder), "prefs": preferences}
    driver = Marionette(bin=FIREFOX, port=free_port(), **options)
    try:
        driver.start_session()
        yield FirefoxTab(driver, downloads)
    finally:
        driver.cleanup()
        del driver
        gc.collect()  # its profile cleans up as it is collected, which fails once Python is shutting down


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]
