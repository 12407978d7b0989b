"""The events of one fight, in words."""

import re
from typing import Any

from trepsim.compiler.roster import roster
from trepsim.engine.events import CHANGES, Happening
from trepsim.formulas.dependencies import mentions
from trepsim.formulas.tree import Dice, Number
from trepsim.rules.names import changeable
from trepsim.rules.rules import Rules
from trepsim.rules.schema import Effect, formulas
from trepsim.words.numbers import counted
from trepsim.words.sentences import listing

PURPOSES = {"hit": "to hit", "target": "for a target", "normal": "for damage"}  # by the end of a die's key
BETWEEN_ACTIONS = ("start", "round", "turn", "end", "after_foe", "fall")  # effects that belong to no line above
Told = dict[str, Any]


class Teller:
    def __init__(self, rules: Rules):
        self.rules, self.fighters = rules, {fighter.number: fighter for fighter in roster(rules)}
        self.story: list[str] = []
        self.history: list[dict[str, Any]] = []
        self.numbers: dict[int, dict[str, int]] = {}  # each fighter's, as last seen
        self.dice: list[tuple[str, str]] = []  # and rolls, which the next line shows; each with its key
        self.set_aside: list[tuple[str, str]] = []  # while an effect rolls its own
        self.entrances: dict[int, str] = {}  # of those who have yet to join the fight
        self.using: tuple[str, str] | None = None  # how a line about the latest use of a weapon begins and ends
        self.is_hit = False
        self.down: set[int] = set()
        self.yet_to_act = 0  # the fighter whose turn it is, until it does something
        self.encounter = self.round = 0

    def hear(self, event: Happening) -> None:
        if event.kind == "end":
            self.finish_use()
            return self.record(event.round)
        told = event.values() | dict(event.event.facts)
        self.follow_turn(event, told)
        if event.kind == "round" or (event.kind == "encounter" and self.encounter):
            self.record(event.round - 1)
        changes = self.changes(told) if event.kind in CHANGES else ""
        if event.kind not in ("dice", "roll", "attack", "try", "no effect"):
            self.finish_use()
        line = self.line(event, told, changes)
        if line is not None:
            self.finish_use()
            said = f"{line}{self.rolled()}." if line.strip() else f"   {self.rolled()}"
            self.story.append(line if line[:1].strip() else said + changes * (event.kind != "fade"))
        if event.kind in ("effect", "no effect"):
            self.dice = self.set_aside

    def follow_turn(self, event: Happening, told: Told) -> None:
        """A turn that is lost, as to a stun, has no event of its own. It shows when the turn is over."""
        kind, number = event.kind, told["fighter"]
        if kind in ("down", "rise"):
            self.down ^= {number}
        if number == self.yet_to_act and kind in ("use", "rest", "pause", "idle") and not told.get("is_free"):
            self.yet_to_act = 0
        moment = told["effect"].on if "effect" in told else kind == "fade" and self.rules.conditions[told["name"]].fades
        if kind in ("turn", "round", "encounter") or moment in ("end", "after_foe"):
            if self.yet_to_act and self.yet_to_act not in self.down:
                self.story.append(f"  {self.fighters[self.yet_to_act].name} takes no action.")
            self.yet_to_act = number if kind == "turn" else 0

    def line(self, event: Happening, told: Told, changes: str) -> str | None:
        who, target = (self.fighters[n].name if (n := told[role]) else "" for role in ("fighter", "target"))
        match event.kind:
            case "dice":
                self.dice.append((told["key"], _dice(told)))
            case "roll" if not who:
                return f"  {told['name']} is {told['value']}"
            case "roll" if not isinstance(told["formula"].tree, Dice | Number):
                own = [text for key, text in self.dice if key == told["formula"].key]
                if len(own) != 1 or f" = {told['value']} for {told['name']}" not in own[0]:  # or its die says it all
                    self.dice.append((told["formula"].key, f"{told['name']} is {told['value']}"))
            case "try":
                self.set_aside, self.dice = self.dice, []
            case "enter":
                self.enter(told["fighter"])
            case "encounter":
                self.encounter += 1
                if self.rules.matchup.then:
                    self.story.append(f"Encounter {self.encounter}")
                self.story += [self.entrances[n] for n, f in self.fighters.items() if f.encounter == self.encounter]
            case "initiative":
                return f"  {who} has initiative {told['score']}"
            case "round":
                return f"Round {event.round}"
            case "budget" if self.dice:
                budget = [f"{told[f'fighter.{name}']} {name}" for name in self.rules.turn.budget]
                return f"  {who} has {listing(budget)}"
            case "fade":
                left = told[f"fighter.{told['name']}"]
                return f"  {who}'s {told['name']} fades" + (f" to {left}" if left else "")
            case "rest":
                return f"  {who} rests"
            case "pause":
                lost = counted(max(1, told["turns"]), "turn")
                return f"  {who} has fatigue {told['fatigue']} against a limit of {told['limit']}, and loses {lost}"
            case "idle":
                return f"  {who} has no weapon to use"
            case "use":
                self.using = f"  {who} uses {told['weapon']}", " as a free action" if told["is_free"] else _paying(told)
            case "attack":
                return self.attack(told, who, target)
            case "damage" if told["amount"] or told["taken"] or self.dice:
                through = f", {told['taken']} gets through" if told["taken"] != told["amount"] else ""
                stacked = f", {told['wounds']} after stacking" if told["wounds"] != told["taken"] else ""
                return f"    {told['amount']} {told['type']} damage to {target}{through}{stacked}"
            case "no effect" if self.was_up_to_dice(told["effect"]):
                return f"{_indent(told['effect'])}{who}'s effect {told['name']} doesn't run"
            case "effect":
                return self.effect(told, who, changes)
            case "relapse":
                return f"  The poison in {target} lands again for {told['wounds']}"
            case "down":
                return f"  {who} falls" if told["can_lie_fallen"] else f"  {who} is down"
            case "rise":
                return f"  {who} stands up"
            case "death":
                return f"  {who} dies"
        return None

    def enter(self, number: int) -> None:
        fighter, numbers = self.fighters[number], self.numbers[number]
        shown = [f"{name} {value}" for name, value in numbers.items() if value or name in self.rules.stats]
        self.entrances[number] = f"  {fighter.name} enters with {', '.join([*shown, *fighter.sheet.traits])}"
        self.entrances[number] += f"{self.rolled()}."

    def attack(self, told: Told, who: str, target: str) -> str:
        """Only a blow at a foe is a hit or a miss. A step or a heal just works, or fails."""
        weapon, self.is_hit = self.rules.weapons[told["weapon"]], bool(told["hit"])
        is_blow = weapon.at == "foes" and (weapon.damage or (weapon.hit or self.rules.attack.hit).text != "1")
        outcomes = (": a miss", ": a hit") if is_blow else (", and fails", "")
        whom = "" if weapon.at == "self" else f" on {'itself' if target == who else target}"
        if (weapon.hit or self.rules.attack.hit).text == "1":  # then most of the usual rolls mean nothing
            rolls = self.rules.rolls_of(weapon)
            own = (formula for key, formula in formulas(weapon) if not key.startswith("rolls."))
            used = {name for formula in own for name in mentions(formula, {**self.rules.define, **rolls})}
            unused = {roll.key for name, roll in rolls.items() if name not in used}
            self.dice = [(key, text) for key, text in self.dice if key not in unused]
        (_, how), self.using = self.using or ("", ""), None
        return f"  {who} uses {told['weapon']}{whom}{how}{outcomes[self.is_hit]}"

    def finish_use(self) -> None:
        """Something comes between a weapon's use and its first attack, so the use gets a line of its own."""
        if self.using:
            self.story.append("".join(self.using) + ".")
        self.using = None

    def effect(self, told: Told, who: str, changes: str) -> str | None:
        effect, paying = told["effect"], _paying(told)
        does = [f"it adds {amount} {kind} damage" for kind, amount in _starting("added.", told).items()]
        if effect.on in ("attack", "attacked") and self.is_hit != told["hit"]:
            self.is_hit, self.set_aside = bool(told["hit"]), []  # a blow that is turned aside needs no damage dice
            does.append(f"it is a {'hit' if self.is_hit else 'miss'} after all")
        if self.is_hit:
            does += [f"{amount} {kind} damage is taken" for kind, amount in _starting("taken.", told).items()]
        if effect.use is not None:
            does.append(f"it gains a free {effect.use}")
        if not (self.dice or effect.hurt or changes or does or paying):
            return None
        if not told["name"]:  # a weapon's `set`, which needs no introduction
            return ""
        is_reaction = effect.on in ("attacked", "wounded", "after_foe")
        runs = f"{who} reacts with {told['name']}" if is_reaction else f"{who}'s effect {told['name']} runs"
        return f"{_indent(effect)}{runs}{paying}" + (f": {listing(does)}" if does else "")

    def was_up_to_dice(self, effect: Effect) -> bool:
        tests = effect.when, effect.want
        tested = {name for test in tests for name in mentions(test, self.rules.define)}
        needed = [roll for name, roll in effect.rolls.items() if name in tested]
        return any(key == formula.key for key, _ in self.dice for formula in (*tests, *needed))

    def rolled(self) -> str:
        shown, self.dice = "; ".join(text for _, text in self.dice), []
        return f" [{shown}]" if shown else ""

    def changes(self, told: Told) -> str:
        """Note both parties' numbers, and say what has changed but for what was paid."""
        said = []
        for role, number in ((role, told[role]) for role in ("target", "fighter") if told[role]):
            now = {name: told[f"{role}.{name}"] for name in changeable(self.rules)}
            before, self.numbers[number] = dict(self.numbers.get(number, now)), now
            for name, paid in _starting("paid.", told).items() if number == told["fighter"] else ():
                before[name] -= paid
            said.append(self.differences(self.fighters[number].name, before, now))
        return "".join(reversed(said))

    def differences(self, who: str, before: dict[str, int], now: dict[str, int]) -> str:
        moved = [name for name in now if now[name] != before[name]]
        conditions = [name for name in moved if name in self.rules.conditions and not (now[name] and before[name])]
        numbers = ", ".join(f"{name} {before[name]} → {now[name]}" for name in moved if name not in conditions)
        gains = [f"gains {name}" + (f" {now[name]}" if now[name] > 1 else "") for name in conditions if now[name]]
        gains += [f"loses {name}" for name in conditions if not now[name]]
        return (f" {who}: {numbers}." if numbers else "") + (f" {who} {listing(gains)}." if gains else "")

    def record(self, round: int) -> None:
        if self.history and self.history[-1]["round"] == round:
            return
        for number, fighter in self.fighters.items():
            if fighter.side == "a" or fighter.encounter == self.encounter:
                row = {"round": round, "fighter": fighter.name, "side": fighter.side}
                self.history += [row | {"stat": s, "value": self.numbers[number][s]} for s in self.rules.stats]


def _starting(prefix: str, told: Told) -> dict[str, int]:
    return {key.removeprefix(prefix): value for key, value in told.items() if key.startswith(prefix)}


def _indent(effect: Effect) -> str:
    return "  " if effect.on in BETWEEN_ACTIONS else "    "


def _paying(told: Told) -> str:
    paid = [f"{amount} {name}" for name, amount in _starting("paid.", told).items() if amount]
    return f", paying {listing(paid)}" if paid else ""


def _dice(told: Told) -> str:
    dice = told["pool"].written(told["count"], told["faces"], told["mark"])
    return f"{dice} = {told['total']} {_purpose(told['key'], told['written_in'])}"


def _purpose(key: str, written_in: str) -> str:
    """What a die is for. One of a roll or a stat goes by that name."""
    if adding := re.match(r"conditions\.(\w+)\.adds\.", written_in):
        return f"for {adding[1]}"
    match key.split("."):
        case [*_, name, "when" | "want"] | [*_, name, "set", "taken", _]:
            return f"for {name}"
        case [*_, "damage" | "hurt", kind] if kind != "normal":
            return f"for {kind} damage"
    last = key.rpartition(".")[2]
    return PURPOSES.get(last, f"for {last}")
