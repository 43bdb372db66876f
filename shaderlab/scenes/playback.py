"""Draws a scene frame by frame: shares its values out, and hands each draw to the pipeline."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache, partial
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from numpy.typing import DTypeLike, NDArray

from shaderlab.scenes import spares
from shaderlab.scenes.camera import Camera
from shaderlab.scenes.draw import DrawSettings
from shaderlab.scenes.draw_player import DrawPlayer, takes
from shaderlab.shader import Image, Player, Values, arguments, merged
from shaderlab.triangles import pipeline
from shaderlab.triangles.clearing import begin_clearing
from shaderlab.triangles.state import Framebuffer, Viewport
from shaderlab.vm.budget import DEFAULT_TIMEOUT
from shaderlab.vm.job import Engine
from shaderlab.vm.pictures import to_bytes

if TYPE_CHECKING:
    from shaderlab.debugger.scenes import SceneTrace


class SceneSettings(Protocol):
    """What a player needs of a `Scene` or a `Draw`."""

    @property
    def parts(self) -> Sequence[tuple[DrawSettings, Values]]:
        """Each draw, with the values that it has of its own."""

    @property
    def shared_values(self) -> Values: ...

    @property
    def clear(self) -> tuple[float, ...]: ...

    @property
    def camera(self) -> Camera: ...


def share_out(draws: Sequence[DrawSettings], values: Values) -> list[dict[str, Any]]:
    """The values for each draw: those that its shaders take, and those like `1.tint` for draw 1."""
    shares: list[dict[str, Any]] = [{} for _ in draws]
    for full_name, value in values.items():
        number, _, rest = full_name.partition(".")
        is_numbered = bool(rest) and number.isdecimal() and int(number) < len(draws)
        name, numbers = (rest, [int(number)]) if is_numbered else (full_name, range(len(draws)))
        takers = [
            n for n in numbers if takes(draws[n].vertex, name) or takes(draws[n].fragment, name)
        ]
        if not takers:
            known = [each for n in numbers for each in draws[n].parameters]
            raise arguments.unknown(f"no shader has a uniform or texture `{name}`", name, known)
        for n in takers:
            shares[n][name] = value
    return shares


class ScenePlayer:
    """A scene at one size, with its values. It has the methods of a `Player`.

    A value that is a `Camera`, under any name, takes the place of the scene's camera.
    """

    def __init__(
        self,
        scene: SceneSettings,
        width: int,
        height: int,
        *,
        uniforms: Values | None = None,
        textures: Values | None = None,
        engine: str | Engine = "auto",
        dtype: DTypeLike = "float32",
        timeout: float | None = DEFAULT_TIMEOUT,
        output: str | None = None,
        date: Any = None,
    ) -> None:
        self.scene = scene
        self.width, self.height = size = arguments.picture_size(width, height)
        self.engine, self.dtype = arguments.engine(engine), arguments.pixel_type(dtype)
        self.timeout = arguments.timeout(timeout)
        self.frame = 0
        self.buffer_seconds = 0.0
        self._draws = [draw for draw, _ in scene.parts]
        self._new_player = partial(
            spares.player_for, size=size, output=output, engine=engine, timeout=timeout, date=date
        )
        self.draws: list[DrawPlayer] = []
        self._chosen_camera: Camera | None = None
        self._bind(merged(uniforms, textures))
        if output is not None and not any(each.has_output for each in self.draws):
            known = [name for draw in self._draws for name in draw.fragment.outputs]
            raise arguments.unknown(f"no fragment shader has an output `{output}`", output, known)

    def set(self, values: Values | None = None, /, **more: Any) -> None:
        """Change uniforms, textures or the camera."""
        changes = merged(values, more)
        if changes and all(isinstance(value, Camera) for value in changes.values()):
            *_, self._chosen_camera = changes.values()
            self._aim()
        else:
            self._bind(merged(self.kept, changes))

    def unset(self, *names: str) -> None:
        self._bind({name: value for name, value in self.kept.items() if name not in names})

    def _bind(self, given: Values) -> None:
        cameras = [value for value in given.values() if isinstance(value, Camera)]
        values = {name: value for name, value in given.items() if not isinstance(value, Camera)}
        shares = share_out(self._draws, merged(self.scene.shared_values, values))
        for n, ((draw, own), share) in enumerate(zip(self.scene.parts, shares, strict=True)):
            if n < len(self.draws):
                self.draws[n].bind(merged(own, share))
            else:
                self.draws.append(self._new_player(draw, merged(own, share)))
        self.kept = dict(values)
        for player, share in zip(self.draws, shares, strict=True):
            taken = (name for name, value in share.items() if values.get(name) is value)
            self.kept |= {name: player.values[name] for name in taken if name in values}
        """The values that it was given, with a `Texture` for each picture."""
        self._chosen_camera = cameras[-1] if cameras else self._chosen_camera
        self._aim()

    def _aim(self) -> None:
        chosen, draws = self._chosen_camera or self.scene.camera, self._draws
        self._camera = cache(lambda: chosen.framing([draw.sphere for draw in draws]))
        for player in self.draws:
            player.aim(self._camera)

    @property
    def camera(self) -> Camera:
        """The one in use, with nothing left open."""
        return self._camera()

    @property
    def _players(self) -> Iterator[Player]:
        return (player for draw in self.draws for player in draw.players)

    @property
    def y_down(self) -> bool:
        """Whether its pixels are counted from the top, as those of its first draw are."""
        return bool(self._draws) and self._draws[0].fragment.y_down

    @property
    def has_feedback(self) -> bool:
        return any(player.has_feedback for player in self._players)

    @property
    def uses_time(self) -> bool:
        return any(player.plan.uses_time for player in self._players)

    @property
    def uses_mouse(self) -> bool:
        return any(player.plan.uses_mouse for player in self._players)

    @property
    def uses_keyboard(self) -> bool:
        return any(player.plan.uses_keyboard for player in self._players)

    @property
    def uses_camera(self) -> bool:
        """Whether moving the camera moves the picture."""
        return any(draw.usual.uses_camera for draw in self.draws)

    def reset(self) -> None:
        self.frame = 0
        for player in self._players:
            player.reset()

    def seek(self, time: float = 0.0, **moment: Any) -> None:
        """As `Player.seek`."""
        before = self.frame
        for player in self._players:
            player.frame = before
            player.seek(time, **moment)
        if moment.get("advance", True) or not before:
            self.frame += 1

    def is_compiled(self) -> bool:
        return all(draw.is_compiled() for draw in self.draws)

    def repeat(self) -> None:
        """A scene has no short way to its next frame: its triangles may move."""

    def compile_ahead(self) -> None:
        """Nothing to do: what the JIT will be asked for is known only once there are triangles."""

    @arguments.room_for("the scene")
    def draw(
        self,
        time: float = 0.0,
        *,
        scale: float = 1.0,
        engine: str | Engine | None = None,
        dtype: DTypeLike | None = None,
        **moment: Any,
    ) -> Image:
        """Draw a frame. With a `scale` of 2, it is half as wide and half as high."""
        engine = arguments.engine(engine or self.engine)
        pixel_type = self.dtype if dtype is None else arguments.pixel_type(dtype)
        scale = arguments.number("scale", scale, above=0.999)
        self.seek(time, **moment)
        # Rounding each colour as it is written gives the same bytes, unless it is blended later.
        blends = any(draw.state.blend for draw in self._draws)
        colour = self._clear_colour(np.dtype(np.float32) if blends else pixel_type)
        cleared = begin_clearing(self._viewport(scale), colour, engine)
        for player in self.draws:
            call = player.call(scale)
            geometry = pipeline.geometry_of(call, engine, self.timeout)
            pipeline.fill(call, geometry, cleared(), engine, self.timeout)
        target = cleared()
        pixels = target.colour
        if pixels.dtype != pixel_type:
            pixels = pipeline.in_bytes(pixels, engine)
        return Image(pixels, y_down=self.y_down, depth=target.depth)

    @arguments.room_for("the trace")
    def trace(
        self, optimize: bool = False, scale: float = 1.0, budget: float | None = None
    ) -> SceneTrace[Image]:
        """Trace the frame in hand. The `budget` is each shader's, as in `Player.trace`."""
        from shaderlab.debugger.scenes import SceneTrace

        scale, y_down = arguments.number("scale", scale, above=0.999), self.y_down
        return SceneTrace(
            [player.traced(optimize, scale) for player in self.draws],
            self.cleared(scale, np.dtype(np.float32)),
            as_image=lambda target: Image(target.colour, y_down=y_down, depth=target.depth),
            timeout=self.timeout,
            budget=budget,
        )

    def cleared(self, scale: float, dtype: np.dtype[Any]) -> Framebuffer:
        viewport = self._viewport(scale)
        return Framebuffer.cleared(viewport.rows, viewport.columns, self._clear_colour(dtype))

    def _viewport(self, scale: float) -> Viewport:
        return Viewport(self.width, self.height, self.y_down, scale)

    def _clear_colour(self, dtype: np.dtype[Any]) -> NDArray[Any]:
        return _as_pixel(np.array(self.scene.clear, np.float32).tobytes(), dtype)


@lru_cache(maxsize=16)
def _as_pixel(floats: bytes, dtype: np.dtype[Any]) -> NDArray[Any]:
    colour = np.frombuffer(floats, np.float32)
    return to_bytes(colour) if dtype == np.uint8 else colour
