"""The comments that mark up a teacher's cell, and the versions of it that they describe.

    // BEGIN SOLUTION
    float d = length(p);
    // STARTER
    // float d = 0.0;  // YOUR CODE HERE
    // WRONG
    // float d = dot(p, p);
    // END SOLUTION

`STARTER` and any number of `WRONG` answers are optional, and are commented out so that the
teacher's cell runs. The outer markers are nbgrader's, as are those of hidden tests.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from shaderlab.exercises.verdict import ExerciseError

_INNER = re.compile(r"\s*(?://+|#+|;+|=+)\s*(STARTER|WRONG)\s*=*\s*")
_COMMENTED = re.compile(r"(\s*)(?://|#|;) ?(.*)")
_OPENING = re.compile(r"(\s*)(//|#|;)?")
_BEGIN, _END = "BEGIN SOLUTION", "END SOLUTION"

HIDDEN_TESTS, MARK_SCHEME = "HIDDEN TESTS", "MARK SCHEME"
TEXT_STUB = "YOUR ANSWER HERE"


@dataclass
class _Region:
    starter: list[str]
    solution: list[str] = field(default_factory=list)
    wrong: list[list[str]] = field(default_factory=list)


def has_solution(source: str) -> bool:
    return _BEGIN in source


def starter(source: str, is_code: bool = True) -> str:
    parts = _parse(source, is_code)
    return _joined([part.starter if isinstance(part, _Region) else [part] for part in parts])


def wrong_answers(source: str) -> list[str]:
    """The cell with each `WRONG` answer in turn, and the solution in its other regions."""
    parts = _parse(source, is_code=True)
    right = [part.solution if isinstance(part, _Region) else [part] for part in parts]
    return [
        _joined([*right[:at], wrong, *right[at + 1 :]])
        for at, part in enumerate(parts)
        if isinstance(part, _Region)
        for wrong in part.wrong
    ]


def without(source: str, region: str) -> str:
    """The cell without its `HIDDEN_TESTS`, or without its `MARK_SCHEME`."""
    pattern = rf"^.*BEGIN {region}.*\n(?s:.*?)^.*END {region}.*\n?"
    kept = re.sub(pattern, "", source, flags=re.MULTILINE)
    if re.search(rf"(?i)\b(BEGIN|END)\s+{region.removesuffix('S')}", kept):
        raise ExerciseError(f"`BEGIN {region}` and `END {region}` must come in pairs, so spelt")
    return source if kept == source else kept.rstrip()


def _joined(parts: list[list[str]]) -> str:
    return "\n".join(line for part in parts for line in part)


def _parse(source: str, is_code: bool) -> list[str | _Region]:
    parts: list[str | _Region] = []
    region: _Region | None = None
    section: list[str] = []
    for line in source.split("\n"):
        inner = _INNER.fullmatch(line)
        if region is None and _BEGIN in line:
            parts.append(region := _Region(_stub(line, source, is_code)))
            section = region.solution
        elif region is None:
            # A misspelt marker would hand the solution out.
            if inner or re.search(r"(?i)^\W*(begin|end)[\s_-]*solutions?\W*$", line):
                raise ExerciseError(f"`{line.strip()}` needs a `{_BEGIN}` before it, so spelt")
            parts.append(line)
        elif _BEGIN in line:
            break
        elif _END in line:
            region = None
        elif inner and inner[1] == "STARTER":
            section = region.starter = []
        elif inner:
            region.wrong.append(section := [])
        else:
            section.append(line if section is region.solution or not is_code else _revealed(line))
    if region is not None:
        raise ExerciseError(f"a `{_BEGIN}` has no `{_END}`")
    return parts


def _revealed(line: str) -> str:
    if found := _COMMENTED.fullmatch(line):
        return (found[1] + found[2]).rstrip()
    if line.strip():
        raise ExerciseError(f"`{line.strip()}` is in a starter or wrong answer: comment it out")
    return ""


def _stub(opening: str, source: str, is_code: bool) -> list[str]:
    found = _OPENING.match(opening)
    assert found
    has_magic = source.lstrip().startswith("%%")
    indent, comment = found[1], found[2] or ("//" if has_magic else "#")
    if not is_code:
        return [indent + TEXT_STUB]
    is_python = comment == "#" and not has_magic
    return [f"{indent}{'...  ' * is_python}{comment} YOUR CODE HERE"]
