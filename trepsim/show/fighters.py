"""Who did what in one rule set's fights: tables from a `fight_table` and a `blow_by_blow`, in a reader's words."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import pandas as pd

from trepsim.questions.blows import Blows, lineup
from trepsim.rules.names import vital_stats
from trepsim.rules.rules import Rules
from trepsim.show.tallies import outcomes, ratio
from trepsim.words.keys import label
from trepsim.words.numbers import counted
from trepsim.words.sentences import listing, sentence
from trepsim.words.sides import side_name

FIFTHS = ["weakest", "weak", "middle", "strong", "strongest"]
ENOUGH_FIGHTS = 100  # to sort into fifths


class _Group(NamedTuple):
    """The fighters of one kind on one side."""

    side: str
    kind: str
    names: list[str]  # as a fight table has them


def _groups(rules: Rules) -> Iterator[_Group]:
    for (side, kind), own in lineup(rules).groupby(["side", "kind"], sort=False):
        yield _Group(str(side), str(kind), list(own.index))


def _on_side(rules: Rules, side: str) -> list[str]:
    cast = lineup(rules)
    return list(cast.index[cast.side == side])


def _total(fights: pd.DataFrame, fighters: Iterable[str], *columns: str) -> pd.Series:
    """Some columns of a fight table, added up over some fighters, for each fight."""
    return fights.filter([f"{fighter}.{column}" for fighter in fighters for column in columns]).sum(axis=1)


def weapon_table(rules: Rules, fights: pd.DataFrame, blows: Blows) -> pd.DataFrame:
    """How often each kind of fighter uses each weapon, how often it hits, and how hard."""
    rows = []
    for group in _groups(rules):
        attacks = blows.attacks[(blows.attacks.side == group.side) & (blows.attacks.fighter == group.kind)]
        for weapon, own in attacks.assign(attack=1).groupby("weapon"):
            each = own.groupby("fight")[["attack", "hit", "damage"]].sum().reindex(blows.fights.index, fill_value=0)
            rows.append(
                {
                    "Side": side_name(rules, group.side),
                    "Fighter": rules.label("fighters", group.kind),
                    "Weapon": rules.label("weapons", str(weapon)),
                    "Uses a fight, each": ratio(_total(fights, group.names, f"total.uses.{weapon}"), len(group.names)),
                    "Attacks that hit": ratio(each.hit, each.attack, 100, "%"),
                    "Damage a hit": ratio(each.damage, each.hit) if rules.weapons[str(weapon)].damage else "",
                }
            )
    table = pd.DataFrame(rows)
    return table if len(lineup(rules)) > 2 else table.drop(columns="Side", errors="ignore")


def fighter_table(rules: Rules, fights: pd.DataFrame) -> pd.DataFrame:
    """Each kind of fighter's chance to fall and the wounds that it deals: as text, and as `falls` and `wounds`."""
    groups = list(_groups(rules))
    rows = []
    for group in groups:
        side = side_name(rules, group.side)
        allies = _on_side(rules, group.side)
        name = rules.head_count([group.kind] * len(group.names))[0]
        is_on_both_sides = sum(other.kind == group.kind for other in groups) > 1
        fallen = (fights[[f"{fighter}.total.falls" for fighter in group.names]] > 0).sum(axis=1)
        wounds = _total(fights, group.names, "total.wounds")
        share = ratio(wounds, _total(fights, allies, "total.wounds"), 100, "%")
        rows.append(
            {
                "Side": side,
                "Fighter": f"{name} ({side})" if is_on_both_sides else name,
                "Chance to fall, each": ratio(fallen, len(group.names), 100, "%"),
                "Wounds dealt a fight": ratio(wounds),
                "Share of its side's wounds": share if len(group.names) < len(allies) else "all",
                "falls": 100 * fallen.mean() / len(group.names),
                "wounds": wounds.mean(),
            }
        )
    return pd.DataFrame(rows)


def describe_fighters(table: pd.DataFrame) -> list[str]:
    """Who falls most and who deals most, on the first side that has several kinds of fighter."""
    mixed = table[table.duplicated("Side", keep=False)]
    where = f"In {mixed.Side.iloc[0]}" if len(mixed) else "Here"
    own = mixed[mixed.Side == mixed.Side.iloc[0]] if len(mixed) else table
    frail = own.sort_values("falls").iloc[-1]
    deadly = own.sort_values("wounds").iloc[-1]
    falls = f"{frail.Fighter} falls most often, in {frail.falls:.1f}% of fights" if frail.falls else "nobody ever falls"
    deals = f"{deadly.Fighter} deals the most wounds" if deadly.wounds else "nobody deals a wound"
    return [f"{where}, {falls}.", f"{where}, {deals}."]


