"""Plays a shader at a steady frame rate, as `render`, `frames` and `trace` do.

Frame n is at `time + n / fps`. A picture with feedback depends on all the frames before it, so
those are drawn first; any other is drawn at once.
"""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Generic, Protocol, TypeVar

from shaderlab.shader import arguments
from shaderlab.shader.bindings.setup import Values, merged
from shaderlab.shader.images.image import Image
from shaderlab.shader.playback.repeat import Repeat


class Playing(Protocol):
    """What a timeline needs of a `Player`. A scene has a player of its own."""

    frame: int

    @property
    def has_feedback(self) -> bool: ...

    def draw(self, time: float = ..., **moment: Any) -> Image: ...

    def repeat(self) -> Repeat | None: ...


AnyPlayer = TypeVar("AnyPlayer", bound=Playing)


class Timeline(Generic[AnyPlayer]):
    """A player whose frames are a fixed time apart."""

    _PLAYER_OPTIONS = ("engine", "dtype", "timeout", "output", "date")
    _VALUES = ("uniforms", "inputs", "textures", "buffers")
    _OTHER_ARGUMENTS = (*_VALUES, "time", "frame", "fps", "mouse", "keys")

    def __init__(
        self,
        make_player: Callable[..., AnyPlayer],
        width: int,
        height: int,
        time: float,
        values: Values,
        *,
        fps: float = 60,
        frame: int = 0,
        mouse: Sequence[float] | None = None,
        keys: Iterable[int | str] = (),
        buffers: Values | None = None,
        **options: Any,
    ) -> None:
        for name in options.keys() - self._PLAYER_OPTIONS:
            known = self._PLAYER_OPTIONS + self._OTHER_ARGUMENTS
            raise arguments.unknown(f"there is no argument `{name}`", name, known)
        self.time, self.fps = arguments.number("time", time), arguments.number("fps", fps, 1e-30)
        self.first = arguments.whole_number("frame", frame, 0)
        self.controls = {"mouse": mouse, "keys": arguments.key_codes(keys), "delta": 1 / self.fps}
        self.player = make_player(width, height, uniforms=merged(values, buffers), **options)
        self._repeat: Repeat | None = None

    def reach_frame(self) -> dict[str, Any]:
        """Draw those frames before the first that it depends on, and give the first's moment."""
        if self.first and self.player.has_feedback:
            for frame in range(self.first):
                self.player.draw(**self._moment(frame))
        self.player.frame = self.first
        return self._moment(self.first)

    def images(self) -> Iterator[Image]:
        self.reach_frame()
        yield from map(self._draw, itertools.count(self.first))

    def _draw(self, frame: int) -> Image:
        image = self._repeat.draw(self.time + frame / self.fps, frame) if self._repeat else None
        if image is None:
            self.player.frame = frame
            image, self._repeat = self.player.draw(**self._moment(frame)), self.player.repeat()
        return image

    def _moment(self, frame: int) -> dict[str, Any]:
        return {"time": self.time + frame / self.fps, **self.controls}
