"""What a notebook's page and its files are called."""

import re
from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path
from typing import Any

from trepsim.shipped import built_ins


def page_name(source: str, notebook: str, settings: Mapping[str, Any] | None = None) -> str:
    """Such as `trep-grid`, or `trep-dossier-str_bonus-2`."""
    game = source.replace("/", "-") if source in built_ins() else Path(source).stem
    words = "-".join(f"{key}-{value}" for key, value in sorted((settings or {}).items()))
    if not re.fullmatch(r"(?:[\w.]+-[\w.]+-?){0,9}", words[:151], re.ASCII) or len(words) > 150:
        words = sha256(words.encode()).hexdigest()[:10]
    return "-".join(filter(None, [game, notebook, words]))
