"""Follows one pixel, to see which of the usual mistakes its colour really comes from."""

from __future__ import annotations

import enum
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from shaderlab.ir.nodes import Storage
from shaderlab.ops import OPS
from shaderlab.ops.lanes import Lane, select
from shaderlab.ops.texels import Format
from shaderlab.raster import program as raster
from shaderlab.raster.program import SRC, Instruction, Slots, Space
from shaderlab.source import NOWHERE, Origin
from shaderlab.types import FLOAT, INT, UINT, scalar_of
from shaderlab.vm.interpreter import Interpreter
from shaderlab.vm.trace.lines import as_written, quote
from shaderlab.vm.trace.nans import Birth, explain, new_floats
from shaderlab.vm.trace.replay import advance
from shaderlab.vm.trace.slots import moved_slots, used_slots, written_slots
from shaderlab.vm.trace.taint import CLEAN, Taint, highest, tag

if TYPE_CHECKING:
    from shaderlab.vm.trace.trace import Trace


class Rank(enum.IntEnum):
    """Of two suspects that reach the colour, the higher one is blamed."""

    UNWRITTEN = 1
    UNSET = 2
    UNBOUND = 3
    ZERO_QUOTIENT = 4


class Suspect(NamedTuple):
    rank: Rank
    number: int
    clause: str
    origin: Origin


@dataclass(frozen=True, eq=False)
class Evidence:
    suspects: list[Suspect | None]
    makers: list[Origin]
    """What computed the value."""
    is_unwritten: NDArray[np.bool_]
    """These three have an entry for each channel."""
    behind_branch: Suspect | None
    nan: tuple[str, Origin] | None
    """How the NaN in the colour was made."""
    behind_nan: Suspect | None


def investigate(trace: Trace[Any], x: int, y: int) -> Evidence:
    inquiry = _Inquiry(trace, x, y)
    with np.errstate(all="ignore"):
        for step, op, machine in inquiry.replay.walk():
            inquiry.step(step, op, machine)
    return inquiry.evidence()


_RANK_SHIFT = 24


