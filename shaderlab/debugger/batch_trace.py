"""The run of a whole batch, open to questions, whatever its invocations are.

Making a `BatchTrace` runs nothing. Each method checks its arguments, hands the question to a query
or a diagnosis, and has the `layout` arrange the answer for the user.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from shaderlab.debugger.diagnosis.findings import Finding
from shaderlab.debugger.diagnosis.nans import Nans, find_nans
from shaderlab.debugger.diagnosis.undefined import find_undefined
from shaderlab.debugger.invocation import Invocation
from shaderlab.debugger.queries.arrays import MaskedArray, Typed, masked
from shaderlab.debugger.queries.cycle_table import USUAL_TABLE, CycleTable, checked_table
from shaderlab.debugger.queries.cycles import Timing, time_run
from shaderlab.debugger.queries.diagram import GroupRun, LaneDiagram, picture_states
from shaderlab.debugger.queries.groups import Groups, GroupShape, LaneUsage, account, checked_shape
from shaderlab.debugger.queries.lines import FileName, LineName
from shaderlab.debugger.queries.recorded_run import DebugInfo, RecordedRun
from shaderlab.debugger.queries.registers import Pressure, occupancy, register_pressure
from shaderlab.debugger.queries.stops import Instant, Stop, Visit, up_to
from shaderlab.debugger.recording.bitmaps import Mask
from shaderlab.debugger.recording.compiled.tallies import stretch_starts
from shaderlab.debugger.recording.history import Indices, MaskKind
from shaderlab.debugger.recording.layout import LaneLayout, whole_number
from shaderlab.debugger.recording.recorder import refuse_if_too_large
from shaderlab.debugger.recording.recording import Recording
from shaderlab.debugger.recording.traced_shader import TracedShader
from shaderlab.raster.program import Label, Program
from shaderlab.source import RenderError
from shaderlab.types import Type
from shaderlab.vm.budget import DEFAULT_TIMEOUT
from shaderlab.vm.interpreter import Interpreter

Time = TypeVar("Time", int, Visit)


@dataclass(frozen=True, eq=False)
class Masks:
    """`active` is where the first three are all set. A discarded pixel runs on, as a helper."""

    condition: Mask
    loop: Mask
    ret: Mask
    discarded: Mask
    active: Mask


class BatchTrace(RecordedRun):
    """The batch is run as one group of lanes, and a step is one op of it, just before it runs.

    A `line` is a number or a piece of its text, in the main file unless `file` names another.
    """

    def __init__(
        self,
        program: Program,
        shader: TracedShader,
        layout: LaneLayout,
        *,
        timeout: float | None = DEFAULT_TIMEOUT,
        budget: float | None = None,
        check_ends: Callable[[], object] | None = None,
    ) -> None:
        refuse_if_too_large(program, layout)
        recording = Recording(program, layout, timeout, budget, check_ends)
        super().__init__(recording, DebugInfo.of(program, shader, timeout))
        self._groups: dict[GroupShape, Groups] = {}
        self._timings: dict[tuple[GroupShape, CycleTable], Timing] = {}
        self._nans: dict[str, Nans] = {}

    def __repr__(self) -> str:
        count = int(self.layout.useful.sum())
        return f"<Trace of {count:,} {self.layout.plural}{self._length()}>"

    def _length(self) -> str:
        """For `repr`, which is not to fail."""
        try:
            return f" in {self.steps:,} steps"
        except RenderError:
            return ""

    def record(self) -> Self:
        """Have the interpreter run the whole batch now, and keep every mask.

        After that no question can be too heavy. Those about groups, cycles and trouble need it.
        """
        self.recording.record(math.inf)
        return self

    @property
    def end(self) -> Interpreter:
        """The machine when all is done."""
        return self.recording.end

    def lane(self, column: int, row: int) -> Invocation:
        """A debugger's cursor for the invocation in one lane of the batch."""
        return Invocation(self, column, row)

    def picture(self, values: NDArray[Any]) -> MaskedArray:
        """An array that this trace gave, as a picture. It is masked where no invocation shows."""
        return self.layout.picture(values)

    # Steps

    def find(self, line: LineName, iteration: int = 0, file: FileName = None) -> int:
        """The step at which a line begins. Only the times that some pixel runs it are counted."""
        return self.find_instant(line, iteration, file).step

    def find_instant(self, line: LineName, iteration: int = 0, file: FileName = None) -> Instant:
        """That step, and which of the lines that begin there it is."""
        place = self.lines.find(line, file)
        return _nth(self.visits.iterations(place), iteration, self.lines.name(place)).instant

    def iterations(self, line: LineName, file: FileName = None) -> int:
        """How many of them `find` knows."""
        return len(self.visits.iterations(self.lines.find(line, file, or_dead=True)))

    def find_op(self, position: int, iteration: int = 0) -> int:
        """The step at which the op at a position in the program runs, with or without lanes."""
        steps = np.flatnonzero(self.flow.path == whole_number(position, "an op's position"))
        return int(_nth(steps.tolist(), iteration, f"op {position}"))

    def stops(self, fold_loops: bool = True) -> list[Stop]:
        """The run line by line. With loops folded, only the first time that each line is run."""
        return self.visits.stops(fold_loops)

    def stop(self, step: int, substep: int = 0) -> Stop | None:
        """The line that an instant is part of, and its iteration. None before the first line."""
        visits = self.visits.of_picture
        count = up_to(visits, self.instant(step, substep))
        return self.visits.stop(visits[count - 1]) if count else None

    # Masks and values

    def masks(self, step: int) -> Masks:
        masks = self.recording.masks(step)[: MaskKind.LEFT_LOOP]
        return Masks(*(self.layout.arrange(mask).copy() for mask in masks))

    def states(self, step: int) -> NDArray[np.uint8]:
        """The `LaneState` of each pixel: active, or which mask holds it off."""
        return self.layout.arrange(picture_states(self.recording.masks(step), self.layout))

    def executions(self, line: LineName, file: FileName = None) -> Indices:
        """How often each pixel ran the first statement on a line."""
        firsts = self.lines.first_on(self.lines.find(line, file, or_dead=True))
        return self._most([[statement.start for statement in firsts]])

    def op_executions(self, positions: Iterable[int]) -> Indices:
        """For each pixel, how often it was active in that one of these ops which it ran most."""
        starts = stretch_starts(self.program)
        one_of_each = {starts[at]: [at] for at in self._ops(positions)}
        return self._most(list(one_of_each.values()))

    def _ops(self, positions: Iterable[int]) -> list[int]:
        ops = self.program.instructions
        return [at for at in positions if 0 <= at < len(ops) and not isinstance(ops[at], Label)]

    def _most(self, tallied: Sequence[Sequence[int]]) -> Indices:
        none = np.zeros(self.layout.shape, np.int64)
        counts = self.recording.count([positions for positions in tallied if positions])
        return self.layout.arrange(reduce(np.maximum, counts, none))

    def names(
        self, line: LineName | None = None, file: FileName = None, *, step: int | None = None
    ) -> dict[str, Type]:
        """The variables that are in scope after a line, or else at a step."""
        if line is None:
            scope = self.scopes.at(self.scope_origin(self.steps - 1 if step is None else step))
        else:
            scope = self.values.scope_after(self.lines.find(line, file))
        return {name: binding.variable.type for name, binding in scope.items()}

    def variable(self, name: str, line: LineName, file: FileName = None) -> MaskedArray:
        """A variable or an expression after each pixel last ran a line; masked if it never did."""
        return self._image(
            *self.values.after_line(name, self.lines.find(line, file), self.recording)
        )

    def value(self, expression: str, step: int) -> MaskedArray:
        """A variable, an expression or temporary slots (`$3`, `$0..2`) at a step.

        Idle lanes are masked. What they hold is in the array's `.data`.
        """
        origin, machine = self.scope_origin(step), self.replay.seek(step)
        active = machine.grid(machine.active)
        typed = self.values.at_step(expression, self.flow, step, origin, machine, active)
        return self._image(typed, active)

    def _image(self, typed: Typed, valid: Mask) -> MaskedArray:
        values = typed.array(self.layout.shape, self.program.conventions.matrices_transposed)
        return masked(self.layout.arrange(values), self.layout.arrange(valid))

    # Cost

    def pixel_cost(self) -> Indices:
        """In how many ops each pixel is active."""
        return self._most([self._ops(range(len(self.program.instructions)))])

    def groups(self, lanes: GroupShape | None = None) -> Groups:
        """Cost and utilisation, had groups of this width and height run apart."""
        lanes = self._group(lanes)
        if lanes not in self._groups:
            self._groups[lanes] = account(self.history, lanes)
        return self._groups[lanes]

    def cost(
        self, lanes: GroupShape | None = None, line: LineName | None = None, file: FileName = None
    ) -> int:
        """The lanes that such groups would issue: in all, or for one line."""
        return self._usage(lanes, line, file).issued

    def utilization(
        self, lanes: GroupShape | None = None, line: LineName | None = None, file: FileName = None
    ) -> float:
        """The share of those lanes that are active."""
        return self._usage(lanes, line, file).utilization

    def _group(self, lanes: GroupShape | None) -> GroupShape:
        return self.layout.group if lanes is None else self.layout.as_group(*checked_shape(lanes))

    def _usage(self, lanes: GroupShape | None, line: LineName | None, file: FileName) -> LaneUsage:
        if line is None:
            return self.groups(lanes).total
        place = self.lines.find(line, file, or_dead=True)
        return self.groups(lanes).by_line.get(place, LaneUsage(0, 0))

    def timing(self, lanes: GroupShape | None = None, table: CycleTable = USUAL_TABLE) -> Timing:
        """The modelled time of groups of this width and height, by op, by line and by pixel."""
        key = self._group(self.layout.warp if lanes is None else lanes), checked_table(table)
        if key not in self._timings:
            self._timings[key] = time_run(self.recording, *key)
        return self._timings[key]

    def cycles(
        self,
        lanes: GroupShape | None = None,
        line: LineName | None = None,
        file: FileName = None,
        *,
        table: CycleTable = USUAL_TABLE,
    ) -> int:
        """The cycles that such groups would take between them: in all, or for one line."""
        timing = self.timing(lanes, table)
        if line is None:
            return timing.cycles
        return timing.by_line.get(self.lines.find(line, file, or_dead=True), 0)

    @cached_property
    def pressure(self) -> Pressure:
        """The registers that a lane needs: at its peak, and by line."""
        return register_pressure(self.program)

    def registers(self, line: LineName | None = None, file: FileName = None) -> int:
        """The most numbers that a lane holds at once: anywhere, or on one line."""
        if line is None:
            return self.pressure.peak
        return self.pressure.by_line.get(self.lines.find(line, file, or_dead=True), 0)

    def occupancy(self, table: CycleTable = USUAL_TABLE) -> float:
        """The share of a multiprocessor's warps for which there are enough registers."""
        return occupancy(self.program, self.registers(), checked_table(table))

    def diagram(self, x: int, y: int, lanes: GroupShape | None = None) -> LaneDiagram:
        """The lanes of a pixel's group, op by op."""
        x, y = self.layout.checked_lane(x, y)
        return GroupRun(self.recording, x, y, self._group(lanes)).diagram()

    # Trouble

    def nans(self, kind: str = "harmful") -> Nans:
        """Where each pixel first made a "nan", an "infinity", or "any" of the two.

        "harmful" leaves out an infinity that neither turns into a NaN nor reaches the colour.
        """
        if kind not in self._nans:
            self._nans[kind] = find_nans(self, kind)
        return self._nans[kind]

    def undefined(self) -> list[Finding]:
        """All that the shader did for which GPUs promise nothing, the earliest first."""
        return list(self._undefined)

    @cached_property
    def _undefined(self) -> list[Finding]:
        return find_undefined(self)


def _nth(steps: Sequence[Time], iteration: int, what: str) -> Time:
    if not steps:
        raise RenderError(f"no pixel runs {what}")
    if not -len(steps) <= whole_number(iteration, "`iteration`") < len(steps):
        known = "only iteration 0" if len(steps) == 1 else f"iterations 0 to {len(steps) - 1}"
        raise RenderError(f"{what} has {known}, not {iteration}")
    return steps[iteration]
