"""Takes one draw call through the pipeline, into a framebuffer.

There are three ways through its second half, and they give the same bits.

- In order, with NumPy: every quad of every triangle is tested, shaded and merged, as on a GPU. This
  is what the interpreter and traces use.
- Band by band: the same steps as compiled loops, on all the cores. It needs the JIT.
- Visible first: find the one triangle that each pixel shows, and shade only that. It is the
  quickest, but needs the JIT, and a shader that cannot tell the difference.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from shaderlab.ops.common import saturate
from shaderlab.ops.lanes import Lane
from shaderlab.raster.program import DEVICE, DISCARDED, Slots
from shaderlab.triangles import quad_lists
from shaderlab.triangles.assembly import Indices
from shaderlab.triangles.binning import Bins, binned
from shaderlab.triangles.geometry import Geometry, set_up
from shaderlab.triangles.items import for_each, uses_jit
from shaderlab.triangles.linkage import Linkage
from shaderlab.triangles.merging import Lanes, depth_test, write_colours
from shaderlab.triangles.quad_lists import DepthStep, QuadLists
from shaderlab.triangles.quads import Quads, rasterise, to_plane, with_any
from shaderlab.triangles.scan import Numbers
from shaderlab.triangles.shading import FragmentBatch, interpolating_program
from shaderlab.triangles.state import Framebuffer, PipelineState, Viewport
from shaderlab.triangles.vertices import VertexBatch, shade_vertices
from shaderlab.triangles.visibility import find_visible
from shaderlab.types import FLOAT
from shaderlab.vm import engines, pictures
from shaderlab.vm.batch import Batch, Words
from shaderlab.vm.job import Engine, Job, Over, Packing, ignore_progress
from shaderlab.vm.machine import Machine


@dataclass(frozen=True, eq=False)
class DrawCall:
    linkage: Linkage
    vertices: VertexBatch
    primitives: Indices
    """(corners, primitives), from `assembly`. There is at least one."""
    primitive_ids: Numbers
    """What the fragment shader knows each of them as."""
    values: Batch
    """The fragment shader's uniforms and textures."""
    state: PipelineState
    viewport: Viewport
    writes_colour: bool = True


class Fragments(NamedTuple):
    """What became of some quads. Each array is (quads, 2, 2), and the colours have four more."""

    quads: Quads
    covered: Lanes
    depths: NDArray[np.float32]
    """As they were tested: the shader's own, if it gives them."""
    was_shaded: NDArray[np.bool_]
    """For each quad. One is skipped if the depth test has already failed all its pixels."""
    discarded: Lanes
    passed: Lanes
    """Those that were covered, not discarded and near enough, and so were written."""
    colours: NDArray[Any]


def draw(
    call: DrawCall,
    target: Framebuffer,
    engine: str | Engine = "auto",
    timeout: float | None = None,
    observer: Callable[[Fragments], None] | None = None,
) -> Geometry:
    """With an observer, the draw is done in order, and it is shown every fragment."""
    geometry = geometry_of(call, engine, timeout)
    fill(call, geometry, target, engine, timeout, observer)
    return geometry


def geometry_of(call: DrawCall, engine: str | Engine, timeout: float | None) -> Geometry:
    """The first half of a draw, which needs no framebuffer."""
    vertices = shade_vertices(call.linkage, call.vertices, engine, timeout)
    return set_up(vertices, call.primitives, call.linkage, call.state, call.viewport, engine)


def fill(
    call: DrawCall,
    geometry: Geometry,
    target: Framebuffer,
    engine: str | Engine,
    timeout: float | None,
    observer: Callable[[Fragments], None] | None = None,
) -> None:
    """The second half."""
    if observer or not uses_jit(engine):
        _FragmentStage(call, geometry, target, engine, timeout).in_order(observer)
        return
    for bins in binned(geometry.triangles, call.viewport.rows):
        part = Geometry(geometry.vertices, geometry.fates, geometry.clipped, bins.triangles)
        stage = _FragmentStage(call, part, target.seen_from(call.viewport), engine, timeout)
        if call.state.blend is None and call.linkage.is_opaque:
            stage.visible_first(bins)
        else:
            stage.band_by_band(bins)


