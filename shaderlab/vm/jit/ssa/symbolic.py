"""The raster machine over symbolic lanes, with the JIT's way of reaching memory.

Slots are only names for nodes, so copies cost nothing. But `a[i]` cannot pick among names while the
shader runs. So the slots of an array that is indexed at run time live in scratch memory, one row of
lanes each, and are loaded and stored. So do those of a very large value, which can then be copied
by one node, and not by ten thousand.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import compress
from typing import Any, NamedTuple, cast

from numpy.typing import NDArray

from shaderlab.ops.lanes import TRUE, Lane
from shaderlab.ops.texels import Layout
from shaderlab.raster.program import (
    DEVICE,
    Copy,
    CopyFromIndirect,
    CopyToIndirect,
    Instruction,
    Program,
    Slots,
    Space,
)
from shaderlab.types import BOOL, FLOAT, INT, UINT, Scalar
from shaderlab.vm.batch import Batch
from shaderlab.vm.jit.ssa.graph import Graph
from shaderlab.vm.jit.ssa.nodes import Block, Kind, Node, PlaneRead, RowCopy
from shaderlab.vm.jit.ssa.sharing import GraphMemories, GraphSubgroups
from shaderlab.vm.job import Packing
from shaderlab.vm.machine import Machine, space_starts

_FEW = 4
"""With up to this many places that an index can mean, selects are quicker than memory."""

_LONG = 64
"""A copy of more slots than this is done in memory."""


class Variant(NamedTuple):
    """All that the code depends on besides the program. Sizes and uniforms are not among it."""

    packing: Packing
    layouts: tuple[Layout, ...]
    planes: tuple[tuple[bool, bool], ...]
    """For each of the batch's `planes`: whether it changes by row, and whether by column."""
    has_starting_mask: bool
    group: tuple[int, int] | None
    """The width and height of a group of lanes, where the batch dictates them."""
    subgroup_size: int | None

    @staticmethod
    def of(batch: Batch, packing: Packing) -> Variant:
        layouts = tuple([texels.layout for texels in batch.textures])
        shapes = tuple([(plane.shape[0] > 1, plane.shape[1] > 1) for plane in planes(batch)])
        has_mask, workgroups = batch.starting is not None, batch.workgroups
        if not workgroups:
            return Variant(packing, layouts, shapes, has_mask, batch.group, None)
        group = workgroups.group(batch.width)
        return Variant(packing, layouts, shapes, has_mask, group, workgroups.subgroup_size)


def planes(batch: Batch) -> list[NDArray[Any]]:
    """The position, then the inputs, and last the starting mask, if there is one."""
    found: list[NDArray[Any]] = [*batch.position, *batch.inputs]
    return found if batch.starting is None else [*found, batch.starting]


class GraphMemory:
    """The kernel is given its memories in this order: uniforms, immutables, planes, textures.

    Last, if it has any buffers, come their extents and the buffers themselves.
    """

    def __init__(self, graph: Graph) -> None:
        self.graph, self.number = graph, graph.memories
        self.length = graph.pinned(Kind.GIVEN, UINT, (), f"length{self.number}", graph.setup)
        graph.memories += 1

    def gather(self, index: Lane, count: int = 1) -> list[Lane]:
        index = index.bitcast(UINT).min(self.length / count - 1)
        if count != 4:
            return [self.word(index * count + n) for n in range(count)]
        record = self._read(Kind.RECORD, index)
        return [self.graph.pure(Kind.WORD, UINT, (record,), n) for n in range(count)]

    def word(self, index: Lane) -> Lane:
        """At an index that is known to be in range."""
        return self._read(Kind.GATHER, index)

    def _read(self, kind: Kind, index: Lane) -> Node:
        return self.graph.pure(kind, UINT, (cast(Node, index),), self.number)


