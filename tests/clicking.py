"""Clicking everything on every page of a built site. clicking.js does the part that is within one page."""

import csv
import io
import json
import tomllib
from collections import Counter, defaultdict
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlparse

from browsers import PATIENCE, served

SCRIPT = Path(__file__).with_suffix(".js").read_text("utf-8")
NAMES = """() => {
  const { kind = "all findings" } = JSON.parse(document.querySelector("meta[name=trepsim]")?.content ?? "{}");
  return `${kind} ${document.title}`;
}"""
# Goes to an address within the page. Gives what a sandbox's controls then show, or else whether there is such a place.
ARRIVE = """async ([address, keys]) => {
  location.hash = "elsewhere";
  await new Promise(resolve => (onhashchange = resolve));
  location.hash = address;
  await new Promise(resolve => (onhashchange = resolve));
  if (!document.querySelector(".workbench")) return !!document.querySelector(":target");
  const shown = key => document.querySelector(`[data-key="${CSS.escape(key)}"] [type=range]`)?.value;
  return !document.querySelector("[role=alert]") && keys.map(shown);
}"""


class Visit:
    """`pressed` counts the controls of each kind that were tried, and `faults` says what each did wrong."""

    def __init__(self, page, folder, most_alike=None):
        """With `most_alike`, it tries no more than so many controls of one kind on one page."""
        self.page = page
        self.pressed = Counter()
        self.faults = []
        self.names = {}  # what each page calls itself, by its file
        self.links = defaultdict(list)  # by the file that they lead to
        page.context.grant_permissions(["clipboard-read", "clipboard-write"])
        page.on("pageerror", self._note)
        page.on("console", lambda message: message.type == "error" and self._note(message.text))
        with served(folder) as self.address:
            for file in sorted(folder.glob("*.html")):
                self._click_through(file.name, most_alike or float("inf"))
            for file, links in self.links.items():
                self._follow(file, links)

    def _note(self, fault):
        self.faults.append(f"{self.file}: {fault}")

    def _open(self, file):
        self.file = file
        self.page.goto(self.address + file)

    def _click_through(self, file, most_alike):
        self._open(file)
        self.names[file] = self.page.evaluate(NAMES).lower()
        report = self.page.evaluate(SCRIPT, {"mostAlike": most_alike, "patience": PATIENCE / 10})
        self.pressed.update(report["pressed"])
        for fault in [*report["faults"], *filter(None, map(_fault_of_download, report["files"]))]:
            self._note(fault)
        for link in report["links"]:
            self.links[unquote(urlparse(link["url"]).path[1:])].append(link | {"from": file})

    def _follow(self, file, links):
        for link in links:
            if file not in self.names:
                self.faults.append(f"{link['from']}: “{link['says']}” leads to {file}, which is not there")
            elif not link["isProse"] and link["says"].lower().removesuffix(f" ({file[:-5]})") not in self.names[file]:
                self.faults.append(f"{link['from']}: “{link['says']}” leads to “{self.names[file]}”")
        addresses = sorted({urlparse(link["url"]).fragment for link in links} - {""})
        if file in self.names and addresses:
            self._open(file)
            for address in addresses:
                self._arrive(address)

    def _arrive(self, address):
        settings = {key: json.loads(text) for key, text in parse_qsl(address)}
        numbers = {key: str(value) for key, value in settings.items() if type(value) is int}
        if self.page.evaluate(ARRIVE, [address, list(numbers)]) not in (True, list(numbers.values())):
            self._note(f"a link leads to #{address}, which the page doesn't have")


def _fault_of_download(file):
    """A table's own download has as many rows as the table."""
    name = file["name"] or ""
    try:
        if name.endswith(".toml"):
            is_whole = bool(tomllib.loads(file["text"]).keys() - {"format", "extends", "name"})
        elif name.endswith(".csv"):
            titles, *rows = csv.reader(io.StringIO(file["text"]), strict=True)
            is_whole = {len(row) for row in rows} == {len(titles)} and file["rows"] in (None, len(rows))
        else:
            return f"“{file['says']}” gives “{name}”, a kind of file that this test doesn't know"
    except (ValueError, csv.Error) as error:
        return f"“{file['says']}” gives {name}, which can't be read: {error}"
    return None if is_whole else f"“{file['says']}” gives {name}, which is not whole"
