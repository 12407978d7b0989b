"""The events of one fight, in words."""

from typing import Any, NamedTuple

from trepsim.compiler.roster import roster
from trepsim.engine.events import CHANGES, Happening
from trepsim.formulas.dependencies import mentions
from trepsim.rules.moments import MOMENTS
from trepsim.rules.names import changeable
from trepsim.rules.rules import Rules
from trepsim.rules.schema import Effect, Weapon, formulas
from trepsim.show.story_dice import Brackets
from trepsim.words.numbers import counted
from trepsim.words.sentences import listing

BETWEEN_ACTIONS = ("start", "round", "turn", "end", "after_foe", "fall")  # effects that belong to no line above
WITHIN_A_USE = ("dice", "roll", "attack", "try", "no effect")  # events that leave a weapon's use waiting for its line
Told = dict[str, Any]  # all that an event shows


class _Use(NamedTuple):
    """The line about a use of a weapon, in two halves. An attack puts its target between them."""

    what: str
    how: str


def fighter_labels(rules: Rules) -> dict[str, str]:
    """From each fighter's name, such as `str 2`, to what `[about]` calls it; unless two would then read alike."""
    labels = {one.name: rules.label("fighters", one.kind) + one.name.removeprefix(one.kind) for one in roster(rules)}
    are_distinct = len(set(labels.values())) == len(labels)
    return labels if are_distinct else {name: name for name in labels}


