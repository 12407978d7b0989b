"""A tournament at each setting of some axes."""

from trepsim.questions.series import Series
from trepsim.questions.tournaments.duels import SHOWN, Tournament
from trepsim.questions.tournaments.seats import Seating
from trepsim.words.keys import settings
from trepsim.words.numbers import counted
from trepsim.words.sentences import roll_call


class Tournaments(Series[Tournament | Seating]):
    def lines(self) -> list[str]:
        leaders = list(dict.fromkeys(one.ranking[0] for one in self.each))
        count = counted(len(self.each), "setting")
        if len(leaders) == 1:
            lines = [f"{leaders[0]} ranks first at all {count}."]
        else:
            lines = [f"Over {count}, {roll_call(leaders, SHOWN)} each rank first somewhere."]
        lines += [f"  {settings(at)}: {one.headline()}" for at, one in self.by_setting()]
        duels = [one for one in self.each if isinstance(one, Tournament)]
        never = [name for name in self.each[0].names if all(name in one.useless for one in duels)]
        if duels and never:
            lines.append(f"Never worth picking at any: {roll_call(never, SHOWN)}.")
        stalling = [one for one in duels if one.stalling]
        if stalling:
            lines.append(f"At {counted(len(stalling), 'setting')} some fights stall, and count as draws.")
        return [*lines, self.each[0].method(), *self.gathered(lambda one: one.remarks())]
