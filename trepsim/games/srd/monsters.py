"""A stat block as a monster's numbers and attacks, with a list of all that couldn't be carried over."""

import re
from collections import Counter
from collections.abc import Iterator

from trepsim.games.srd.attacks import TYPES, Attack, read_attack
from trepsim.games.srd.stat_blocks import Action, StatBlock, Step, Usage

TRAITS = ("pack_tactics", "magic_resistance", "magic_weapons")  # the abilities that the rule file has
# Senses, speech, hiding and ways of moving. Our fights have no dark, no ambush and no map.
NO_PART_IN_A_FIGHT = re.compile(
    r"Keen .*|.* Camouflage|.*Telepath.*|.* Leap|.*Illumination|False Appearance.*|.*Amphibious.*|Water Breathing"
    r"|Hold Breath|Spider Climb|Web Walker|Web Sense|Ice Walk|Earth Glide|Tunneler|Amorphous|Swarm|Flyby|Sure-Footed"
    r"|Echolocation|Devil's Sight|Mimicry|Siege Monster|Beast of Burden|Labyrinthine Recall|Wakeful|Treasure Sense"
)
NUMBER_WORDS: dict[int | str, str] = {2: "two", 3: "three", 4: "four", 5: "five", 6: "six"}
MUNDANE = "bludgeoning, piercing, and slashing from nonmagical"


