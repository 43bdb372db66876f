"""Finds which triangle each pixel shows, before anything is shaded: a visibility buffer.

If fragments neither blend, nor discard, nor set their own depth, then only one for each pixel can
be seen, and shading the others is wasted. So the triangles are first drawn with their own numbers
in place of colours. Then each pixel is shaded once, however many triangles lie behind it.
"""

import itertools
import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from shaderlab.ops.lanes import Lane, select
from shaderlab.triangles import bands
from shaderlab.triangles.binning import SIDE, Bins
from shaderlab.triangles.scan import Numbers
from shaderlab.triangles.state import DepthTest, PipelineState
from shaderlab.types import INT
from shaderlab.vm.batch import BLOCK, Tile
from shaderlab.vm.jit.routines import Code, Grid, routine


class Visible(NamedTuple):
    window: Tile
    triangle: Numbers
    """For each pixel of the window, counted from 1. At a 0, what was there before still shows."""

    def planes(self) -> list[Numbers]:
        """Each pixel's triangle, x and y."""
        left, low, width, height = self.window
        x = np.arange(left, left + width, dtype=np.int32)[np.newaxis, :]
        y = np.arange(low, low + height, dtype=np.int32)[:, np.newaxis]
        return [self.triangle, x, y]


def find_visible(bins: Bins, depths: NDArray[np.float32], state: PipelineState) -> Visible:
    """`depths` is indexed in the shader's coordinates, and is brought up to date."""
    left, low, width, height = window = _in_whole_blocks(bins.window, *depths.shape)
    shown = np.empty((height, width), np.int32)
    arguments = bands.arguments(bins), state.depth, state.writes_depth, depths, shown, left, low
    for turn in itertools.count():
        _draw_numbers.run(len(bins.ends), *arguments, turn, cycles=bins.cycles + shown.size)
        if bins.is_finished:
            break
    return Visible(window, shown)


def _in_whole_blocks(window: Tile, rows: int, columns: int) -> Tile:
    """As far as the picture has room. The JIT has to copy a plane that ends inside a block."""
    left, low, width, height = window
    width, height = (BLOCK * math.ceil(side / BLOCK) for side in (width, height))
    return Tile(left, low, min(width, columns - left), min(height, rows - low))


@routine(4, 2)
def _draw_numbers(
    code: Code,
    band: Lane,
    bins: list[Any],
    test: DepthTest | None,
    writes_depth: bool,
    depths: Grid,
    shown: Grid,
    left: Lane,
    low: Lane,
    turn: Lane,
) -> None:
    # Each band empties its own rows, which brings them into the cache of the core that needs them.
    with code.when(turn.eq(0)):
        first = band * SIDE - low
        for y in code.count(first.max(0), shown.rows.min(first + SIDE), code.height):
            for x in code.count(0, shown.columns, code.width):
                shown.write(x, y, [code.integer(0)])
                depths.prefetch(left + x, low + y)
    for triangle, x, y, covered, depth in bands.blocks_of(code, band, bins):
        wins = bands.depth_test(depths, x, y, covered, depth, test, writes_depth)
        (before,) = shown.read(x - left, y - low, INT)
        shown.write(x - left, y - low, [select(wins, triangle + 1, before)])
