"""The workbench as a Jupyter widget. The front end owns `edits` and `scenario`, and each answer names its own."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from anywidget import AnyWidget
from traitlets import Dict, Unicode, observe, validate

from trepsim.arguments.options import SEED, valid_seed
from trepsim.engine.progress import observed_by
from trepsim.errors import TrepsimError, unknown
from trepsim.questions.compare import Comparison
from trepsim.rules.keys import Key
from trepsim.rules.rules import Rules, Source
from trepsim.show.replay import replay
from trepsim.workbench import scripts
from trepsim.workbench.lab.answers import sharpening
from trepsim.workbench.lab.draft import Draft
from trepsim.workbench.lab.edited_form import edited_form, every_label
from trepsim.workbench.lab.memory import Memory
from trepsim.workbench.lab.project import sources
from trepsim.workbench.scenarios import OWN_FIGHT, fight_of

BETWEEN_LOOKS = 0.5  # seconds, at the files
BETWEEN_REPORTS = 0.1  # of a search's progress


class Unwanted(Exception):
    """Work in the background has been stopped, or is about settings that have since changed."""


class Workbench(AnyWidget):
    """`rules` is the last good state of the controls, and can be set. `comparison` is the latest result."""

    _esm = scripts.LAB
    _css = scripts.STYLE

    edits = Dict().tag(sync=True)
    scenario = Unicode().tag(sync=True)
    form = Dict().tag(sync=True)
    labels = Dict().tag(sync=True)  # apart from the form, since a bestiary's are many and seldom change
    answer = Dict().tag(sync=True)
    mistake = Dict().tag(sync=True)
    # The replies to buttons:
    notice = Dict().tag(sync=True)
    lines = Dict().tag(sync=True)
    story = Dict().tag(sync=True)
    search = Dict().tag(sync=True)

    def __init__(self, rules: Source, seed: int = SEED):
        self.seed = valid_seed(seed)
        self.comparison: Comparison | None = None
        self.working: Future[None] = Future()  # on the answer
        self.searching: Future[None] = Future()
        self._lock = threading.RLock()
        self._fighter = ThreadPoolExecutor(1)
        self._searcher = ThreadPoolExecutor(1)
        self._turn = object()  # a new one for each change, so that older work can tell that it is unwanted
        self._search_turn = object()
        self._unreadable: TrepsimError | None = None  # what is wrong with the files on disk
        self._set_aside: dict[str, Draft] = {}  # while another game is open
        self._draft = Draft.of(rules)
        self._shown = OWN_FIGHT  # the scenario that has been begun on
        self._memory = Memory(self._draft.source)
        super().__init__()
        self._carry_on(self._draft)
        self.on_msg(lambda _widget, request, _buffers: self.serve(**request))
        threading.Thread(target=self._watch_files, daemon=True).start()

    @property
    def rules(self) -> Rules:
        return self._good.rules

    @rules.setter
    def rules(self, rules: Source) -> None:
        with self._lock:
            new = Draft.of(rules)
            old = self._draft
            is_same_tweak = bool(new.edits) and not new.file and new.start == old.start
            self._open(replace(new, file=old.file, saved=old.saved) if is_same_tweak else new)
            self._remember()

    @property
    def fight(self) -> Rules:
        """The rules that are being fought: `rules`, in the scenario that is chosen."""
        return fight_of(self.rules, self.scenario)

    def save(self, name: str) -> Path:
        """Keep the tweak as a small rule file in the project's data folder. It replaces no other tweak's file."""
        self._look_at_files()
        self.working.result()
        with self._lock:
            if self.mistake:
                raise TrepsimError("Mend the mistake first, or the file would leave out that change.")
            earlier = self._draft.source
            self._draft = self._draft.save(name)
            self._stamps = _stamps(self._draft)
            self.form = self.form | self._files()
            self._memory.keep(self._draft, self.scenario, saved_from=earlier)
            return Path(self._draft.source)

    def set_state(self, state: dict[str, Any]) -> None:
        """Take in the front end's changes. Traits that another thread set meanwhile might never be sent."""
        with self._lock:
            super().set_state(state)

    # Following the settings

    def _carry_on(self, asked: Draft) -> None:
        """Open the game that was asked for, unless this notebook's last workbench was in the middle of something."""
        draft = asked
        is_as_on_disk = asked.is_on_disk and asked.edits == asked.saved
        last = self._memory.last_open() if is_as_on_disk else {}
        if last.get("source", asked.source) != asked.source:
            with suppress(TrepsimError):  # its file has gone
                draft = Draft.of(last["source"])
        self._open(self._memory.recalled(draft) if is_as_on_disk else draft, last.get("scenario", ""))
        if self._draft.edits != draft.edits:
            self.notice = {"text": "Your unsaved changes are kept."}

    def _open(self, draft: Draft, scenario: str | None = None) -> None:
        """It stays with the scenario that is chosen, unless it is given another."""
        with self._lock, self.hold_sync():
            if draft.source != self._draft.source and self.form:
                self._set_aside[self.form["source"]] = self._draft
                self.answer = {}
            self._draft = draft
            self._good = draft.without_mistakes()
            self._stamps = _stamps(draft)
            self._unreadable = None
            self._shown = self.scenario if scenario is None else scenario
            self._begin()

    @validate("scenario")
    def _refuse_unknown(self, proposal: Any) -> str:
        name = str(proposal.value)
        if name not in (OWN_FIGHT, self._shown, *self.rules.scenarios):
            raise TrepsimError(unknown("scenario", name, self.rules.scenarios))
        return name

    @observe("edits", "scenario")
    def _follow(self, _change: Any) -> None:
        with self._lock, self.hold_sync():
            if self.edits != self._draft.edits or self.scenario != self._shown:
                self._draft = replace(self._draft, edits=self.edits)
                self._shown = self.scenario
                self._begin()
                self._remember()

    def _remember(self) -> None:
        self._memory.keep(self._draft, self.scenario)

    def _begin(self) -> None:
        """Drop whatever was said of the last settings, and start on these."""
        draft = self._draft
        self._turn = self._search_turn = object()
        self.notice = self.story = self.search = {}
        if self.answer:
            self.answer = self.answer | {"edits": None}
        try:
            if self._unreadable:
                raise self._unreadable
            self._show_settings(draft)
            rules = fight_of(draft.rules, self.scenario)
            self.working = self._fighter.submit(self._sharpen, draft, rules, self.scenario, self._turn)
            self._good = draft
            self.mistake = {}
        except TrepsimError as error:
            self.mistake = {"text": str(error), "key": None} if self._unreadable else _mistake(error, draft)
            self.working = self._fighter.submit(lambda: None)
        about = {"name": draft.start.name, "start": draft.start.source}
        self._show_settings(self._good)
        self.labels = every_label(self._good)
        self.form = edited_form(self._good, self.scenario, list(draft.saved | draft.edits)) | about | self._files()

    def _show_settings(self, good: Draft) -> None:
        """Tell the front end the edits and the scenario. One that a good draft no longer has is left."""
        if self._shown not in good.rules.scenarios:
            self._shown = OWN_FIGHT
        with self.hold_trait_notifications():  # or the first would look like a change by the front end
            self.edits = self._draft.edits
            self.scenario = self._shown

    def _sharpen(self, draft: Draft, rules: Rules, scenario: str, turn: object) -> None:
        def stop_if_unwanted(_share: float = 0) -> None:
            if turn is not self._turn:
                raise Unwanted

        try:
            stop_if_unwanted()
            with observed_by(stop_if_unwanted):
                for comparison, answer in sharpening(draft.original(scenario), rules, self.seed):
                    with self._lock:
                        stop_if_unwanted()
                        self.comparison = comparison
                        self.answer = answer | {"edits": draft.edits, "scenario": scenario}
        except Exception as error:  # of any kind, since nobody watches this thread
            with self._lock:
                if turn is self._turn:
                    self.mistake = _mistake(error, draft)

    # Following the files

    def _files(self) -> dict[str, Any]:
        """What the front end needs in order to open and save."""
        draft = self._draft
        listed = list(dict.fromkeys([*sources(), *self._set_aside]))
        own_file = draft.files[-1].resolve() if draft.files else None
        source = next((one for one in listed if Path(one).resolve() == own_file), draft.source)
        if source not in listed:
            listed.insert(0, source)
        return {
            "games": [{"value": one, "label": Path(one).name if one.endswith(".toml") else one} for one in listed],
            "source": source,
            "saved_as": draft.file and draft.file.stem,
            "saved": draft.saved,
        }

    def _watch_files(self) -> None:
        with suppress(RuntimeError):  # Python is shutting down
            while self.comm:
                self._look_at_files()
                time.sleep(BETWEEN_LOOKS)

    def _look_at_files(self) -> None:
        with self._lock:
            stamps = _stamps(self._draft)
            if stamps == self._stamps:
                return
            try:
                self._open(self._draft.reread())
                self.notice = {"text": "A rule file changed on disk, and was read again. Your changes are kept."}
            except TrepsimError as error:
                self._stamps = stamps
                self._unreadable = error
                self._begin()
                self.notice = {"text": "A rule file changed on disk, and has a mistake. Your changes are kept."}

    # Buttons

    def serve(self, request: str, **given: Any) -> None:
        """Do what a button asks. Its message brings the edits along, since it may overtake a change of them."""
        self.edits = given.get("edits", self.edits)
        self.scenario = given.get("scenario", self.scenario)
        match request:
            case "open":
                self.notice = _reply(lambda: self._reopen(given["source"]))
            case "copy":
                self.notice = _reply(lambda: self._copy(given["table"], given["name"], given["wanted"].strip()))
            case "save":
                self.notice = _reply(lambda: self._save_as(given["name"]))
            case "lines":
                reply = _reply(lambda: self._add_lines(given["text"]))
                self.lines = reply | {"number": self.lines.get("number", 0) + 1}
            case "replay":
                self.story = _reply(lambda: {"html": replay(self.fight, given["fight"], seed=self.seed)._repr_html_()})
            case "search":
                self._start_search(given["goal"], given["levers"])
            case "stop":
                with self._lock:
                    self._search_turn = object()
                    self.search = {"text": "The search was stopped."}

    def _reopen(self, source: str) -> dict[str, Any]:
        """Unsaved edits wait for their game to be opened again."""
        waiting = self._set_aside.get(source)
        self._open(waiting.reread() if waiting else self._memory.recalled(Draft.of(source)))
        self._set_aside.pop(source, None)
        self._remember()
        return {}

    def _copy(self, table: str, name: str, wanted: str) -> dict[str, Any]:
        if self.mistake:
            raise TrepsimError("Mend the mistake first, or the copy would leave out that change.")
        draft, key = self._draft.with_copy(table, name, wanted)
        self.edits = draft.edits
        return {"reveal": key}

    def _save_as(self, name: str) -> dict[str, Any]:
        return {"text": f"Saved data/{self.save(name).name}. Run make for its reports."}

    def _add_lines(self, text: str) -> dict[str, Any]:
        """Lines with a mistake change nothing, and stay in their box to be mended."""
        draft = self._draft.with_lines(text)
        draft.rules  # noqa: B018
        self.edits = draft.edits
        return {"is_taken": True}

    def _start_search(self, goal: dict[str, str], described: list[dict[str, Any]]) -> None:
        from trepsim.workbench.lab.search import Goal, Lever, Search  # which needs pandas

        levers = [
            Lever(one["id"], Key(one["path"]), one.get("place"), one["value"], *one["range"]) for one in described
        ]
        rules = self.fight
        turn = self._search_turn = object()
        self.search = {"text": "Searching…", "share": 0}
        told_at = time.monotonic()

        def tell(state: dict[str, Any]) -> None:
            with self._lock:
                if turn is not self._search_turn:
                    raise Unwanted
                self.search = state

        def tell_progress(share: float) -> None:
            nonlocal told_at
            if time.monotonic() - told_at > BETWEEN_REPORTS:
                told_at = time.monotonic()
                tell(self.search | {"share": share})

        def report() -> dict[str, Any]:
            search = Search(rules, levers, Goal(**goal), self.seed, lambda text: tell({"text": text, "share": 0}))
            return search.report()

        def run() -> None:
            with suppress(Unwanted), observed_by(tell_progress):
                tell(_reply(report))

        self.searching = self._searcher.submit(run)


def _reply(job: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    try:
        return job()
    except Exception as error:  # of any kind, since Jupyter would only log it
        return {"text": _message(error)}


def _message(error: Exception) -> str:
    return str(error).removeprefix("tweak: ").removeprefix("<text>: ")


def _mistake(error: Exception, draft: Draft) -> dict[str, Any]:
    return {"text": _message(error), "key": draft.blamed_for(error)}


def _stamps(draft: Draft) -> list[int | None]:
    """When each of its files was last written."""

    def stamp(path: Path) -> int | None:
        with suppress(OSError):
            return path.stat().st_mtime_ns
        return None

    return list(map(stamp, draft.files))


def explore(rules: Source, *, seed: int = SEED) -> Workbench:
    """A workbench for any game, to show in a notebook. There, it carries on from where the last one stopped."""
    return Workbench(rules, seed)
