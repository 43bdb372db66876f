"""`Draw` and `Scene`, with the methods that a `Shader` has for drawing."""

from __future__ import annotations

import inspect
import reprlib
from abc import abstractmethod
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from shaderlab.scenes import spares
from shaderlab.scenes.attributes import Arrays
from shaderlab.scenes.camera import Camera
from shaderlab.scenes.draw import DrawSettings, refuse_options
from shaderlab.scenes.mesh import Mesh
from shaderlab.scenes.playback import ScenePlayer
from shaderlab.scenes.targets import RenderTarget, SceneRenderer, refuse_circle
from shaderlab.shader import (
    Animation,
    Image,
    Parameter,
    Rendered,
    Shader,
    Timeline,
    Values,
    arguments,
    merged,
    numbers_for,
)
from shaderlab.source import RenderError
from shaderlab.types import VEC4, Sampler

if TYPE_CHECKING:
    from shaderlab.debugger.scenes import SceneTrace


class Playable(Rendered):
    """What a draw and a scene have in common. As a texture, either stands for its colours."""

    name: str
    values: dict[str, Any]
    """What `set` has been given."""
    clear: tuple[float, ...] = (0.0, 0.0, 0.0, 0.0)
    camera = Camera()

    @property
    @abstractmethod
    def draws(self) -> Sequence[Draw]: ...

    @property
    def parts(self) -> list[tuple[DrawSettings, Values]]:
        return [(draw, draw.values) for draw in self.draws]

    @property
    def shared_values(self) -> Values:
        return self.values

    def set(self, values: Values | None = None, /, **more: Any) -> Self:
        """Give uniforms and textures their values from now on. A value may also be a `Camera`."""
        given = merged(values, more)
        cameras = [given.pop(name) for name in list(given) if isinstance(given[name], Camera)]
        refuse_circle(self, given.values())
        self.values = self.player(1, 1, uniforms=merged(self.values, given)).kept
        self.camera = cameras[-1] if cameras else self.camera
        return self

    def player(self, width: int, height: int, **options: Any) -> ScenePlayer:
        """To draw frames whose time you choose, as with a shader's `Player`."""
        if any(draw.vertex.textures or draw.fragment.textures for draw in self.draws):
            refuse_circle(self, ())
        return ScenePlayer(self, width, height, **options)

    def render(
        self,
        width: int,
        height: int,
        time: float = 0.0,
        uniforms: Values | None = None,
        textures: Values | None = None,
        engine: str = "auto",
        dtype: Any = "float32",
        **options: Any,
    ) -> Image:
        """Draw one picture, which has a `.depth`. The options are a shader's, and `camera`."""
        options |= {"engine": engine, "dtype": dtype}
        timeline = self._timeline(width, height, time, uniforms, textures, options)
        image = timeline.player.draw(**timeline.reach_frame())
        for player in timeline.player.draws:
            spares.keep(player)
        return image

    def frames(
        self,
        width: int,
        height: int,
        time: float = 0.0,
        fps: float = 60,
        uniforms: Values | None = None,
        textures: Values | None = None,
        **options: Any,
    ) -> Animation:
        """Endless pictures from that time on."""
        timeline = self._timeline(width, height, time, uniforms, textures, options | {"fps": fps})
        return Animation(timeline.images(), timeline.fps)

    def trace(
        self,
        width: int,
        height: int,
        time: float = 0.0,
        uniforms: Values | None = None,
        textures: Values | None = None,
        *,
        optimize: bool = False,
        **options: Any,
    ) -> SceneTrace[Image]:
        """Every step between the meshes and the picture that `render` draws."""
        timeline = self._timeline(width, height, time, uniforms, textures, options)
        timeline.player.seek(**timeline.reach_frame())
        return timeline.player.trace(optimize)

    def _timeline(
        self,
        width: int,
        height: int,
        time: float,
        uniforms: Values | None,
        textures: Values | None,
        options: dict[str, Any],
    ) -> Timeline[ScenePlayer]:
        values = merged(uniforms, textures)
        if (camera := options.pop("camera", None)) is not None:
            values["the camera"] = _checked_camera(camera)
        return Timeline(self.player, width, height, time, values, **options)

    def color_map(self, size: tuple[int, int] | None = None, output: str | None = None) -> Rendered:
        """Its picture as a texture for another: at the reader's size, unless it is given one."""
        return RenderTarget(self, size and arguments.picture_size(*size), output, is_depth=False)

    def depth_map(self, size: tuple[int, int] | None = None) -> Rendered:
        """Its depths as a texture for another, such as a shadow map."""
        return RenderTarget(self, size and arguments.picture_size(*size), None, is_depth=True)

    def renderer(self) -> SceneRenderer:
        return SceneRenderer(RenderTarget(self, None, None, is_depth=False))

    @property
    def uses_time(self) -> bool:
        return self.player(1, 1).uses_time

    @property
    def uses_mouse(self) -> bool:
        return self.player(1, 1).uses_mouse

    @property
    def has_feedback(self) -> bool:
        return self.player(1, 1).has_feedback

    @property
    def uniforms(self) -> dict[str, Parameter]:
        """Those of all its shaders."""
        return {name: p for name, p in self._parameters.items() if not isinstance(p.type, Sampler)}

    @property
    def textures(self) -> dict[str, Parameter]:
        return {name: p for name, p in self._parameters.items() if isinstance(p.type, Sampler)}

    @property
    def _parameters(self) -> dict[str, Parameter]:
        return merged(*(draw.parameters for draw in self.draws))


