"""The short way to the next frame of a light shader.

Such a frame takes the JIT a tenth of a millisecond, and a `Player` half as long again to check its
arguments and look for buffers to draw. But in a `Timeline`, only the clock changes from one frame
to the next. So, as a game replays a command buffer, we run the last frame's plan again.
"""

from typing import Any, NamedTuple

import numpy as np

from shaderlab.ir.nodes import Conventions
from shaderlab.shader.bindings.framing import Framer
from shaderlab.shader.images.image import Image
from shaderlab.shader.interface.automatic import Moment
from shaderlab.vm import jit
from shaderlab.vm.pictures import as_results


class Repeat(NamedTuple):
    plan: jit.LaunchPlan
    framer: Framer
    moment: Moment
    """That of the frame which is repeated."""
    dtype: np.dtype[Any]
    conventions: Conventions

    def draw(self, time: float, frame: int) -> Image | None:
        """None, if this frame turns out not to be light. Then the player has to draw it."""
        width, height, start, _, delta, _, mouse, hover = self.moment
        now = Moment(width, height, start, time, delta, frame, mouse, hover)
        pixels, y_down = np.empty((height, width, 4), self.dtype), self.conventions.y_down
        results = as_results(pixels if y_down else pixels[::-1])
        if not self.plan.run_briefly(self.framer.uniforms_at(now), results):
            return None
        return Image(pixels, self.conventions.alpha, y_down)
