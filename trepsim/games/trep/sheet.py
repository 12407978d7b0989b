"""One character, to read or to fight with."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from trepsim.arguments.options import SEED
from trepsim.games.trep.characters import make_characters
from trepsim.games.trep.gear import STYLES
from trepsim.games.trep.traits import FIELDS, STATS
from trepsim.rules.rules import Rules, Source, load
from trepsim.words.answer import Answer


@dataclass(frozen=True, repr=False)
class Character(Answer):
    """One row of `make_characters`."""

    sheet: Mapping[Any, Any]

    def to_dict(self) -> dict[str, Any]:
        return dict(self.sheet)

    def lines(self) -> list[str]:
        sheet = self.sheet
        stats = ", ".join(f"{stat} {sheet[stat]}" for stat in STATS)
        lines = [f"{sheet['race'] or 'A character'}: {stats}"]
        for name in ("packages", "education", "race_traits", "training_traits", "culture_traits"):
            if sheet[name]:
                lines.append(f"{name.replace('_', ' ').capitalize()}: {', '.join(sheet[name])}")
        edges = [f"{field} {sheet[field]:+}" for field in FIELDS if sheet[field]]
        if edges:
            lines.append(f"In a fight: {', '.join(edges)}")
        lines.append(f"Trait points: {sheet['stat_points']:+} from stats, {sheet['trait_points']:+} after traits")
        lines.append(f"Ageing starts at {sheet['ageing']}")
        return lines

    def against(self, *foes: str, rules: Source = "trep") -> Rules:
        """Rules in which this character, with the weapon that suits it, is side a."""
        rules = load(rules)
        better = "STR" if self.sheet["STR"] >= self.sheet["DEX"] else "DEX"
        stock = rules.written(f"fighters.{STYLES[better]}")
        fighter = stock | {name: int(self.sheet[name]) for name in (*rules.stats, *FIELDS)}
        matchup = {"a": ["character"], "b": foes or rules.matchup.b}
        return rules.tweak({"fighters.character": fighter, "matchup": matchup})


def make_character(seed: int = SEED, **options: Any) -> Character:
    """One character. It takes the keywords of `make_characters`."""
    return Character(make_characters(1, seed=seed, **options).to_dict("records")[0])
