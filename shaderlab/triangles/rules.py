"""The rasteriser's rules: which pixels a triangle covers, and what it gives each of them.

They are written over lanes, like the ops, so that both engines and every view use the same ones.

Coverage is decided by edge functions (Pineda, 1988). For the edge from a to b,

    E(p) = (b.x - a.x) * (p.y - a.y) - (b.y - a.y) * (p.x - a.x)

is twice the signed area of the triangle a, b, p. It is positive on one side of the edge and
negative on the other, and a pixel is covered if its centre is on the inner side of all three.

Two triangles that share an edge must not both cover a pixel, nor both miss it. With floats they
could, as each would round in its own way. So vertices snap to 1/256 of a pixel, and E is worked out
exactly, in integers. A centre that lies on the edge itself goes to just one of the two by the
top-left rule: an edge owns its pixels if it is a left edge, or a level one at the lowest y.

Divided by the whole area, the three edge functions are the barycentric weights of the vertices.
"""

from collections.abc import Sequence
from typing import NamedTuple

from shaderlab.ops.common import saturate
from shaderlab.ops.lanes import Lane, Memory, select
from shaderlab.triangles.state import Blend, DepthTest
from shaderlab.types import FLOAT, INT, UINT

SUBPIXEL_BITS = 8
PIXEL = 1 << SUBPIXEL_BITS

FARTHEST = 1 << 15
"""In pixels from the origin. Clipping keeps vertices nearer, so that no product here overflows."""

REACH = 32
"""In pixels: how far `is_inside` can step from the place where its edges start."""


class Point(NamedTuple):
    """In subpixels, as integers."""

    x: Lane
    y: Lane


def snap(pixels: Lane) -> Lane:
    return (pixels.max(-FARTHEST).min(FARTHEST) * PIXEL).round().convert(INT)