class SymbolicMachine(Machine):
    def __init__(self, program: Program, variant: Variant) -> None:
        self.graph = graph = Graph()
        self.rows = _scratch_rows(program)
        """The row of each slot that has one, by its place in `slots`."""
        self.in_rows: dict[int, Lane] = {}
        """What some rows are known to hold, since the start of the block in hand."""
        self.constants = {Space.UNIFORM: GraphMemory(graph), Space.IMMUTABLE: GraphMemory(graph)}
        memories = [GraphMemory(graph) for _ in variant.planes]
        super().__init__(program, graph, [(each, GraphMemory(graph)) for each in variant.layouts])
        if program.memories:
            self.memory = GraphMemories(graph, program, GraphMemory(graph))
        if variant.subgroup_size:
            self.subgroups = GraphSubgroups(graph, variant.subgroup_size)
        graph.scratch_rows = len(self.rows)
        if self.rows:
            graph.pinned(Kind.CLEAR, UINT, (), range(len(self.rows)))
        self._enter_group(variant, memories)

    def _enter_group(self, variant: Variant, memories: Sequence[GraphMemory]) -> None:
        graph = self.graph
        x = graph.pinned(Kind.GIVEN, INT, (), "x", graph.group)
        y = graph.pinned(Kind.GIVEN, INT, (), "y", graph.strip)
        lanes: list[Lane] = []
        for memory, (by_row, by_column) in zip(memories, variant.planes, strict=True):
            corner = tuple(compress((y, x), (by_row, by_column)))
            node = graph.pure(Kind.PLANE, UINT, corner, PlaneRead(memory.number, by_row, by_column))
            is_one_row = variant.group is not None and variant.group[1] == 1
            node.varying = by_column or (by_row and not is_one_row)
            lanes.append(node)
        starting = lanes.pop() if variant.has_starting_mask else None
        position = [lane.bitcast(FLOAT) for lane in lanes[: DEVICE.size]]
        words = range(self.program.sizes.get(Space.UNIFORM, 0))
        uniforms = [self.constants[Space.UNIFORM].word(graph.constant(UINT, n)) for n in words]
        self.enter(position, uniforms, lanes[DEVICE.size :], starting)

    def resume(self, block: Block, slots: list[Lane]) -> None:
        """Go on in another block, with these lanes in the slots."""
        self.graph.enter(block)
        self.slots, self._active = slots, None
        self.in_rows.clear()

    def _touches_rows(self, slots: Slots) -> bool:
        first = self._place(slots)
        return not self.rows.keys().isdisjoint(range(first, first + slots.size))

    def _place(self, slots: Slots) -> int:
        return self.starts[slots.space] + slots.start

    def execute(self, instruction: Instruction) -> None:
        match instruction:
            case Copy(to, source, masked) if _is_done_in_memory(instruction):
                # The bottom of the temp stack is in use all the time, so it never has rows.
                head = max(_without_rows(to), _without_rows(source))
                super().execute(Copy(to.part(0, head), source.part(0, head), masked))
                rows = [self.rows[self._place(slots) + head] for slots in (to, source)]
                mask = self.active if masked else self.graph.constant(BOOL, TRUE)
                copy = RowCopy(rows[0], rows[1], to.size - head)
                self.graph.pinned(Kind.COPY, UINT, (cast(Node, mask),), copy)
                self.in_rows.clear()
            case _:
                super().execute(instruction)

    def read(self, slots: Slots, scalar: Scalar | None = None) -> list[Lane]:
        if not (self.rows and self._touches_rows(slots)):
            return super().read(slots, scalar)
        lanes = super().read(slots)
        for n in range(slots.size):
            if (row := self.rows.get(self._place(slots) + n)) is not None:
                if row not in self.in_rows:
                    self.in_rows[row] = self._load(self.graph.constant(UINT, row))
                lanes[n] = self.in_rows[row]
        return [lane.bitcast(scalar or lane.scalar) for lane in lanes]

    def write(self, slots: Slots, lanes: Sequence[Lane]) -> None:
        if not (self.rows and self._touches_rows(slots)):
            super().write(slots, lanes)
            return
        for n, lane in enumerate(lanes):
            if (row := self.rows.get(self._place(slots) + n)) is None:
                super().write(slots.part(n), [lane])
            else:
                self._set_row(row, lane)
                self.in_rows[row] = lane

    def _load(self, row: Lane) -> Node:
        return self.graph.pinned(Kind.LOAD, UINT, (cast(Node, row),))

    def _store(self, row: Lane, lane: Lane, mask: Lane) -> None:
        self.graph.pinned(Kind.STORE, UINT, cast(tuple[Node, ...], (row, lane.bitcast(UINT), mask)))

    def _set_row(self, row: int, lane: Lane) -> None:
        graph, last = self.graph, self.graph.nodes[-1]
        if lane is not graph.constant(lane.scalar, 0):
            self._store(graph.constant(UINT, row), lane, graph.constant(BOOL, TRUE))
        elif last.kind is Kind.CLEAR and last.block is graph.block and last.data.stop == row:
            last.data = range(last.data.start, row + 1)
        else:
            graph.pinned(Kind.CLEAR, UINT, (), range(row, row + 1))

    def read_indirect(self, source: Slots, offset: Lane, count: int) -> list[Lane]:
        if cast(Node, offset).kind is Kind.CONSTANT:
            return self.read(source.part(offset.data, count))
        if memory := self.constants.get(source.space):
            return [memory.word(offset + (source.start + n)) for n in range(count)]
        if source.size - count < _FEW:
            return self.read_among(source, offset, count, range(source.size - count + 1))
        if source.space is Space.VALUE:
            first = self.rows[self._place(source)]
        else:
            first = len(self.rows)
            self.graph.scratch_rows = max(self.graph.scratch_rows, first + source.size)
            for n, lane in enumerate(self.read(source)):
                self._set_row(first + n, lane)
        return [self._load(offset + (first + n)) for n in range(count)]

    def write_indirect(self, to: Slots, offset: Lane, lanes: dict[int, Lane]) -> None:
        places = range(to.size - max(lanes))
        if cast(Node, offset).kind is Kind.CONSTANT:
            self.write_among(to, offset, lanes, [offset.data])
        elif len(places) <= _FEW or to.space is not Space.VALUE:
            self.write_among(to, offset, lanes, places)
        else:
            for pick, lane in lanes.items():
                self._store(offset + (self.rows[self._place(to)] + pick), lane, self.active)
            self.in_rows.clear()


def _is_done_in_memory(op: Copy) -> bool:
    is_plain = {op.to.space, op.source.space} <= {Space.VALUE, Space.TEMP}
    return op.to.size > _LONG and is_plain and not op.to.overlaps(op.source)


def _without_rows(slots: Slots) -> int:
    """How many slots at the start of a long run stay out of memory."""
    return max(0, _LONG - slots.start) if slots.space is Space.TEMP else 0


def _scratch_rows(program: Program) -> dict[int, int]:
    """The row for each slot that lives in memory. Neighbours stay neighbours."""
    runs = set()
    for op in program.instructions:
        match op:
            case CopyFromIndirect(to, Slots(Space.VALUE) as array) if array.size - to.size >= _FEW:
                runs.add(array)
            case CopyToIndirect(Slots(Space.VALUE) as array, at) if array.size - max(at) > _FEW:
                runs.add(array)
            case Copy(to, source) if _is_done_in_memory(op):
                for slots in (to, source):
                    runs.add(slots.part(_without_rows(slots), slots.size - _without_rows(slots)))
    starts = space_starts(program)
    places = {starts[run.space] + run.start + n for run in runs for n in range(run.size)}
    return {place: row for row, place in enumerate(sorted(places))}
