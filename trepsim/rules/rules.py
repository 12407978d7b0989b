"""Validated, immutable rules, and how they are loaded and tweaked."""

from __future__ import annotations

import tomllib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from typing import Any, get_args

from pydantic import PrivateAttr, ValidationError

from trepsim import limits
from trepsim.errors import RuleError, nearest, unknown
from trepsim.rules.check import check
from trepsim.rules.document import Document, find, flatten, merge, nested, revise, split, tidy
from trepsim.rules.names import mentions
from trepsim.rules.schema import About, Game, Section, formulas
from trepsim.shipped import DATA

Layer = tuple[str, Document]  # where some keys came from, and those keys
TWEAK = "tweak"
FORMAT = 1
NOT_RULES = ("format", "name", "description", "grid", "about", "published", "promises")


class Rules(Game):
    """One rule set. `trepsim.load` makes it, and `tweak` makes a changed copy."""

    _document: Document = PrivateAttr()
    _layers: tuple[Layer, ...] = PrivateAttr()
    _digest: str = PrivateAttr()

    def tweak(self, changes: Mapping[str, Any] | None = None, /, **params: Any) -> Rules:
        """A copy with params or dotted keys changed: `tweak({"exhaustion.pause": "1d6"}, str_bonus=2)`."""
        layer: Document = {}
        paths = {tuple(self.path(key)): value for key, value in {**(changes or {}), **params}.items()}
        for path, value in paths.items():
            layer = _graft(layer, tidy(nested(path, value)))
        tweaked = _build([*self._layers, (TWEAK, layer)], self._document) if layer else self
        for path in paths:
            self._refuse_misspelling(path, tweaked)
        return tweaked

    def path(self, key: str) -> list[str]:
        """Where in the file a param or a dotted key points."""
        if key in self.params:
            return ["params", key]
        path = split(key)
        if len(path) == 1 and key not in Game.model_fields:
            tables = [table for table in ("fields", "define", "rolls") if key in getattr(self, table)]
            problem = f"'{key}' is not a param. Did you mean '{tables[0]}.{key}'?" if tables else ""
            raise RuleError(problem or unknown("param", key, self.params), file=self.source)
        return path

    def _refuse_misspelling(self, path: Sequence[str], tweaked: Rules) -> None:
        """A tweak may add a name. One that nothing uses and that looks like an old one is a slip."""
        for depth, name in enumerate(path[1:], 1):
            siblings = find(self._document, path[:depth])
            is_new = isinstance(siblings, dict) and name not in siblings
            declares = path[depth - 1] in ("params", "fields", "define", "rolls", "weapons")
            if is_new and declares and nearest(name, siblings, likeness=0.75):
                used = {n for _, formula in formulas(tweaked) for n in mentions(formula, {})}
                if name not in used.union(*(fighter.weapon for fighter in tweaked.fighters.values())):
                    raise RuleError(unknown("name", name, siblings), ".".join(path), file=self.source)

    def written(self, key: str) -> Any:
        """The value of a param or a dotted key as the file has it, or None where the file is silent."""
        return tidy(find(self._document, self.path(key)))

    def describe(self, key: str) -> About:
        """What the file says about a key, with the key itself for any label that it leaves out."""
        about = self.about.get(key, About())
        return about.model_copy(update={"label": about.label or key, "short": about.short or key})

    def differences(self, other: Rules) -> dict[str, tuple[Any, Any]]:
        """Each rule that differs, by param or dotted key: this value and the other's, or None if it has none."""
        ours, theirs = (
            flatten({key: value for key, value in rules._document.items() if key not in NOT_RULES})
            for rules in (self, other)
        )
        changed = [key for key in ours | theirs if ours.get(key) != theirs.get(key)]
        return {key.removeprefix("params."): (ours.get(key), theirs.get(key)) for key in changed}

    def side_name(self, side: str) -> str:
        """A short name for side "a" or "b": its fighters, if they are few and tell it from the other."""
        matchup = self.matchup
        kinds = Counter(matchup.a if side == "a" else matchup.b)
        labels = {kind: self.about.get(f"fighters.{kind}", About()).label or kind for kind in kinds}
        name = ", ".join(f"{n} × {labels[kind]}" if n > 1 else labels[kind] for kind, n in kinds.items())
        is_clear = len(name) <= 24 and matchup.a != matchup.b and not (side == "b" and matchup.then)
        return name if is_clear else f"side {side}"

    @property
    def source(self) -> str:
        """The built-in's name or the file that these rules were loaded from."""
        return next(source for source, _ in reversed(self._layers) if source != TWEAK)

    @property
    def fingerprint(self) -> str:
        """Eight characters that change whenever any key does."""
        return self._digest[:8]

    def to_toml(self) -> str:
        """These rules as one rule file that extends nothing."""
        import tomli_w

        return tomli_w.dumps(self._document)

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Name the file that a faulty key came from, for faults found after loading."""
        with _blame(self._layers):
            yield

    def __repr__(self) -> str:
        return f"<Rules {self.name!r} {self.fingerprint}>"

    __str__ = __repr__

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Rules) and self._digest == other._digest

    def __hash__(self) -> int:
        return hash(self._digest)

    def __reduce__(self) -> tuple[Any, ...]:
        return _build, (self._layers,)


Source = Rules | str | Path


def load(source: Source) -> Rules:
    """Read a built-in game by its name, such as "trep", or a rule file by its path."""
    return source if isinstance(source, Rules) else _build(_read(str(source), Path(), {}))


def loads(text: str) -> Rules:
    """Read rules from the text of a rule file."""
    return _build(_parse(text, "<text>", Path(), {}))


def built_ins() -> dict[str, Path]:
    return {path.relative_to(DATA).with_suffix("").as_posix(): path for path in sorted(DATA.rglob("*.toml"))}


def _read(name: str, folder: Path, chain: dict[Path, str]) -> list[Layer]:
    """The layers of a file, from its furthest base to itself. `chain` is the files that led here."""
    known = built_ins()
    path = known.get(name, folder / name)
    label = name if name in known else str(path)
    asker = {"key": "extends", "file": [*chain.values()][-1]} if chain else {}
    try:
        with path.open("rb") as file:
            content = file.read(limits.FILE_BYTES + 1)
    except FileNotFoundError:
        nearby = [str(Path(name).with_name(other.name)) for other in path.parent.glob("*.toml")]
        raise RuleError(unknown("rule file or built-in", name, [*known, *nearby]), **asker) from None  # type: ignore[arg-type]
    except (OSError, ValueError) as error:
        raise RuleError(f"can't be read: {getattr(error, 'strerror', error)}", file=label) from None
    if path.resolve() in chain:
        loop = " → ".join([*chain.values(), label])
        raise RuleError(f"these files extend each other: {loop}", **asker)  # type: ignore[arg-type]
    if len(content) > limits.FILE_BYTES:
        raise RuleError(f"a rule file may be at most {limits.FILE_BYTES:,} bytes", file=label)
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise RuleError("this is not UTF-8 text. Save it again as UTF-8", file=label) from None
    return _parse(text, label, path.parent, chain | {path.resolve(): label})


def _parse(text: str, label: str, folder: Path, chain: dict[Path, str]) -> list[Layer]:
    try:
        with _blame([(label, {})]):
            document = tidy(tomllib.loads(text))
    except RuleError:
        raise
    except (ValueError, RecursionError) as error:
        raise RuleError(f"this is not valid TOML: {error}", file=label) from None
    version = document.get("format", FORMAT)
    if isinstance(version, int) and version > FORMAT:
        raise RuleError(f"this file is in format {version}. Upgrade trepsim to read it", "format", file=label)
    base = document.pop("extends", None)
    if base is None:
        return [(label, document)]
    if not isinstance(base, str):
        raise RuleError("expected a built-in's name or a path, in quotes", "extends", file=label)
    return [*_read(base, folder, chain), (label, document)]


def _graft(layer: Document, more: Document) -> Document:
    """Join two tweaks, keeping each `false` for the rules that they will be laid over."""
    both = {k for k in more if isinstance(more[k], dict) and isinstance(layer.get(k), dict)}
    return layer | {key: _graft(layer[key], value) if key in both else value for key, value in more.items()}


def _build(layers: Sequence[Layer], all_but_last: Document | None = None) -> Rules:
    with _blame(layers):
        document = all_but_last or merge({}, layers[0][1])
        for _, layer in layers[-1:] if all_but_last else layers[1:]:
            document = revise(document, layer)
        try:
            rules = Rules.model_validate(document)
        except ValidationError as error:
            raise _explain(error) from None
        rules._document, rules._layers = document, tuple(layers)
        rules._digest = sha256(repr(document).encode(errors="replace")).hexdigest()
        check(rules)
        for key in rules.about:
            if rules.written(key) is None:
                raise RuleError("this describes a key that the file doesn't have", f"about.{key}")
        return rules


@contextmanager
def _blame(layers: Sequence[Layer]) -> Iterator[None]:
    try:
        yield
    except RuleError as error:
        path = error.key.split(".")
        writers = [
            source
            for depth in range(1, len(path) + 1)
            for source, layer in layers
            if find(layer, path[:depth]) is not None
        ]
        error.file = error.file or (writers or [layers[-1][0]])[-1]
        raise


def _explain(invalid: ValidationError) -> RuleError:
    """Pydantic's first complaint in our words. A misspelt key comes before the gap that it leaves."""
    fault = min(invalid.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
    path = [part for part in fault["loc"] if isinstance(part, str)]
    error = fault.get("ctx", {}).get("error")
    if not isinstance(error, RuleError):
        wording = {
            "missing": "this key is required",
            "tuple_type": "expected a list in square brackets",
            "int_type": f"expected a whole number, not {fault['input']!r:.60}",
            **dict.fromkeys(["dict_type", "model_type"], "expected a table"),
        }
        error = RuleError(wording.get(fault["type"], fault["msg"].replace("Tuple", "The list")))
        if fault["type"] == "extra_forbidden":
            error.problem = unknown("key", path[-1], _keys_at(path[:-1]))
    error.key = ".".join(path)
    return error


def _keys_at(path: Sequence[str]) -> list[str]:
    shape: Any = Game
    for part in path:
        is_section = isinstance(shape, type) and issubclass(shape, Section)
        shape = shape.model_fields[part].annotation if is_section else get_args(shape)[1]
    return [*shape.model_fields, *["extends"] * (not path)]
