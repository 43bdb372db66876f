"""Lets a check speak for itself when its answer's name is not bound.

A shader that does not compile unbinds its name, so Python would stop at a `NameError` before the
check began. For the length of a cell with a check in it, such a name is bound to a stand-in.
"""

from __future__ import annotations

import ast
import builtins
from collections.abc import Iterator
from typing import Any, NamedTuple
from weakref import WeakSet

_watched: WeakSet[Any] = WeakSet()


class Unbound(NamedTuple):
    name: str


def watch(shell: Any, sheet_type: type) -> None:
    def bind(cell: Any) -> None:
        names = _unbound(cell.raw_cell, shell.user_ns, sheet_type)
        shell.user_ns.update({name: Unbound(name) for name in names})

    def unbind(_result: Any) -> None:
        for name in [name for name, value in shell.user_ns.items() if type(value) is Unbound]:
            del shell.user_ns[name]

    if shell not in _watched:
        _watched.add(shell)
        shell.events.register("pre_run_cell", bind)
        shell.events.register("post_run_cell", unbind)


def _unbound(cell: str, namespace: dict[str, Any], sheet_type: type) -> Iterator[str]:
    sheets = {name for name, value in namespace.items() if type(value) is sheet_type}
    for call in calls_on(cell, sheets):
        for node in (node for arg in call.args[1:] for node in ast.walk(arg)):
            if isinstance(node, ast.Name) and not (
                node.id in namespace or hasattr(builtins, node.id)
            ):
                yield node.id


def calls_on(cell: str, names: set[str]) -> list[ast.Call]:
    """The statements of a cell that just call a method of one of these variables."""
    if not any(f"{name}." in cell for name in names):
        return []
    try:
        statements = ast.parse(cell).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []
    found = []
    for statement in statements:
        match statement:
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(name))) as call) if name in names:
                found.append(call)
    return found
