"""Hands out value slots, uniforms, inputs and immutables."""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass

from shaderlab.ir.nodes import Storage, Variable
from shaderlab.raster.program import Binding, Slots, Space
from shaderlab.source import CompileError, Diagnostic, Origin, Span, limits
from shaderlab.types import Type

_FOREVER = 1 << 62


@dataclass(eq=False, slots=True)
class Cell:
    """The slots of one variable, or of several values that take turns."""

    slots: Slots
    depth: int = 0
    """Under more masks than this, inactive lanes may still need what is here: writes are masked."""
    until: int = _FOREVER
    """The position at which what it holds now is last read."""
    reserved: int = 0
    """The position up to which a loop or `if` will write here, whether it is read or not."""
    blank: bool = False
    """No lane has been given a value yet, so the next write needs no mask."""


class Allocator:
    """A cell that is done with is used again under the same name, as by a second call."""

    def __init__(self) -> None:
        self.sizes = dict.fromkeys((Space.VALUE, Space.UNIFORM, Space.INPUT, Space.IMMUTABLE), 0)
        self.immutables: list[int] = []
        self.variables: list[Binding] = []
        self._runs: dict[tuple[int, ...], Slots] = {}
        self._pools: dict[Hashable, list[tuple[int, int, Cell]]] = defaultdict(list)

    def take(self, space: Space, size: int, origin: Origin) -> Slots:
        self.sizes[space] += size
        check_size(sum(self.sizes.values()), origin)
        return Slots(space, self.sizes[space] - size, size)

    def immutable(self, bits: tuple[int, ...], origin: Origin) -> Slots:
        if bits not in self._runs:
            self._runs[bits] = self.take(Space.IMMUTABLE, len(bits), origin)
            self.immutables += bits
        return self._runs[bits]

    def for_variable(self, variable: Variable, at: int, until: int) -> Cell:
        origin = variable.origin
        key = (variable.name, variable.type, origin.span, origin.macros)
        cell = self._reuse(key, at, until) or self._new(key, variable.type, origin, until)
        self.variables.append(Binding(variable, cell.slots))
        return cell

    def for_value(self, name: str, type: Type, origin: Origin, at: int, until: int) -> Cell:
        key = (name, type)
        cell = self._reuse(key, at, until)
        if cell is None:
            cell = self._new(key, type, origin, until)
            if name:
                nowhere = None if name.isidentifier() else Span(origin.span.file, 0, 0)
                variable = Variable(name, type, Storage.LOCAL, origin, nowhere)
                self.variables.append(Binding(variable, cell.slots))
        return cell

    def _new(self, key: Hashable, type: Type, origin: Origin, until: int) -> Cell:
        cell = Cell(self.take(Space.VALUE, type.slots, origin), until=until)
        heapq.heappush(self._pools[key], (until, cell.slots.start, cell))
        return cell

    def _reuse(self, key: Hashable, at: int, until: int) -> Cell | None:
        pool = self._pools[key]
        while pool and pool[0][0] < at:
            _, start, cell = pool[0]
            busy = max(cell.until, cell.reserved)
            heapq.heapreplace(pool, (busy if busy >= at else until, start, cell))
            if busy < at:
                cell.until, cell.blank = until, False
                return cell
        return None


def check_size(slots: int, origin: Origin) -> None:
    if slots > limits.PROGRAM_SLOTS:
        message = f"the shader needs more than {limits.PROGRAM_SLOTS:,} slots for its values"
        raise CompileError(Diagnostic(message, origin, hint="use fewer or smaller arrays"))