def in_bytes(colours: NDArray[np.float32], engine: str | Engine) -> NDArray[np.uint8]:
    """A framebuffer's colours, rounded once nothing more will be blended into them."""
    words = np.empty((colours.size // 4, 1), np.uint32)
    for_each(pictures.packed_bytes, [colours.reshape(-1, 4)], [], [words], engine)
    return words.view(np.uint8).reshape(colours.shape)


@dataclass(frozen=True)
class _FragmentStage:
    call: DrawCall
    geometry: Geometry
    target: Framebuffer
    engine: str | Engine
    timeout: float | None

    def in_order(self, observer: Callable[[Fragments], None] | None) -> None:
        call, target = self.call, self.target
        settings = target, call.viewport, call.state
        for quads, covered, depths in rasterise(self.geometry.triangles, call.viewport):
            if call.linkage.tests_depth_early:
                passed = depth_test(*settings, quads, covered, depths)
                shaded = with_any(passed)
                colours, survives, _ = self._shade(quads, passed, shaded)
                discarded, passed = passed & ~survives, passed & survives
            else:
                shaded = np.arange(len(quads))
                colours, survives, own_depths = self._shade(quads, covered, shaded)
                depths = own_depths if call.linkage.depth_output else depths
                discarded = covered & ~survives
                passed = depth_test(*settings, quads, covered & survives, depths)
            if call.writes_colour:
                write_colours(target, call.viewport, call.state.blend, quads, passed, colours)
            if observer:
                was_shaded = np.isin(np.arange(len(quads)), shaded)
                observer(Fragments(quads, covered, depths, was_shaded, discarded, passed, colours))

    def band_by_band(self, bins: Bins) -> None:
        linkage, state = self.call.linkage, self.call.state
        whole = DepthStep(state.depth, state.writes_depth)
        if linkage.tests_depth_early:
            early, late = whole, DepthStep()
        else:
            # What is hidden already stays hidden, unless the shader moves it.
            early, late = DepthStep(None if linkage.depth_output else state.depth), whole
        for lists in quad_lists.covered_quads(bins, self.target, early):
            self._shade_and_merge(lists, late)

    def visible_first(self, bins: Bins) -> None:
        call, colours = self.call, self.target.colour
        visible = find_visible(bins, self.target.depth, call.state)
        if not call.writes_colour:
            return
        if call.linkage.needs_quads(call.values):
            for lists in quad_lists.visible_quads(visible):
                self._shade_and_merge(lists, DepthStep())
        else:
            x, y, width, height = visible.window
            results = pictures.as_results(colours[y : y + height, x : x + width])
            self._run(visible.planes(), Over(pictures.packing_for(colours.dtype)), results)

    def _shade_and_merge(self, lists: QuadLists, late: DepthStep) -> None:
        call = self.call
        lanes = quad_lists.as_planes(lists, with_helpers=call.linkage.needs_quads(call.values))
        results = self._outputs(lanes)
        wanted = results if call.writes_colour else results[:2]
        quad_lists.merge(lists, wanted, self.target, late, call.state.blend)

    def _shade(
        self, quads: Quads, wanted: Lanes, shaded: NDArray[np.intp]
    ) -> tuple[NDArray[Any], Lanes, NDArray[np.float32]]:
        """Run some of the quads. Gives each lane's colour, whether it survives, and its depth."""
        call, dtype = self.call, self.target.colour.dtype
        found = np.zeros((_Outputs.planes(dtype), len(quads), 2, 2), np.uint32)
        if len(shaded):
            some = quads[shaded]
            lanes = some.planes()
            lanes[0] += 1
            if not call.linkage.needs_quads(call.values):  # Then helper lanes would help nobody.
                lanes[0] *= to_plane(wanted[shaded])
            for plane, result in zip(found, self._outputs(lanes), strict=True):
                plane[shaded] = some.from_plane(result[..., 0])
        survives, depths, *words = found
        return np.stack(words, axis=-1).view(dtype), survives != 0, depths.view(np.float32)

    def _outputs(self, lanes: Sequence[Numbers]) -> Words:
        dtype = self.target.colour.dtype
        packing = _Outputs(pictures.packing_for(dtype), self.call.linkage.depth_output)
        results = np.empty((_Outputs.planes(dtype), *lanes[0].shape, 1), np.uint32)
        self._run(lanes, packing, results)
        return results

    def _run(self, lanes: Sequence[Numbers], packing: Packing, results: Words) -> None:
        call = self.call
        program = interpolating_program(call.linkage, call.state.api)
        batch = FragmentBatch.of(
            call.values, self.geometry, call.primitive_ids, call.viewport, lanes
        )
        job = Job(program, batch, packing, results, self.timeout, ignore_progress)
        engines.find(self.engine)(job)


@dataclass(frozen=True)
class _Outputs:
    """The packing for fragments that have yet to be merged: survival, depth, then the colour."""

    colour: Packing
    depth: Slots | None

    @staticmethod
    def planes(dtype: np.dtype[Any]) -> int:
        return 2 + dtype.itemsize  # Four channels of that many bytes are that many words.

    def __call__(self, machine: Machine) -> list[list[Lane]]:
        survives = ~machine.mask(DISCARDED)
        depth = saturate(machine.read(self.depth or DEVICE.part(2), FLOAT)[0])
        return [[lane] for lane in (survives, depth, *self.colour(machine)[0])]