class Monster:
    def __init__(self, block: StatBlock):
        self.block = block
        self.name = block.name
        self.traits: list[str] = []
        self.attacks: dict[str, Attack] = {}
        self.times: Counter[str] = Counter()  # that it makes each attack in a turn
        self.charged = ""  # the attack that it makes instead, while it has a charge
        self.usage: Usage | None = None  # of that one
        self.left_out: list[str] = []
        self.no_part: list[str] = []  # what is left out, but could change none of these fights
        self.slips: list[str] = []  # where the file disagrees with itself

        self.armour_class = self._read_armour()
        self._read_defences()
        self._read_abilities()
        self._read_actions()
        self.left_out += [f"{reaction.name} (a reaction)" for reaction in block.reactions]
        if block.legendary_actions:
            self.left_out.append("legendary actions")
        self.left_out = list(dict.fromkeys(self.left_out))
        self.slips = list(dict.fromkeys(self.slips))

    def modifier(self, ability: str) -> int:
        score: int = getattr(self.block, ability)
        return score // 2 - 5

    def save(self, ability: str) -> int:
        title = f"Saving Throw: {ability[:3].upper()}"
        trained = [one.value for one in self.block.proficiencies if one.proficiency.name == title]
        return trained[0] if trained else self.modifier(ability)

    def _read_armour(self) -> int:
        """The best that it always has."""
        if isinstance(self.block.armor_class, int):
            return self.block.armor_class
        first, *others = self.block.armor_class
        passing = [armour for armour in others if armour.type in ("spell", "condition")]
        self.left_out += [f"armour class {armour.value} with a {armour.type}" for armour in passing]
        return max(armour.value for armour in (first, *others) if armour is first or armour not in passing)

    def _read_defences(self) -> None:
        block = self.block
        defences = {
            "immune_to": block.damage_immunities,
            "resists": block.damage_resistances,
            "vulnerable_to": block.damage_vulnerabilities,
        }
        for defence, sources in defences.items():
            for source in map(str.lower, sources):
                if source in TYPES:
                    self.traits.append(f"{defence}_{source}")
                elif source.startswith(MUNDANE) and "(" not in source and defence != "vulnerable_to":
                    self.traits.append(f"{defence}_mundane")
                else:
                    self.left_out.append(f"{defence.replace('_', ' ')} {source}")
        if block.condition_immunities:
            self.no_part.append("immunity to conditions")

    def _read_abilities(self) -> None:
        for ability in self.block.special_abilities:
            trait = ability.name.lower().replace(" ", "_")
            if trait in TRAITS:
                self.traits.append(trait)
            elif NO_PART_IN_A_FIGHT.fullmatch(ability.name):
                self.no_part.append(ability.name)
            else:
                self.left_out.append(ability.name)

    def _read_actions(self) -> None:
        limited: dict[str, tuple[Attack, Usage]] = {}
        for action in self.block.actions:
            for attack in self._attacks_in(action) if not action.routines else ():
                if attack.name in self.attacks or attack.name in limited:
                    self.left_out.append(f"a second {attack.name}")
                elif action.usage:
                    limited[attack.name] = attack, action.usage
                else:
                    self.attacks[attack.name] = attack
        self._choose_routine()
        self._choose_charged(limited)
        for attack in self.attacks.values():
            self.slips += attack.slips
            if attack.left_out:
                self.left_out.append(attack.left_out)

    def _attacks_in(self, action: Action) -> Iterator[Attack]:
        texts = {action.name: action.desc}
        if action.options:  # such as "Fire Breath. The dragon exhales…"
            texts = dict(re.findall(r"\n([\w ]+)\. (.+)", action.desc)) or texts
        for name, text in texts.items():
            attack = read_attack(name, text)
            if not attack:
                self.left_out.append(name)
                continue
            if action.attack_bonus not in (None, attack.to_hit) and attack.to_hit is not None:
                attack.slips.append(f"{name} has {action.attack_bonus:+} to hit beside its text's {attack.to_hit:+}")
            yield attack

    def _choose_routine(self) -> None:
        """Whichever multiattack or single attack does the most damage."""
        routines = [self._routine(steps, action) for action in self.block.actions for steps in action.routines]
        routines += [Counter([name]) for name in self.attacks]
        self.times = max(routines, key=self._average, default=Counter())

    def _routine(self, steps: list[Step], multiattack: Action) -> Counter[str]:
        if re.search(r"\b(if|instead|in place|replace)\b", multiattack.desc, re.IGNORECASE):
            self.left_out.append(f"{multiattack.name}'s conditions")
        if not _counts_are_in(multiattack.desc, steps):
            self.slips.append(f"{multiattack.name}'s text doesn't give the counts that are listed, which are used")
        attacks = {_stem(name): name for name in self.attacks}
        times: Counter[str] = Counter()
        for step in steps:
            name = attacks.get(_stem(step.action_name))
            if not name:
                if _stem(step.action_name) not in map(_stem, self.left_out):
                    self.left_out.append(f"{step.action_name} in a multiattack")
            elif re.fullmatch(r"[0-9]{1,2}", str(step.count)):
                times[name] += int(step.count)
            else:
                times[name] += 1
                self.left_out.append(f"all but one {name} of '{step.count}'")
        return times

    def _average(self, routine: Counter[str]) -> float:
        return sum(times * self.attacks[name].average for name, times in routine.items())

    def _choose_charged(self, limited: dict[str, tuple[Attack, Usage]]) -> None:
        """A monster has one count of charges, so only the strongest attack that needs them is carried over."""
        if not limited:
            return
        self.charged = max(limited, key=lambda name: limited[name][0].average)
        attack, self.usage = limited[self.charged]
        if attack.average > self._average(self.times):
            self.times[self.charged] = 1
        if self.usage.min_value:
            self.traits.append("recharges")
        self.attacks = {self.charged: attack, **self.attacks}
        self.left_out += [name for name in limited if name != self.charged]


def _stem(action: str) -> str:
    """A multiattack may say `Claws` for `Claw`, or leave off a remark in brackets."""
    return action.partition("(")[0].strip().lower().removesuffix("s")


def _counts_are_in(text: str, steps: list[Step]) -> bool:
    """Whether a multiattack's text has a number for each count above 1. A lone count may be what is left of a total."""
    words = re.findall(r"\w+", text.lower())
    listed = Counter(step.count for step in steps if step.count in NUMBER_WORDS)
    return all(
        words.count(NUMBER_WORDS[count]) + words.count(str(count)) >= needed
        for count, needed in listed.items()
        if needed > 1 or len(steps) == 1
    )
