"""Draws a picture with the interpreter, a tile at a time.

It uses one thread. NumPy lets go of Python's lock for only microseconds at a time, and handing
the lock back and forth costs a second thread more than it gains.
"""

import math
import time
from collections.abc import Callable

from shaderlab.raster.program import Space
from shaderlab.vm.frame import Tile
from shaderlab.vm.job import Job
from shaderlab.vm.loops import outer_exits
from shaderlab.vm.regrouping import Regrouping

_LARGE, _SMALL = 1 << 18, 1 << 15
"""Lanes in a tile. In a large one, Python's own time for each op hardly counts."""

_BYTES = 64 << 20
"""For a tile's slots and intermediate arrays."""


class Tiling:
    """What is left of a picture. `tiles` has the next one last."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self._exits = outer_exits(job.program)
        arrays = 32 + sum(job.program.sizes.get(space, 0) for space in (Space.VALUE, Space.TEMP))
        self.tiles = _split(job.frame.whole, max(64, min(_LARGE, _BYTES // (4 * arrays))))

    @property
    def next_row(self) -> int:
        return min(tile.y for tile in self.tiles)

    def interpret(self, timeout: float | None, give_up: Callable[[], bool] = bool) -> None:
        """Draw tiles until there are none, or until told to give up."""
        whole = _lanes(self.job.frame.whole)
        left = sum(map(_lanes, self.tiles))
        while self.tiles and not give_up():
            if self._draw(self.tiles[-1], timeout, give_up):
                left -= _lanes(self.tiles.pop())
                self.job.progress(1 - left / whole)
            elif not give_up():
                self.tiles = [part for tile in self.tiles for part in _split(tile, _SMALL)]

    def _draw(self, tile: Tile, timeout: float | None, give_up: Callable[[], bool]) -> bool:
        """A large tile gets only part of the time, so that it cannot make honest work time out."""
        job, is_large = self.job, _lanes(tile) > 1.5 * _SMALL
        too_slow = time.monotonic() + timeout / 8 if timeout and is_large else math.inf
        group = Regrouping(job.program, job.frame, tile, self._exits)
        while group.run(timeout, lambda: time.monotonic() > too_slow or give_up()):
            if not group.split_off:
                group.store(job.picture)
                return True
            group.stored_lanes(job.as_bytes)
            group = group.split_off.pop()
        return False


def _lanes(tile: Tile) -> int:
    return tile.width * tile.height


def _split(area: Tile, lanes: int) -> list[Tile]:
    # Near-square tiles have the fewest lanes that take another path.
    width = _even_share(area.width, max(2 * math.isqrt(lanes), lanes // area.height))
    height = _even_share(area.height, lanes // width)
    return [
        Tile(area.x + x, area.y + y, min(width, area.width - x), min(height, area.height - y))
        for y in range(0, area.height, height)
        for x in range(0, area.width, width)
    ][::-1]


def _even_share(length: int, most: int) -> int:
    return 2 * math.ceil(length / math.ceil(length / most) / 2)
