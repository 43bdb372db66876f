"""Draws a picture with the interpreter, a tile at a time, on several threads."""

import math
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import wait

from shaderlab.raster.program import Space
from shaderlab.vm import threads
from shaderlab.vm.frame import Tile
from shaderlab.vm.interpreter import Interpreter
from shaderlab.vm.job import Job
from shaderlab.vm.loops import likely_steps

_LANES = 1 << 17
"""Enough that Python's own time for each op hardly counts."""

_LONG_PROGRAM = 10_000
"""From this many steps on, tiles are smaller, so that honest work stays inside the timeout."""

_BYTES = 96 << 20
"""For the slots and intermediate arrays of all the tiles in hand."""

_MOST_THREADS = 4
"""NumPy lets go of Python's lock only while it computes, so more threads would just queue."""


def split(job: Job) -> deque[Tile]:
    """Tiles of about equal size. Near-square ones have the fewest lanes that take another path."""
    arrays = 32 + sum(job.program.sizes.get(space, 0) for space in (Space.VALUE, Space.TEMP))
    room = _BYTES // (4 * arrays * min(threads.cores(), _MOST_THREADS))
    lanes = max(64, min(room, _LANES if likely_steps(job.program) < _LONG_PROGRAM else _LANES // 4))
    whole = job.frame.whole
    width = _even_share(whole.width, max(2 * math.isqrt(lanes), lanes // whole.height))
    height = _even_share(whole.height, lanes // width)
    return deque(
        Tile(x, y, min(width, whole.width - x), min(height, whole.height - y))
        for y in range(0, whole.height, height)
        for x in range(0, whole.width, width)
    )


def _even_share(length: int, most: int) -> int:
    return 2 * math.ceil(length / math.ceil(length / most) / 2)


def interpret(job: Job, tiles: deque[Tile], cores: int, give_up: Callable[[], bool] = bool) -> None:
    """Draw tiles until there are none, or until told to give up; those not drawn stay listed."""
    total, failed = len(tiles), threading.Event()

    def stop() -> bool:
        return failed.is_set() or give_up()

    def work(report: Callable[[float], None]) -> None:
        try:
            while not stop() and (tile := _take(tiles)):
                machine = Interpreter(job.program, job.frame, tile)
                if not machine.run(job.timeout, stop):
                    tiles.appendleft(tile)
                    return
                machine.store(job.picture)
                report(1 - len(tiles) / total)
        except BaseException:
            failed.set()
            raise

    count = min(cores, total, _MOST_THREADS)
    helpers = [threads.workers().submit(work, lambda _: None) for _ in range(count - 1)]
    try:
        work(job.progress)
        for helper in helpers:
            helper.result()
    finally:
        failed.set()
        wait(helpers)


def _take(tiles: deque[Tile]) -> Tile | None:
    try:
        return tiles.popleft()
    except IndexError:
        return None
