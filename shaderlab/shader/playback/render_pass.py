"""One pass of a picture as it is played: its program, and where it reads and draws.

A `Setup` says that `iChannel0` is some other shader. Which words that means changes with every
frame, and with whether that shader is drawn before this one or after. This is where it is settled.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from shaderlab.ops.texels import Texels
from shaderlab.raster.program import Program
from shaderlab.shader.bindings.framing import Framer
from shaderlab.shader.bindings.setup import Missing, Setup, scene_in
from shaderlab.shader.interface.automatic import Moment
from shaderlab.shader.playback.buffers import Buffer, Keyboard
from shaderlab.shader.playback.guests import Guests
from shaderlab.shader.textures.texture import Live
from shaderlab.source import RenderError
from shaderlab.vm.frame import Frame


class Feed(NamedTuple):
    """The buffer that a texture reads."""

    buffer: Buffer
    is_drawn_first: bool
    """If not, the reader sees the frame before."""


class RenderPass:
    """`buffer` is where it draws, if any pass reads it. `output` is the one to draw, by name."""

    def __init__(
        self,
        setup: Setup,
        buffer: Buffer | None,
        feeds: Mapping[str, Feed],
        guests: Guests,
        output: str | None,
        is_upside_down: bool,
    ) -> None:
        self.setup, self.buffer, self.output = setup, buffer, output
        self._feeds, self._guests, self._is_upside_down = feeds, guests, is_upside_down
        self._framer: Framer | None = None
        self._stills: dict[str, Texels] = {}

    @property
    def framer(self) -> Framer:
        """Made on first use, since it needs the shader to be optimised and lowered."""
        if self._framer is None:
            compilation = self.setup.compilation
            make = compilation.buffer_program if self.buffer else compilation.program
            self._framer = Framer(self.setup, make(self.setup.shader.optimize, self.output))
        return self._framer

    @property
    def program(self) -> Program:
        return self.framer.program

    @property
    def is_still(self) -> bool:
        """Whether its textures, which it has read by now, are the same in every frame."""
        return self._stills.keys() == self.setup.textures.keys()

    def frame(self, moment: Moment, keyboard: Keyboard, scale: float = 1.0) -> Frame:
        return self.framer.frame(self.seen(moment), self.textures(moment, keyboard), scale)

    def seen(self, moment: Moment) -> Moment:
        """The mouse is given in the picture's coordinates, which a buffer may not share."""
        return moment.upside_down() if self._is_upside_down else moment

    def textures(self, moment: Moment, keyboard: Keyboard) -> dict[str, Texels]:
        """Those of buffers are good only until the buffers are drawn again."""
        found = {}
        for name in self.setup.textures:
            try:
                found[name] = self._stills.get(name) or self._read(name, moment, keyboard)
            except RenderError:
                if self.setup.interface.textures[name].is_used:  # If not, only its size is wanted.
                    raise
        return found

    def lasting_textures(self, moment: Moment, keyboard: Keyboard) -> dict[str, Texels]:
        """With copies of the buffers, for a trace, which outlives its frame."""
        return {
            name: replace(texels, words=texels.words.copy()) if name in self._feeds else texels
            for name, texels in self.textures(moment, keyboard).items()
        }

    def _read(self, name: str, moment: Moment, keyboard: Keyboard) -> Texels:
        texture, conventions = self.setup.textures[name], self.setup.compilation.conventions
        if isinstance(texture, Missing):
            raise RenderError(texture.reason)
        sampling = texture.sampling(self.setup.interface.textures[name], conventions)
        if feed := self._feeds.get(name):
            newest = moment.frame if feed.is_drawn_first else moment.frame - 1
            return feed.buffer.read(newest, texture, sampling, conventions)
        if scene_in(texture):
            return self._guests.read(texture, sampling, moment, self.setup.passed_on.get(name, {}))
        if texture.source is Live.KEYBOARD:
            return keyboard.read(texture, sampling)
        self._stills[name] = texture.texels(sampling)
        return self._stills[name]
