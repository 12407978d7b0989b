"""What a fight ends with: its measures, and each fighter's numbers for a table of fights."""

from trepsim.compiler.ir.value import Value
from trepsim.compiler.scope import Scope
from trepsim.compiler.stage import Stage
from trepsim.rules.names import changeable


def measures(scope: Scope) -> dict[str, Value]:
    stage = scope.stage
    a, b = stage.stands("a"), stage.stands("b") | stage.foes_wait()
    words = {"a_won": a > b, "b_won": b > a}
    if "total.pauses" in stage.shared:
        words["pauses"] = stage.shared["total.pauses"].read()
    scope = scope.knowing({word: value for word, value in words.items() if word not in stage.declared})
    return {name: scope(formula) for name, formula in scope.game.measures.items()}


def table_row(stage: Stage) -> dict[str, Value]:
    names = [f"start.{name}" for name in (*stage.game.stats, *stage.game.fields)] + changeable(stage.game)
    return {f"{f.name}.{name}": f[name] for f in stage.fighters for name in (*names, *stage.needs(f).totals)}
