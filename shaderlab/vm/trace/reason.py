"""Why is my picture black? The likely reason for a flat, transparent or NaN picture."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from shaderlab.ir.nodes import Alpha, Storage
from shaderlab.raster.program import MaskAction, MaskOp
from shaderlab.source import NOWHERE, Origin
from shaderlab.vm.trace.arrays import number_text
from shaderlab.vm.trace.findings import pixels_text, sentence
from shaderlab.vm.trace.history import Column
from shaderlab.vm.trace.lines import as_written
from shaderlab.vm.trace.suspects import Evidence, Suspect, investigate

if TYPE_CHECKING:
    from shaderlab.vm.trace.trace import Trace


class Reason(NamedTuple):
    message: str
    origin: Origin

    @property
    def line(self) -> int | None:
        origin = as_written(self.origin)
        return origin.line if origin.is_written else None

    def __repr__(self) -> str:
        return self.message


def looks_wrong(pixels: NDArray[Any], alpha: Alpha = Alpha.STRAIGHT) -> bool:
    """Whether a picture of floats or bytes has a NaN, or is of one colour, or cannot be seen."""
    if pixels.dtype.kind == "f" and np.isnan(pixels).any():
        return True
    shown = _as_shown(pixels)
    return bool(
        (shown == shown[0, 0]).all() or (alpha is not Alpha.IGNORED and not shown[..., 3].any())
    )


def _as_shown(pixels: NDArray[Any]) -> NDArray[Any]:
    return pixels if pixels.dtype == np.uint8 else np.floor(pixels.clip(0, 1) * 255 + 0.5)


def find_reason(trace: Trace[Any]) -> Reason | None:
    pixels = trace.history.upright(trace.pixels)
    if not looks_wrong(pixels, trace.program.conventions.alpha):
        return None
    if np.isnan(pixels).any():
        return _not_a_number(trace, np.isnan(pixels).any(axis=2))
    if trace.masks(trace.steps - 1).discarded.all():
        return _discarded(trace)
    evidence = investigate(trace, trace.width // 2, trace.height // 2)
    if evidence.is_unwritten[:3].all():
        return _never_written(trace)
    if not _as_shown(pixels[..., 3]).any():
        return _transparent(trace, evidence)
    return _flat(trace, pixels[..., :3], evidence)


def _blaming(symptom: str, suspect: Suspect) -> Reason:
    return Reason(sentence(f"{symptom}, most likely because {suspect.clause}"), suspect.origin)


def _not_a_number(trace: Trace[Any], is_nan: NDArray[np.bool_]) -> Reason:
    count = int(is_nan.sum())
    y, x = np.argwhere(is_nan)[count // 2].tolist()
    evidence = investigate(trace, x, y)
    symptom = (
        "every pixel is" if is_nan.all() else pixels_text(count) + (" are" if count > 1 else " is")
    )
    if evidence.nan is None:
        maker = evidence.makers[int(np.isnan(trace.pixel(x, y).color).argmax())]
        return Reason(
            sentence(f"{symptom} NaN, from the value made{trace.lines.describe(maker)}"), maker
        )
    clause, origin = evidence.nan
    # A NaN in just some pixels is not the fault of something that is the same for all.
    if evidence.behind_nan and is_nan.all():
        clause += f", most likely because {evidence.behind_nan.clause}"
    return Reason(sentence(f"{symptom} NaN: {clause}"), origin)


def _discarded(trace: Trace[Any]) -> Reason:
    history = trace.history
    changes = np.flatnonzero(np.diff(history.masks[:, Column.DISCARDED])) + 1
    ops = [history.op(step - 1) for step in history.changes[changes]]
    origin = next(
        op.origin for op in ops if isinstance(op, MaskOp) and op.action is MaskAction.DISCARD
    )
    return Reason(
        sentence(f"every pixel is thrown away by the `discard`{trace.lines.describe(origin)}"),
        origin,
    )


def _never_written(trace: Trace[Any]) -> Reason:
    variables = [binding.variable for binding in trace.program.variables]
    outputs = [
        variable
        for variable in variables
        if variable.origin.is_written
        and (variable.storage is Storage.OUTPUT or variable.storage is Storage.OUT)
    ]
    if not outputs:
        last = trace.visits.of_picture[-1].statement.origin if trace.visits.of_picture else NOWHERE
        return Reason(sentence(f"the colour is never written{trace.lines.describe(last)}"), last)
    output = min(outputs, key=lambda variable: len(variable.origin.calls))
    declared = trace.lines.describe(output.origin)
    return Reason(
        sentence(f"the colour `{output.name}`, declared{declared}, is never written"), output.origin
    )


def _transparent(trace: Trace[Any], evidence: Evidence) -> Reason:
    symptom, maker = "the picture is transparent", evidence.makers[3]
    if evidence.is_unwritten[3]:
        origin = evidence.makers[0]
        clause = f"the colour made{trace.lines.describe(origin)} is given no alpha"
        return Reason(sentence(f"{symptom}: {clause}, so that is zero"), origin)
    if suspect := evidence.suspects[3]:
        return _blaming(f"{symptom}, as its alpha is zero", suspect)
    alpha = "zero" if (trace.pixels[..., 3] == 0).all() else "zero or below"
    clause = f"the alpha that is set{trace.lines.describe(maker)} is {alpha}"
    return Reason(sentence(f"{symptom}: {clause}"), maker)


def _flat(trace: Trace[Any], rgb: NDArray[Any], evidence: Evidence) -> Reason:
    shown = _as_shown(rgb[0, 0])
    colour = "black" if not shown.any() else "white" if (shown == 255).all() else "one colour"
    symptom, maker = f"the picture is all {colour}", evidence.makers[0]
    where = trace.lines.describe(maker)
    if (rgb != rgb[0, 0]).any():
        low, high = number_text(rgb.min()), number_text(rgb.max())
        clause = f"the values made{where} run from {low} to {high}, and a screen shows 0 to 1"
        return Reason(sentence(f"{symptom}: {clause}"), maker)
    if suspect := max(filter(None, evidence.suspects[:3]), default=evidence.behind_branch):
        return _blaming(symptom, suspect)
    numbers = ", ".join(map(number_text, rgb[0, 0]))
    return Reason(sentence(f"{symptom}: every pixel is given ({numbers}){where}"), maker)
