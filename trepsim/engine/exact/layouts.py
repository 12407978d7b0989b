"""Which of a program's rows make up a fight's state, and which rounds its rules can tell apart."""

from collections.abc import Callable, Collection

from trepsim.compiler.program import Op, Program, Routine
from trepsim.formulas.tree import Call, Name, Number, walk
from trepsim.rules.schema import Game

Layout = dict[int, list[int]]  # the rows that make up a state, by the line that the kernel stops at; 0 is the end
Reads = Callable[[Routine, int, set[int]], Collection[int]]  # what a line needs, given the rows needed after it
OUTCOME = ("is.admitted", "is.going", "stands.a", "stands.b")


def layouts(program: Program) -> tuple[list[int], Layout, Layout]:
    """The state between rounds, and the layouts of the setup and the round. At their ends, that state comes first."""
    changing = {row for part in (program.setup, program.round) for _, rows in part.access for row in rows}
    carried, setup, round = _live_rows(program, _all_reads)
    between = sorted(carried & changing)

    def layout(routine: Routine, live: list[set[int]]) -> Layout:
        ending = [*between, *sorted(live[-1] & changing - carried)]
        return {0: ending} | {line + 1: sorted(live[line] & changing) for line in routine.events}

    return between, layout(program.setup, setup), layout(program.round, round)


def deciding_rows(program: Program) -> tuple[Layout, Layout, bool]:
    """The layouts with only the rows that can change how a fight goes, and whether the round's number can.

    That leaves out whatever is kept only for a measure. Line 0 has the rows between rounds.
    """
    carried, setup, round = _live_rows(program, _deciding_reads)

    def layout(routine: Routine, live: list[set[int]]) -> Layout:
        return {0: sorted(carried)} | {line + 1: sorted(live[line]) for line in routine.events}

    clocks = (line for line, (op, *_) in enumerate(program.round.code) if op == Op.ROUND)
    reads_round = any(round[line + 1].intersection(program.round.access[line][1]) for line in clocks)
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


def _all_reads(routine: Routine, line: int, later: set[int]) -> Collection[int]:
    if event := routine.events.get(line):  # what only describes a choice is no reason to tell two states apart
        return [row for name, row in event.rows.items() if name != "answer" and not name.startswith("seen.")]
    return routine.results.values() if line == len(routine.code) else routine.access[line][0]


def _deciding_reads(routine: Routine, line: int, later: set[int]) -> Collection[int]:
    if line == len(routine.code):
        return [row for name, row in routine.results.items() if name in OUTCOME]
    written = routine.access[line][1]
    is_needed = line in routine.events or not written or later.intersection(written)
    return _all_reads(routine, line, later) if is_needed else ()


def _live_rows(program: Program, reads: Reads) -> tuple[set[int], list[set[int]], list[set[int]]]:
    """The rows that matter between rounds; and before each line, and last at the end, of the setup and the round."""
    carried: set[int] = set()
    while (round := _live_in(program.round, carried, reads))[0] - carried:
        carried |= round[0]
    return carried, _live_in(program.setup, carried, reads), round


def _live_in(routine: Routine, afterwards: set[int], reads: Reads) -> list[set[int]]:
    code, changed = routine.code.tolist(), True
    live = [set[int]() for _ in code] + [afterwards.union(reads(routine, len(code), afterwards))]
    while changed:
        changed = False
        for line in reversed(range(len(code))):
            later = live[line + 1] | (live[code[line][2]] if code[line][0] in (Op.SKIP, Op.AGAIN) else set())
            now = later.difference(routine.access[line][1]).union(reads(routine, line, later))
            changed, live[line] = changed or now != live[line], now
    return live
