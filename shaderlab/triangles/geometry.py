"""Decides the fate of each primitive, and sets up the triangles that are to be rasterised.

Most of a large mesh never reaches a pixel: half of it faces away, some is out of view, and many
small triangles fall between the pixels' centres. So every triangle first gets one cheap test, and
only those that pass have their slopes and weights worked out. The few that cross the near or far
plane are clipped, and their pieces take the same test.
"""

import enum
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from shaderlab.ops.lanes import Lane, Memory, select
from shaderlab.triangles import rules
from shaderlab.triangles.assembly import Indices
from shaderlab.triangles.clipping import clip
from shaderlab.triangles.items import Shared, for_each
from shaderlab.triangles.linkage import Linkage
from shaderlab.triangles.projection import Outside, clip_planes, project
from shaderlab.triangles.rules import Point, Triangle
from shaderlab.triangles.state import Cull, PipelineState, Viewport
from shaderlab.triangles.vertices import as_planes, as_rows
from shaderlab.triangles.widening import widen
from shaderlab.types import FLOAT, INT, UINT
from shaderlab.vm.batch import Words
from shaderlab.vm.job import Engine

_CLIPPED_AT_ONCE = 50_000


class Fate(enum.IntEnum):
    """What became of a primitive. The later a fate is listed, the sooner it is decided."""

    RASTERISED = 0
    BETWEEN_PIXELS = 1  # No pixel's centre is even in its bounding box.
    CULLED = 2
    NO_AREA = 3
    NEEDS_CLIPPING = 4  # No primitive ends with this: it gets the best fate among its pieces.
    OFF_SCREEN = 5
    TOO_FAR = 6
    TOO_NEAR = 7
    BEHIND_THE_EYE = 8  # All its vertices have a w of zero or less.
    NOT_FINITE = 9


class Triangles(NamedTuple):
    """Those that are to be rasterised, in the order of their primitives."""

    records: Words
    """(triangles, 16): see `rules.Triangle`."""
    boxes: NDArray[np.int32]
    """(triangles, 4): the first column and row of pixels that it may cover, then the last."""
    primitive: Indices

    def part(self, which: slice | NDArray[np.intp]) -> "Triangles":
        return Triangles(self.records[which], self.boxes[which], self.primitive[which])


@dataclass(frozen=True, eq=False)
class Geometry:
    vertices: Words
    """(planes, vertices, 4), as the triangles number them: with those that were made on the way."""
    fates: NDArray[np.uint32]
    """A `Fate` for each primitive."""
    clipped: Indices
    """The primitives that were cut."""
    triangles: Triangles


