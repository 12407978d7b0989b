"""How fights feel, from watching a sample of them blow by blow."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from trepsim import limits
from trepsim.arguments.options import SEED, valid_seed
from trepsim.arguments.values import whole
from trepsim.compiler.roster import roster
from trepsim.engine.events import AT_ONCE, Happening, events_of
from trepsim.engine.totals import OUTCOMES
from trepsim.rules.names import vital_stats
from trepsim.rules.rules import Rules, Source, load

WATCHED = ("enter", "round", "turn", "use", "attack", "damage", "landed", "effect", "relapse", "down", "rise")
BEHIND = 0.25  # of a side's starting stats, for a win to count as a comeback


@dataclass(frozen=True)
class Blows:
    fights: pd.DataFrame  # winner, comeback, turns, empty_turns, falls, one_hit_falls
    attacks: pd.DataFrame  # fight, fighter, side, weapon, hit, damage


def lineup(rules: Source) -> pd.DataFrame:
    """Each fighter in the matchup, by its name in a `fight_table`: its `kind`, `side` and `encounter`."""
    rows = {f.name: {"kind": f.kind, "side": f.side, "encounter": f.encounter} for f in roster(load(rules))}
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("fighter")


def blow_by_blow(rules: Source, fights: float = 2_048, *, seed: int = SEED) -> Blows:
    """Watch the first so many of the fights that `simulate` counts: a row for each, and one for each attack."""
    rules = load(rules)
    seed = valid_seed(seed)
    numbers = range(whole("fights", fights, 1, limits.WATCHED))
    parts = [_Watcher(rules, numbers[first : first + AT_ONCE]).watch(seed) for first in numbers[::AT_ONCE]]
    attacks = pd.concat([part.attacks for part in parts], ignore_index=True)
    return Blows(pd.concat([part.fights for part in parts]), attacks)


class _Attacks(NamedTuple):
    """Some attacks, as an array for each fact."""

    lane: Any
    fighter: Any  # its row
    weapon: Any  # its place among the weapons
    hit: Any
    damage: Any


class _Watcher:
    """Arrays here have a lane for each fight; those about fighters have a row for each, too."""

    def __init__(self, rules: Rules, fights: range):
        self.rules = rules
        self.fights = fights
        self.fighters = roster(rules)
        numbers = [fighter.number for fighter in self.fighters]
        self.row_of = np.zeros(max(numbers) + 1, int)  # by a fighter's number
        self.row_of[numbers] = range(len(numbers))
        self.is_vital = np.isin(rules.stats, vital_stats(rules))

        lanes = len(fights)
        self.stats = np.zeros((len(numbers), len(rules.stats), lanes), np.int64)
        self.starting_stats = self.stats.copy()
        self.was_unhurt = np.zeros((len(numbers), lanes), bool)  # when it was last hit in this turn
        self.is_down = np.zeros((len(numbers), lanes), bool)
        self.counts = {name: np.zeros(lanes, int) for name in ("turns", "full_turns", "falls", "one_hit_falls")}
        self.is_quiet = np.zeros(lanes, bool)  # nothing has happened yet in this turn
        self.least_lead = np.zeros(lanes)  # side a's, as any round began
        self.most_lead = np.zeros(lanes)
        self.weapon = np.zeros(lanes, int)  # of the attack that is under way
        self.damage = np.zeros(lanes, int)
        self.attacks = [_Attacks._make(np.zeros(0, int) for _ in _Attacks._fields)]

    def watch(self, seed: int) -> Blows:
        for event in events_of(self.rules, self.fights, seed, WATCHED):
            self.see(event)
        return Blows(self.fights_table(ending=event), self.attacks_table())

    def fights_table(self, ending: Happening) -> pd.DataFrame:
        winner = np.array(OUTCOMES)[ending["outcome"]]
        a_came_back = (winner == "a") & (self.least_lead <= -BEHIND)
        b_came_back = (winner == "b") & (self.most_lead >= BEHIND)
        counts = dict(self.counts)
        counts["empty_turns"] = counts["turns"] - counts.pop("full_turns")
        return pd.DataFrame({"winner": winner, "comeback": a_came_back | b_came_back, **counts}, self.fights)

    def attacks_table(self) -> pd.DataFrame:
        attacks = _Attacks._make(map(np.concatenate, zip(*self.attacks, strict=True)))
        columns = {
            "fight": self.fights.start + attacks.lane,
            "fighter": np.array([fighter.kind for fighter in self.fighters])[attacks.fighter],
            "side": np.array([fighter.side for fighter in self.fighters])[attacks.fighter],
            "weapon": np.array(list(self.rules.weapons), str)[attacks.weapon],
            "hit": attacks.hit != 0,
            "damage": attacks.damage,
        }
        return pd.DataFrame(columns)

    def see(self, event: Happening) -> None:
        if event.kind in ("enter", "use", "effect", "damage", "relapse"):
            self.note_stats(event)
        match event.kind:
            case "round":
                self.begin_round(event.lanes)
            case "turn":
                self.begin_turn(event.lanes)
            case "attack":
                self.begin_attack(event)
            case "damage" if not event["is_hurt"]:
                self.damage[event.lanes] += event["wounds"]
            case "landed":
                self.end_attack(event)
            case "down":
                self.fall(event)
            case "rise":
                self.is_down[self.row_of[event["fighter"]], event.lanes] = False

    def begin_round(self, lanes: Any) -> None:
        self.is_quiet[lanes] = False
        self.was_unhurt[:, lanes] = False
        lead = (self.health("a") - self.health("b"))[lanes]
        self.least_lead[lanes] = np.minimum(self.least_lead[lanes], lead)
        self.most_lead[lanes] = np.maximum(self.most_lead[lanes], lead)

    def begin_turn(self, lanes: Any) -> None:
        self.is_quiet[lanes] = True
        self.was_unhurt[:, lanes] = False
        self.counts["turns"][lanes] += 1

    def begin_attack(self, event: Happening) -> None:
        lanes = event.lanes
        target = self.row_of[event["target"]]
        is_whole = self.stats[target, :, lanes] >= self.starting_stats[target, :, lanes]
        self.was_unhurt[target, lanes] = is_whole.all(axis=1)
        self.weapon[lanes] = list(self.rules.weapons).index(event["weapon"])
        self.damage[lanes] = 0

    def end_attack(self, event: Happening) -> None:
        lanes = event.lanes
        self.was_unhurt[self.row_of[event["target"]], lanes] &= event["hit"] != 0
        fighter = self.row_of[event["fighter"]]
        self.attacks.append(_Attacks(lanes, fighter, self.weapon[lanes], event["hit"], self.damage[lanes]))

    def fall(self, event: Happening) -> None:
        lanes = event.lanes
        fighter = self.row_of[event["fighter"]]
        self.is_down[fighter, lanes] = True
        self.counts["falls"][lanes] += 1
        self.counts["one_hit_falls"][lanes] += self.was_unhurt[fighter, lanes]

    def note_stats(self, event: Happening) -> None:
        """Keep up with the stats of those in an event, and count a turn as full once one of them changes."""
        for role in ("fighter", "target"):
            is_there = event[role] > 0
            who = self.row_of[event[role][is_there]]
            lanes = event.lanes[is_there]
            now = np.column_stack([event[f"{role}.{stat}"][is_there] for stat in self.rules.stats])
            has_changed = (now != self.stats[who, :, lanes]).any(axis=1)
            first_changes = lanes[has_changed & self.is_quiet[lanes]]
            self.counts["full_turns"][first_changes] += 1
            self.is_quiet[first_changes] = False
            self.stats[who, :, lanes] = now
            if event.kind == "enter":
                self.starting_stats[who, :, lanes] = now

    def health(self, side: str) -> Any:
        """The share of a side's vital stats that it still has."""
        own = [fighter.side == side for fighter in self.fighters]
        now = self.stats[own][:, self.is_vital].sum(axis=1) * ~self.is_down[own]
        start = self.starting_stats[own][:, self.is_vital].sum(axis=1)
        return now.sum(axis=0) / np.maximum(start.sum(axis=0), 1)
