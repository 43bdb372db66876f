"""The live picture. The browser asks for each frame (`playback.js`); the kernel keeps the clock.

A change of the view draws nothing. It only makes the `Shot` out of date, and raises `revision`.
If the picture is in sight, the browser then asks for a frame, for finer ones, and last for the
"insight": whatever takes a trace, such as the overlay.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from time import monotonic
from typing import Any

import traitlets as t

from shaderlab.debugger import BatchTrace, TooHeavyError
from shaderlab.debugger.diagnosis.findings import sentence
from shaderlab.debugger.scenes import SceneTrace
from shaderlab.scenes import Camera, ScenePlayer
from shaderlab.shader import Image, Parameter
from shaderlab.source.diagnostics import UserError
from shaderlab.views import snapshot
from shaderlab.views.subjects import AnyPlayer, Subject, shaders_of
from shaderlab.widgets import overlays
from shaderlab.widgets.base import places
from shaderlab.widgets.base.latest import Latest, leads_to, work_for_history
from shaderlab.widgets.base.pane import LOCK, Work, script, style
from shaderlab.widgets.overlays import OVERLAYS, SCENE_OVERLAYS, Overlay
from shaderlab.widgets.picture import orbiting, pixels
from shaderlab.widgets.picture.following import CHOSEN_BY
from shaderlab.widgets.picture.pacing import Pacer
from shaderlab.widgets.picture.shot import FrameTrace, Quality, Shot
from shaderlab.widgets.state import State, state_from
from shaderlab.widgets.state.traced import Traced

_LONGEST_FRAME = 0.5

_SHARED = (
    *("shader", "size", "values", "timeout", "playing", "time", "mouse"),
    *("optimized", "lanes", "overlay", "variable", "line", "pixel", "step", "zoom", "orbit"),
)
# The fields of a view that each thing is made from.
_PLAYER = {"shader", "generation", "size"}
_MOMENT = {"time", "frame", "mouse", "hover", "orbit"}
_SHOT = _PLAYER | _MOMENT | {"values", "timeout"}
_OVERLAY = _SHOT | {"optimized", "overlay", "lanes", "variable", "line", "step", "substep"}

_TOO_HEAVY_TO_EXPLAIN = (
    "This picture looks wrong, but finding out why takes a long trace. "
    "Click a pixel to debug it, or turn on Grid to make the trace quick."
)


class Picture(Traced):
    """A shader's picture, which plays, zooms, and shows what a trace knows as an overlay."""

    _esm = script("picture/picture.js")
    _css = style("picture/picture.css")

    # The view's. `View` checks them, and says what they mean.
    shader = t.Any()
    size = t.Any().tag(sync=True)
    values = t.Any()
    timeout = t.Any()
    playing = t.Any().tag(sync=True)
    time = t.Any().tag(sync=True)
    mouse = t.Any()
    optimized = t.Any().tag(sync=True)
    lanes = t.Any().tag(sync=True)
    overlay = t.Any().tag(sync=True)
    variable = t.Any().tag(sync=True)
    line = t.Any()
    pixel = t.Any().tag(sync=True)
    step = t.Any().tag(sync=True)
    zoom = t.Any().tag(sync=True)
    orbit = t.Any().tag(sync=True)

    title = t.Unicode().tag(sync=True)
    rest_after = t.Float(180, help="Seconds untouched, after which it stops.").tag(sync=True)
    tracing = t.Bool(False, help="Whether `trace` follows every paused frame.").tag(sync=True)
    scene_trace = t.Any(None, help="Of a scene's frame. `trace` is then one of its shaders'.")
    followed = t.Any(None, help="What the view has chosen in that.")
    error = t.Instance(UserError, allow_none=True, help="Why there is no picture.")

    revision = t.Int(help="Rises when the browser's frame is out of date.").tag(sync=True)
    overlay_revision = t.Int(help="Rises when only its overlay or the trace is.").tag(sync=True)
    facts = t.Dict().tag(sync=True)
    still = t.Bytes(help="A PNG, which shows until the first frame comes.").tag(sync=True)
    notice = t.Any(None).tag(sync=True)

    def __init__(self, shader: Subject | State, **traits: Any) -> None:
        """In a workbench, it is given the state that it shares with the other panes."""
        state = state_from(shader, traits, _SHARED)
        self._overlay: Overlay | None = None
        self._made_overlay = Latest[Overlay]()
        self._values = state.view.values
        self._home: Camera | None = None
        """A scene's own camera, from which the view's `orbit` is counted."""
        self._keys: tuple[int, ...] = ()
        self._is_explained = False
        self._earlier_reason: str | None = None
        """Of a moving picture, with the time at which it was true."""
        self._was_playing = False
        """Until an error stopped it."""
        super().__init__(state, **traits)
        state.share(self, *_SHARED, react=self._outdate)
        self.observe(self._outdate_overlay, "tracing")
        self.draw_still()

    @property
    def player(self) -> AnyPlayer:
        return self._pacer.player

    @property
    def is_moving(self) -> bool:
        return self.state.view.playing and bool(self.facts["uses_time"])

    @property
    def _is_live(self) -> bool:
        """Whether it moves, or may at any moment."""
        follows = self.facts["uses_hover"] or self.facts["uses_keyboard"]
        return self.is_moving or (self.state.view.playing and follows)

    @property
    def _wants_trace(self) -> bool:
        view = self.state.view
        return (self.tracing and not self._is_live) or view.overlay != "none" or view.needs_step

    @property
    def _wants_run(self) -> bool:
        """Whether one of a scene's shaders has to be traced, even with no fragment chosen."""
        view = self.state.view
        return view.needs_step or view.overlay not in ("none", *SCENE_OVERLAYS)

    # A change makes things out of date. They are made again only when someone asks.

    def _outdate(self, changed: set[str]) -> None:
        view = self.state.view
        if changed & (_PLAYER | {"values", "timeout"}):
            self._prepare_player(changed)
        if self._home and changed & (_PLAYER | {"orbit"}):
            self.player.set(camera=orbiting.camera_at(self._home, view.orbit))
        if changed & _SHOT:
            self._take_shot()
        if changed & (_SHOT | {"optimized"}) or view.playing:
            self.trace = self.followed = self.scene_trace = None
            self._made_overlay.forget()
        is_another_run = view.is_of_scene and not changed.isdisjoint(CHOSEN_BY)
        if is_another_run:
            self.trace = self.followed = None
        if changed & _OVERLAY or is_another_run:
            self._overlay = None
        if changed & (_OVERLAY - _SHOT) or is_another_run:
            self.overlay_revision += 1
        if "playing" in changed:
            self._ticked, self._earlier_reason = monotonic(), None
            self.revision += 1  # The frame may be a coarse one.
        if self.trace is not None:
            self._keep_place(self.trace)
        self._report()
        if self._was_playing and changed & _SHOT:
            self._was_playing = False
            if changed & (_SHOT - _MOMENT):  # What stopped it may have been mended.
                self.state.change(playing=True)

    def _prepare_player(self, changed: set[str]) -> None:
        view, starts_feedback = self.state.view, False
        if changed & _PLAYER:
            self._pacer = Pacer(view.shader.player(*view.size, uniforms=view.values))
            self._home = self.player.camera if isinstance(self.player, ScenePlayer) else None
        elif "values" in changed:  # The buffers keep their pictures.
            had_feedback, old = self.player.has_feedback, self._values
            if removed := old.keys() - view.values.keys():
                self.player.unset(*removed)
            unchanged = {name for name in old if old[name] is view.values.get(name)}
            self.player.set({n: v for n, v in view.values.items() if n not in unchanged})
            starts_feedback = self.player.has_feedback and not had_feedback
        self.player.timeout, self._values = view.timeout, view.values
        self._earlier_reason, self._is_heavy = None, False
        self.facts = _facts(view.shader, self.player)
        if starts_feedback:
            self.state.change(frame=0)

    def _take_shot(self) -> None:
        view = self.state.view
        if view.frame < self.player.frame - 1:  # It has been rewound.
            self.player.reset()
        self._shot = Shot(view, self._pacer, self._keys)
        self._is_explained, self._ticked = False, monotonic()
        self.revision += 1

    def _outdate_overlay(self, _change: object) -> None:
        self.overlay_revision += 1
        self._report()

    def _report(self) -> None:
        """Say what is wrong with the frame in sight, and nothing of any other."""
        shot = self._shot
        self.error = shot.error
        failure = shot.error or (self._wants_trace and shot.failure(self.state.view.optimized))
        failure = failure or (self.followed and self.followed.error)
        text = str(failure) if failure else self._earlier_reason or self._reason()
        notice = {"text": text, "is_error": bool(failure), "has_picture": shot.error is None}
        self.notice = notice if text else None

    def _reason(self) -> str:
        if self._shot.reason is None and self._is_explained:
            return _TOO_HEAVY_TO_EXPLAIN
        is_in_the_legend = self.state.view.overlay == "nans" and not self._shot.is_finite
        return "" if is_in_the_legend else self._shot.reason or ""

    # The frame in sight

    def _draw(self, quality: Quality) -> None:
        self._shot.draw(quality)
        if self._shot.error and self.state.view.playing:
            self.state.change(playing=False)
            self._was_playing = True
        self._report()

    def draw_still(self) -> None:
        """Make the picture that shows at once. A failure is left in `error`."""
        with LOCK:
            self._draw(Quality.FIRST if self.is_watched else Quality.WHOLE)
            self.still = self._shot.image.png() if self._shot.image else b""

    def image(self) -> Image:
        """The frame in sight, at full size and in float32."""
        with LOCK:
            self._draw(Quality.WHOLE)
            if self._shot.error:
                raise self._shot.error
            assert self._shot.image is not None
            return self._shot.image

    def frame_trace(self, is_patient: bool = True) -> FrameTrace:
        """Trace the frame in sight. Unless it `is_patient`, a long trace is given up."""
        try:
            return self._shot.trace(self.state.view.optimized, is_patient=is_patient)
        finally:
            self._report()

    def current_trace(self, is_patient: bool = True) -> BatchTrace:
        """Pause, trace the frame in sight, and make that the `trace` that other panes show."""
        with LOCK:
            self.show_traces(is_patient, needs_run=True)
            if self.trace is None:
                raise self.followed.error
            trace: BatchTrace = self.trace
            return trace

    def show_traces(self, is_patient: bool = True, needs_run: bool = False) -> None:
        """The same, but a scene's shader is traced only if the view or the caller `needs_run`."""
        needs_run = needs_run or self._wants_run
        self.state.change(playing=False)
        frame, followed = self.frame_trace(is_patient), None
        trace: BatchTrace | None
        if isinstance(frame, SceneTrace):
            followed = self._shot.followed(frame, self.state.view, needs_run)
            self.state.change(listed=followed.listed)
            self.scene_trace, trace = frame, followed.trace
        else:
            trace = frame
        if trace is not None and trace is not self.trace:
            self._find_place(trace)
        with self.hold_trait_notifications():
            self.followed, self.trace = followed, trace

    def work_for_trace(self, needs_run: bool = True) -> Work | None:
        """What has to be done before the browser can be given a trace at once: see `Pane`."""
        if self.is_moving:
            return None
        self._draw(Quality.PLAYING)
        return self._shot.work_for_trace(self.state.view, needs_run)

    def work_for_history(self) -> Work | None:
        """The same for a trace that can be asked about groups, cycles and trouble."""
        if self.is_moving:
            return None
        optimized = self.state.view.optimized
        return self.work_for_trace(needs_run=False) or self._shot.work_for_history(optimized)

    def current_overlay(self, is_patient: bool = True) -> Overlay | None:
        with LOCK:
            if self._overlay is None and self.state.view.overlay != "none":
                self._overlay = self._make_overlay(self.state.view.overlay, is_patient)
            return self._overlay

    def _make_overlay(self, name: str, is_patient: bool) -> Overlay:
        if name in SCENE_OVERLAYS:
            self.show_traces(is_patient)
            return SCENE_OVERLAYS[name].make(self.scene_trace)
        trace = self.current_trace(is_patient)
        if self.state.view.listed_shader.stage == "vertex":
            return Overlay("Vertices are not pixels. The debugger shows their masks and values.")
        try:
            return self._made_overlay.answer(*self._overlay_job(trace))
        except TooHeavyError as error:
            return Overlay(sentence(str(error)))

    def _overlay_job(self, trace: BatchTrace) -> tuple[Hashable, Callable[[], Overlay]]:
        """What the overlay depends on, and the function that makes it."""
        view = self.state.view
        kind = OVERLAYS[view.overlay]
        assert kind.make is not None
        focus = overlays.Focus(view.step, view.substep, view.line, view.variable, view.lanes)
        if not kind.needs_step and view.overlay != "variable":
            focus = focus._replace(step=None, substep=0, line=None)
        return (trace, view.overlay, focus), partial(kind.make, trace, focus)

    def snapshot(self, show: Sequence[str] = ()) -> dict[str, Any]:
        """The picture with its overlay, and the stages in `show`."""
        self._draw(Quality.FIRST if self.is_watched else Quality.WHOLE)
        view, image = self.state.view, self._shot.image
        pictures, note = [], str(self.error or "")
        if image is not None:
            pictures.append(snapshot.enlarged(image, view.size))
            overlay = self._overlay_for_still()
            note = overlay.title if overlay else ""
            if overlay and overlay.pixels is not None:
                colours = snapshot.enlarged(Image(overlay.pixels), view.size)
                pictures = [pixels.laid_over(pictures[0], colours)]
        return snapshot.bundle(view.shader, pictures, show, view.optimized, note, view.listed)

    def _overlay_for_still(self) -> Overlay | None:
        """A cell does not wait for a heavy one, which a browser will ask for anyway."""
        view = self.state.view
        if self.is_watched and view.overlay != "none" and self._shot.is_heavy(view.optimized):
            return self._overlay
        try:
            return self.current_overlay(is_patient=not self.is_watched)
        except UserError as error:
            return Overlay(str(error))

    # What the browser asks for.

    def answer_frame(
        self,
        advance: bool = False,
        resume: bool = False,
        refine: bool = False,
        is_local: bool = True,
        mouse: Sequence[float] | None = None,
        hover: Sequence[float] | None = None,
        keys: Sequence[int] = (),
        turn: Sequence[float] | None = None,
    ) -> dict[str, Any]:
        """The next frame if it may `advance`, or else this one, coarse unless asked to `refine`."""
        advance = advance and self.is_moving
        view = self.state.view
        moment: dict[str, Any] = {"mouse": mouse or view.mouse, "hover": hover or view.hover}
        if turn and self._home:
            moment["orbit"] = orbiting.turned(self._home, view.orbit, turn)
        has_new_keys, self._keys = tuple(keys) != self._keys, tuple(keys)
        if advance:
            elapsed = 0 if resume else min(monotonic() - self._ticked, _LONGEST_FRAME)
            moment["time"] = round(view.time + elapsed, 3)
            self.player.compile_ahead()  # There will be many frames.
        if advance or (has_new_keys and view.playing):
            if self._shot.image is None and self.player.has_feedback:
                self._draw(Quality.PLAYING)  # The next frame reads this one.
            moment["frame"] = view.frame + 1
        self.state.change(**moment)
        self._draw(Quality.FINER if refine else Quality.PLAYING)
        shot = self._shot
        if shot.image is None:
            return {"error": str(shot.error)}
        return pixels.frame_message(shot.image, advance, is_local) | {
            "time": self.state.view.time,
            "scale": shot.scale,
            "revision": self.revision,
            "follow_up": self._follow_up(advance),
        }

    def _follow_up(self, is_advancing: bool) -> str | None:
        """What the browser is to ask for next, if nothing changes."""
        if self._shot.can_be_finer and not is_advancing:
            return "refine"
        looks_wrong = self._shot.looks_wrong
        if self._earlier_reason is not None and not looks_wrong:
            self._earlier_reason = None
            self._report()
        if is_advancing:  # It is explained once, for as long as it goes on looking wrong.
            return "insight" if looks_wrong and self._earlier_reason is None else None
        return "insight" if looks_wrong or self._wants_trace else None

    def work_for_position(self) -> Work | None:
        return self.work_for_trace(self._wants_run) if self._wants_trace else None

    def work_for_insight(self) -> Work | None:
        """The trace comes first, and is shown at once. So the debugger waits for no overlay."""
        if self.is_moving or self._shot.error:
            return None
        if work := self.work_for_position():
            return work
        if self._wants_trace:
            with contextlib.suppress(UserError):  # It becomes the notice.
                self.show_traces(is_patient=False)
            if self.trace is not None and (work := self._work_for_overlay(self.trace)):
                return work
        shot, wanted_trace = self._shot, self._wants_trace
        return shot.work_for_reason(lambda: (self._shot, self._wants_trace) == (shot, wanted_trace))

    def _work_for_overlay(self, trace: BatchTrace) -> Work | None:
        kind = OVERLAYS.get(self.state.view.overlay)
        if kind is None or kind.make is None or self._overlay is not None:
            return None
        if self.state.view.listed_shader.stage == "vertex":
            return None
        begun = self.state.view
        needs_history = kind.needs_history and kind.needs_history(trace.recording, begun.lanes)
        if needs_history and (recording := work_for_history(trace.recording)):
            return recording

        def is_wanted() -> bool:
            view = self.state.view
            is_near = kind.needs_history is not None or leads_to(begun.step, view.step)
            return self.trace is trace and view.overlay == begun.overlay and is_near

        return self._made_overlay.work_for(*self._overlay_job(trace), is_wanted)

    def answer_insight(self) -> dict[str, Any]:
        """What takes a trace: the overlay, and the reason for a wrong picture."""
        overlay = None
        if self._wants_trace and not self._shot.error:
            with contextlib.suppress(UserError):  # It becomes the notice.
                self.show_traces(is_patient=False)
                overlay = self.current_overlay(is_patient=False)
        self._shot.explain()
        self._is_explained = self._shot.image is not None
        if self.is_moving:
            reason = self._reason()
            self._earlier_reason = reason and f"At {self.state.view.time:.2f} s: {reason}"
        self._report()
        revisions = {"revision": self.revision, "overlay_revision": self.overlay_revision}
        return overlay.message() | revisions if overlay else {}

    def answer_rewind(self) -> dict[str, Any]:
        self.state.change(time=0.0, frame=0)
        return {}

    @property
    def _needs_a_glance(self) -> bool:
        """To point at a line takes a recorded trace, as it is too brief to compile anything for."""
        is_recorded = self.trace is not None and self.trace.recording.has_history
        return not (is_recorded or self.state.view.is_of_scene)

    def work_for_spotlight(self) -> Work | None:
        if self._shot.image is None or self._is_heavy or self._is_live or not self._needs_a_glance:
            return None
        shot = self._shot
        return shot.work_for_glance(self.state.view.optimized, lambda: self._shot is shot)

    def answer_spotlight(self, place: places.Place, op: int | None) -> dict[str, Any]:
        """The pixels that ran what the user points at."""
        if self._shot.image is None:
            return {}
        trace: BatchTrace | None = self.trace
        if self.state.view.is_of_scene:  # Its shaders are traced only when the user asks.
            if trace is None or self.state.view.listed_shader.stage == "vertex":
                return {}
        elif self._needs_a_glance:
            trace = None if self._is_heavy else self._shot.glance(self.state.view.optimized)
        if trace is None:
            self._is_heavy = True  # So the frames to come are not tried either.
            return Overlay("Too heavy to trace while pointing").message()
        # The op may be one of the other program, in a pane that is not linked to this one.
        ops = trace.program.instructions
        if op is not None and op < len(ops) and places.place_of(ops[op].origin) == tuple(place):
            return _spotlight(trace, [op], "This op")
        if positions := places.ops_from(trace.program, place):
            what = "What the passes left of this" if self.state.view.optimized else "This"
            return _spotlight(trace, positions, what)
        return {}

    def answer_values(self, bounds: Sequence[int]) -> dict[str, Any]:
        """The numbers in a rectangle of cells, and which cells are dark behind them."""
        if self._shot.image is None or self._shot.scale > 1:
            return {}
        return pixels.values_message(self._shot.image, self._overlay, bounds)


