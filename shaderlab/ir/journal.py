"""Where passes say why they changed something.

A pass is a plain function from module to module, so its reasons go to whoever is listening.
They are put into words only when they are read, because most compilations never look.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from shaderlab.source import Origin

Entry = tuple[Origin, str, tuple[object, ...]]
_entries: ContextVar[list[Entry] | None] = ContextVar("entries", default=None)


class Reason(NamedTuple):
    """A fact in plain words, and the place in the source that it is about."""

    text: str
    origin: Origin

    def __str__(self) -> str:
        return f"line {self.origin.line}: {self.text}" if self.origin.is_written else self.text


def explain(origin: Origin, template: str, *details: object) -> None:
    """Give the reason for a change. Each `{}` in the template stands for one of the details."""
    entries = _entries.get()
    if entries is not None:
        entries.append((origin, template, details))


@contextmanager
def listen() -> Iterator[list[Entry]]:
    """Collect what is explained within the block."""
    entries: list[Entry] = []
    token = _entries.set(entries)
    try:
        yield entries
    finally:
        _entries.reset(token)
