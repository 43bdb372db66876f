"""The two errors that users meet, and the diagnostics that a failed compilation lists."""

import difflib
from collections.abc import Iterable
from dataclasses import dataclass

from shaderlab.source.spans import NOWHERE, Origin, Span


@dataclass(frozen=True)
class Note:
    """A further fact about a diagnostic, perhaps pointing at a second place."""

    message: str
    span: Span | None = None


@dataclass(frozen=True)
class Diagnostic:
    """One mistake: what it is, where it is, and if we can tell, how to put it right."""

    message: str
    origin: Origin = NOWHERE
    notes: tuple[Note, ...] = ()
    hint: str | None = None

    @property
    def line(self) -> int:
        return self.origin.span.line

    @property
    def column(self) -> int:
        return self.origin.span.column

    def __str__(self) -> str:
        lines = [f"error: {self.message}"]
        if self.origin.is_written:
            lines += _quote(self.origin.span)
        macros = [
            Note(f"in the macro `{link.macro}`", link.spelling) for link in self.origin.macros
        ]
        for note in (*macros, *self.notes):
            lines.append(f"note: {note.message}")
            if note.span:
                lines += _quote(note.span)
        if self.hint:
            lines.append(f"help: {self.hint}")
        return "\n".join(lines)


def _quote(span: Span) -> list[str]:
    line = span.file.line(span.line)
    carets = "^" * max(1, min(span.end, line.end) - span.start)
    margin = " " * len(str(span.line))
    return [
        f"{margin}--> {span.file.name}:{span.line}:{span.column}",
        f"{span.line} | {line.text}",
        f"{margin} | {' ' * (span.column - 1)}{carets}",
    ]


class UserError(Exception):
    """A mistake in the user's shader or arguments. Our own call stack would not help them."""

    def _render_traceback_(self) -> list[str]:
        return str(self).splitlines()


class CompileError(UserError):
    """The text is not a shader that we can compile."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = list(diagnostics)

    def __str__(self) -> str:
        return "\n\n".join(map(str, self.diagnostics))


class RenderError(UserError):
    """A shader cannot be drawn: an argument is wrong, or a loop does not end."""


def nearest(name: str, known: Iterable[str]) -> str | None:
    """The known name that `name` is most likely a slip for."""
    by_lower_case = {candidate.lower(): candidate for candidate in known}
    matches = difflib.get_close_matches(name.lower(), by_lower_case, n=1)
    return by_lower_case[matches[0]] if matches else None
