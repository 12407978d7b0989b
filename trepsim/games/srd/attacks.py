"""An action's text as an attack.

The text is the stat block, and the numbers beside it in the file are a copy, with gaps and slips. So the text is read
phrase by phrase, and whatever is left over is reported.
"""

import re
from dataclasses import dataclass, field

PHYSICAL = ("bludgeoning", "piercing", "slashing")
TYPES = (*PHYSICAL, "acid", "cold", "fire", "force", "lightning", "necrotic", "poison", "psychic", "radiant", "thunder")
ABILITIES = ("strength", "dexterity", "constitution", "intelligence", "wisdom", "charisma")
CONDITIONS = (
    *("blinded", "charmed", "cursed", "diseased", "frightened", "grappled", "paralyzed", "petrified", "poisoned"),
    *("prone", "restrained", "stunned", "swallowed", "unconscious", "hit point maximum"),
)
AREA_TARGETS = 2  # assumed: how many an area catches

DAMAGE = (
    r"(?P<average>\d{1,4})(?: ?\((?P<dice>[1-9]\d?d[1-9]\d{0,2}(?: ?[+-] ?\d{1,3})?)\))? "
    rf"(?P<type>{'|'.join(TYPES)})(?: or \w+)? damage(?: \(\w+'s choice\))?"
)
SAVE = rf"must (?:make|succeed on) a DC (?P<DC>\d\d?) (?P<ability>{'|'.join(ABILITIES)}) saving throw"
HALF_ON_SAVE = rf"{SAVE}, taking {DAMAGE} on a failed save, or half as much damage on a successful one"
NONE_ON_SAVE = rf"{SAVE} or take {DAMAGE}(?=\.)"
TO_HIT = (
    r"[\w ]+ Attack: (?P<bonus>[+-]\d\d?) to hit[^:]*?, "
    r"one (?:target|creature|(?:Large|Medium) or smaller creature)(?: in the \w+'s space| not grappled by [\w ]+)?"
    r"\. Hit: ?"
)
OTHER_GRIP = rf",? (?:in melee )?or {DAMAGE} (?:if used with two hands(?: to make a melee attack)?|at range)"
WHEN_THINNED = rf", or {DAMAGE} if the swarm has half of its hit points or fewer"
THE_TARGET = r"(?:,? and |\. )?(?:the target|If the target is a creature, it) "
AN_AREA = r"(?:[^.]|\. (?=[a-z]))*\. Each creature (?:in that \w+|within \d+ feet of that point) "


@dataclass
class Save:
    """Damage that a saving throw halves or stops."""

    ability: str
    difficulty: int
    dice: str
    halves: bool


@dataclass
class Attack:
    name: str
    to_hit: int | None = None  # an area needs no roll
    damage: dict[str, list[str]] = field(default_factory=dict)  # the terms of each type
    save: Save | None = None
    average: float = 0  # roughly, for choosing among a monster's attacks
    left_out: str = ""
    slips: list[str] = field(default_factory=list)  # where the text disagrees with itself


def read_attack(name: str, text: str) -> Attack | None:
    """None, if no damage can be made out."""
    reader = _Reader(name, text)
    if aim := reader.take(TO_HIT):
        reader.attack.to_hit = int(aim["bonus"])
        reader.read_blow()
        reader.read_save(THE_TARGET)
    else:
        reader.read_save(AN_AREA)
        reader.attack.average *= AREA_TARGETS
    return reader.finish()


class _Reader:
    def __init__(self, name: str, text: str):
        self.attack = Attack(name)
        self.rest = " ".join(text.replace("−", "-").replace("–", "-").replace("’", "'").split())

    def take(self, phrase: str) -> re.Match[str] | None:
        """If the rest of the text begins with a phrase, move past it."""
        found = re.match(phrase, self.rest, re.IGNORECASE)
        if found:
            self.rest = self.rest[found.end() :]
        return found

    def read_blow(self) -> None:
        found = self.take(DAMAGE)
        while found:
            term = self.dice(found)
            if thinned := self.take(WHEN_THINNED):
                term = f"({term} if 2 * HP > start.HP else {self.dice(thinned)})"
            self.take(OTHER_GRIP)
            self.add(found, term, share=1)
            found = self.take(rf",? plus {DAMAGE}")

    def read_save(self, opening: str) -> None:
        halved = self.take(opening + HALF_ON_SAVE)
        found = halved or self.take(opening + NONE_ON_SAVE)
        if found:
            self.attack.save = Save(found["ability"].lower(), int(found["DC"]), self.dice(found), halves=bool(halved))
            self.add(found, "half_on_save" if halved else "none_on_save", share=0.75 if halved else 0.5)

    def add(self, damage: re.Match[str], term: str, share: float) -> None:
        self.attack.damage.setdefault(damage["type"].lower(), []).append(term)
        self.attack.average += share * int(damage["average"])

    def dice(self, damage: re.Match[str]) -> str:
        """Of `7 (1d8 + 3)`, the dice; and of a bare number, that number."""
        dice = damage["dice"]
        if not dice:
            return damage["average"]
        count, faces, *more = map(int, re.findall(r"[+-]?\d+", dice.replace(" ", "")))
        average = max(1, count * (faces + 1) // 2 + sum(more))
        if average != int(damage["average"]):
            self.attack.slips.append(f"{self.attack.name} gives {damage['average']} for {dice}, and the dice are used")
        return dice

    def finish(self) -> Attack | None:
        if not self.attack.damage:
            return None
        if self.rest.strip(" ."):
            conditions = [condition for condition in CONDITIONS if condition in self.rest]
            about = f" ({' and '.join(conditions)})" if conditions else ""
            self.attack.left_out = f"the further effect of {self.attack.name}{about}"
        return self.attack