def _spotlight(trace: BatchTrace, ops: Sequence[int], what: str) -> dict[str, Any]:
    return overlays.spotlight(trace.picture(trace.op_executions(ops)).filled(0), what).message()


def _facts(subject: Subject, player: AnyPlayer) -> dict[str, Any]:
    """What the browser needs to know of the shaders, with the values that they have now."""
    shaders = shaders_of(subject)
    uses = player if isinstance(player, ScenePlayer) else player.plan
    uniforms = [uniform for shader in shaders for uniform in shader.uniforms.values()]
    scene_overlays = [(name, kind.label) for name, kind in SCENE_OVERLAYS.items()]
    if not isinstance(player, ScenePlayer):
        scene_overlays = []
    return {
        "files": [places.file_number(file) for shader in shaders for file in shader.sources],
        "y_down": player.y_down if isinstance(player, ScenePlayer) else player.shader.y_down,
        "uses_time": uses.uses_time,
        "uses_mouse": uses.uses_mouse,
        "uses_hover": uses.uses_mouse and any(map(_follows_pointer, uniforms)),
        "uses_keyboard": uses.uses_keyboard,
        "is_scene": isinstance(player, ScenePlayer),
        "uses_camera": isinstance(player, ScenePlayer) and player.uses_camera,
        "overlays": [(name, kind.label) for name, kind in OVERLAYS.items()] + scene_overlays,
    }


def _follows_pointer(uniform: Parameter) -> bool:
    """Uniforms such as `u_mouse` follow the pointer with no button held. `iMouse` does not."""
    return uniform.automatic and uniform.type.slots == 2 and "mouse" in uniform.name.lower()
