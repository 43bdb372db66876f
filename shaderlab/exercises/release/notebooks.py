"""Makes the notebook that students get, or the one that nbgrader makes theirs from.

nbgrader would put a Python stub into a shader, so its answer cells come with their starters in
place already, as ordinary cells. It runs those like any other, and marks the cells that check.
"""

from __future__ import annotations

import ast
import copy
import re
from collections.abc import Sequence
from typing import Any

import nbformat

from shaderlab.exercises.release.cells import MAY_RAISE, Cell
from shaderlab.exercises.release.rehearsal import Rehearsal
from shaderlab.exercises.unbound import calls_on
from shaderlab.exercises.verdict import ExerciseError

_KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}
_PLAIN = {"schema_version": 3, "grade": False, "solution": False, "task": False, "locked": True}
_LONGEST_LINE = 100


def build(teacher: Any, cells: Sequence[Cell], rehearsal: Rehearsal, for_nbgrader: bool) -> Any:
    notebook = copy.deepcopy(teacher)
    notebook.metadata.pop("widgets", None)
    notebook.metadata.setdefault("kernelspec", nbformat.from_dict(_KERNEL))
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
    for private in ("nbgrader", "execution"):
        node.metadata.pop(private, None)
    if cell.is_code:
        node.outputs, node.execution_count = [], None
        node.source = _without_hints(node.source, set(rehearsal.sheets))
    if cell.is_answer:
        node.metadata.deletable = False
        node.pop("attachments", None)
    if cell in rehearsal.failing and not cell.may_raise:
        node.metadata.tags = [*node.metadata.get("tags", ()), MAY_RAISE]
    if for_nbgrader and (grading := _grading(cell, rehearsal)):
        node.metadata.nbgrader = nbformat.from_dict(grading)
    return node


def _grading(cell: Cell, rehearsal: Rehearsal) -> dict[str, Any] | None:
    if cell.is_answer and cell.points is not None and cell.source.lstrip().startswith("%%"):
        raise ExerciseError(
            "nbgrader would replace a shader that is marked by hand with Python: "
            "put its points on a `Manually graded task` cell before it"
        )
    if cell.points is not None or cell.grading.get("task"):
        return cell.grading
    if cell.is_answer:
        return None
    if questions := [recorded.question for recorded in rehearsal.checks_in(cell)]:
        name = re.sub(r"[^A-Za-z0-9_-]", "-", questions[0].name)
        points = sum(question.points for question in questions)
        return _PLAIN | {"grade": True, "grade_id": f"{name}-{cell.number}", "points": points}
    if cell in rehearsal.sheets.values():
        return _PLAIN | {"grade_id": f"sheet-{cell.number}"}
    return cell.grading if cell.grading.get("locked") else None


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
