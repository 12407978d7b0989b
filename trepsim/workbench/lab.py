"""The workbench in JupyterLab. The front end owns `edits`, and each reply says which edits it is about."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from anywidget import AnyWidget
from IPython.core.getipython import get_ipython
from traitlets import Dict, observe

from trepsim.arguments.options import SEED, valid_seed
from trepsim.errors import RuleError, TrepsimError
from trepsim.questions.compare import Comparison
from trepsim.rules.document import split
from trepsim.rules.rules import Rules, Source
from trepsim.show.replay import replay
from trepsim.workbench import SCRIPT, STYLE
from trepsim.workbench.answers import sharpening
from trepsim.workbench.draft import Draft, sources
from trepsim.workbench.form import edited_form

LOOKING_SECONDS = 0.5  # between looks at the files
_latest: list[Workbench] = []  # that a notebook has made, if any


class Workbench(AnyWidget):
    """`rules` is the last good state of the controls, and can be set. `comparison` is the latest result."""

    _esm, _css = SCRIPT, STYLE
    edits, form, answer, mistake, notice, story, fairness = (Dict().tag(sync=True) for _ in range(7))

    def __init__(self, rules: Source, seed: int = SEED):
        self.seed = valid_seed(seed)
        self.comparison: Comparison | None = None
        self.working: Future[None] = Future()
        self._lock, self._fighter, self._helper = threading.RLock(), ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._unreadable: TrepsimError | None = None  # what is wrong with the files on disk
        self._set_aside: dict[str, Draft] = {}
        self._draft = draft = Draft.of(rules)
        super().__init__()
        self._open(draft)
        self.on_msg(lambda _, request, __: self._serve(**request))
        threading.Thread(target=self._watch, daemon=True).start()

    @property
    def rules(self) -> Rules:
        return self._good.rules

    @rules.setter
    def rules(self, rules: Source) -> None:
        with self._lock:
            new, old = Draft.of(rules), self._draft
            is_same = not new.file and new.start == old.start and bool(new.edits)
            self._open(replace(new, file=old.file, saved=old.saved) if is_same else new)

    def save(self, name: str) -> Path:
        """Keep the tweak as a small rule file in the project's data folder. It replaces no other tweak's file."""
        self._look_at_files()
        self.working.result()
        with self._lock:
            if self.mistake:
                raise TrepsimError("Mend the mistake first, or the file would leave out that change.")
            self._draft = self._draft.save(name)
            self._seen = _stamps(self._draft)
            self.form = self.form | self._files()
            return Path(self._draft.source)

    def set_state(self, state: dict[str, Any]) -> None:
        """Take in the front end's changes. Traits that another thread set meanwhile might never be sent."""
        with self._lock:
            super().set_state(state)

    def _open(self, draft: Draft) -> None:
        with self._lock, self.hold_sync():
            if draft.source != self._draft.source:
                self._set_aside[self.form["source"]], self.answer = self._draft, {}
            self._draft, self._seen, self._unreadable = draft, _stamps(draft), None
            self._good, self.edits = _without_mistakes(draft), draft.edits
            self._begin()

    @observe("edits")
    def _edited(self, change: Any) -> None:
        with self._lock, self.hold_sync():
            if self.edits != self._draft.edits:
                self._draft = replace(self._draft, edits=self.edits)
                self._begin()

    def _begin(self) -> None:
        """Drop whatever was said of the last draft, and start on this one."""
        draft, self._turn = self._draft, object()
        self.notice, self.story, self.fairness = {}, {}, {}
        self.answer = self.answer | {"edits": None} if self.answer else {}
        try:
            if self._unreadable:
                raise self._unreadable
            self.working = self._fighter.submit(self._sharpen, draft, draft.rules, self._turn)
            self._good, self.mistake = draft, {}
        except TrepsimError as error:
            self.mistake = {"text": str(error), "key": None} if self._unreadable else _mistake(error, draft)
            self.working = self._fighter.submit(lambda: None)
        self.form = {
            "sections": edited_form(self._good),
            "name": draft.start.name,
            "start": draft.start.source,
        } | self._files()

    def _files(self) -> dict[str, Any]:
        draft = self._draft
        listed = {
            source: Path(source).name if source.endswith(".toml") else source
            for source in [*sources(), *self._set_aside]
        }
        own = [source for source in listed if draft.files and Path(source).resolve() == draft.files[-1].resolve()]
        source = own[0] if own else draft.source
        games = list((listed if source in listed else {source: source} | listed).items())
        return {"games": games, "source": source, "saved_as": draft.file and draft.file.stem, "saved": draft.saved}

    def _sharpen(self, draft: Draft, rules: Rules, turn: object) -> None:
        answers = sharpening(draft.start, rules, self.seed)
        try:
            while turn is self._turn and (step := next(answers, None)):
                with self._lock:
                    if turn is self._turn:
                        self.comparison, self.answer = step[0], step[1] | {"edits": draft.edits}
        except Exception as error:  # of any kind, since nobody watches this thread
            with self._lock:
                if turn is self._turn:
                    self.mistake = _mistake(error, draft)

    def _watch(self) -> None:
        with suppress(RuntimeError):  # Python is shutting down
            while self.comm:
                self._look_at_files()
                time.sleep(LOOKING_SECONDS)

    def _look_at_files(self) -> None:
        with self._lock:
            if (stamps := _stamps(self._draft)) == self._seen:
                return
            try:
                self._open(self._draft.reread())
                self.notice = {"text": "A rule file changed on disk, and was read again. Your changes are kept."}
            except TrepsimError as error:
                self._seen, self._unreadable = stamps, error
                self._begin()
                self.notice = {"text": "A rule file changed on disk, and has a mistake. Your changes are kept."}

    def _serve(self, request: str, **given: Any) -> None:
        """A button was pressed. Its message may overtake a change of the edits, so it can bring them along."""
        self.edits = given.get("edits", self.edits)
        rules, turn = self.rules, self._turn

        def reply(name: str, job: Callable[[], dict[str, Any]]) -> None:
            try:
                found = job()
            except Exception as error:  # of any kind, since Jupyter would only log it
                found = {"text": str(error)}
            with self._lock:
                if turn is self._turn:
                    setattr(self, name, found)

        match request:
            case "open":
                reply("notice", lambda: self._reopen(given["source"]))
            case "save":
                reply(
                    "notice", lambda: {"text": f"Saved data/{self.save(given['name']).name}. Run make for its reports."}
                )
            case "replay":
                reply("story", lambda: {"html": replay(rules, given["fight"], seed=self.seed)._repr_html_()})
            case "make fair":
                from trepsim.workbench.fairness import make_fair  # which needs pandas

                search = partial(make_fair, rules, given["sliders"], self.seed, lambda: turn is self._turn)
                self.fairness = {"is_searching": True}
                self._helper.submit(reply, "fairness", search)

    def _reopen(self, source: str) -> dict[str, Any]:
        """Unsaved edits wait for their game to be opened again."""
        self._open(left.reread() if (left := self._set_aside.get(source)) else Draft.of(source))
        self._set_aside.pop(source, None)
        return {}

    def _carry_on_from(self, earlier: Workbench) -> None:
        """Take over the changes that another workbench has not saved."""
        drafts = earlier._set_aside | {earlier.form["source"]: earlier._draft}
        self._set_aside = {source: draft for source, draft in drafts.items() if draft.edits != draft.saved}
        if self.form["source"] in self._set_aside and self._draft.is_on_disk and self.edits == self._draft.saved:
            self._reopen(self.form["source"])
            self.notice = {"text": "Your unsaved changes are kept."}


