"""A model of time: the cycles that groups of lanes would take, by op, by line and by group.

It is a throughput model. A GPU hides the wait for one group's result by running other groups, so
what counts is how long each op holds the unit that issues it. A group pays for every op that it
issues, however few of its lanes are active. `follower` says which those are, and `cycle_table`
what each costs. For a heavy picture that reads no memory, compiled code counts the ops instead.

Memory comes in *sectors* of 32 bytes, and a group pays for each sector that its active lanes touch.
So lanes that read side by side share the cost, which is called coalescing. Shared memory is in
*banks* instead, and words in one bank are served in turn. Both depend on the addresses, so the run
is replayed as far as each such op.

>>> import shaderlab
>>> def cycles(expression):
...     source = f"void main() {{ vec2 p = gl_FragCoord.xy; gl_FragColor.x = {expression}; }}"
...     return shaderlab.compile(source).trace(8, 4).cycles()
>>> cycles("p.x + p.y"), cycles("p.x / p.y"), cycles("pow(p.x, p.y)")
(1, 5, 9)
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shaderlab.debugger.queries.cycle_table import CycleTable
from shaderlab.debugger.queries.follower import GroupFollower
from shaderlab.debugger.queries.groups import GroupShape
from shaderlab.debugger.queries.lines import SourceLine, source_line
from shaderlab.debugger.queries.requests import NOTHING, busiest_bank, count, distinct
from shaderlab.debugger.recording.bitmaps import Mask
from shaderlab.debugger.recording.history import History, Indices
from shaderlab.debugger.recording.layout import LaneLayout
from shaderlab.debugger.recording.recording import Recording
from shaderlab.ir.memory import WORD_BYTES
from shaderlab.ops.lanes import Lane
from shaderlab.ops.numpy_backend import NUMPY
from shaderlab.ops.sampling import sample
from shaderlab.ops.texels import HEADER_WORDS, Format, Texels
from shaderlab.raster import program as raster
from shaderlab.types import UINT
from shaderlab.vm.batch import Batch
from shaderlab.vm.interpreter import Interpreter

_ON_MEMORY = (raster.ReadMemory, raster.WriteMemory, raster.Atomic)


@dataclass(frozen=True, eq=False, repr=False)
class Timing:
    """The cycles of a picture, summed over its groups."""

    lanes: GroupShape
    program: raster.Program
    layout: LaneLayout
    by_op: Indices
    """For each position in the program."""
    memory_by_op: Indices
    """The part of those that goes on sectors and banks."""
    _by_group: Indices

    @property
    def cycles(self) -> int:
        return int(self.by_op.sum())

    @cached_property
    def by_line(self) -> dict[SourceLine, int]:
        """An op counts for the line that it came from, not for the lines that called that one."""
        return self._by_line(self.by_op)

    @cached_property
    def memory_by_line(self) -> dict[SourceLine, int]:
        return self._by_line(self.memory_by_op)

    @property
    def cycles_map(self) -> Indices:
        """For each pixel, the cycles of its group."""
        width, height = self.lanes
        return self.layout.arrange(self._by_group.repeat(height, axis=0).repeat(width, axis=1))

    def _by_line(self, by_op: Indices) -> dict[SourceLine, int]:
        totals: Counter[SourceLine] = Counter()
        for op, cycles in zip(self.program.instructions, by_op.tolist(), strict=True):
            if cycles and (place := source_line(op.origin)):
                totals[place] += cycles
        return {
            place: totals[place] for place in sorted(totals, key=lambda p: (p.file.name, p.line))
        }

    def __repr__(self) -> str:
        return "<Timing in groups of {}x{}: {:,} cycles>".format(*self.lanes, self.cycles)


def needs_history(recording: Recording, lanes: GroupShape) -> bool:
    """Whether only the interpreter's run can say what these groups take."""
    return bool(_on_memory(recording.program)) or not recording.can_count_by_group(lanes)


def _on_memory(program: raster.Program) -> list[int]:
    ops = enumerate(program.instructions)
    return [at for at, op in ops if isinstance(op, (raster.Sample, *_ON_MEMORY))]


def time_run(recording: Recording, lanes: GroupShape, table: CycleTable) -> Timing:
    program, layout, ops = recording.program, recording.layout, recording.program.instructions
    prices = np.array([table.of_instruction(op) for op in ops], np.int64)
    memory = np.zeros(len(ops), np.int64)
    if not needs_history(recording, lanes) and recording.is_heavy():
        counts, blocks = recording.count_by_group(lanes)
        issued = counts.sum(axis=(0, 1), dtype=np.int64)[blocks]
        by_group: Indices = np.matmul(counts, np.bincount(blocks, prices).astype(np.int64))
        return Timing(lanes, program, layout, issued * prices, memory, by_group)
    history, grouping = recording.history, _Grouping(layout.batch, lanes)
    issued, by_group = _follow(history, grouping, prices)
    steps = np.flatnonzero(np.isin(history.path, _on_memory(program))).tolist()
    with np.errstate(all="ignore"):
        for step, machine in zip(steps, recording.replay.visit(steps), strict=True):
            cycles = _memory_cycles(history.op(step), machine, grouping, table)
            by_group += cycles
            memory[history.path[step]] += cycles.sum()
    by_op = issued * prices + memory
    return Timing(lanes, program, layout, by_op, memory, by_group.reshape(grouping.shape))


