"""How fights feel, from following a sample of them blow by blow."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from trepsim.compiler.roster import roster
from trepsim.engine.events import Moment, events_of
from trepsim.formulas.dependencies import mentions
from trepsim.kernel.rows import LANES
from trepsim.rules.rules import Rules
from trepsim.study.simulate import OUTCOMES

WATCHED = ("round", "turn", "attack", "damage", "effect", "down")
BEHIND = 0.25  # of a side's starting stats, for a win to count as a comeback


@dataclass(frozen=True)
class Blows:
    fights: pd.DataFrame  # winner, comeback, turns, empty_turns, falls, one_hit_falls
    attacks: pd.DataFrame  # fight, fighter, side, weapon, hit, damage


def vital_stats(rules: Rules) -> list[str]:
    """Those that can put a fighter out."""
    return [stat for stat in rules.stats if stat in mentions(rules.damage.down, rules.define)] or list(rules.stats)


def blow_by_blow(rules: Rules, fights: int, seed: int) -> Blows:
    parts = [_Watcher(rules, range(fights)[first : first + LANES]).watch(seed) for first in range(0, fights, LANES)]
    attacks = pd.concat([part.attacks for part in parts], ignore_index=True)
    return Blows(pd.concat([part.fights for part in parts]), attacks)


def _joined(records: list[Any], width: int) -> list[Any]:
    """Each column of some records that hold arrays."""
    return [np.concatenate(column) for column in zip(*records or [[np.zeros(0, int)] * width], strict=True)]


class _Watcher:
    """Arrays here have a lane for each fight; those about fighters have a row for each, too."""

    def __init__(self, rules: Rules, fights: range):
        self.rules, self.fights, self.fighters = rules, fights, roster(rules)
        numbers, lanes = [fighter.number for fighter in self.fighters], len(fights)
        self.index = np.zeros(max(numbers) + 1, int)
        self.index[numbers] = range(len(numbers))
        self.vital = np.isin(rules.stats, vital_stats(rules))
        self.stats = np.zeros((len(numbers), len(rules.stats), lanes), np.int64)
        self.start: Any = None
        self.counts = {name: np.zeros(lanes, int) for name in ("turns", "full_turns", "falls", "one_hit_falls")}
        self.is_quiet = np.zeros(lanes, bool)  # nothing has happened yet in this turn
        self.was_unhurt, self.fallen = np.zeros((2, len(numbers), lanes), bool)
        self.lowest, self.highest = np.zeros((2, lanes))  # side a's lead
        self.attacks: list[Any] = []
        self.damages: list[Any] = []
        self.latest, self.counted = np.full(lanes, -1), 0  # the attack whose damage comes next

    def watch(self, seed: int) -> Blows:
        for moment in events_of(self.rules, self.fights, seed, WATCHED):
            if moment.kind != "end":
                self.see(moment)
        winner, counts = np.array(OUTCOMES)[moment["outcome"]], self.counts
        comeback = np.where(winner == "a", self.lowest <= -BEHIND, (winner == "b") & (self.highest >= BEHIND))
        counts["empty_turns"] = counts["turns"] - counts.pop("full_turns")
        (lanes, fighters, weapons, hits), (which, wounds) = _joined(self.attacks, 4), _joined(self.damages, 2)
        attacks = {
            "fight": self.fights.start + lanes,
            "fighter": np.array([fighter.kind for fighter in self.fighters])[fighters],
            "side": np.array([fighter.side for fighter in self.fighters])[fighters],
            "weapon": np.array(list(self.rules.weapons), str)[weapons],
            "hit": hits != 0,
            "damage": np.bincount(which[which >= 0], wounds[which >= 0], len(lanes)).astype(int),
        }
        fights = pd.DataFrame({"winner": winner, "comeback": comeback, **counts}, self.fights)
        return Blows(fights, pd.DataFrame(attacks))

    def see(self, moment: Moment) -> None:
        lanes, kind, rows = moment.lanes, moment.kind, moment.event.rows
        places = [rows[f"{fighter.number}:{stat}"] for fighter in self.fighters for stat in self.rules.stats]
        stats = moment.rows[places].reshape(self.stats.shape)
        self.start = stats if self.start is None else self.start
        if kind in ("damage", "effect"):
            happened = lanes[(stats != self.stats).any((0, 1))[lanes] & self.is_quiet[lanes]]
            self.counts["full_turns"][happened] += 1
            self.is_quiet[happened] = False
        if kind == "damage":
            self.damages.append((self.latest[lanes], moment["wounds"]))
        else:
            self.latest[lanes] = -1
        self.stats[..., lanes] = stats[..., lanes]

        if kind in ("round", "turn"):
            self.is_quiet[lanes], self.was_unhurt[:, lanes] = kind == "turn", False
            self.counts["turns"][lanes] += kind == "turn"
        if kind == "round":
            lead = (self.health("a") - self.health("b"))[lanes]
            self.lowest[lanes] = np.minimum(self.lowest[lanes], lead)
            self.highest[lanes] = np.maximum(self.highest[lanes], lead)
        elif kind == "attack":
            target, weapon = self.index[moment["target"]], list(self.rules.weapons).index(moment["weapon"])
            self.was_unhurt[target, lanes] = (stats >= self.start).all(1)[target, lanes] & (moment["hit"] != 0)
            self.attacks.append((lanes, self.index[moment["fighter"]], np.full(len(lanes), weapon), moment["hit"]))
            self.latest[lanes] = self.counted + np.arange(len(lanes))
            self.counted += len(lanes)
        elif kind == "down":
            fighter = self.index[moment["fighter"]]
            self.fallen[fighter, lanes] = True
            self.counts["falls"][lanes] += 1
            self.counts["one_hit_falls"][lanes] += self.was_unhurt[fighter, lanes]

    def health(self, side: str) -> Any:
        """The share of a side's vital stats that it still has."""
        own = [fighter.side == side for fighter in self.fighters]
        now, start = (stats[own][:, self.vital].sum(1) for stats in (self.stats, self.start))
        return (now * ~self.fallen[own]).sum(0) / np.maximum(start.sum(0), 1)
