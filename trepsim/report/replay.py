"""One fight told blow by blow, from the events that the kernel stops at."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from trepsim import limits
from trepsim.compiler.roster import roster
from trepsim.rules.rules import Rules, Source, load
from trepsim.study.answer import Answer, counted, side
from trepsim.study.follow import Moment, follow
from trepsim.study.options import SEED, valid_seed
from trepsim.study.simulate import OUTCOMES
from trepsim.study.values import whole

if TYPE_CHECKING:
    import pandas as pd

# What a die is for, by the end of its key. A die of a roll or a stat goes by that name.
PURPOSES = {"hit": "to hit", "target": "for a target", "normal": "for damage"}


@dataclass(frozen=True, repr=False)
class Replay(Answer):
    rules: Rules
    fight: int
    seed: int
    winner: str  # a, b, draw or unresolved
    rounds: int
    pauses: int
    story: tuple[str, ...]
    history: tuple[dict[str, Any], ...]  # each fighter's stats after each round; round 0 is the start

    @property
    def stats(self) -> pd.DataFrame:
        import pandas as pd

        return pd.DataFrame(self.history)

    def to_dict(self) -> dict[str, Any]:
        names = ("fight", "seed", "winner", "rounds", "pauses", "story", "history")
        return {name: getattr(self, name) for name in names}

    def lines(self) -> list[str]:
        endings = {"draw": "both sides fall in", "unresolved": "it is unresolved after"}
        ending = endings.get(self.winner) or f"{side(self.rules, self.winner)} wins in"
        return [f"Fight {self.fight} of seed {self.seed}: {ending} round {self.rounds}.", *self.story]

    def _repr_html_(self) -> str:
        from trepsim.report.blocks import tag
        from trepsim.report.plots import timeline

        first, *story = self.lines()
        told = tag("pre", "\n".join(story), style="max-height: 24em; overflow: auto")
        return (timeline(self.rules, self.stats, first) + told)._repr_html_()


def replay(rules: Source, fight: int = 0, *, seed: int = SEED) -> Replay:
    """Tell the very fight that a simulation with this seed counts under this number, from 0."""
    rules, fight, seed = load(rules), whole("fight", fight, 0, limits.FIGHTS), valid_seed(seed)
    teller = _Teller(rules)
    for moment in follow(rules, range(fight, fight + 1), seed):
        teller.hear(moment)
    outcome, rounds, pauses = (int(moment[name][0]) for name in ("outcome", "rounds", "pauses"))
    return Replay(rules, fight, seed, OUTCOMES[outcome], rounds, pauses, tuple(teller.story), tuple(teller.history))


class _Teller:
    def __init__(self, rules: Rules):
        self.rules, self.fighters = rules, {fighter.number: fighter for fighter in roster(rules)}
        self.story: list[str] = []
        self.history: list[dict[str, Any]] = []
        self.state: dict[str, int] = {}
        self.pending: list[str] = []  # dice and rolls that the next line shows
        self.entrances: dict[int, str] = {}  # of those who have yet to join the fight
        self.encounter = self.round = 0

    def hear(self, moment: Moment) -> None:
        if moment.kind == "end":
            return self.record(moment.round)
        values = moment.values()
        if moment.kind == "round" or (moment.kind == "encounter" and self.encounter):
            self.record(moment.round - 1)
        before, self.state = self.state, {name: value for name, value in values.items() if ":" in name}
        changes = self.changes(before) if moment.kind in ("damage", "effect", "relapse") else ""
        if line := self.line(moment, values | dict(moment.event.facts), changes):
            self.story.append(f"{line}{self.rolled()}.{changes}" if line.startswith(" ") else line)

    def line(self, moment: Moment, told: dict[str, Any], changes: str) -> str | None:
        who, target = (self.fighters[n].name if (n := told[role]) else "" for role in ("fighter", "target"))
        match moment.kind:
            case "dice":
                self.pending.append(_dice(told))
            case "roll" if not who:
                return f"  {told['name']} is {told['value']}"
            case "roll" if not self.pending or not self.pending[-1].endswith(f"{told['value']} for {told['name']}"):
                self.pending.append(f"{told['name']} is {told['value']}")
            case "enter":
                numbers = {name: told[f"{told['fighter']}:{name}"] for name in (*self.rules.stats, *self.rules.fields)}
                shown = ", ".join(f"{k} {v}" for k, v in numbers.items() if v or k in self.rules.stats)
                self.entrances[told["fighter"]] = f"  {who} enters with {shown}{self.rolled()}."
            case "encounter":
                self.encounter += 1
                self.story += [f"Encounter {self.encounter}"] * bool(self.rules.matchup.then)
                self.story += [self.entrances[n] for n, f in self.fighters.items() if f.encounter == self.encounter]
            case "initiative":
                return f"  {who} has initiative {told['score']}"
            case "round":
                return f"Round {moment.round}"
            case "rest":
                return f"  {who} rests"
            case "pause":
                lost = counted(max(1, told["turns"]), "turn")
                return f"  {who} has fatigue {told['fatigue']} against a limit of {told['limit']}, and loses {lost}"
            case "idle":
                return f"  {who} has no weapon to use"
            case "attack":
                return (
                    f"  {who} uses {told['weapon']} on {'itself' if target == who else target}: "
                    f"{'a hit' if told['hit'] else 'a miss'}"
                )
            case "damage" if told["amount"] or told["taken"] or self.pending:
                steps = [f"{told['amount']} {told['type']} damage to {target}"]
                steps += [f"{told['taken']} gets through"] * (told["taken"] != told["amount"])
                steps += [f"{told['wounds']} after stacking"] * (told["wounds"] != told["taken"])
                return f"    {', '.join(steps)}"
            case "no effect" if self.pending:
                return f"    {who}'s effect {told['name']} doesn't run"
            case "effect" if self.pending or told["hurts"] or changes:
                return f"    {who}'s effect {told['name']} runs"
            case "relapse":
                return f"  The poison in {target} lands again for {told['wounds']}"
            case "down":
                return f"  {who} is down"
        return None

    def rolled(self) -> str:
        shown, self.pending = "; ".join(self.pending), []
        return f" [{shown}]" if shown else ""

    def changes(self, before: dict[str, int]) -> str:
        told = ""
        for number, fighter in self.fighters.items():
            pairs = {
                name: (before[key := f"{number}:{name}"], self.state[key])
                for name in (*self.rules.stats, *self.rules.fields)
            }
            if moved := [f"{name} {old} → {new}" for name, (old, new) in pairs.items() if old != new]:
                told += f" {fighter.name}: {', '.join(moved)}."
        return told

    def record(self, round: int) -> None:
        if self.history and self.history[-1]["round"] == round:
            return
        for number, fighter in self.fighters.items():
            if fighter.side == "a" or fighter.encounter == self.encounter:
                row = {"round": round, "fighter": fighter.name, "side": fighter.side}
                self.history += [row | {"stat": s, "value": self.state[f"{number}:{s}"]} for s in self.rules.stats]


def _dice(told: dict[str, Any]) -> str:
    pool, key = told["pool"], told["identity"].split("/")[0].split(".")
    keep = f"k{'h' if pool.keep > 0 else 'l'}{abs(pool.keep)}" if pool.keep else ""
    dice = f"{told['count']}d{'F' if pool.fudge else told['faces']}{keep}{'!' * pool.explodes}"
    dice = f"count({dice} {pool.success} {told['mark'] - 2 * pool.fudge})" if pool.success else dice
    purpose = f"for {key[-2]}'s condition" if key[-1] == "when" else PURPOSES.get(key[-1], f"for {key[-1]}")
    return f"{dice} = {told['total']} {purpose}"
