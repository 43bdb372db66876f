"""`shaderlab release`: from a teacher's notebooks to the students', with recorded targets."""

from __future__ import annotations

import re
import warnings
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from pathlib import Path
from typing import Any

import nbformat

from shaderlab.exercises.release.cells import Cell
from shaderlab.exercises.release.files import named_files
from shaderlab.exercises.release.ledger import Ledger
from shaderlab.exercises.release.notebooks import build
from shaderlab.exercises.release.rehearsal import Rehearsal, rehearse
from shaderlab.exercises.targets import Targets, path_of
from shaderlab.exercises.verdict import ExerciseError, count

_HIDDEN = "hidden-targets"
"""In an nbgrader course's folder. It cannot be in `source`, as nbgrader hands all of that out."""


def release(
    paths: Iterable[Path], output: Path | None = None, assignment: str | None = None
) -> Iterator[str]:
    """Releases each notebook in turn, and yields a line about it.

    With an `assignment`, `output` is an nbgrader course's folder, and hidden tests are kept.
    """
    if assignment is not None and not re.fullmatch(r"\w[\w .-]*", assignment):
        raise ExerciseError(f"an assignment's name is that of a folder, not `{assignment}`")
    root = output or Path("." if assignment else "student")
    folder = root / "source" / assignment if assignment else root
    for path in _notebooks(paths, folder):
        try:
            summary = _release(path, folder, root, assignment)
        except ExerciseError as error:
            raise ExerciseError(f"error: {path}: {error}") from None
        yield f"{folder / path.name}: {summary}"


def _release(path: Path, folder: Path, root: Path, assignment: str | None) -> str:
    teacher = _read(path)
    cells = [Cell(number, node) for number, node in enumerate(teacher.cells, 1)]
    rehearsal = rehearse(cells, path.parent)
    notebook = build(teacher, cells, rehearsal, for_nbgrader=bool(assignment))
    files = named_files((cell.for_students for cell in cells), path.parent)
    if assignment:
        _require_hidden_files(rehearsal, path.parent, folder, files)
    ledger = Ledger(folder)
    for sheet, _ in rehearsal.checks:
        ledger.claim(sheet, path.name)
    text = nbformat.writes(notebook)  # type: ignore[no-untyped-call]
    ledger.write({**files, path.name: f"{text}\n".encode()})
    _save_targets(rehearsal, folder, root, assignment)
    return _summary(rehearsal) + (f"; with {', '.join(files)}" if files else "")


def _require_hidden_files(
    rehearsal: Rehearsal, home: Path, folder: Path, copied: Container[str]
) -> None:
    """Grading needs the files that hidden tests name. Only the teacher knows if they are secret."""
    for name in named_files((cell.starter for cell in rehearsal.cells), home):
        if name not in copied and not (folder / name).exists():
            raise ExerciseError(
                f"hidden tests need `{name}`: copy it to `{folder}`, if students may have it"
            )


def _notebooks(paths: Iterable[Path], folder: Path) -> list[Path]:
    found: dict[str, Path] = {}
    for path in paths:
        notebooks = sorted(path.glob("*.ipynb")) if path.is_dir() else [path]
        if not notebooks:
            raise ExerciseError(f"error: there is no notebook in `{path}`")
        for notebook in notebooks:
            if notebook.parent.resolve() == folder.resolve():
                raise ExerciseError(
                    f"error: the student's version would overwrite `{notebook}`: "
                    f"keep yours outside `{folder}`"
                )
            if found.setdefault(notebook.name, notebook) != notebook:
                raise ExerciseError(f"error: two notebooks are called `{notebook.name}`")
    return list(found.values())


def _read(path: Path) -> Any:
    try:
        with warnings.catch_warnings(action="ignore"):
            notebook = nbformat.reads(path.read_text("utf-8-sig"), as_version=4)  # type: ignore[no-untyped-call]
            nbformat.validate(notebook)
    except OSError as error:
        raise ExerciseError(f"cannot read it: {error.strerror}") from None
    except (ValueError, AttributeError, KeyError, TypeError, nbformat.ValidationError):
        raise ExerciseError("it is not a Jupyter notebook") from None
    return notebook


def _save_targets(rehearsal: Rehearsal, folder: Path, root: Path, assignment: str | None) -> None:
    shown: dict[str, Targets] = defaultdict(Targets)
    hidden: dict[str, Targets] = defaultdict(Targets)
    for (sheet, name), recorded in rehearsal.checks.items():
        (hidden if recorded.is_hidden else shown)[sheet].entries[name] = recorded.entry
    for sheet, targets in hidden.items() if assignment else ():
        shown[sheet].hidden = home = f"{_HIDDEN}/{assignment}/{sheet}.json"
        targets.save(root / home)
    for sheet, targets in shown.items():
        targets.save(folder / path_of(sheet))


def _summary(rehearsal: Rehearsal) -> str:
    hidden = sum(recorded.is_hidden for recorded in rehearsal.checks.values())
    return (
        f"{count(len(rehearsal.checks), 'check')}{f' ({hidden} hidden)' if hidden else ''}, "
        f"{count(rehearsal.wrong_answers, 'wrong answer')} refused"
    )
