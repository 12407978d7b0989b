"""Sliders and formulas that show what they do as you change them."""

from __future__ import annotations

import re
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import ipywidgets as widgets

from trepsim import limits
from trepsim.errors import RuleError, TrepsimError
from trepsim.files import write
from trepsim.rules.rules import Source, load
from trepsim.rules.schema import formulas
from trepsim.show import readout
from trepsim.show.blocks import Html, say, tag
from trepsim.show.replay import replay
from trepsim.study.compare import compare
from trepsim.study.options import SEED
from trepsim.study.values import typed

FIRST_FIGHTS, MOST_FIGHTS, LENGTH_FIGHTS = 2_000, 2_000_000, 20_000
LONGEST_STEP = 0.25  # seconds. A change has to wait for the step that is running, so none is longer than this


class Workbench(widgets.VBox):  # type: ignore[misc]
    """`rules` is the last good state of the controls, and `comparison` the latest result."""

    def __init__(self, rules: Source, seed: int = SEED):
        self.start = self.rules = load(rules)
        self.seed, self.comparison, self.saved = seed, compare(self.start, self.start, fights=1, seed=seed), set[Path]()
        self.controls: dict[str, Any] = {}
        self.errors: dict[str, Any] = {}
        self.result, self.story, self.notice = widgets.HTML(), widgets.HTML(), widgets.HTML()
        self.worker, self.changes = ThreadPoolExecutor(1), 0

        sliders = [self._row(name, self._slider(name)) for name in self.start.params]
        sections: dict[str, list[Any]] = {}
        for key, formula in formulas(self.start):
            if key.endswith(".damage.normal") and self.start.written(key) is None:  # a bare formula, not a table
                key = key.removesuffix(".normal")
            if self.start.written(key) is not None:
                sections.setdefault(key.split(".")[0], []).append(self._row(key, _formula_box(formula.text)))
        editor = widgets.Accordion(list(map(widgets.VBox, sections.values())), titles=list(sections))
        self.fight = widgets.BoundedIntText(0, max=10**9, description="Fight", layout={"width": "12em"})
        self.name = widgets.Text("my-tweak", description="Name")
        replaying = widgets.HBox([self.fight, self._button("Replay", self._replay)])
        saving = widgets.HBox([self.name, self._button("Save", self._save)])
        left = widgets.VBox([*sliders, editor], layout={"flex": "1 1 28em", "margin": "0 1.5em 0 0"})
        right = widgets.VBox([self.result, saving, self.notice], layout={"flex": "1 1 24em"})
        super().__init__([widgets.HBox([left, right], layout={"flex_flow": "row wrap"}), replaying, self.story])
        self.working: Future[None] = self.worker.submit(self._sharpen, {}, "", 0)

    def _slider(self, name: str) -> Any:
        value = self.start.params[name]
        values = [v for v in self.start.grid.get(name, ()) if isinstance(v, int)]
        if not values:  # from 0 to about twice the value
            values = [0, max(5, 2 * value)] if value >= 0 else [2 * value - 3, 5]
        low, high = max(min(value, *values), -limits.VALUE), min(max(value, *values), limits.VALUE)
        return widgets.IntSlider(value, min=low, max=high)

    def _row(self, key: str, control: Any) -> Any:
        about = self.start.describe(key)
        control.description = about.label + (" (assumed)" if about.origin == "assumed" else "")
        control.tooltip = f"{key}. {about.description}"
        control.style.description_width, control.layout.width = "17em", "auto"
        control.observe(lambda _: self._changed(key), "value")
        self.controls[key], self.errors[key] = control, widgets.HTML(layout={"display": "none"})
        return widgets.VBox([control, self.errors[key]])

    def _button(self, label: str, action: Callable[[], None]) -> Any:
        button = widgets.Button(description=label, layout={"flex": "0 0 6em"})
        button.on_click(lambda _: action())
        return button

    def _changed(self, key: str) -> None:
        values = {name: control.value for name, control in self.controls.items()}
        edits = {
            name: _value(value)
            for name, value in values.items()
            if " ".join(str(value).split()) != " ".join(str(self.start.written(name)).split())
        }
        self.changes += 1
        self.working = self.worker.submit(self._sharpen, edits, key, self.changes)

    def _sharpen(self, edits: dict[str, Any], latest: str, change: int) -> None:
        """Show a quick answer and then better ones, until the controls change again."""
        fights, lengths = FIRST_FIGHTS, Html()
        try:
            rules = self.start.tweak(edits) if change == self.changes else self.rules
            while change == self.changes:
                began = time.monotonic()
                comparison = compare(self.start, rules, fights=fights, seed=self.seed)
                took = time.monotonic() - began
                lengths = readout.lengths(rules, fights, self.seed) if fights <= LENGTH_FIGHTS else lengths
                # The first step's time is mostly compiling, so it says little about the next.
                growth = 5 if fights == FIRST_FIGHTS else min(10, int(LONGEST_STEP / max(took, 1e-3)))
                is_last = fights >= MOST_FIGHTS or growth < 2
                self.rules, self.comparison = rules, comparison
                self._show_error(None, None)
                self.result.value = (readout.summary(comparison, is_last) + lengths)._repr_html_()
                if is_last:
                    return
                fights = min(MOST_FIGHTS, fights * growth)
        except TrepsimError as error:
            keys = [key for key in edits if isinstance(error, RuleError) and f"{error.key}.".startswith(f"{key}.")]
            self._show_error(next(iter(keys or edits.keys() & {latest} or edits), None), error)

    def _show_error(self, key: str | None, error: TrepsimError | None) -> None:
        if isinstance(error, RuleError):
            error.file = ""
        shown = tag("pre", error, style="color: #b00020; line-height: 1.3; white-space: pre-wrap")._repr_html_()
        for name, box in self.errors.items():
            box.value, box.layout.display = (shown, "block") if name == key else ("", "none")
        if error and key is None:
            self.result.value = shown

    def _replay(self) -> None:
        try:
            self.story.value = replay(self.rules, self.fight.value, seed=self.seed)._repr_html_()
        except TrepsimError as error:
            self.story.value = say(str(error))._repr_html_()

    def _save(self) -> None:
        try:
            notice = f"Saved {self.save(self.name.value)}. Run make for its reports."
        except TrepsimError as error:
            notice = str(error)
        self.notice.value = say(notice)._repr_html_()

    def save(self, name: str) -> Path:
        """Keep the tweak as a small rule file in the project's data folder. It replaces only its own saves."""
        folder = Path("..", "data") if Path.cwd().name == "notebooks" else Path("data")
        stem = re.sub(r"[^\w-]+", "-", name.removesuffix(".toml")).strip("-")
        path = folder / f"{stem}.toml"
        self.working.result()
        if any(box.value for box in self.errors.values()):
            raise TrepsimError("Mend the mistake first, or the file would leave out that change.")
        if not stem or self.rules == self.start:
            raise TrepsimError("Give the tweak a name." if not stem else "Nothing has been changed yet.")
        if path.exists() and path not in self.saved:
            raise TrepsimError(f"{path} is there already. Choose another name.")
        write(path, self.rules.as_variant(name, folder))
        self.saved.add(path)
        return path


def _formula_box(text: str) -> Any:
    return widgets.Textarea(text, rows=1 + len(text) // 34)


def _value(text: Any) -> Any:
    return number if isinstance(number := typed(str(text)), int) and not isinstance(number, bool) else text


def explore(rules: Source, *, seed: int = SEED) -> Workbench:
    """A workbench for any game, to show in a notebook."""
    return Workbench(rules, seed)
