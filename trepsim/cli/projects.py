"""The commands that make a project and its site."""

from trepsim.cli.command import Given, command, read_pairs


@command("rules --notebook --set --axis --fights --seed --tolerance --parameter --every-cell --to --no-index")
def report(given: Given) -> None:
    """Write HTML reports."""
    from trepsim.site.reports import write_reports
    from trepsim.site.site import write_index

    options = {name: getattr(given, name) for name in ("fights", "seed", "tolerance") if getattr(given, name)}
    options |= {"axes": read_pairs(given.axis, str)} if given.axis else {}
    options |= read_pairs(given.parameter)
    for page in write_reports(given.rules, read_pairs(given.set), given.to, given.notebook, options, given.every_cell):
        print(f"Wrote {page}", flush=True)
    if not given.no_index:
        print(f"Wrote {write_index(given.to)}")


@command("--to")
def index(given: Given) -> None:
    """Write the front page, and link the reports to each other."""
    from trepsim.site.site import write_index

    print(f"Wrote {write_index(given.to)}")


@command("folder --from")
def init(given: Given) -> None:
    """Start a project for your own game."""
    from trepsim.site.starter import start_project

    print(start_project(given.folder, given.base))


@command("")
def schema(given: Given) -> None:
    """Print the JSON Schema of rule files, for editors."""
    from trepsim.rules.json_schema import json_schema

    print(json_schema())
