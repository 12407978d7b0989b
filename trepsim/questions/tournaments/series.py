"""A tournament at each setting of some axes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from trepsim.questions.tournaments.duels import SHOWN, Tournament
from trepsim.questions.tournaments.seats import Seating
from trepsim.rules.keys import column_name
from trepsim.words.answer import Answer, frame
from trepsim.words.keys import settings
from trepsim.words.numbers import counted
from trepsim.words.sentences import listing

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, repr=False)
class Series(Answer):
    settings: Sequence[Mapping[str, Any]]
    each: Sequence[Tournament | Seating]

    @property
    def table(self) -> pd.DataFrame:
        """A row for each build at each setting."""
        rows = []
        for at, one in zip(self.settings, self.each, strict=True):
            for row in one.rows():
                rows.append({column_name(key, row): value for key, value in at.items()} | row)
        return frame(rows)

    def to_dict(self) -> dict[str, Any]:
        return {"each": [{"settings": at, **one.to_dict()} for at, one in zip(self.settings, self.each, strict=True)]}

    def lines(self) -> list[str]:
        leaders = list(dict.fromkeys(one.ranking[0] for one in self.each))
        count = counted(len(self.each), "setting")
        if len(leaders) == 1:
            lines = [f"{leaders[0]} ranks first at all {count}."]
        else:
            lines = [f"Over {count}, {listing(leaders, most=SHOWN)} each rank first somewhere."]
        lines += [f"  {settings(at)}: {one.headline()}" for at, one in zip(self.settings, self.each, strict=True)]
        duels = [one for one in self.each if isinstance(one, Tournament)]
        never = [name for name in self.each[0].names if all(name in one.useless for one in duels)]
        if duels and never:
            lines.append(f"Never worth picking at any: {listing(never, most=SHOWN)}.")
        stalling = [one for one in duels if one.stalling]
        if stalling:
            lines.append(f"At {counted(len(stalling), 'setting')} some fights stall, and count as draws.")
        remarks = dict.fromkeys(remark for one in self.each for remark in one.remarks())
        return [*lines, self.each[0].method(), *remarks]
