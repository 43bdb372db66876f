"""Draws the frames of an animation one by one, and carries its buffers from each to the next.

A frame takes two steps. `seek` fixes its moment: the time, the mouse and the keys. Then its passes
run in order, each at most once, and the last gives the picture. Because the steps are apart, a
trace can stop before any pass, and see exactly what that pass would have been given.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from datetime import datetime
from time import perf_counter
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from shaderlab.ir.nodes import Alpha, Stage
from shaderlab.raster.program import Program
from shaderlab.shader import arguments
from shaderlab.shader.bindings.framing import Framer
from shaderlab.shader.bindings.inputs import Grid
from shaderlab.shader.bindings.setup import Values, merged
from shaderlab.shader.compiled.drawable import Drawable
from shaderlab.shader.images.image import Image
from shaderlab.shader.interface.automatic import Moment
from shaderlab.shader.playback.buffers import Buffer, Keyboard
from shaderlab.shader.playback.guests import Guests
from shaderlab.shader.playback.plan import Plan
from shaderlab.shader.playback.progress import ProgressBar
from shaderlab.shader.playback.render_pass import Feed, RenderPass
from shaderlab.shader.playback.repeat import Repeat
from shaderlab.source import RenderError
from shaderlab.vm import jit, pictures
from shaderlab.vm.budget import DEFAULT_TIMEOUT
from shaderlab.vm.frame import Frame
from shaderlab.vm.job import Engine, Packing
from shaderlab.vm.pictures import to_bytes

if TYPE_CHECKING:
    from shaderlab.debugger import Trace, TracedShader


class Player:
    """A shader at one size, with its values.

    `frame` counts the frames that it has begun, and `plan` has the passes that make each of them.
    """

    plan: Plan
    _values: dict[str, Any]
    _moment: Moment
    _keyboard: Keyboard

    def __init__(
        self,
        shader: Drawable,
        width: int,
        height: int,
        *,
        uniforms: Values | None = None,
        inputs: Values | None = None,
        textures: Values | None = None,
        buffers: Values | None = None,
        engine: str | Engine = "auto",
        dtype: DTypeLike = "float32",
        timeout: float | None = DEFAULT_TIMEOUT,
        output: str | None = None,
        date: datetime | str | None = None,
    ) -> None:
        self.shader, self._conventions = shader, shader.compilation.conventions
        self.width, self.height = arguments.picture_size(width, height)
        self.engine = arguments.engine(engine)
        self.dtype = arguments.pixel_type(dtype)
        self.timeout = arguments.timeout(timeout)
        self.output = output and shader.compilation.interface.output(str(output))
        self.date = shader.compilation.date if date is None else arguments.date(date)
        """What `iDate` shows at time 0."""
        self.buffer_seconds = 0.0
        """How much of the last `draw` went on buffers, which no `scale` makes quicker."""
        self._buffers: dict[int, Buffer] = {}
        self._guests = Guests(self.engine, self.timeout)
        self.rebind(merged(uniforms, inputs, textures, buffers))
        self.rewind()

    def set(self, values: Values | None = None, /, **more: Any) -> None:
        """Change uniforms, inputs or textures. The buffers keep their pictures."""
        self.rebind(merged(self._values, values, more))

    def unset(self, *names: str) -> None:
        """Forget those of the values that it was given. The buffers keep their pictures."""
        self.rebind({name: value for name, value in self._values.items() if name not in names})

    def rebind(self, given: Values) -> None:
        """Take these values in place of all that it was given before."""
        plan = Plan(self.shader, given)
        self.plan, self._values, self._drawn = plan, plan.kept(given), 0
        writers = [plan.writers(at) for at in range(len(plan.setups))]
        read = {at for each in writers for at in each.values()}
        buffers = {at: self._buffer_for(plan.setups[at].shader) for at in read}
        self._buffers = {plan.setups[at].shader.identity: buffers[at] for at in buffers}
        self._passes = [
            RenderPass(
                setup,
                buffers.get(at),
                {name: Feed(buffers[writer], writer < at) for name, writer in writers[at].items()},
                self._guests,
                output=self.output if setup.shader is self.shader else None,
                is_upside_down=setup.shader.y_down != self.shader.y_down,
            )
            for at, setup in enumerate(plan.setups)
        ]

    def reset(self) -> None:
        """Go back to before the first frame, with empty buffers."""
        self._buffers, self._guests = {}, Guests(self.engine, self.timeout)
        self.set()
        self.rewind()

    def rewind(self) -> None:
        """Go back to before the first frame, but leave the buffers as they are."""
        self.frame = 0
        self._moment = Moment(self.width, self.height, self.date)
        self._keyboard = Keyboard()

    def seek(
        self,
        time: float = 0.0,
        *,
        mouse: Sequence[float] | None = None,
        hover: Sequence[float] | None = None,
        keys: Iterable[int | str] = (),
        delta: float | None = None,
        advance: bool = True,
    ) -> None:
        """Begin the next frame without drawing it; or, unless `advance`, the same one again.

        `mouse` is `iMouse`, `hover` is where the pointer is even with no button held, and `keys`
        are those that are down. `delta` is the length of the frame, if not the time since the last.
        """
        time, last = arguments.number("time", time), self._moment
        held = last.mouse if mouse is None else arguments.point("mouse", mouse, 4)
        pointer = held[:2] if hover is None else arguments.point("hover", hover, 2)
        if advance or not self.frame:
            self._keyboard.advance(arguments.key_codes(keys))
            delta = delta or (time - last.time if self.frame and time > last.time + 1e-6 else None)
            self.frame += 1
        delta = arguments.number("delta", delta or last.delta, above=1e-30)
        self._moment = Moment(
            self.width, self.height, self.date, time, delta, self.frame - 1, held, pointer
        )
        self._drawn = 0

    @arguments.room_for("the picture")
    def draw(
        self,
        time: float = 0.0,
        *,
        scale: float = 1.0,
        engine: str | Engine | None = None,
        dtype: DTypeLike | None = None,
        **moment: Any,
    ) -> Image:
        """Draw a frame; see `seek`. With a `scale` of 2, it is half as wide and half as high."""
        self._refuse_other_stages()
        engine = arguments.engine(engine) if engine else self.engine
        pixel_type = self.dtype if dtype is None else arguments.pixel_type(dtype)
        scale = arguments.number("scale", scale, above=0.999)
        self.seek(time, **moment)
        last, bar = self._passes[-1], ProgressBar(len(self._passes))
        alpha, y_down = self._conventions.alpha, self._conventions.y_down
        rows = slice(None, None, 1 if y_down else -1)
        try:
            began = perf_counter()
            self._draw_buffers(len(self._passes), engine, bar)
            self.buffer_seconds = perf_counter() - began
            if last.buffer:
                pixels = self._copy_out(last.buffer, scale, pixel_type)[rows]
                return Image(np.ascontiguousarray(pixels), alpha, y_down)
            frame = last.frame(self._moment, self._keyboard, scale)
            pixels = np.empty((frame.height, frame.width, 4), pixel_type)
            progress = bar.for_pass(len(self._passes) - 1)
            pictures.draw(last.program, frame, pixels[rows], engine, self.timeout, progress)
            return Image(pixels, alpha, y_down)
        finally:
            bar.close()

    def repeat(self) -> Repeat | None:
        """A quicker way to draw the last frame at other times, if it was a light one."""
        last = self._passes[-1]
        if not last.is_still or self.engine not in ("auto", "jit"):
            return None
        frame, packing = last.frame(self._moment, self._keyboard), pictures.packing_for(self.dtype)
        plan = jit.plan_for(last.program, frame, packing, self.timeout)
        if plan is None or not plan.is_brief:
            return None
        return Repeat(plan, last.framer, self._moment, self.dtype, self._conventions)

    def is_compiled(self) -> bool:
        """Whether the JIT is ready for every pass."""
        return all(jit.is_ready(*job) for job in self._jit_jobs())

    def compile_ahead(self) -> None:
        """Start the JIT on every pass now, as there will be many frames. It does not wait."""
        if jit.is_available():
            for job in self._jit_jobs():
                jit.request(*job, is_urgent=self.engine == "auto").poll()

    def _jit_jobs(self) -> Iterator[tuple[Program, Frame, Packing]]:
        for each in self._passes:
            if each is self._passes[-1]:
                packing = pictures.packing_for(np.float32 if each.buffer else self.dtype)
            else:
                packing = pictures.packing_over(each.program)
            yield each.program, each.frame(self._moment, self._keyboard), packing

    def prepare(self) -> tuple[Program, Frame]:
        """Draw the buffers of the frame in hand, and give what an engine needs for its picture."""
        last = self._reach(len(self._passes) - 1)
        return last.program, last.frame(self._moment, self._keyboard)

    @arguments.room_for("the trace")
    def trace(
        self,
        optimize: bool = False,
        buffer: str | Drawable | None = None,
        scale: float = 1.0,
        budget: float | None = None,
    ) -> Trace[Image]:
        """Trace the frame in hand: its picture, or the pass that draws one of its buffers.

        `budget` is the most work that recording the trace may take, in the units of `timeout`.
        """
        from shaderlab.debugger import Trace

        scale = arguments.number("scale", scale, above=0.999)
        self._refuse_other_stages()
        program, shader = self.prepare_trace(optimize, buffer, scale)
        traced = self._passes[self._position(buffer)]
        alpha, y_down = program.conventions.alpha, program.conventions.y_down
        return Trace(
            program,
            shader,
            drawn_by=lambda: traced.program,
            timeout=self.timeout,
            budget=budget,
            as_image=lambda pixels: Image(pixels, alpha, y_down),
        )

    def prepare_trace(
        self, optimize: bool = False, buffer: str | Drawable | None = None, scale: float = 1.0
    ) -> tuple[Program, TracedShader]:
        """As `prepare`, but for a trace, which outlives the frame in hand."""
        from shaderlab.debugger import TracedShader

        traced = self._reach(self._position(buffer))
        setup, compilation = traced.setup, traced.setup.compilation
        make = compilation.program if traced is self._passes[-1] else compilation.buffer_program
        program = make(optimize, traced.output)
        moment = traced.seen(self._moment)
        textures = traced.lasting_textures(self._moment, self._keyboard)

        def frame_for(any_program: Program) -> Frame:
            return Framer(setup, any_program).frame(moment, textures, scale)

        sources, analysis = compilation.sources, compilation.analysis
        return program, TracedShader(sources, analysis, setup.unset_at, frame_for)

    @property
    def has_feedback(self) -> bool:
        """Whether a frame depends on the frames before it."""
        return self.plan.has_feedback

    def _refuse_other_stages(self) -> None:
        if self._conventions.stage is Stage.VERTEX:
            raise RenderError(
                f"`{self.shader.name}` is a vertex shader, which gives no colours: draw it with a"
                " fragment shader and a mesh, as in `shaderlab.Draw(vertex, fragment, mesh)`"
            )
        if self._conventions.stage is Stage.COMPUTE:
            raise RenderError(
                f"`{self.shader.name}` is a compute shader, which gives no colours: run it on"
                " arrays, as in `kernel.run(groups, buffers={...})`"
            )

    @arguments.room_for("a buffer")
    def _buffer_for(self, shader: Drawable) -> Buffer:
        """The one that it has drawn into so far, or else an empty one."""
        old = self._buffers.get(shader.identity)
        return old or Buffer(self.width, self.height, shader.compilation.conventions)

    def _position(self, buffer: str | Drawable | None) -> int:
        last = len(self._passes) - 1
        named = {"image": last, **self.plan.writers(last)}
        for name, shader in self.shader.buffers.items():
            if (at := self.plan.position(shader)) is not None:
                named[name] = at
        if buffer is None or isinstance(buffer, str):
            return named[arguments.choice("buffer", buffer or "image", named)]
        if (at := self.plan.position(buffer)) is None:
            raise RenderError(f"`{self.shader.name}` does not read `{buffer.name}`")
        return at

    def _reach(self, position: int) -> RenderPass:
        """That pass, once all those before it are drawn."""
        if position > self._drawn:
            with closing(ProgressBar(len(self._passes))) as bar:
                self._draw_buffers(position, self.engine, bar)
        return self._passes[position]

    def _draw_buffers(self, end: int, engine: str | Engine, bar: ProgressBar) -> None:
        """Those before `end` that this frame has yet to draw."""
        for at in range(self._drawn, end):
            each = self._passes[at]
            if each.buffer:
                target = each.buffer.target(self._moment.frame)
                frame = each.frame(self._moment, self._keyboard)
                # As on a GPU, a discarded pixel keeps what a buffer held. In a picture it is zero.
                draw = pictures.draw if each is self._passes[-1] else pictures.draw_over
                draw(each.program, frame, target, engine, self.timeout, bar.for_pass(at))
            self._drawn = at + 1

    def _copy_out(self, buffer: Buffer, scale: float, dtype: np.dtype[Any]) -> NDArray[Any]:
        """The picture of a shader that is read too, and so has been drawn as a buffer."""
        colors = Grid(self.width, self.height, scale).pick(buffer.picture(self._moment.frame))
        pixels = to_bytes(colors) if dtype == np.uint8 else colors.copy()
        if self.shader.alpha is Alpha.IGNORED:
            pixels[..., 3] = 255 if dtype == np.uint8 else 1
        return pixels