def _follow(history: History, grouping: _Grouping, prices: Indices) -> tuple[Indices, Indices]:
    """How often each op is issued, and what each group pays for its ops."""
    issued, by_group = np.zeros(len(prices), np.int64), np.zeros(grouping.count, np.int64)

    @lru_cache(16)
    def any_lane(number: int) -> NDArray[Any]:
        return np.asarray(grouping.cut(history.bitmaps.get(number), False).any(axis=1))

    begin = np.asarray(grouping.cut(history.layout.exists, False).any(axis=1))
    for stretch in GroupFollower(history, begin, any_lane).stretches():
        by_group += stretch.issuing * prices[stretch.positions].sum()
        issued[stretch.positions] += np.count_nonzero(stretch.issuing)
    return issued, by_group


class _Grouping:
    """Cuts the lanes into groups, from the shader's (0, 0) on."""

    def __init__(self, batch: Batch, lanes: GroupShape) -> None:
        self._width, self._height = lanes
        self.shape = -(-batch.height // self._height), -(-batch.width // self._width)
        self.count = self.shape[0] * self.shape[1]

    def cut(self, grid: NDArray[Any], beyond_the_edge: int) -> NDArray[Any]:
        """A row for each group, with a value for each of its lanes."""
        rows, columns = self.shape
        padded = np.full((rows * self._height, columns * self._width), beyond_the_edge, grid.dtype)
        inside = grid[: padded.shape[0], : padded.shape[1]]
        padded[: inside.shape[0], : inside.shape[1]] = inside
        tiles = padded.reshape(rows, self._height, columns, self._width).swapaxes(1, 2)
        return tiles.reshape(self.count, -1)

    def gather(self, planes: Sequence[Indices], active: Mask) -> Indices:
        """A row for each group, with what its active lanes have in all these planes."""
        parts = [self.cut(np.where(active, plane, NOTHING), NOTHING) for plane in planes]
        return np.hstack([np.empty((self.count, 0), np.int64), *parts])


def _memory_cycles(
    op: raster.Instruction, machine: Interpreter, grouping: _Grouping, table: CycleTable
) -> Indices:
    """For each group, what it pays for the memory that this op is about to touch."""
    active = machine.grid(machine.active)
    if isinstance(op, raster.Sample):
        texels = machine.batch.textures[op.texture]
        texel_bytes = 4 * WORD_BYTES if texels.layout.format is Format.WORDS else WORD_BYTES
        numbers = _texels_read(op, machine, texels)
        sectors = [number * texel_bytes // table.sector_bytes for number in numbers]
        return table.sector * count(distinct(grouping.gather(sectors, active)))
    assert isinstance(op, _ON_MEMORY)
    first, in_range = machine.locate(op)
    active = active & machine.grid(in_range)
    words = [first.data.astype(np.int64) + offset for offset in op.address.offsets]
    if not machine.program.memories[op.address.memory].is_shared:
        sectors = [word * WORD_BYTES // table.sector_bytes for word in words]
        return table.sector * count(distinct(grouping.gather(sectors, active)))
    requests = grouping.gather(words, active)
    # Lanes that name one word are served at once, unless each has to change it in turn.
    requests = requests if isinstance(op, raster.Atomic) else distinct(requests)
    return table.shared * busiest_bank(requests, table.banks)


class _WatchedTexture:
    """Stands in for a texture's memory. It notes which texels are asked for, and gives zeros."""

    def __init__(self, texels: Texels) -> None:
        self.read: list[Indices] = []
        self._header = texels.words

    def gather(self, index: Lane, count: int = 1) -> list[Lane]:
        word = index.bitcast(UINT).data.astype(np.int64)
        if word.ndim == 0 and word < HEADER_WORDS:
            return [NUMPY.lane(self._header[word])]
        self.read.append(word - HEADER_WORDS)
        return [NUMPY.constant(UINT, 0)]


def _texels_read(op: raster.Sample, machine: Interpreter, texels: Texels) -> list[Indices]:
    """The numbers of the texels that each lane blends, by running the lookup itself.

    The engines may store a texture in several ways, so it is run as if on the plainest.
    """
    if texels.layout.format is Format.NONE:
        return []
    watched, layout = _WatchedTexture(texels), texels.layout._replace(format=Format.BYTES)
    operands = machine.side_by_side(op.operands, op.lookup.operands)
    sample(op.lookup, layout, watched, operands, machine.active)
    return watched.read