class Teller:
    """It hears each event in turn, and writes the `story` and the `history` of the fighters' stats."""

    def __init__(self, rules: Rules):
        self.rules = rules
        self.fighters = {fighter.number: fighter for fighter in roster(rules)}
        self.labels = fighter_labels(rules)
        self.story: list[str] = []
        self.history: list[dict[str, Any]] = []
        self.numbers: dict[int, dict[str, int]] = {}  # each fighter's, as last seen
        self.shared: dict[str, int] = {}  # likewise, those of [shared]
        self.dice = Brackets()  # which the next line shows
        self.set_aside = Brackets()  # while an effect rolls its own
        self.entrances: dict[int, str] = {}  # of those who have yet to join the fight
        self.using: _Use | None = None  # the latest use of a weapon, until it has had a line
        self.is_hit = False
        self.down: set[int] = set()
        self.yet_to_act = 0  # the fighter whose turn it is, until it does something
        self.encounter = 0

    def hear(self, event: Happening) -> None:
        kind = event.kind
        if kind == "end":
            self.finish_use()
            self.record(event.round)
            return
        told = event.values() | dict(event.event.facts)
        self.follow_turn(kind, told)
        if kind == "round" or (kind == "encounter" and self.encounter):
            self.record(event.round - 1)
        changes = self.changes(told) if kind in CHANGES else ""
        if kind not in WITHIN_A_USE:
            self.finish_use()

        self.note(event, told)
        line = self.line(kind, told, changes)
        if line is not None:
            self.finish_use()
            self.write(line, "" if kind == "fade" else changes)
        if kind in ("effect", "no effect"):
            self.dice = self.set_aside

    def write(self, line: str, changes: str) -> None:
        """With its dice, and what it changed. An empty line has only those."""
        dice = self.dice.take()
        self.story.append(f"{line}{dice}.{changes}" if line else f"   {dice}{changes}")

    def name(self, number: int) -> str:
        return self.labels[self.fighters[number].name] if number else ""

    def weapon(self, name: str) -> str:
        return self.rules.label("weapons", name)

    def follow_turn(self, kind: str, told: Told) -> None:
        """A turn that is lost, as to a stun, has no event of its own. It shows when the turn is over."""
        number = told["fighter"]
        if kind in ("down", "rise"):
            self.down ^= {number}
        if number == self.yet_to_act and kind in ("use", "rest", "pause", "idle") and not told.get("is_free"):
            self.yet_to_act = 0
        if self.is_turn_over(kind, told):
            if self.yet_to_act and self.yet_to_act not in self.down:
                self.story.append(f"  {self.name(self.yet_to_act)} takes no action.")
            self.yet_to_act = number if kind == "turn" else 0

    def is_turn_over(self, kind: str, told: Told) -> bool:
        if "effect" in told:
            return told["effect"].on in ("end", "after_foe")
        if kind == "fade":
            return bool(told["moment"] == "end")
        return kind in ("turn", "round", "encounter")

    def note(self, event: Happening, told: Told) -> None:
        """For the events that are headings, or that a later line will tell."""
        match event.kind:
            case "dice":
                self.dice.add_dice(told)
            case "roll" if told["fighter"]:
                self.dice.add_roll(told)
            case "roll" if told["name"] in self.rules.shared:
                self.shared[told["name"]] = told["value"]
            case "try":
                self.set_aside = self.dice
                self.dice = Brackets()
            case "enter":
                self.enter(told["fighter"])
            case "encounter":
                self.begin_encounter()
            case "round":
                self.story.append(f"Round {event.round}")
            case "use":
                how = " as a free action" if told["is_free"] else _paying(told)
                self.using = _Use(f"  {self.name(told['fighter'])} uses {self.weapon(told['weapon'])}", how)

    def line(self, kind: str, told: Told, changes: str) -> str | None:
        """The sentence for an event, if it has one."""
        who = self.name(told["fighter"])
        target = self.name(told["target"])
        match kind:
            case "roll" if not who:
                return f"  {told['name']} is {told['value']}"
            case "initiative":
                group = f", for its {self.rules.turn.together}" if told["leads_others"] else ""
                return f"  {who} has initiative {told['score']}{group}"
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
        fighter = self.fighters[number]
        numbers = {name: value for name, value in self.numbers[number].items() if value or name in self.rules.stats}
        shown = [f"{self.rules.label('fields', name)} {value}" for name, value in numbers.items()]
        shown += [self.rules.label("traits", name) for name in self.rules.fighters[fighter.kind].traits]
        self.entrances[number] = f"  {self.name(number)} enters with {', '.join(shown)}{self.dice.take()}."

    def begin_encounter(self) -> None:
        self.encounter += 1
        if self.rules.matchup.then:
            self.story.append(f"Encounter {self.encounter}")
        for number, fighter in self.fighters.items():
            if fighter.encounter == self.encounter:
                self.story.append(self.entrances[number])

    def attack(self, told: Told, who: str, target: str) -> str:
        """Only a blow at a foe is a hit or a miss. A step or a heal just works, or fails."""
        weapon = self.rules.weapons[told["weapon"]]
        self.is_hit = bool(told["hit"])
        always_hits = (weapon.hit or self.rules.attack.hit).text == "1"
        if always_hits:  # then most of the usual rolls mean nothing
            self.dice.drop(self.unread_rolls(weapon))
        if weapon.at == "foes" and (weapon.damage or not always_hits):
            outcome = ": a hit" if self.is_hit else ": a miss"
        else:
            outcome = "" if self.is_hit else ", and fails"
        whom = "" if weapon.at == "self" else f" on {'itself' if target == who else target}"
        how = self.using.how if self.using else ""
        self.using = None
        return f"  {who} uses {self.weapon(told['weapon'])}{whom}{how}{outcome}"

    def unread_rolls(self, weapon: Weapon) -> set[str]:
        """The keys of an attack's rolls that none of the weapon's own formulas reads."""
        rolls = self.rules.rolls_of(weapon)
        own = (formula for key, formula in formulas(weapon) if not key.startswith("rolls."))
        read = {name for formula in own for name in mentions(formula, {**self.rules.define, **rolls})}
        return {roll.key for name, roll in rolls.items() if name not in read}

    def finish_use(self) -> None:
        """Something comes between a weapon's use and its first attack, so the use gets a line of its own."""
        if self.using:
            self.story.append(f"{self.using.what}{self.using.how}.")
        self.using = None

    def effect(self, told: Told, who: str, changes: str) -> str | None:
        effect = told["effect"]
        paying = _paying(told)
        does = [f"it adds {amount} {kind} damage" for kind, amount in _starting("added.", told).items()]
        if "hit" in MOMENTS[effect.on].changes and self.is_hit != told["hit"]:
            self.is_hit = bool(told["hit"])
            self.set_aside = Brackets()  # a blow that is turned aside needs no damage dice
            does.append(f"it is a {'hit' if self.is_hit else 'miss'} after all")
        if self.is_hit:
            does += [f"{amount} {kind} damage is taken" for kind, amount in _starting("taken.", told).items()]
        if effect.use is not None:
            does.append(f"it gains a free {self.weapon(effect.use)}")
        if not (self.dice or effect.hurt or changes or does or paying):
            return None
        if not told["name"]:  # a weapon's `set`, which needs no introduction
            return ""
        is_reaction = effect.on in ("attacked", "ally_attacked", "wounded", "after_foe")
        runs = f"{who} reacts with {told['name']}" if is_reaction else f"{who}'s effect {told['name']} runs"
        return f"{_indent(effect)}{runs}{paying}" + (f": {listing(does)}" if does else "")

    def was_up_to_dice(self, effect: Effect) -> bool:
        tests = effect.when, effect.want
        tested = {name for test in tests for name in mentions(test, self.rules.define)}
        needed = [roll for name, roll in effect.rolls.items() if name in tested]
        return self.dice.has_any({formula.key for formula in (*tests, *needed)})

    def changes(self, told: Told) -> str:
        """Note each party's numbers, and say what has changed but for what was paid."""
        said = []
        for role in ("target", "ally", "fighter"):
            number = told.get(role)
            if not number:
                continue
            now = {name: told[f"{role}.{name}"] for name in changeable(self.rules)}
            before = self.numbers.get(number, now)
            self.numbers[number] = now
            if number == told["fighter"]:
                before = _less_payment(before, told)
            said.append(self.differences(self.name(number), before, now))
        return "".join(reversed(said)) + self.shared_changes(told)

    def shared_changes(self, told: Told) -> str:
        now = _starting("shared.", told)
        before = _less_payment(self.shared, told)
        self.shared |= now
        moved = [f"{name} {before[name]} → {value}" for name, value in now.items() if value != before[name]]
        return f" Shared: {', '.join(moved)}." if moved else ""

    def differences(self, who: str, before: dict[str, int], now: dict[str, int]) -> str:
        moved = []
        gains = []
        losses = []
        for name, value in now.items():
            if value == before[name]:
                continue
            if name in self.rules.conditions and not before[name]:
                gains.append(f"gains {name} {value}" if value > 1 else f"gains {name}")
            elif name in self.rules.conditions and not value:
                losses.append(f"loses {name}")
            else:
                moved.append(f"{self.rules.label('fields', name)} {before[name]} → {value}")
        numbers = f" {who}: {', '.join(moved)}." if moved else ""
        conditions = f" {who} {listing(gains + losses)}." if gains or losses else ""
        return numbers + conditions

    def record(self, round: int) -> None:
        """Add the stats of those in the fight to the history, once for each round."""
        if self.history and self.history[-1]["round"] == round:
            return
        for number, fighter in self.fighters.items():
            if fighter.side == "a" or fighter.encounter == self.encounter:
                row = {"round": round, "fighter": fighter.name, "side": fighter.side}
                self.history += [row | {"stat": stat, "value": self.numbers[number][stat]} for stat in self.rules.stats]


def _starting(prefix: str, told: Told) -> dict[str, int]:
    return {key.removeprefix(prefix): value for key, value in told.items() if key.startswith(prefix)}


def _less_payment(numbers: dict[str, int], told: Told) -> dict[str, int]:
    return {name: value - told.get(f"paid.{name}", 0) for name, value in numbers.items()}


def _indent(effect: Effect) -> str:
    return "  " if effect.on in BETWEEN_ACTIONS else "    "


def _paying(told: Told) -> str:
    paid = [f"{amount} {name}" for name, amount in _starting("paid.", told).items() if amount]
    return f", paying {listing(paid)}" if paid else ""
