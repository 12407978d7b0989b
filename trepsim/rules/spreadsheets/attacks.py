"""A table with a row for each of a fighter's attacks. A fighter's rows become one routine."""

import re
from collections import defaultdict
from dataclasses import replace

from trepsim import limits
from trepsim.errors import unknown
from trepsim.rules.checks.misspellings import slip_finder
from trepsim.rules.document import find, table_at
from trepsim.rules.keys import Key
from trepsim.rules.spreadsheets.columns import names_of
from trepsim.rules.spreadsheets.entries import Entry
from trepsim.rules.spreadsheets.rows import Row, refusal
from trepsim.rules.spreadsheets.sheet import Sheet
from trepsim.rules.spreadsheets.spelling import Spellings, plain

ATTACK_COLUMNS = ("fighter", "times")  # beside those of a weapon
ROUTINE = "routine"  # as in "Ogre's routine"


def add_attacks(sheet: Sheet, rows: list[Row], is_foreign: bool) -> None:
    for fighter, own_rows in _by_fighter(sheet, rows, is_foreign).items():
        if not sheet.is_namesake(own_rows[0], "fighters", fighter):
            _arm(sheet, fighter, own_rows)


def _by_fighter(sheet: Sheet, rows: list[Row], is_foreign: bool) -> dict[str, list[Row]]:
    """A row that may be meant for a fighter goes to it with a fault, so that none fights with an attack missing."""
    fighters = table_at(sheet.rules, "fighters")
    open_to_rows = [name for name in fighters if name not in sheet.untouched["fighters"]]
    spellings = Spellings(open_to_rows)
    meant_by = slip_finder(open_to_rows)
    found: dict[str, list[Row]] = defaultdict(list)
    strays = []
    above = None
    for row in rows:
        fighter = spellings.of(row["fighter"])
        owner: str | None = fighter
        if not fighter:
            row.note("fighter", "this row has no fighter. Write its name in each of its rows")
            owner = above
            strays.append(row)
        elif fighter not in fighters:
            owner = meant_by(fighter)
            if owner or not is_foreign:
                row.note("fighter", unknown("fighter", fighter, [owner] if owner else fighters))
            strays.append(row)
        if owner:
            found[owner].append(row)
        above = owner
    if strays and not is_foreign:  # somebody else's list may well have monsters that we haven't
        raise refusal(strays[0].file, [fault for row in strays for fault in row.faults])
    return found


def _arm(sheet: Sheet, fighter: str, rows: list[Row]) -> None:
    """Add a fighter's attacks, and put them last among its weapons."""
    carried = names_of(find(sheet.rules, ["fighters", fighter, "weapon"]))
    routine: list[str] = []
    first_rows: dict[str, int] = {}
    for row in rows:
        weapon = f"{fighter}'s {row['name']}"
        first = first_rows.setdefault(plain(row["name"]), row.number)
        if row["name"] and first != row.number:
            row.note("name", f"{fighter} has '{row['name']}' twice, here and in row {first}. Write 2 under times")
        if row["name"] == ROUTINE:
            row.note("name", f"'{weapon}' is what all its attacks are called together. Give this another name")
        times = _times(row)
        if any(column.startswith("cost.") for column in row.cells) and times:
            carried.append(weapon)
        else:
            routine += [weapon] * times
        sheet.add_weapon(row, weapon)
    if len(routine) > 1:
        name = f"{fighter}'s {ROUTINE}"
        weapon_key = Key.of("weapons", name)
        parts = {Key.of(*weapon_key, "routine"): routine}
        sheet.add(Entry(replace(rows[0], faults=[]), "weapons", name, (weapon_key,), parts))
        routine = [name]
    sheet.put(Key.of("fighters", fighter, "weapon"), list(dict.fromkeys([*carried, *routine])))


def _times(row: Row) -> int:
    """How often the attack is made. A faulty row counts once, so that it is used and its fault is told."""
    found = re.fullmatch(r"[x×]? ?(\d{1,9}) ?[x×]?", row["times"] or "1", re.IGNORECASE)
    if not found or int(found[1]) > limits.ACTIONS:
        row.note("times", f"expected a whole number from 0 to {limits.ACTIONS}, not '{row['times']:.60}'")
        return 1
    times = int(found[1])
    if times > 1 and any(column.startswith("cost.") for column in row.cells):
        row.note("times", "an attack with a cost is an action of its own, so it is made once")
    return 1 if row.faults else times
