"""Plays one draw of a scene: gives its shaders their values, and makes each frame's draw call.

Each shader gets an ordinary `Player`, which never draws it. It is there to check values, fill in
the time, and have the shader's textures ready, just as it would for a lone picture.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from shaderlab.scenes.camera import Camera
from shaderlab.scenes.draw import DrawSettings
from shaderlab.scenes.usual import UsualValues
from shaderlab.shader import (
    Plan,
    Player,
    Shader,
    Values,
    merged,
)
from shaderlab.source import RenderError
from shaderlab.triangles.linkage import Linkage
from shaderlab.triangles.pipeline import DrawCall
from shaderlab.triangles.shading import interpolating_program
from shaderlab.triangles.state import Viewport
from shaderlab.triangles.vertices import VertexBatch
from shaderlab.vm import jit
from shaderlab.vm.batch import Batch

if TYPE_CHECKING:
    from shaderlab.debugger.scenes import TracedDraw


def takes(shader: Shader, name: str) -> bool:
    """Whether a value of this name is for this shader, or for a texture of it."""

    def look() -> bool:
        with suppress(RenderError):
            return shader.compilation.interface.find(name).name not in shader.inputs
        return name.partition(".")[0] in shader.textures and "." in name

    return shader.compilation.once((takes, name), look)


def _taken_by(shader: Shader, values: Values) -> dict[str, Any]:
    return {name: value for name, value in values.items() if takes(shader, name)}


class DrawPlayer:
    """One draw, at one size."""

    def __init__(
        self,
        draw: DrawSettings,
        values: Values,
        size: tuple[int, int],
        output: str | None,
        **options: Any,
    ):
        self.draw = draw
        self.has_output = output is None or _has_output(draw.fragment, output)
        self._size, self._shaders = size, (draw.vertex, draw.fragment)
        self.players = [
            Player(shader, *size, uniforms=_taken_by(shader, values), output=wanted, **options)
            for shader, wanted in zip(
                self._shaders, (None, output if self.has_output else None), strict=True
            )
        ]
        """That of the vertex shader, and that of the fragment shader."""
        self.made_from: object = None
        """For `spares`, which can tell from this whether the player will do for another picture."""
        self._linkage: Linkage | None = None
        self._take(values, [player.plan for player in self.players])
        self._has_new_values = False

    def bind(self, values: Values) -> None:
        """Take these values in place of all earlier ones. `aim` has to follow."""
        self._take(values, [Plan(shader, _taken_by(shader, values)) for shader in self._shaders])
        self._has_new_values, self.made_from = True, None

    def _take(self, values: Values, plans: list[Plan]) -> None:
        for plan in plans:
            if len(plan.setups) - 1 in plan.writers(len(plan.setups) - 1).values():
                raise RenderError(
                    'a shader that draws triangles cannot read its own picture, "self"'
                )
        self.values = plans[0].kept(plans[1].kept(values))
        unset = [parameter for plan in plans for parameter in plan.setups[-1].unset]
        given = merged(*(shader.values for shader in self._shaders), values)
        unset = [each for each in unset if each.name not in given and each.role is None]
        self.usual = UsualValues(self._shaders, unset, given)

    def aim(self, camera: Callable[[], Camera]) -> None:
        """Fill in the usual uniforms, if it has any, as the camera has them."""
        (width, height), draw = self._size, self.draw
        self.filled: dict[str, Any] = {}
        if self.usual.are_wanted:
            self.filled = self.usual.values(draw.model, camera(), width / height, draw.state.api)
        for player, shader in zip(self.players, self._shaders, strict=True):
            if self._has_new_values or _taken_by(shader, self.filled):
                player.rebind(_taken_by(shader, merged(self.filled, self.values)))
        self._has_new_values = False

    def call(self, scale: float) -> DrawCall:
        """For the frame that its players have been moved to."""
        (vertex, for_vertices), (fragment, for_fragments) = (p.prepare() for p in self.players)
        self._linkage = self.draw.linkage(vertex, fragment)
        return self._call(self._linkage, for_vertices, for_fragments, scale)

    def traced(self, optimize: bool, scale: float) -> TracedDraw:
        """The same, with all that a trace needs to know."""
        from shaderlab.debugger.scenes import TracedDraw

        vertex, vertex_shader = self.players[0].prepare_trace(optimize)
        fragment, fragment_shader = self.players[1].prepare_trace(optimize)
        values = vertex_shader.frame_for(vertex), fragment_shader.frame_for(fragment)
        call = self._call(self.draw.linkage(vertex, fragment), *values, scale)
        mesh, name = self.draw.mesh, self.draw.mesh.position_name
        points = mesh.attributes[name].reshape(mesh.vertex_count, -1) if name else None
        return TracedDraw(call, vertex_shader, fragment_shader, points)

    def _call(
        self, linkage: Linkage, for_vertices: Batch, for_fragments: Batch, scale: float
    ) -> DrawCall:
        draw = self.draw
        # The notes last for as long as only uniforms change, and so can the batch and its plan.
        if (vertices := for_vertices.notes.get(VertexBatch)) is None:
            planes = draw.attribute_planes(linkage.vertex)
            vertices = VertexBatch.of(for_vertices, planes, draw.mesh.vertex_count, draw.instances)
            for_vertices.notes[VertexBatch] = vertices
        return DrawCall(
            linkage,
            vertices.with_uniforms(for_vertices.uniforms),
            draw.primitives,
            draw.primitive_ids,
            for_fragments,
            draw.state,
            Viewport(*self._size, draw.fragment.y_down, scale),
            writes_colour=self.has_output and linkage.writes_colour,
        )

    def is_compiled(self) -> bool:
        if self._linkage is None:
            return False
        programs = self._linkage.vertex, interpolating_program(self._linkage, self.draw.state.api)
        return jit.is_requested(programs[1]) and not any(map(jit.is_compiling, programs))


def _has_output(fragment: Shader, output: str) -> bool:
    with suppress(RenderError):
        return bool(fragment.compilation.interface.output(output))
    return False
