"""Rules as they were in an earlier commit. They are read straight from git, so the working folder isn't touched."""

import re
import subprocess
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from trepsim.errors import RuleError, TrepsimError
from trepsim.files import reading_with
from trepsim.rules.rules import Rules, Source, load
from trepsim.shipped import DATA, built_ins

# git would make some date of any text at all, so only these forms count as one.
DAY = re.compile(r"\d{4}-\d\d-\d\d")
AGO = re.compile(r"yesterday|last (week|month|year)|\d+ (minute|hour|day|week|month|year)s? ago")


@dataclass(frozen=True)
class Revision:
    name: str  # as the designer gave it
    commit: str
    date: str
    subject: str

    def __str__(self) -> str:
        return f"{self.name} (commit {self.commit[:7]}, of {self.date})"


def rules_at(source: Source, name: str, scenario: str | None = None) -> tuple[Rules, Revision]:
    """A rule file with its bases and tables, as it was at a revision or on a date.

    Rules stand for the file that they came from, and their scenario, but not for their tweaks.
    """
    if isinstance(source, Rules):
        if source.source == "<text>":
            raise TrepsimError("these rules came from no file, so git has no earlier version of them")
        return rules_at(source.source, name, scenario or source.scenario_name or None)
    repository = _repository_of(str(source))
    revision = _revision(repository, str(name))
    try:
        with reading_with(partial(_content, repository, revision)):
            earlier = load(source)
        return (earlier if scenario is None else earlier.scenario(scenario)), revision
    except RuleError as error:
        error.file = f"{error.file or source}, as of {revision}"
        raise


def _git(folder: Path, *arguments: str) -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(["git", "-C", folder, *arguments], capture_output=True, stdin=subprocess.DEVNULL)
    except OSError:
        advice = "Install it, or keep a copy of the old rules and compare the two files"
        raise TrepsimError(f"earlier rules are read with git, and this computer has no git. {advice}") from None


def _text(output: bytes) -> str:
    return output.decode("utf-8", "replace").strip()


def _repository_of(source: str) -> Path:
    file = built_ins().get(source, Path(source)).resolve()
    folder = next(parent for parent in file.parents if parent.is_dir())  # its own may have been renamed since
    found = _git(folder, "rev-parse", "--show-toplevel")
    if source in built_ins() and (found.returncode or not _is_kept(folder, file)):
        raise TrepsimError(f"{source} is built in, so it has no history here. Give the path of your own rule file")
    if found.returncode:
        advice = "To begin one, run `git init` in your project and commit its files"
        raise TrepsimError(f"{source} has no history that git can read. {advice}. git says: {_text(found.stderr)}")
    return Path(_text(found.stdout)).resolve()


def _is_kept(repository: Path, file: Path) -> bool:
    return bool(_git(repository, "ls-files", "--", str(file)).stdout)


def _revision(repository: Path, name: str) -> Revision:
    if _git(repository, "rev-parse", "--verify", "--quiet", "HEAD").returncode:
        raise TrepsimError(f"the git repository {repository} has no commits yet, so there are no earlier rules")
    commit = _commit_named(repository, name) or _commit_on(repository, name)
    if not commit:
        raise TrepsimError(_no_such_revision(repository, name))
    about = _text(_git(repository, "log", "-1", "--no-show-signature", "--format=%cs %s", commit, "--").stdout)
    date, _, subject = about.partition(" ")
    return Revision(name, commit, date, subject)


def _commit_named(repository: Path, name: str) -> str:
    if name.startswith("-") or "\0" in name:
        return ""
    found = _git(repository, "rev-parse", "--verify", "--quiet", f"{name}^{{commit}}")
    return "" if found.returncode or found.stdout.startswith(b"^") else _text(found.stdout)


def _commit_on(repository: Path, when: str) -> str:
    """The last commit up to a time such as `2 weeks ago`, or before a day began."""
    if not DAY.fullmatch(when) and not AGO.fullmatch(when):
        return ""
    moment = f"{when} 00:00" if DAY.fullmatch(when) else when
    commit = _text(_git(repository, "rev-list", "-1", "--first-parent", f"--before={moment}", "HEAD").stdout)
    if not commit:
        raise TrepsimError(f"git has no commit here from before {when}. `git log --oneline` lists those that it has")
    return commit


def _no_such_revision(repository: Path, name: str) -> str:
    problem = f"git knows no revision '{name:.60}' here."
    if _text(_git(repository, "rev-parse", "--is-shallow-repository").stdout) == "true":
        return f"{problem} This copy has only the latest commits: `git fetch --unshallow` brings the rest"
    commits = _text(_git(repository, "rev-list", "--count", "--first-parent", "HEAD").stdout)
    forms = "HEAD for the last commit, HEAD~1 for the one before, a branch, a tag, or a time such as '2 weeks ago'"
    return f"{problem} Give {forms}. The number of commits so far is {commits}"


def _content(repository: Path, revision: Revision, path: Path) -> bytes | None:
    """What a file held; or None, for one that this repository doesn't keep, which is read as it is today."""
    path = path.resolve()
    if not path.is_relative_to(repository):
        return None
    within = path.relative_to(repository).as_posix()
    found = _git(repository, "cat-file", "--filters", f"{revision.commit}:{within}")
    if not found.returncode:
        return found.stdout
    if path.is_relative_to(DATA.resolve()) and not _is_kept(repository, path):
        return None  # a built-in, with trepsim installed inside the project
    advice = "If a rule file had another name then, give both: `trepsim compare OLD NEW --since …`"
    raise RuleError(f"this file isn't in that commit. Is it newer, or not yet committed? {advice}", file=within)