class _Inquiry:
    """Three tags travel with a value: a suspect, the op that made it, and a NaN's birth."""

    def __init__(self, trace: Trace[Any], x: int, y: int) -> None:
        self.trace, self.replay = trace, trace.replay.around(x, y)
        self._lane = y & 1, x & 1
        start = self.replay.seek(0)
        self._blame, self._makers, self._nans = Taint(start), Taint(start), Taint(start)
        self._suspects: dict[int, Suspect] = {}
        self._tags: dict[str, int] = {}
        self._births: list[tuple[str, Origin, int]] = []
        self._behind_branch = 0
        analysis = trace.context.analysis
        self._quotients = analysis.ast.program.zero_quotients if analysis else ()

    def evidence(self) -> Evidence:
        instructions = self.trace.program.instructions
        makers = list(map(self._at_pixel, self._makers.read(SRC)))
        birth = self._at_pixel(highest(self._nans.read(SRC)))
        clause, origin, behind = self._births[birth - 1] if birth else ("", NOWHERE, 0)
        return Evidence(
            [self._suspects.get(self._at_pixel(lane)) for lane in self._blame.read(SRC)],
            [instructions[maker - 1].origin if maker else NOWHERE for maker in makers],
            np.array(makers) == 0,
            self._suspects.get(self._behind_branch),
            (clause, origin) if birth else None,
            self._suspects.get(behind),
        )

    def step(self, step: int, op: Instruction, machine: Interpreter) -> None:
        used = used_slots(op)
        blame = self._at_pixel(highest(self._blame.read(*used)))
        is_active = self._at_pixel(machine.active)
        if is_active and isinstance(op, raster.MaskOp | raster.Branch):
            self._behind_branch = max(self._behind_branch, blame)
        before = machine.copy() if isinstance(op, raster.Apply) else machine
        for taint in (self._blame, self._makers, self._nans):
            taint.follow(op, machine)
        advance(machine, op)
        if written := written_slots(op):
            self._note_makers(op, written[0], machine)
            self._note_suspects(op, written[0], before, machine)
            self._note_nans(step, op, before, machine, blame)

    def _at_pixel(self, lane: Lane) -> int:
        return 0 if lane is CLEAN else int(np.broadcast_to(lane.data, (2, 2))[self._lane])

    def _fill(
        self, taint: Taint, op: Instruction, slots: Slots, number: int, machine: Interpreter
    ) -> None:
        is_masked = isinstance(op, raster.Copy) and op.masked
        tags = [
            select(machine.active, tag(number), old) if is_masked else tag(number)
            for old in taint.read(slots)
        ]
        taint.write(slots, tags)

    def _note_makers(self, op: Instruction, slots: Slots, machine: Interpreter) -> None:
        is_new = all(source.space >= Space.UNIFORM for source in moved_slots(op))
        if machine.pc in machine.program.unwritten or not as_written(op.origin).is_written:
            if not moved_slots(op) and not used_slots(op):
                self._makers.fill(slots, 0)
        elif is_new or (not self._makers.touches([slots]) and self._is_input(op)):
            self._fill(self._makers, op, slots, machine.pc + 1, machine)

    def _is_input(self, op: Instruction) -> bool:
        holders = map(self.trace.scopes.holding, moved_slots(op))
        return any(
            held and held.variable.storage in (Storage.IN, Storage.INPUT) for held in holders
        )

    def _note_suspects(
        self, op: Instruction, slots: Slots, before: Interpreter, machine: Interpreter
    ) -> None:
        if isinstance(op, raster.Apply | raster.Sample):
            # A value that still differs from pixel to pixel has come to no harm so far.
            pairs = zip(machine.read(slots), self._blame.read(slots), strict=True)
            self._blame.write(
                slots, [blame if _is_flat(value) else CLEAN for value, blame in pairs]
            )
        for part, rank, clause, origin in self._accusations(op, slots, before, machine):
            if clause not in self._tags:
                self._tags[clause] = number = rank << _RANK_SHIFT | len(self._tags)
                self._suspects[number] = Suspect(rank, number, clause, origin)
            self._fill(self._blame, op, part, self._tags[clause], machine)

    def _accusations(
        self, op: Instruction, slots: Slots, before: Interpreter, machine: Interpreter
    ) -> list[tuple[Slots, Rank, str, Origin]]:
        trace, origin = self.trace, op.origin
        where = trace.lines.describe(origin)
        if machine.pc in trace.program.unwritten and (held := trace.scopes.holding(slots)):
            clause = f"`{held.variable.name}`, declared{where}, is read before it is written"
            return [(trace.program.unwritten[machine.pc], Rank.UNWRITTEN, clause, origin)]
        if isinstance(op, raster.Sample):
            if machine.frame.textures[op.texture].layout.format is Format.NONE:
                name = trace.program.textures[op.texture].name
                return [(slots, Rank.UNBOUND, f"nothing is bound to `{name}`, read{where}", origin)]
        elif quotient := self._zero_quotient(op, slots, before, machine):
            code = quote(as_written(quotient).span) + trace.lines.describe(quotient)
            clause = f"{code} divides whole numbers, and so is 0"
            return [(slots, Rank.ZERO_QUOTIENT, clause, quotient)]
        elif isinstance(op, raster.Copy) and op.source.space in (Space.UNIFORM, Space.INPUT):
            kind = "uniform" if op.source.space is Space.UNIFORM else "input"
            holders = (trace.scopes.holding(op.source.part(n)) for n in range(slots.size))
            return [
                (
                    slots.part(n),
                    Rank.UNSET,
                    f"the {kind} `{name}`, read{where}, is never set",
                    origin,
                )
                for n, held in enumerate(holders)
                if held and (name := held.variable.name) in trace.context.unset
            ]
        return []

    def _zero_quotient(
        self, op: Instruction, slots: Slots, before: Interpreter, machine: Interpreter
    ) -> Origin | None:
        if (
            isinstance(op, raster.Apply)
            and op.op is OPS["div"]
            and scalar_of(op.types[0]) in (INT, UINT)
        ):
            dividends, quotients = before.operands(op)[0], machine.read(slots)
            if any(map(self._at_pixel, dividends)) and not any(map(self._at_pixel, quotients)):
                return op.origin
        # One that the checker has worked out lives on only as a zero in the op that uses it.
        if not any(lane.data.any() for lane in machine.read(slots)[:1]) or isinstance(
            op, raster.Apply
        ):
            span = op.origin.span
            if not any(source.space is Space.VALUE for source in moved_slots(op)):
                return next((found for found in self._quotients if span.covers(found.span)), None)
        return None

    def _note_nans(
        self, step: int, op: Instruction, before: Interpreter, machine: Interpreter, blame: int
    ) -> None:
        """An infinity is followed too, since that is where the trouble began if it turns NaN."""
        floats = new_floats(op, machine, self.trace.scopes)
        if not floats or not isinstance(
            op, raster.Apply | raster.Sample | raster.Splat | raster.Copy
        ):
            return
        values = [float(machine.grid(lane)[self._lane]) for lane in machine.read(op.to, FLOAT)]
        tags = self._nans.read(op.to)
        for n, value in enumerate(values):
            if np.isfinite(value):
                tags[n] = CLEAN
            elif not self._at_pixel(tags[n]):
                lanes = np.zeros((2, 2), np.bool_)
                lanes[self._lane] = True
                clause = explain(
                    op, Birth(step, lanes, before, machine), self.trace.lines, self.trace.scopes
                )
                self._births.append((clause, op.origin, blame))
                tags[n] = tag(len(self._births))
        self._nans.write(op.to, tags)


def _is_flat(lane: Lane) -> bool:
    data = lane.data
    return bool(not data.ndim or ((data == data.flat[0]) | (data != data)).all())
