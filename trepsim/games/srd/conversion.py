"""`trepsim convert`: a file of fifth-edition monsters as two tables and a rule file."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from trepsim.errors import TrepsimError
from trepsim.files import write
from trepsim.games.srd.monsters import Monster
from trepsim.games.srd.stat_blocks import read_stat_blocks
from trepsim.games.srd.tables import attacks_table, monsters_table, rule_file
from trepsim.words.answer import Answer
from trepsim.words.numbers import counted
from trepsim.words.sentences import listing

RULE_FILE = "bestiary.toml"
FIRST_CHALLENGE = 5  # of the monster that the party meets first: their own level
MOST_NAMED = 5


@dataclass(frozen=True, repr=False)
class Conversion(Answer):
    rules: Path  # the rule file, which has the two tables beside it
    left_out: Mapping[str, Sequence[str]]  # of each monster
    slips: Mapping[str, Sequence[str]]  # of those whose stat blocks disagree with themselves

    @property
    def whole(self) -> list[str]:
        """The monsters that lost nothing that could matter in these fights."""
        return [name for name, lost in self.left_out.items() if not lost]

    def to_dict(self) -> dict[str, Any]:
        return {"rules": str(self.rules), "whole": self.whole, "left_out": self.left_out, "slips": self.slips}

    def lines(self) -> list[str]:
        monsters = counted(len(self.left_out), "monster")
        lines = [f"Converted {monsters}, of which {len(self.whole):,} came across whole."]
        losses = Counter(loss for lost in self.left_out.values() for loss in lost)
        if losses:
            commonest = listing(f"{loss} ({count})" for loss, count in losses.most_common(MOST_NAMED))
            lines.append(f"The column 'left out' of monsters.csv says what the others lack. Most often: {commonest}.")
        if self.slips:
            names = listing(self.slips, most=MOST_NAMED)
            lines.append(f"The file disagrees with itself about {names}. See the column 'notes'.")
        lines.append(f"Wrote monsters.csv, attacks.csv and {RULE_FILE} in {self.rules.parent}.")
        lines.append(f"To try them, run: trepsim fight {self.rules}")
        return lines


def convert(file: str | Path, to: str | Path) -> Conversion:
    """Write fifth-edition monsters as two tables in a folder, with rules that fight them. It overwrites nothing."""
    monsters = [Monster(block) for block in read_stat_blocks(Path(file))]
    first_foe = min(monsters, key=lambda one: (bool(one.left_out), abs(one.block.challenge_rating - FIRST_CHALLENGE)))
    folder = Path(to)
    texts: dict[Path, str | bytes] = {
        folder / "monsters.csv": monsters_table(monsters),
        folder / "attacks.csv": attacks_table(monsters),
        folder / RULE_FILE: rule_file(first_foe.name),
    }
    for path in texts:
        if os.path.lexists(path):
            raise TrepsimError(f"{path} is there already, and you may have edited it. Convert into another folder")
    for path, text in texts.items():
        write(path, text)
    left_out = {monster.name: monster.left_out for monster in monsters}
    slips = {monster.name: monster.slips for monster in monsters if monster.slips}
    return Conversion(folder / RULE_FILE, left_out, slips)
