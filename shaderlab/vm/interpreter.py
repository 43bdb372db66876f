"""The NumPy engine: runs a raster program op by op, with a whole tile as one group of lanes."""

from __future__ import annotations

import copy
import time
from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from shaderlab.ops.lanes import Lane
from shaderlab.ops.numpy_backend import NUMPY, NumpyMemory
from shaderlab.raster.program import DEVICE, Branch, Program, Slots, When
from shaderlab.types import UINT
from shaderlab.vm.frame import Frame, Tile, Words
from shaderlab.vm.loops import DEFAULT_TIMEOUT, alarm_level, backward_branches, endless_loop
from shaderlab.vm.machine import Machine
from shaderlab.vm.output import stored_words


class Interpreter(Machine):
    """Step it under `np.errstate(all="ignore")`; `run` and `store` see to that themselves."""

    def __init__(self, program: Program, frame: Frame, tile: Tile | None = None) -> None:
        textures = [(texels.layout, NumpyMemory(texels.words)) for texels in frame.textures]
        super().__init__(program, NUMPY, textures)
        self.frame = frame
        self.tile = tile = tile or frame.whole
        self.shape = tile.height, tile.width
        self.pc = 0
        columns = np.arange(tile.x, tile.x + tile.width)[np.newaxis, :]
        rows = np.arange(tile.y, tile.y + tile.height)[:, np.newaxis]
        # x stays one row and y one column, so work that needs only one of them stays small.
        x, y = ((NUMPY.lane(at.astype(np.float32)) + 0.5) * frame.scale for at in (columns, rows))
        inputs = [NUMPY.lane(_crop(plane, rows, columns)) for plane in frame.inputs]
        self.enter(x, y, [NUMPY.lane(word) for word in frame.uniforms], inputs)

    @property
    def finished(self) -> bool:
        return self.pc >= len(self.program.instructions)

    def copy(self) -> Self:
        """A snapshot that can run on by itself. It shares every array, as none ever changes."""
        twin = copy.copy(self)
        twin.slots = self.slots.copy()
        return twin

    def step(self) -> None:
        op = self.program.instructions[self.pc]
        if type(op) is not Branch:
            self.execute(op)
        elif self.takes(op):
            self.pc = self.program.labels[op.label]
            return
        self.pc += 1

    def takes(self, branch: Branch) -> bool:
        return bool(self.objectors(branch).data.any()) == (branch.when is When.ANY_ACTIVE)

    def run(
        self, timeout: float | None = DEFAULT_TIMEOUT, abandon: Callable[[], bool] = bool
    ) -> bool:
        """Run to the end, and say so, unless `abandon` says to give up."""
        began, end = time.monotonic(), len(self.program.instructions)
        with np.errstate(all="ignore"):
            while (at := self.pc) < end:
                if abandon():
                    return False
                self.step()
                if self.pc <= at:
                    self.check_loop(at, time.monotonic() - began, timeout)
        return True

    def check_loop(self, branch: int, seconds: float, timeout: float | None) -> None:
        """Raise if the loop that has just gone round, at this branch, has had its time."""
        level = alarm_level(seconds, timeout)
        if level and level > backward_branches(self.program)[branch]:
            lane, scale = self.grid(self.active).argmax(), self.frame.scale
            x, y = (int(self.grid(at).flat[lane] / scale) for at in self.read(DEVICE.part(0, 2)))
            pixel = self.frame.pixel(x, y)
            raise endless_loop(self.program, branch, pixel, timeout)

    def grid(self, lane: Lane) -> NDArray[Any]:
        """A lane's value at each pixel of the tile, as a read-only array."""
        return np.broadcast_to(lane.data, self.shape)

    def store(self, picture: NDArray[Any]) -> None:
        """Put the finished tile in its place in a float32 or uint8 picture."""
        x, y, width, height = self.tile
        window = picture[y : y + height, x : x + width]
        if as_bytes := picture.dtype == np.uint8:
            window = window.view("<i4")
        for channel, values in enumerate(self.stored_lanes(as_bytes)):
            window[..., channel] = values[: window.shape[0], : window.shape[1]]

    def stored_lanes(self, as_bytes: bool) -> list[NDArray[Any]]:
        with np.errstate(all="ignore"):
            return [self.grid(lane) for lane in stored_words(self, as_bytes)]

    def _combine_masks(self) -> Lane:
        active = super()._combine_masks()
        # While all lanes agree, the ops that ask need not look at each of them again.
        known = NUMPY.known(active)
        return active if known is None else active.like(known)

    def read_indirect(self, source: Slots, offset: Lane, count: int) -> list[Lane]:
        if offset.data.ndim:
            lanes = self.read(source)
            if not any(lane.data.ndim for lane in lanes):
                table = np.array([lane.bitcast(UINT).data for lane in lanes])
                return [NUMPY.lane(table[n:].take(offset.data)) for n in range(count)]
        return self.read_among(source, offset, count, _distinct(offset))

    def write_indirect(self, to: Slots, offset: Lane, lanes: dict[int, Lane]) -> None:
        self.write_among(to, offset, lanes, _distinct(offset))


def _distinct(offset: Lane) -> list[int]:
    if not offset.data.ndim:
        return [int(offset.data)]
    return [int(start) for start in np.bincount(offset.data.view(np.int32).ravel()).nonzero()[0]]


def _crop(plane: Words, rows: NDArray[Any], columns: NDArray[Any]) -> Any:
    """An input's values in a tile. Pixels beyond the edge take those of the edge."""
    if plane.size == 1:
        return plane.flat[0]
    for axis, wanted in enumerate((rows, columns)):
        if plane.shape[axis] > 1:
            plane = plane.take(wanted.ravel(), axis, mode="clip")
    return plane
