"""How fights feel, from watching a sample of them blow by blow."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from trepsim import limits
from trepsim.arguments.options import SEED, valid_seed
from trepsim.arguments.values import whole
from trepsim.compiler.roster import roster
from trepsim.engine.events import AT_ONCE, Happening, events_of
from trepsim.engine.totals import OUTCOMES
from trepsim.formulas.dependencies import mentions
from trepsim.rules.rules import Rules, Source, load

WATCHED = ("enter", "round", "turn", "use", "attack", "damage", "landed", "effect", "relapse", "down", "rise")
BEHIND = 0.25  # of a side's starting stats, for a win to count as a comeback


@dataclass(frozen=True)
class Blows:
    fights: pd.DataFrame  # winner, comeback, turns, empty_turns, falls, one_hit_falls
    attacks: pd.DataFrame  # fight, fighter, side, weapon, hit, damage


def vital_stats(rules: Rules) -> list[str]:
    """Those that can put a fighter out."""
    return [stat for stat in rules.stats if stat in mentions(rules.damage.down, rules.define)] or list(rules.stats)


def lineup(rules: Source) -> pd.DataFrame:
    """Each fighter in the matchup, by its name in a `fight_table`: its `kind`, `side` and `encounter`."""
    rows = {f.name: {"kind": f.kind, "side": f.side, "encounter": f.encounter} for f in roster(load(rules))}
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("fighter")


def blow_by_blow(rules: Source, fights: float = 2_048, *, seed: int = SEED) -> Blows:
    """Watch the first so many of the fights that `simulate` counts: a row for each, and one for each attack."""
    rules, numbers, seed = load(rules), range(whole("fights", fights, 1, limits.WATCHED)), valid_seed(seed)
    parts = [_Watcher(rules, numbers[first : first + AT_ONCE]).watch(seed) for first in numbers[::AT_ONCE]]
    attacks = pd.concat([part.attacks for part in parts], ignore_index=True)
    return Blows(pd.concat([part.fights for part in parts]), attacks)


class _Watcher:
    """Arrays here have a lane for each fight; those about fighters have a row for each, too."""

    def __init__(self, rules: Rules, fights: range):
        self.rules, self.fights, self.fighters = rules, fights, roster(rules)
        numbers, lanes = [fighter.number for fighter in self.fighters], len(fights)
        self.index = np.zeros(max(numbers) + 1, int)
        self.index[numbers] = range(len(numbers))
        self.vital = np.isin(rules.stats, vital_stats(rules))
        self.stats, self.start = np.zeros((2, len(numbers), len(rules.stats), lanes), np.int64)
        self.counts = {name: np.zeros(lanes, int) for name in ("turns", "full_turns", "falls", "one_hit_falls")}
        self.is_quiet = np.zeros(lanes, bool)  # nothing has happened yet in this turn
        self.was_unhurt, self.is_down = np.zeros((2, len(numbers), lanes), bool)
        self.lowest, self.highest = np.zeros((2, lanes))  # side a's lead
        self.weapon, self.damage = np.zeros((2, lanes), int)  # of the attack that is under way
        self.attacks: list[Any] = [[np.zeros(0, int)] * 5]

    def watch(self, seed: int) -> Blows:
        for event in events_of(self.rules, self.fights, seed, WATCHED):
            self.see(event)
        winner, counts = np.array(OUTCOMES)[event["outcome"]], self.counts
        comeback = np.where(winner == "a", self.lowest <= -BEHIND, (winner == "b") & (self.highest >= BEHIND))
        counts["empty_turns"] = counts["turns"] - counts.pop("full_turns")
        lanes, fighters, weapons, hits, damage = map(np.concatenate, zip(*self.attacks, strict=True))
        attacks = {
            "fight": self.fights.start + lanes,
            "fighter": np.array([fighter.kind for fighter in self.fighters])[fighters],
            "side": np.array([fighter.side for fighter in self.fighters])[fighters],
            "weapon": np.array(list(self.rules.weapons), str)[weapons],
            "hit": hits != 0,
            "damage": damage,
        }
        fights = pd.DataFrame({"winner": winner, "comeback": comeback, **counts}, self.fights)
        return Blows(fights, pd.DataFrame(attacks))

    def see(self, event: Happening) -> None:
        lanes, kind = event.lanes, event.kind
        if kind in ("enter", "use", "effect", "damage", "relapse"):
            self.note_stats(event)
        if kind in ("round", "turn"):
            self.is_quiet[lanes], self.was_unhurt[:, lanes] = kind == "turn", False
            self.counts["turns"][lanes] += kind == "turn"
        if kind == "round":
            lead = (self.health("a") - self.health("b"))[lanes]
            self.lowest[lanes] = np.minimum(self.lowest[lanes], lead)
            self.highest[lanes] = np.maximum(self.highest[lanes], lead)
        elif kind == "attack":
            target = self.index[event["target"]]
            is_unhurt = (self.stats[target, :, lanes] >= self.start[target, :, lanes]).all(1)
            self.was_unhurt[target, lanes] = is_unhurt
            self.weapon[lanes], self.damage[lanes] = list(self.rules.weapons).index(event["weapon"]), 0
        elif kind == "damage" and not event["is_hurt"]:
            self.damage[lanes] += event["wounds"]
        elif kind == "landed":
            self.was_unhurt[self.index[event["target"]], lanes] &= event["hit"] != 0
            fighter = self.index[event["fighter"]]
            self.attacks.append((lanes, fighter, self.weapon[lanes], event["hit"], self.damage[lanes]))
        elif kind in ("down", "rise"):
            fighter = self.index[event["fighter"]]
            self.is_down[fighter, lanes] = kind == "down"
            self.counts["falls"][lanes] += kind == "down"
            self.counts["one_hit_falls"][lanes] += self.was_unhurt[fighter, lanes] & (kind == "down")

    def note_stats(self, event: Happening) -> None:
        for role in ("fighter", "target"):
            is_there = event[role] > 0
            who, lanes = self.index[event[role][is_there]], event.lanes[is_there]
            now = np.column_stack([event[f"{role}.{stat}"][is_there] for stat in self.rules.stats])
            happened = lanes[(now != self.stats[who, :, lanes]).any(1) & self.is_quiet[lanes]]
            self.counts["full_turns"][happened] += 1
            self.is_quiet[happened], self.stats[who, :, lanes] = False, now
            if event.kind == "enter":
                self.start[who, :, lanes] = now

    def health(self, side: str) -> Any:
        """The share of a side's vital stats that it still has."""
        own = [fighter.side == side for fighter in self.fighters]
        now, start = (stats[own][:, self.vital].sum(1) for stats in (self.stats, self.start))
        return (now * ~self.is_down[own]).sum(0) / np.maximum(start.sum(0), 1)
