"""What a notebook's workbench had open, and what it had not saved, so that a restart loses neither.

It is kept beside Jupyter's own checkpoints, which projects leave out of git.
"""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from IPython.core.getipython import get_ipython

from trepsim.errors import TrepsimError
from trepsim.files import read_text, write
from trepsim.workbench.lab.draft import Draft, Unsaved

FILE = Path(".ipynb_checkpoints", "workbench.json")


class Memory:
    """For a workbench that was `asked` to open some game. Only one in a notebook that someone watches has any."""

    def __init__(self, asked: str):
        self.asked = asked
        self.is_on = get_ipython() is not None and not os.environ.get("TREPSIM_UNATTENDED")

    def last_open(self) -> dict[str, str]:
        """Its `source` and its `scenario`."""
        found: dict[str, str] = self._read()["open"].get(self.asked, {})
        return found

    def recalled(self, draft: Draft) -> Draft:
        """With the changes that were made to it and never saved."""
        unsaved = self._read()["unsaved"].get(draft.source)
        return draft.with_unsaved(Unsaved(**unsaved)) if unsaved else draft

    def keep(self, draft: Draft, scenario: str, saved_from: str = "") -> None:
        """`saved_from` is the game whose changes have just gone into this draft's file."""
        if not self.is_on or not draft.is_on_disk:
            return
        kept = self._read()
        kept["open"][self.asked] = {"source": draft.source, "scenario": scenario}
        kept["unsaved"].pop(saved_from, None)
        kept["unsaved"][draft.source] = draft.unsaved._asdict()
        with suppress(TrepsimError):  # the workbench works in a folder that can't be written, too
            write(FILE, json.dumps(kept, default=str))

    def _read(self) -> dict[str, Any]:
        kept: dict[str, Any] = {"open": {}, "unsaved": {}}
        if self.is_on:
            with suppress(ValueError, TypeError):  # there is none yet, or it is not ours
                kept |= json.loads(read_text(FILE))
        return kept