def _without_mistakes(draft: Draft) -> Draft:
    """Its controls can be shown, such as those of a copied weapon, in which to mend the rest."""
    try:
        draft.rules  # noqa: B018
    except TrepsimError as error:
        if not (blamed := _mistake(error, draft)["key"]):
            return Draft(draft.start)
        return _without_mistakes(replace(draft, edits={k: v for k, v in draft.edits.items() if k != blamed}))
    return draft


def _stamps(draft: Draft) -> list[int | None]:
    def stamp(path: Path) -> int | None:
        with suppress(OSError):
            return path.stat().st_mtime_ns
        return None

    return list(map(stamp, draft.files))


def _mistake(error: Exception, draft: Draft) -> dict[str, Any]:
    """With the edit to blame: the one that it names, or else the latest."""
    named = f"{error.key}." if isinstance(error, RuleError) else ""
    blamed = [key for key in draft.edits if named.removeprefix("params.").startswith(".".join([*split(key), ""]))]
    text = str(error).removeprefix("tweak: ")
    return {"text": text, "key": max(blamed, key=len, default=next(reversed(draft.edits), None))}


def explore(rules: Source, *, seed: int = SEED) -> Workbench:
    """A workbench for any game, to show in a notebook. Running its cell again keeps the unsaved changes."""
    bench = Workbench(rules, seed)
    if get_ipython():
        for earlier in _latest:
            bench._carry_on_from(earlier)
        _latest[:] = [bench]
    return bench
