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

_LANES = 1 << 15
"""Enough that Python's time for each op does not count, and few enough to stay in the cache."""

_BYTES = 96 << 20
"""For the slots of all the tiles in hand."""


def split(job: Job) -> deque[Tile]:
    """Tiles of about equal size. Near-square ones have the fewest lanes that take another path."""
    slots = sum(job.program.sizes.get(space, 0) for space in (Space.VALUE, Space.TEMP))
    lanes = max(64, min(_LANES, _BYTES // (4 * (slots + 32) * threads.cores())))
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

    helpers = [threads.workers().submit(work, lambda _: None) for _ in range(min(cores, total) - 1)]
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