def centre(x: Lane, y: Lane) -> Point:
    return Point(x * PIXEL + PIXEL // 2, y * PIXEL + PIXEL // 2)


def first_pixel_from(subpixels: Lane) -> Lane:
    """The first pixel whose centre is not before this place."""
    return (subpixels + (PIXEL // 2 - 1)) >> SUBPIXEL_BITS


def last_pixel_up_to(subpixels: Lane) -> Lane:
    return (subpixels - PIXEL // 2) >> SUBPIXEL_BITS


def _edge_function(a: Point, b: Point, p: Point, less_one: Lane) -> tuple[Lane, Lane]:
    """E(p) exactly, or E(p) - 1, as the upper and lower words of a 64-bit integer."""
    plus, minus = (b.x - a.x, p.y - a.y), (b.y - a.y, p.x - a.x)
    low_plus, low_minus = ((one * other).bitcast(UINT) for one, other in (plus, minus))
    borrows = (low_plus < low_minus) | (less_one & low_plus.eq(low_minus))
    high = plus[0].mul_high(plus[1]) - minus[0].mul_high(minus[1])
    low = low_plus - low_minus
    return select(borrows, high - 1, high), select(less_one, low - 1, low)


def edge_function(a: Point, b: Point, p: Point) -> Lane:
    """E(p) in square subpixels, as a float. Its sign is exact, and so is whether it is 0."""
    high, low = _edge_function(a, b, p, less_one=a.x < a.x)
    signed_low = low.bitcast(INT)  # Then a small negative number is not a difference of large ones.
    high = select(signed_low < 0, high + 1, high)
    return high.convert(FLOAT) * 2.0**32 + signed_low.convert(FLOAT)


def owns_its_pixels(a: Point, b: Point) -> Lane:
    """The top-left rule, for an edge of a triangle whose area is positive."""
    return (b.y < a.y) | (b.y.eq(a.y) & (b.x > a.x))


class Edge(NamedTuple):
    """An edge function at one pixel, and what a step of one pixel adds to it, each way."""

    start: Lane
    per_column: Lane
    per_row: Lane


def edges_at(corners: Sequence[Point], x: Lane, y: Lane) -> list[Edge]:
    """Those of a triangle of positive area. Each is negative just where it rules a pixel out.

    This needs 64-bit arithmetic. But from here on 32 bits are enough, for up to `REACH` steps each
    way, and so a square of pixels can share the costly part.
    """
    edges = []
    for a, b in zip(corners, (*corners[1:], corners[0]), strict=True):
        high, low = _edge_function(a, b, centre(x, y), less_one=~owns_its_pixels(a, b))
        # Divide by 256, the size of a step. A value too large for that keeps its sign all over.
        start = high.max(-64).min(63) << 32 - SUBPIXEL_BITS | (low >> SUBPIXEL_BITS).bitcast(INT)
        edges.append(Edge(start, a.y - b.y, b.x - a.x))
    return edges


def is_inside(edges: Sequence[Edge], dx: Lane, dy: Lane) -> Lane:
    """Whether the pixel that is so many steps from where the edges start is covered."""
    one, two, three = (
        start + per_row * dy + per_column * dx for start, per_column, per_row in edges
    )
    return (one | two | three) >= 0  # A negative one would have set the sign bit.


def covers(corners: Sequence[Point], x: Lane, y: Lane) -> Lane:
    return is_inside(edges_at(corners, x, y), x.like(0), y.like(0))


def span(corners: Sequence[Point], low: Lane, high: Lane) -> tuple[Lane, Lane]:
    """In the rows from `low` to `high`: the first and last column that a triangle may cover.

    It saves asking `covers` about the empty corners of a bounding box. Floats will do, as the
    answer has half a pixel to spare on each side.
    """
    rows = [centre(row, row).y for row in (low, high)]
    least, greatest = (low.like(sign * FARTHEST * PIXEL, FLOAT) for sign in (-1, 1))
    for a, b in zip(corners, (*corners[1:], corners[0]), strict=True):
        dx, dy = _floats(b, a)
        one, other = (a.x.convert(FLOAT) + dx / dy * (y - a.y).convert(FLOAT) for y in rows)
        # With a positive area, the edges that go down are on the left, and the others on the right.
        least = select(b.y < a.y, least.max(one.min(other)), least)
        greatest = select(b.y > a.y, greatest.min(one.max(other)), greatest)
    return snap(least / PIXEL) >> SUBPIXEL_BITS, snap(greatest / PIXEL) >> SUBPIXEL_BITS


class Triangle(NamedTuple):
    """All that drawing a triangle takes, worked out once. It is stored as 16 words."""

    corners: tuple[Point, Point, Point]
    """In the order that makes the area positive. `flat` values come from the first."""
    depth: Lane
    """At the first corner. It changes linearly over the screen, by the two slopes."""
    depth_slopes: tuple[Lane, Lane]
    inverse_area: Lane
    """Negative if the triangle shows its back."""
    vertices: tuple[Lane, Lane, Lane]
    inverse_ws: tuple[Lane, Lane, Lane]

    def words(self) -> list[Lane]:
        a, b, c = self.corners
        for_depth = *self.depth_slopes, self.depth
        return [*a, *b, *c, *for_depth, self.inverse_area, *self.vertices, *self.inverse_ws]

    @staticmethod
    def read(records: Memory, number: Lane) -> "Triangle":
        parts = (records.gather(4 * number + part, 4) for part in range(4))
        return Triangle.of([word for part in parts for word in part])

    @staticmethod
    def of(words: Sequence[Lane]) -> "Triangle":
        ints = [word.bitcast(INT) for word in words]
        floats = [word.bitcast(FLOAT) for word in words]
        return Triangle(
            (Point(*ints[0:2]), Point(*ints[2:4]), Point(*ints[4:6])),
            floats[8],
            (floats[6], floats[7]),
            floats[9],
            (ints[10], ints[11], ints[12]),
            (floats[13], floats[14], floats[15]),
        )

    @property
    def is_front_facing(self) -> Lane:
        return self.inverse_area > 0.0

    def depth_at(self, p: Point) -> Lane:
        return depth_at(p, self.corners[0], self.depth, *self.depth_slopes)

    def weights(self, p: Point) -> tuple[Lane, Lane, Lane]:
        """The barycentric weights on the screen. Outside the triangle, some are negative."""
        a, b, c = self.corners
        (bx, by), (cx, cy), (px, py) = (_floats(each, a) for each in (b, c, p))
        second = (px * cy - py * cx) * abs(self.inverse_area)
        third = (bx * py - by * px) * abs(self.inverse_area)
        return 1.0 - second - third, second, third

    def perspective(self, weights: Sequence[Lane]) -> tuple[tuple[Lane, Lane, Lane], Lane]:
        """The weights on the triangle itself, and 1 / w there.

        The far half of a road takes less than half of its picture, so weights on the screen would
        bend a texture. But 1 / w is linear on the screen, and so is any varying divided by w.
        """
        a, b, c = (weight * each for weight, each in zip(weights, self.inverse_ws, strict=True))
        inverse_w = a + b + c
        w = 1.0 / inverse_w
        return (a * w, b * w, c * w), inverse_w


def read_words(tables: Sequence[Memory], number: Lane) -> list[Lane]:
    """Those of a vertex, which has four in each table."""
    return [word for table in tables for word in table.gather(number, 4)]


def depth_at(p: Point, origin: Point, depth: Lane, x_slope: Lane, y_slope: Lane) -> Lane:
    dx, dy = _floats(p, origin)
    return saturate(depth + (x_slope * dx + y_slope * dy))


def depth_slopes(
    corners: Sequence[Point], depths: Sequence[Lane], inverse_area: Lane
) -> tuple[Lane, Lane]:
    """How much the depth changes for each subpixel of x, and of y."""
    (bx, by), (cx, cy) = (_floats(corner, corners[0]) for corner in corners[1:])
    to_b, to_c = depths[1] - depths[0], depths[2] - depths[0]
    return (to_b * cy - to_c * by) * inverse_area, (to_c * bx - to_b * cx) * inverse_area


def interpolate(values: Sequence[Lane], weights: Sequence[Lane]) -> Lane:
    """In this form, a value that is the same at all three vertices comes out exactly."""
    a, b, c = values
    return a + (weights[1] * (b - a) + weights[2] * (c - a))


def is_near_enough(test: DepthTest, depth: Lane, nearest: Lane) -> Lane:
    """The depth test, against the nearest depth that the pixel has had so far."""
    return depth < nearest if test is DepthTest.LESS else depth <= nearest


def blended(blend: Blend, source: Sequence[Lane], destination: Sequence[Lane]) -> list[Lane]:
    """A fragment's red, green, blue and alpha, mixed with those that the pixel has."""
    if blend is Blend.ADD:
        return [new + old for new, old in zip(source, destination, strict=True)]
    *colour, alpha = source
    weighted = [*(channel * alpha for channel in colour), alpha]
    return [new + old * (1.0 - alpha) for new, old in zip(weighted, destination, strict=True)]


def _floats(p: Point, origin: Point) -> tuple[Lane, Lane]:
    return (p.x - origin.x).convert(FLOAT), (p.y - origin.y).convert(FLOAT)
