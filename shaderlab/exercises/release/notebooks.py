"""Makes the notebook that students get, or the one that nbgrader makes theirs from.

nbgrader would put a Python stub into a shader, so its answer cells come with their starters in
place already, as ordinary cells. It runs those like any other, and marks the cells that check.
"""

from __future__ import annotations

import ast
import copy
import re
import zlib
from collections.abc import Sequence
from typing import Any
from urllib.parse import unquote

from shaderlab.exercises import markers
from shaderlab.exercises.release.cells import MAY_RAISE, Cell
from shaderlab.exercises.release.rehearsal import Recorded, Rehearsal
from shaderlab.exercises.unbound import calls_on
from shaderlab.exercises.verdict import ExerciseError

_KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}
_PLAIN = {"schema_version": 3, "grade": False, "solution": False, "task": False, "locked": True}
_LONGEST_LINE = 100


def build(teacher: Any, cells: Sequence[Cell], rehearsal: Rehearsal, for_nbgrader: bool) -> Any:
    notebook = copy.deepcopy(teacher)
    notebook.metadata.pop("widgets", None)
    notebook.metadata.setdefault("kernelspec", _KERNEL)
    notebook.cells = []
    for cell in cells:
        with cell.blamed():
            node = _node(cell, rehearsal, for_nbgrader)
        if node.source.strip() or not cell.source.strip():
            notebook.cells.append(node)
    return notebook


def _node(cell: Cell, rehearsal: Rehearsal, for_nbgrader: bool) -> Any:
    node = copy.deepcopy(cell.node)
    node.source = cell.starter if for_nbgrader else cell.for_students
    if for_nbgrader and cell.is_marked_by_hand:
        node.source = cell.source  # nbgrader needs the markers, or it would clear the whole cell.
    for private in ("nbgrader", "execution"):
        node.metadata.pop(private, None)
    if cell.is_code:
        node.outputs, node.execution_count = [], None
        node.source = _without_hints(node.source, set(rehearsal.sheets))
    if cell.is_answer:
        node.metadata.deletable = False
    for name in [name for name in node.get("attachments", ()) if not _shows(cell, name)]:
        del node.attachments[name]
    if cell in rehearsal.failing and not cell.may_raise:
        node.metadata.tags = [*node.metadata.get("tags", ()), MAY_RAISE]
    if for_nbgrader and (grading := _grading(cell, rehearsal)):
        node.metadata.nbgrader = grading
    return node


def _shows(cell: Cell, attachment: str) -> bool:
    return f"attachment:{attachment}" in unquote(cell.for_students)


def _grading(cell: Cell, rehearsal: Rehearsal) -> dict[str, Any] | None:
    if cell.is_marked_by_hand and cell.source.lstrip().startswith("%%"):
        raise ExerciseError(
            "nbgrader would replace a shader that is marked by hand with Python: "
            "put its points on a `Manually graded task` cell before it"
        )
    if cell.points is not None or cell.grading.get("task"):
        return cell.grading
    if cell.is_answer:
        return None
    if checks := rehearsal.checks_in(cell):
        points = sum(recorded.question.points for recorded in checks)
        return _PLAIN | {"grade": True, "grade_id": _grade_id(checks[0]), "points": points}
    if markers.HIDDEN_TESTS in cell.source:
        raise ExerciseError("hidden tests with no check need points: make it `Autograder tests`")
    if cell in rehearsal.sheets.values():  # Locked, so that grading puts it back as it was.
        return _PLAIN | {"grade_id": f"sheet-{[*rehearsal.sheets.values()].index(cell)}"}
    return cell.grading if cell.grading.get("locked") else None


def _grade_id(check: Recorded) -> str:
    """Stays the same when cells are added, as nbgrader keeps marks by it. Students can read it."""
    sheet, name = check.question.sheet, check.question.name
    digest = zlib.crc32(f"{sheet}/{name}".encode())
    return f"{'hidden' if check.is_hidden else re.sub('[^A-Za-z0-9_]', '-', name)}-{digest:08x}"


def _without_hints(source: str, sheets: set[str]) -> str:
    """Hints travel with the targets. In the cell, they would all be read at once."""
    lines = source.encode().splitlines(keepends=True)  # Python counts columns in bytes.
    for call in reversed(calls_on(source, sheets)):
        kept = [keyword for keyword in call.keywords if keyword.arg != "hints"]
        if kept != call.keywords and call.end_lineno:
            method, *arguments = (
                str(ast.get_source_segment(source, node)) for node in (call.func, *call.args, *kept)
            )
            text = f"{method}({', '.join(arguments)})"
            if len(text) > _LONGEST_LINE or "\n" in text:
                text = f"{method}(\n" + "".join(f"    {each},\n" for each in arguments) + ")"
            first, last = call.lineno - 1, call.end_lineno - 1
            before, after = lines[first][: call.col_offset], lines[last][call.end_col_offset :]
            lines[first : last + 1] = [before + text.encode() + after]
    return b"".join(lines).decode()
