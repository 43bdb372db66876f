"""The overlays on offer. Each is a function of a trace, and a line in `OVERLAYS`."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from shaderlab.debugger import BatchTrace, LaneState
from shaderlab.debugger.queries import cycles
from shaderlab.debugger.queries.groups import GroupShape
from shaderlab.debugger.recording.recording import Recording
from shaderlab.plots import palette
from shaderlab.source.diagnostics import UserError
from shaderlab.widgets.overlays.overlay import Overlay, categories, heat_map, share

_VEIL, _LANE_OPACITY = "#23262d", 220
"""Idle lanes are see-through tints, so they lie on a dark veil that hides most of the picture."""


class Focus(NamedTuple):
    """What the user is looking at."""

    step: int | None
    substep: int
    line: int | None
    variable: str
    lanes: tuple[int, int]


def _where(trace: BatchTrace, focus: Focus) -> str:
    step = focus.step or 0
    origin = trace.current_origin(step, focus.substep)
    return f"on line {origin.line}" if origin.is_written else f"at op {trace.position(step) + 1}"


def _lanes(
    title: str, picture: np.ma.MaskedArray[Any, Any], keys: Sequence[tuple[palette.Paint, str]]
) -> Overlay:
    """Each pixel in the paint of one of the keys. One that no lane shows is only veiled."""
    indices, has_lane = picture.filled(len(keys)), ~np.ma.getmaskarray(picture)
    paints = [paint.over(_VEIL) for paint in (*(paint for paint, _ in keys), palette.NOTHING)]
    pixels = palette.painted(indices, paints, side=480)
    pixels[..., 3] = _LANE_OPACITY
    swatches = [
        (paints[index].css(), f"{label} ({share(indices[has_lane] == index)})")
        for index, (_, label) in enumerate(keys)
        if (indices == index).any()
    ]
    return Overlay(title, pixels, swatches)


def _masks(trace: BatchTrace, focus: Focus) -> Overlay:
    in_legend = np.argsort(list(palette.LANE_NAMES))[trace.states(focus.step or 0)]
    keys = [(palette.LANES[state], name) for state, name in palette.LANE_NAMES.items()]
    return _lanes(f"The lanes {_where(trace, focus)}", trace.picture(in_legend), keys)


def _one_mask(attribute: str, state: LaneState) -> Callable[[BatchTrace, Focus], Overlay]:
    def make(trace: BatchTrace, focus: Focus) -> Overlay:
        mask = getattr(trace.masks(focus.step or 0), attribute)
        title = f"The {state.name.lower()} mask {_where(trace, focus)}"
        return _lanes(
            title,
            trace.picture((~mask).astype(np.uint8)),
            [(palette.ACTIVE, "on"), (palette.LANES[state], "off")],
        )

    return make


def _variable(trace: BatchTrace, focus: Focus) -> Overlay:
    """At the step, or else after the chosen line, or else after the last that can name it."""
    name = focus.variable.strip()
    spans = list({visit.origin.span: None for visit in trace.visits.folded})
    spans.sort(key=lambda span: (span.file is trace.lines.files[0], span.line), reverse=True)
    spans = [span for span in spans if span.line == focus.line] or spans
    if focus.step is None:
        scopes = {span: trace.names(span.line, file=span.file) for span in spans}
        names = sorted({known for scope in scopes.values() for known in scope})
    else:
        names = sorted(trace.names(step=focus.step))
    if not name or not spans:
        return Overlay(
            "Type a variable or an expression. Click a line to see it there.", names=names
        )
    try:
        if focus.step is None:
            span = max(spans, key=lambda span: _known_words(name, scopes[span]))
            values = trace.variable(name, span.line, file=span.file)
            overlay = heat_map(f"`{name}` after line {span.line}", trace.picture(values))
        else:
            title = f"`{name}` at this step, {_where(trace, focus)}"
            overlay = heat_map(
                title, trace.picture(trace.value(name, focus.step)), absent="inactive"
            )
    except UserError as error:
        overlay = Overlay(str(error).partition("\n")[0])
    return replace(overlay, names=names)


def _known_words(expression: str, scope: Collection[str]) -> int:
    return sum(word in scope for word in re.findall(r"(?<![.\w])\w+", expression))


def _cost(trace: BatchTrace, _focus: Focus) -> Overlay:
    return heat_map("Ops that each pixel runs", trace.picture(trace.pixel_cost()))


def _cycles(trace: BatchTrace, focus: Focus) -> Overlay:
    timing = trace.timing(focus.lanes)
    width, height = timing.lanes
    title = f"Cycles that each group of {width}×{height} takes: {timing.cycles:,} in all"
    return heat_map(title, trace.picture(timing.cycles_map))


def _utilization(trace: BatchTrace, focus: Focus) -> Overlay:
    groups = trace.groups(focus.lanes)
    width, height = groups.lanes
    title = f"Active lanes in groups of {width}×{height}: {groups.utilization:.0%} overall"
    return heat_map(title, trace.picture(groups.utilization_map), (0, 1), "{:.0%}".format)


def _nans(trace: BatchTrace, _focus: Focus) -> Overlay:
    nans = trace.nans()
    if not nans:
        return Overlay(str(nans))
    where = trace.picture(nans.where).filled(False)
    kinds = [(where, palette.NAN, "made a NaN or ∞"), (~where, "#14161c80", "finite")]
    return categories(" ".join(map(str, nans.findings[:3])), kinds)


class OverlayKind(NamedTuple):
    label: str
    make: Callable[[BatchTrace, Focus], Overlay] | None
    needs_step: bool = False
    needs_history: Callable[[Recording, GroupShape], bool] | None = None
    """For an overlay of the whole run: whether the interpreter has to record all of it."""


def _always(recording: Recording, lanes: GroupShape) -> bool:
    return True


OVERLAYS = {
    "none": OverlayKind("No overlay", None),
    "masks": OverlayKind("Active lanes", _masks, needs_step=True),
    "condition": OverlayKind("Condition mask", _one_mask("condition", LaneState.CONDITION), True),
    "loop": OverlayKind("Loop mask", _one_mask("loop", LaneState.LOOP), True),
    "return": OverlayKind("Return mask", _one_mask("ret", LaneState.RETURN), True),
    "variable": OverlayKind("Variable", _variable),
    "cost": OverlayKind("Cost", _cost),
    "cycles": OverlayKind("Cycles", _cycles, needs_history=cycles.needs_history),
    "utilization": OverlayKind("Utilisation", _utilization, needs_history=_always),
    "nans": OverlayKind("NaNs", _nans, needs_history=_always),
}