def set_up(
    vertices: Words,
    primitives: Indices,
    linkage: Linkage,
    state: PipelineState,
    viewport: Viewport,
    engine: str | Engine,
) -> Geometry:
    """`vertices` is what the vertex shader gave, and `primitives` is (corners, primitives)."""
    if len(primitives) == 3:
        return _Setup(linkage, state, viewport, engine, has_sides=True).run(vertices, primitives)
    vertices, halves = widen(vertices, primitives, linkage, viewport, state.api, engine)
    found = _Setup(linkage, state, viewport, engine, has_sides=False).run(vertices, halves)
    triangles = found.triangles._replace(primitive=found.triangles.primitive >> 1)
    fates = np.minimum(found.fates[::2], found.fates[1::2])
    return Geometry(found.vertices, fates, np.unique(found.clipped // 2), triangles)


@dataclass(frozen=True)
class _Setup:
    linkage: Linkage
    state: PipelineState
    viewport: Viewport
    engine: str | Engine
    has_sides: bool
    """Lines and points always show their front, and are never culled."""

    def run(self, vertices: Words, corners: Indices) -> Geometry:
        corners = np.ascontiguousarray(corners)
        on_screen, outcodes = project(vertices[0], self.viewport, self.state.api, self.engine)
        fates = self._fates(corners, on_screen, outcodes)
        kept = owners = _with_fate(fates, Fate.RASTERISED)
        cut = _with_fate(fates, Fate.NEEDS_CLIPPING)
        if len(cut):
            fates[cut] = Fate.OFF_SCREEN
            made, pieces, cut_from = self._clip(vertices, corners, cut)
            if len(cut_from):
                more, outcodes = project(made[0], self.viewport, self.state.api, self.engine)
                # Rounding may leave a piece just outside a plane, which is no reason to cut again.
                outcodes &= np.uint32(Outside.BEHIND | Outside.NOT_FINITE)
                piece_fates = self._fates(pieces, more, outcodes)
                piece_fates[piece_fates == Fate.NEEDS_CLIPPING] = Fate.BEHIND_THE_EYE
                np.minimum.at(fates, cut_from, piece_fates)
                drawn = _with_fate(piece_fates, Fate.RASTERISED)
                owners = np.concatenate([owners, cut_from[drawn]])
                order = np.argsort(owners, kind="stable")
                kept, owners = np.concatenate([kept, drawn + len(fates)])[order], owners[order]
                corners = np.hstack([corners, pieces + np.int32(len(on_screen))])
                vertices = np.concatenate([vertices, made], axis=1)
                on_screen = np.concatenate([on_screen, more])
        return Geometry(vertices, fates, cut, self._triangles(corners, kept, on_screen, owners))

    def _clip(
        self, vertices: Words, corners: Indices, cut: Indices
    ) -> tuple[Words, Indices, Indices]:
        """New vertices, the pieces that they make, and the triangle that each piece is from."""
        planes = clip_planes(self.viewport, self.state.api)
        made, pieces, cut_from, count = [], [], [], 0
        for start in range(0, len(cut), _CLIPPED_AT_ONCE):
            some = cut[start : start + _CLIPPED_AT_ONCE]
            found = clip(as_rows(vertices[:, corners[:, some].T]), self.linkage.varyings, planes)
            made.append(found.vertices)
            pieces.append(found.triangles + np.int32(count))
            cut_from.append(some[found.cut_from])
            count += len(found.vertices)
        return as_planes(np.concatenate(made)), np.hstack(pieces), np.concatenate(cut_from)

    @property
    def _front_sign(self) -> int:
        """The sign of the area of a triangle that shows its front, or 0 if it has no sides."""
        if not self.has_sides:
            return 0
        return 1 if self.state.api.front_is_clockwise == self.viewport.y_down else -1

    def _fates(self, corners: Indices, on_screen: Words, outcodes: Words) -> NDArray[np.uint32]:
        culled_side = {None: 0, Cull.FRONT: 1, Cull.BACK: -1}[self.state.cull]
        culled_sign = np.float32(culled_side * self._front_sign)
        shared = on_screen, outcodes, culled_sign, self.viewport.columns, self.viewport.rows
        fates = np.empty((corners.shape[1], 1), np.uint32)
        for_each(_fate, list(corners), shared, [fates], self.engine)
        return fates[:, 0]

    def _triangles(
        self, corners: Indices, numbers: Indices, on_screen: Words, owners: Indices
    ) -> Triangles:
        """Sets up these `numbers` among the `corners`."""
        sign, size = np.float32(self._front_sign), (self.viewport.columns, self.viewport.rows)
        shared: list[Shared] = [on_screen, sign, *size, *corners]
        records, boxes = (np.empty((len(numbers), words), np.uint32) for words in (16, 4))
        for_each(_record_and_box, [numbers], shared, [records, boxes], self.engine)
        return Triangles(records, boxes.view(np.int32), owners)


def _with_fate(fates: NDArray[np.uint32], fate: Fate) -> Indices:
    return np.flatnonzero(fates == int(fate)).astype(np.int32)


class _Corner(NamedTuple):
    vertex: Lane
    x: Lane
    y: Lane
    depth: Lane
    inverse_w: Lane

    @staticmethod
    def read(vertex: Lane, on_screen: Memory) -> "_Corner":
        x, y, depth, inverse_w = on_screen.gather(vertex, 4)
        floats = depth.bitcast(FLOAT), inverse_w.bitcast(FLOAT)
        return _Corner(vertex, x.bitcast(INT), y.bitcast(INT), *floats)

    @property
    def point(self) -> Point:
        return Point(self.x, self.y)


def _box(points: list[Point], columns: Lane, rows: Lane) -> list[Lane]:
    xs, ys = zip(*points, strict=True)
    return [
        rules.first_pixel_from(reduce(Lane.min, xs)).max(0),
        rules.first_pixel_from(reduce(Lane.min, ys)).max(0),
        rules.last_pixel_up_to(reduce(Lane.max, xs)).min(columns - 1),
        rules.last_pixel_up_to(reduce(Lane.max, ys)).min(rows - 1),
    ]


def _fate(
    a: Lane,
    b: Lane,
    c: Lane,
    on_screen: Memory,
    outcodes: Memory,
    culled_sign: Lane,
    columns: Lane,
    rows: Lane,
) -> list[list[Lane]]:
    points = [_Corner.read(vertex, on_screen).point for vertex in (a, b, c)]
    codes = [outcodes.gather(vertex)[0] for vertex in (a, b, c)]
    of_all, of_any = codes[0] & codes[1] & codes[2], codes[0] | codes[1] | codes[2]
    area = rules.edge_function(*points)
    left, low, right, high = _box(points, columns, rows)

    def has(code: Lane, bits: Outside) -> Lane:
        return (code & int(bits)).ne(0)

    sides = Outside.LEFT | Outside.RIGHT | Outside.LOW | Outside.HIGH
    cutting = Outside.NEAR | Outside.FAR | Outside.GUARD_BAND | Outside.BEHIND
    tests = {
        Fate.BETWEEN_PIXELS: (left > right) | (low > high),
        Fate.CULLED: area * culled_sign > 0.0,
        Fate.NO_AREA: area.eq(0.0),
        Fate.NEEDS_CLIPPING: has(of_any, cutting),
        Fate.OFF_SCREEN: has(of_all, sides),
        Fate.TOO_FAR: has(of_all, Outside.FAR),
        Fate.TOO_NEAR: has(of_all, Outside.NEAR),
        Fate.BEHIND_THE_EYE: has(of_all, Outside.BEHIND),
        Fate.NOT_FINITE: has(of_any, Outside.NOT_FINITE),
    }
    fate = a.like(Fate.RASTERISED, UINT)
    for each, holds in tests.items():
        fate = select(holds, int(each), fate)
    return [[fate]]


def _record_and_box(
    number: Lane, on_screen: Memory, front_sign: Lane, columns: Lane, rows: Lane, *corners: Memory
) -> list[list[Lane]]:
    first, second, third = (_Corner.read(each.gather(number)[0], on_screen) for each in corners)
    area = rules.edge_function(first.point, second.point, third.point)

    def swapped_if_negative(one: _Corner, other: _Corner) -> _Corner:
        return _Corner(*(select(area < 0.0, new, old) for old, new in zip(one, other, strict=True)))

    second, third = swapped_if_negative(second, third), swapped_if_negative(third, second)
    points, inverse_area = (first.point, second.point, third.point), 1.0 / abs(area)
    triangle = Triangle(
        points,
        first.depth,
        rules.depth_slopes(points, [first.depth, second.depth, third.depth], inverse_area),
        select(area * front_sign < 0.0, -inverse_area, inverse_area),
        (first.vertex, second.vertex, third.vertex),
        (first.inverse_w, second.inverse_w, third.inverse_w),
    )
    return [triangle.words(), _box(list(points), columns, rows)]
