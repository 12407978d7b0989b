"""What the tests in a real browser share."""

import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which("chromium")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
IN_A_BROWSER = [
    pytest.mark.slow,
    pytest.mark.xdist_group("browser"),
    pytest.mark.skipif(not CHROMIUM and not os.environ.get("CI"), reason="chromium is not on the path"),
]
PATIENCE = 1000 * int(os.environ.get("PATIENCE", 120))
expect.set_options(timeout=PATIENCE)


@contextmanager
def new_page(**options):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET).new_page(**options)
        page.set_default_timeout(PATIENCE)
        yield page
