"""Trep's variant files, laid over a designer's own changes to Trep."""

from pathlib import PurePosixPath

from trepsim.errors import TrepsimError, unknown
from trepsim.rules.rules import Rules, Source, load
from trepsim.shipped import built_ins

FOLDERS = ("choices", "poison", "readings", "variants")


def variants(folder: str, rules: Source = "trep") -> dict[str, Rules]:
    """Each file in one of Trep's folders, by its name, with whatever else `rules` changes in Trep."""
    if folder not in FOLDERS:
        raise TrepsimError(unknown("folder", folder, FOLDERS))
    plain = load("trep")
    rules = load(rules)
    if rules.stats != plain.stats:
        raise TrepsimError(f"Trep's {folder} need rules with Trep's stats, which “{rules.name}” lacks")
    changes = {key: value for key, (_, value) in plain.differences(rules).items() if value is not None}
    found = {}
    for name in built_ins():
        if name.startswith(f"trep/{folder}/"):
            variant = load(name)
            own = plain.differences(variant)
            kept = {str(rules.path(key)): value for key, value in changes.items() if key not in own}
            found[PurePosixPath(name).name] = variant.tweak(kept)
    return found