class Draw(DrawSettings, Playable):
    """A mesh, drawn with two shaders.

    Without a `vertex` shader, a stock one fills the fragment shader's inputs by their names.
    Without a `fragment` shader, only depths are drawn. `mesh` may be a name or a path to load.
    """

    def __init__(
        self,
        vertex: Shader | None,
        fragment: Shader | None,
        mesh: Mesh | str,
        uniforms: Values | None = None,
        textures: Values | None = None,
        depth: str | None = "less",
        cull: str | None = None,
        blend: str | None = None,
        instances: int | None = None,
        *,
        depth_write: bool = True,
        per_instance: Arrays | None = None,
        model: Any = None,
        api: str | None = None,
        **others: Any,
    ) -> None:
        refuse_options(others, list(inspect.signature(Draw).parameters)[:-1])
        super().__init__(
            vertex,
            fragment,
            mesh,
            depth=depth,
            depth_write=depth_write,
            cull=cull,
            blend=blend,
            instances=instances,
            per_instance=per_instance,
            model=model,
            api=api,
        )
        self.name, self.values = (fragment or self.vertex).name, {}
        self.set(merged(uniforms, textures))

    @property
    def draws(self) -> Sequence[Draw]:
        return (self,)

    def __repr__(self) -> str:
        return f"<Draw of {self.mesh!r} with {self.vertex.name!r} and {self.fragment.name!r}>"


class Scene(Playable):
    """Draws that go into one picture, in order, over the colour `clear`."""

    def __init__(
        self,
        draws: Iterable[Draw],
        clear: Any = (0, 0, 0, 0),
        camera: Camera | None = None,
        name: str = "scene",
        **others: Any,
    ) -> None:
        refuse_options(others, ["draws", "clear", "camera", "name"])
        self._draws = tuple(draws) if isinstance(draws, Iterable) else (draws,)
        for draw in self._draws:
            if not isinstance(draw, Draw):
                raise RenderError(f"a scene is a list of `Draw`s, not of {reprlib.repr(draw)}")
        colour = numbers_for("clear", VEC4, clear)
        if colour.shape not in ((3,), (4,)):
            raise RenderError(f"`clear` must be a colour, not {reprlib.repr(clear)}")
        self.clear = tuple(np.append(colour, 1.0)[:4].tolist())
        self.camera = _checked_camera(camera or Camera())
        self.name, self.values = name, {}

    @property
    def draws(self) -> Sequence[Draw]:
        return self._draws

    def __repr__(self) -> str:
        count = len(self.draws)
        return f"<Scene {self.name!r} of {count} draw{'' if count == 1 else 's'}>"


def _checked_camera(camera: Any) -> Camera:
    if not isinstance(camera, Camera):
        raise RenderError(f"`camera` must be a `shaderlab.Camera`, not {reprlib.repr(camera)}")
    return camera
