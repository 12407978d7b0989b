"""The commands that make a project and its site."""

import trepsim
from trepsim.cli.command import Given, command, read_pairs, show


@command("--fights --seed --tolerance --axis --to --jobs --check --json")
def build(given: Given) -> int:
    """Write the project's site, making only the pages that are out of date."""
    options = {name: getattr(given, name) for name in ("fights", "seed", "tolerance", "jobs", "check")}
    changes = trepsim.build(given.to, axes=read_pairs(given.axis, str), **options)
    show(changes, given)
    return 1 if given.check and changes else 0


@command("--to --json")
def clean(given: Given) -> None:
    """Remove the pages that trepsim wrote, and nothing else."""
    show(trepsim.clean(given.to), given)


@command("")
def lab(given: Given) -> None:
    """Open the workbench in JupyterLab."""
    trepsim.lab()


@command(
    "rules --notebook --since --scenario --set --axis --fights --seed --tolerance --parameter --every-cell"
    " --to --no-index"
)
def report(given: Given) -> None:
    """Write HTML reports on any rules."""
    from trepsim.site.building import report

    options = {name: getattr(given, name) for name in ("fights", "seed", "tolerance")}
    options |= {"axes": read_pairs(given.axis, str)} if given.axis else {}
    options |= {"since": given.since} if given.since else {}
    options |= read_pairs(given.parameter)
    settings = read_pairs(given.set)
    if given.scenario is not None:
        settings = {"scenario": given.scenario} | settings
    print(report(given.rules, settings, given.to, given.notebook, options, given.every_cell, not given.no_index))


@command("--to")
def index(given: Given) -> None:
    """Write the front page, and link the reports to each other."""
    from trepsim.site.building import index

    print(index(given.to))


@command("folder --from")
def init(given: Given) -> None:
    """Start a project for your own game."""
    from trepsim.project.starter import start_project

    print(start_project(given.folder, given.base))


@command("monsters --to:new --json")
def convert(given: Given) -> None:
    """Turn a file of fifth-edition monsters into tables that you can edit and fight."""
    show(trepsim.convert(given.monsters, given.to), given)


@command("--json")
def upgrade(given: Given) -> None:
    """Bring a project that an earlier trepsim made up to date, keeping your edits."""
    show(trepsim.upgrade(), given)


@command("")
def schema(given: Given) -> None:
    """Print the JSON Schema of rule files, for editors."""
    from trepsim.rules.files.json_schema import json_schema

    print(json_schema())
