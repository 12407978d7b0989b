"""What a fight ends with: its measures, and each fighter's numbers for a table of fights."""

from trepsim.compiler.ir.value import Value
from trepsim.compiler.scope import Scope
from trepsim.compiler.stage import Stage
from trepsim.rules.names import changeable


def measures(scope: Scope) -> dict[str, Value]:
    stage = scope.stage
    a_stands = stage.stands("a")
    b_stands = stage.stands("b") | stage.foes_wait()
    words = {"a_won": a_stands > b_stands, "b_won": b_stands > a_stands}
    if "total.pauses" in stage.state:
        words["pauses"] = stage.state["total.pauses"].read()
    scope = scope.knowing({word: value for word, value in words.items() if word not in stage.declared})
    return {name: scope(formula) for name, formula in scope.game.measures.items()}


def table_row(stage: Stage) -> dict[str, Value]:
    game = stage.game
    starting = [f"start.{name}" for name in (*game.stats, *game.fields)]
    row = stage.shared_numbers()
    for fighter in stage.fighters:
        for name in (*starting, *changeable(game), *stage.needs(fighter).totals):
            row[f"{fighter.name}.{name}"] = fighter[name]
    return row
