"""From compiled code: how often each small group of lanes issues each op.

The JIT runs a picture in groups too, and each takes only the branches that its own lanes need. So
we tell it which shape to use, and count how often each group enters each basic block.
"""

import itertools
import math
from functools import partial

import numpy as np

from shaderlab.debugger.recording.compiled import probes
from shaderlab.debugger.recording.compiled.probes import Probes, look_up, probe
from shaderlab.debugger.recording.flow import Indices
from shaderlab.ops.lanes import TRUE
from shaderlab.raster.program import Branch, Label, Program, Slots
from shaderlab.types import BOOL, INT, UINT
from shaderlab.vm.batch import Batch, Words
from shaderlab.vm.machine import FixedFunction, Machine

_SIDES = (2, 4, 8)
_MOST_COUNTERS = 1 << 25


def can_count(program: Program, batch: Batch, lanes: tuple[int, int]) -> bool:
    if batch.starting is not None or any(side not in _SIDES for side in lanes):
        return False
    blocks = int(_block_numbers(program)[-1]) + 1
    return blocks * batch.width * batch.height <= _MOST_COUNTERS * math.prod(lanes)


def count(
    program: Program, batch: Batch, lanes: tuple[int, int], timeout: float | None
) -> tuple[Words, Indices]:
    """The counts, by row of groups, column and block; and the block of each position."""
    (width, height), blocks, added = lanes, _block_numbers(program), Probes(program)
    shape = -(-batch.height // height), -(-batch.width // width), int(blocks[-1]) + 1
    table, first = added.table(), added.slots()
    added.at(0, probe(_find_counters, added.input(), added.input(), first, to=first))
    for block, start in enumerate(np.unique(blocks, return_index=True)[1].tolist()):
        added.at(start, FixedFunction(partial(_add_one, table, first, block), changes_memory=table))
    y, x = (np.arange(side, dtype=np.uint32) for side in (batch.whole.height, batch.whole.width))
    places = y[:, np.newaxis] // height * shape[1] * shape[2], x[np.newaxis] // width * shape[2]
    counts = np.zeros(shape, np.uint32)
    probes.run(added.program(), batch, [], timeout, [counts.reshape(-1)], places, group=lanes)
    return counts, blocks


def _block_numbers(program: Program) -> Indices:
    ops = program.instructions
    pairs = itertools.pairwise(ops)
    return np.cumsum([0, *(isinstance(a, Branch) or isinstance(b, Label) for a, b in pairs)])


def _find_counters(by_row: Slots, by_column: Slots, first: Slots, machine: Machine) -> None:
    """All the lanes of a group get the same place, and `greatest` tells the JIT so."""
    (down,), (across,) = machine.read(by_row, INT), machine.read(by_column, INT)
    machine.write(first, [(down + across).greatest()])


def _add_one(table: int, first: Slots, block: int, machine: Machine) -> None:
    word, always = machine.read(first, UINT)[0] + block, machine.backend.constant(BOOL, TRUE)
    machine.memory.write(table, word, look_up(machine, table, word) + 1, always)