def spending_table(rules: Rules, fights: pd.DataFrame) -> pd.DataFrame:
    """Whatever a fighter ends with less of, apart from the stats that keep it standing."""
    spendable = [name for name in [*rules.stats, *rules.fields] if name not in vital_stats(rules)]
    rows = []
    for group in _groups(rules):
        count = len(group.names)
        for name in spendable:
            had = _total(fights, group.names, f"start.{name}")
            left = _total(fights, group.names, name)
            if had.mean() <= max(0, left.mean()):
                continue
            emptied = (fights[[f"{fighter}.{name}" for fighter in group.names]] <= 0).sum(axis=1)
            rows.append(
                {
                    "Fighter": rules.label("fighters", group.kind),
                    "Number": label(rules, name),
                    "Starts with": f"{had.mean() / count:.3g}",
                    "Spends or loses": ratio((had - left).clip(lower=0), count),
                    "Ends with none": ratio(emptied, count, 100, "%"),
                }
            )
    return pd.DataFrame(rows)


def feel_table(rules: Rules, fights: pd.DataFrame, blows: Blows) -> pd.DataFrame:
    """Comebacks, empty turns, one-hit kills, and how hurt the winner is."""
    vital = vital_stats(rules)
    stats = listing(vital)
    seen = blows.fights

    def of_winners(*columns: str) -> pd.Series:
        of_a, of_b = (_total(fights, _on_side(rules, side), *columns) * (fights.winner == side) for side in "ab")
        return of_a + of_b

    had = of_winners(*(f"start.{stat}" for stat in vital))
    lost = (had - of_winners(*vital)).clip(lower=0)
    counts = [
        (
            "Comebacks",
            ratio(seen.comeback, seen.winner.isin(["a", "b"]), 100, "%"),
            f"Wins by a side that was once well behind: by a quarter of its {stats}, or more",
        ),
        ("Empty turns", ratio(seen.empty_turns, seen.turns, 100, "%"), "Turns in which no stat changes"),
        ("One-hit kills", ratio(seen.one_hit_falls, seen.falls, 100, "%"), "Falls of an unhurt fighter to one attack"),
        ("The winner's wounds", ratio(lost, had, 100, "%"), f"How much of its {stats} the winner lost"),
    ]
    return pd.DataFrame(counts, columns=["What", "Found", "What it counts"])


def describe_blows(rules: Rules, blows: Blows) -> list[str]:
    """How often each side hits and how hard, which is most of why it wins or loses."""
    harmful = [name for name in blows.attacks.weapon.unique() if rules.weapons[name].damage]
    told = []
    for side, own in blows.attacks[blows.attacks.weapon.isin(harmful)].groupby("side"):
        damage = f", for {own.damage[own.hit].mean():.1f} damage on average" if own.hit.any() else ""
        attacks = f"about {counted(max(1, round(len(own) / len(blows.fights))), 'attack')} a fight"
        told.append(f"{side_name(rules, str(side))} makes {attacks}, and hits with {own.hit.mean():.0%}{damage}.")
    return list(map(sentence, told)) or ["No attack ever does damage."]


def strength_table(rules: Rules, fights: pd.DataFrame, tolerance: float) -> pd.DataFrame:
    """The outcomes of each fifth of the fights, by everyone's starting `strength`. Empty unless both sides roll it."""
    at_start = [f"start.{stat}" for stat in vital_stats(rules)]
    of_a, of_b = (_total(fights, _on_side(rules, side), *at_start) for side in "ab")
    strength = of_a + of_b
    is_rolled = of_a.nunique() > 1 and of_b.nunique() > 1 and strength.nunique() >= len(FIFTHS)
    if not is_rolled or len(fights) < ENOUGH_FIGHTS:
        return pd.DataFrame()
    fifths = pd.qcut(strength.rank(method="first"), len(FIFTHS), FIFTHS)
    return outcomes(fights, fifths, tolerance).assign(strength=FIFTHS)
