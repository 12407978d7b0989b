"""Reading a notebook, and making sure that it will be about the rules that it is given."""

import ast
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

from trepsim.errors import TrepsimError, unknown
from trepsim.shipped import NOTEBOOKS, PACKAGE


def find(name: str) -> Path:
    """A notebook by its path, or by its name: in the project's notebooks/, or else among ours."""
    paths = [*sorted(NOTEBOOKS.glob("*.ipynb")), *sorted(Path("notebooks").glob("*.ipynb"))]
    known = {path.stem: path for path in paths}
    if name not in known and not (name.endswith(".ipynb") and Path(name).is_file()):
        raise TrepsimError(unknown("notebook", name, known))
    return known.get(name, Path(name))


def read(path: Path) -> Any:
    import nbformat

    try:
        return nbformat.read(path, 4)  # type: ignore[no-untyped-call]
    except Exception as error:  # nbformat lets through whatever a broken file makes it raise
        raise TrepsimError(f"{path}: this can't be read as a notebook: {error!s:.200}") from None


def code(source: str, *tags: str) -> Any:
    from nbformat.v4 import new_code_cell

    return new_code_cell(source, metadata={"tags": list(tags)})  # type: ignore[no-untyped-call]


def printed(cell: Any) -> str:
    return "".join(output.text for output in cell.outputs if output.get("name") == "stdout")


def missing_module(notebook: Any) -> str | None:
    """A part of an earlier trepsim that the notebook imports."""
    source = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code")
    for module in re.findall(r"^\s*(?:from|import) trepsim\.([\w.]+)", source, re.MULTILINE):
        path = PACKAGE.joinpath(*module.split("."))
        if not (path / "__init__.py").exists() and not path.with_suffix(".py").exists():
            return f"trepsim.{module}"
    return None


def parameters(path: Path, given: Collection[str]) -> list[str]:
    """The names that a notebook takes. papermill's own list skips some lines, so this asks Python."""
    from IPython.core.inputtransformer2 import TransformerManager

    notebook = read(path)
    module = missing_module(notebook)
    if module:
        advice = "If an earlier trepsim made this project, run `trepsim upgrade` in it"
        raise TrepsimError(f"{path}: this imports {module}, which trepsim doesn't have. {advice}")
    tagged = [cell.source for cell in notebook.cells if "parameters" in cell.metadata.get("tags", ())]
    if len(tagged) != 1:
        raise TrepsimError(f"{path}: one cell, which sets `rules`, must have the tag `parameters`; {len(tagged)} do")
    try:
        tree = ast.parse(TransformerManager().transform_cell(tagged[0]))  # type: ignore[no-untyped-call]
    except SyntaxError as error:
        raise TrepsimError(f"{path}: line {error.lineno} of the parameters cell: {error.msg}") from None
    names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
    taken = [name.id for name in names if isinstance(name.ctx, ast.Store)]
    if "rules" not in taken:
        raise TrepsimError(f"{path}: the parameters cell must set `rules`, or the page can't be told its game")
    for name in names:
        if isinstance(name.ctx, ast.Load) and name.id in given and name.id in taken:
            problem = f"the parameters cell uses `{name.id}`, which gets its value only after that cell"
            raise TrepsimError(f"{path}: {problem}. Move line {name.lineno} to the next cell")
    return taken
