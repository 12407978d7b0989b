"""One question, answered at each setting of some axes."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from trepsim.words.answer import Tabular
from trepsim.words.keys import settings
from trepsim.words.sentences import listing
from trepsim.words.tables import Row, after_settings

One = TypeVar("One", bound=Tabular)


@dataclass(frozen=True, repr=False)
class Series(Tabular, Generic[One]):
    settings: Sequence[Mapping[str, Any]]
    each: Sequence[One]

    def by_setting(self) -> Iterator[tuple[Mapping[str, Any], One]]:
        return zip(self.settings, self.each, strict=True)

    def rows(self) -> Iterable[Row]:
        """The rows of each answer in turn."""
        return (after_settings(at, row) for at, one in self.by_setting() for row in one.rows())

    def to_dict(self) -> dict[str, Any]:
        return {"each": [{"settings": at, **one.to_dict()} for at, one in self.by_setting()]}

    def gathered(self, say: Callable[[One], Iterable[str]]) -> list[str]:
        """Each sentence on any of the answers once, with the settings that it is for unless that is all of them."""
        where: dict[str, list[str]] = {}
        for at, one in self.by_setting():
            for line in say(one):
                where.setdefault(line, []).append(settings(at))
        return [line if len(some) == len(self.each) else f"At {listing(some)}: {line}" for line, some in where.items()]
