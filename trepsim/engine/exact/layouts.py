"""Which of a program's rows make up a fight's state, and which rounds its rules can tell apart."""

from collections.abc import Callable, Collection

from trepsim.compiler.program import Listing, Op, Program
from trepsim.formulas.tree import Call, Name, Number, walk
from trepsim.rules.schema import Game

Layout = dict[int, list[int]]  # the rows that make up a state, by the line that the kernel stops at; 0 is the end
Reads = Callable[[Listing, int, set[int]], Collection[int]]  # what a line needs, given the rows needed after it
OUTCOME = ("is.admitted", "is.going", "stands.a", "stands.b")


def layouts(program: Program) -> tuple[list[int], Layout, Layout]:
    """The state between rounds, and the layouts of the setup and the round. At their ends, that state comes first."""
    changing = {row for part in (program.setup, program.round) for line in part.lines for row in line.outputs}
    carried, setup, round = _live_rows(program, _all_reads)
    between = sorted(carried & changing)

    def layout(listing: Listing, live: list[set[int]]) -> Layout:
        ending = [*between, *sorted((live[-1] & changing) - carried)]
        return {0: ending} | {line + 1: sorted(live[line] & changing) for line in listing.events}

    return between, layout(program.setup, setup), layout(program.round, round)


def deciding_rows(program: Program) -> tuple[Layout, Layout, bool]:
    """The layouts with only the rows that can change how a fight goes, and whether the round's number can.

    That leaves out whatever is kept only for a measure. Line 0 has the rows between rounds.
    """
    carried, setup, round = _live_rows(program, _deciding_reads)

    def layout(listing: Listing, live: list[set[int]]) -> Layout:
        return {0: sorted(carried)} | {line + 1: sorted(live[line]) for line in listing.events}

    clocks = {number: line for number, line in enumerate(program.round.lines) if line.op is Op.ROUND}
    reads_round = any(round[number + 1].intersection(line.outputs) for number, line in clocks.items())
    return layout(program.setup, setup), layout(program.round, round), reads_round


def distinct_rounds(game: Game) -> int:
    """The round that all later ones look like. With `round > 3` it is 4; with `round // 2` it is the last."""
    last = 1
    for _, formula in game.every_formula:
        nodes = list(walk(formula.tree))
        clocks = [node for node in nodes if isinstance(node, Name) and node.name == "round"]
        for node in nodes if clocks else ():
            match node:
                case Call("compare", (clock, Number(mark)) | (Number(mark), clock)) if clock in clocks:
                    clocks.remove(clock)
                    last = max(last, mark + 1)
        if clocks:
            return game.turn.last_round
    return min(last, game.turn.last_round)


def _all_reads(listing: Listing, line: int, later: set[int]) -> Collection[int]:
    event = listing.events.get(line)
    if event:  # what only describes a choice is no reason to tell two states apart
        return [row for name, row in event.rows.items() if name != "answer" and not name.startswith("seen.")]
    return listing.results.values() if line == len(listing.code) else listing.lines[line].inputs


def _deciding_reads(listing: Listing, line: int, later: set[int]) -> Collection[int]:
    if line == len(listing.code):
        return [row for name, row in listing.results.items() if name in OUTCOME]
    written = listing.lines[line].outputs
    is_needed = line in listing.events or not written or later.intersection(written)
    return _all_reads(listing, line, later) if is_needed else ()


def _live_rows(program: Program, reads: Reads) -> tuple[set[int], list[set[int]], list[set[int]]]:
    """The rows that matter between rounds; and before each line, and last at the end, of the setup and the round."""
    carried: set[int] = set()
    round = _live_in(program.round, carried, reads)
    while round[0] - carried:
        carried |= round[0]
        round = _live_in(program.round, carried, reads)
    return carried, _live_in(program.setup, carried, reads), round


def _live_in(listing: Listing, afterwards: set[int], reads: Reads) -> list[set[int]]:
    """The rows that matter before each line of a listing, and at its end, given those that matter after it."""
    lines = listing.lines
    live = [set[int]() for _ in lines]
    live.append(afterwards.union(reads(listing, len(lines), afterwards)))
    has_changed = True
    while has_changed:
        has_changed = False
        for number in reversed(range(len(lines))):
            line = lines[number]
            later = live[number + 1]
            if line.op in (Op.SKIP, Op.AGAIN):
                later = later | live[line.numbers[0]]
            now = later.difference(line.outputs).union(reads(listing, number, later))
            has_changed |= now != live[number]
            live[number] = now
    return live
