"""The events of one fight, in words."""

from typing import Any

from trepsim.compiler.roster import roster
from trepsim.engine.events import Moment
from trepsim.rules.rules import Rules
from trepsim.study.answer import counted

# What a die is for, by the end of its key. A die of a roll or a stat goes by that name.
PURPOSES = {"hit": "to hit", "target": "for a target", "normal": "for damage"}


class Teller:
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
                if self.rules.matchup.then:
                    self.story.append(f"Encounter {self.encounter}")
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
                whom, outcome = "itself" if target == who else target, "a hit" if told["hit"] else "a miss"
                return f"  {who} uses {told['weapon']} on {whom}: {outcome}"
            case "damage" if told["amount"] or told["taken"] or self.pending:
                through = f", {told['taken']} gets through" if told["taken"] != told["amount"] else ""
                stacked = f", {told['wounds']} after stacking" if told["wounds"] != told["taken"] else ""
                return f"    {told['amount']} {told['type']} damage to {target}{through}{stacked}"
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
        moved: dict[str, list[str]] = {}
        for key, now in self.state.items():
            number, _, name = key.partition(":")
            if now != before[key] and name in (*self.rules.stats, *self.rules.fields):
                moved.setdefault(self.fighters[int(number)].name, []).append(f"{name} {before[key]} → {now}")
        return "".join(f" {fighter}: {', '.join(changes)}." for fighter, changes in moved.items())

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
    dice = f"{told['count']}d{'F' if pool.fudge else told['faces']}{keep}{'!' if pool.explodes else ''}"
    dice = f"count({dice} {pool.success} {told['mark'] - 2 * pool.fudge})" if pool.success else dice
    purpose = f"for {key[-2]}'s condition" if key[-1] == "when" else PURPOSES.get(key[-1], f"for {key[-1]}")
    return f"{dice} = {told['total']} {purpose}"
