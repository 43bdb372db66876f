"""What each raster op does to the slots and masks, written once for both engines.

If each engine had its own copy of the ops, the two would drift apart, and the debugger would show
values that the picture never had. So the ops are written over `Lane`s, which hide where the
arithmetic is done. Over NumPy's lanes, executing an op computes it. Over the JIT's, the very same
Python records the code that will compute it, which is called symbolic execution.

An engine is a subclass that adds what the two must do differently: branch, and index slots.
"""

from __future__ import annotations

import itertools
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from shaderlab.ir.nodes import AtomicOp
from shaderlab.ops.lanes import TRUE, Backend, Lane, Memory, Primitive, select
from shaderlab.ops.sampling import sample
from shaderlab.ops.texels import Layout
from shaderlab.raster import program as raster
from shaderlab.raster.program import (
    COND_MASK,
    DISCARDED,
    LOOP_MASK,
    RET_MASK,
    SRC,
    MaskAction,
    Program,
    Slots,
    Space,
    When,
)
from shaderlab.types import BOOL, UINT, Scalar, Type, scalar_of
from shaderlab.vm import collectives

_MASK = Space.MASK  # Looking up a member of an enum is slow, and every op writes.
_FIXED_SIZES = {Space.SRC: 4, Space.DST: 4, Space.MASK: 4, Space.DEVICE: 4}


@dataclass(frozen=True, slots=True)
class FixedFunction(raster.Instruction):
    """An op that no shader has, and so no listing shows: see `vm.fixed_function`."""

    step: Callable[[Machine], None]
    to: Slots | None = None
    """In a loop, this has to hold all the slots that it writes."""
    changes_memory: int | None = None
    """One that it writes and that is read too, so that the JIT must not move those reads."""


@dataclass(frozen=True, slots=True)
class FixedBranch(raster.Branch):
    """Likewise a branch that no shader has. It tests the mask in `at`, not the active lanes."""


class Memories(Protocol):
    """The buffers and shared variables, by their numbers in `Program.memories`. Words are uints."""

    def extents(self, memory: int) -> list[Lane]: ...

    def read(self, memory: int, word: Lane, in_range: Lane) -> Lane:
        """Zero where it is not in range."""

    def write(self, memory: int, word: Lane, value: Lane, mask: Lane) -> None: ...

    def atomic(
        self, memory: int, operation: AtomicOp, word: Lane, operands: Sequence[Lane], mask: Lane
    ) -> Lane:
        """Lane after lane, as `atomically` says. Gives the old values, or zero where it is off."""


ATOMIC_PRIMITIVES = {
    AtomicOp.ADD: Primitive.ADD,
    AtomicOp.MIN: Primitive.MIN,
    AtomicOp.MAX: Primitive.MAX,
    AtomicOp.AND: Primitive.AND,
    AtomicOp.OR: Primitive.OR,
    AtomicOp.XOR: Primitive.XOR,
}


def atomically(operation: AtomicOp, old: Lane, operands: Sequence[Lane]) -> Lane:
    """The word that an atomic leaves in memory."""
    if operation is AtomicOp.EXCHANGE:
        return operands[0]
    if operation is AtomicOp.COMPARE_SWAP:
        return select(old.eq(operands[0]), operands[1], old)
    return old.backend.apply(ATOMIC_PRIMITIVES[operation], old.scalar, old, operands[0])


def space_starts(program: Program) -> list[int]:
    """With the spaces laid end to end: where each starts, and last, where they all end."""
    sizes = {**program.sizes, **_FIXED_SIZES, Space.IMMUTABLE: len(program.immutables)}
    return [0, *itertools.accumulate(sizes.get(space, 0) for space in Space)]


class Machine(ABC):
    memory: Memories
    subgroups: collectives.Subgroups

    def __init__(
        self, program: Program, backend: Backend, textures: Sequence[tuple[Layout, Memory]]
    ) -> None:
        self.program = program
        self.backend = backend
        self.textures = textures
        self.starts = space_starts(program)
        self.slots = [backend.constant(UINT, 0)] * self.starts[-1]
        self._active: Lane | None = None
        self.starting = backend.constant(BOOL, TRUE)
        immutables = [backend.constant(UINT, bits) for bits in program.immutables]
        self.write(Slots(Space.IMMUTABLE, 0, len(immutables)), immutables)

    def enter(
        self,
        position: Sequence[Lane],
        uniforms: Sequence[Lane],
        inputs: Sequence[Lane],
        starting: Lane | None,
    ) -> None:
        """Fill in what a `Batch` gives its lanes. One that does not start counts as discarded."""
        self.write(raster.DEVICE, position)
        self.write(SRC, position)
        if starting is not None:
            self.starting = starting.bitcast(BOOL)
            self.write(DISCARDED, [~self.starting])
        self.execute(raster.MaskOp(MaskAction.INIT))
        self.write(Slots(Space.UNIFORM, 0, len(uniforms)), uniforms)
        remaining = iter(inputs)
        for binding in self.program.inputs:
            self.write(binding.slots, list(itertools.islice(remaining, binding.slots.size)))

    def read(self, slots: Slots, scalar: Scalar | None = None) -> list[Lane]:
        """The lanes of some slots, as `scalar`, or else as whatever they were written."""
        space, start, size = slots
        start += self.starts[space]
        lanes = self.slots[start : start + size]
        if scalar is not None:
            for lane in lanes:
                if lane.scalar is not scalar:
                    return [lane.bitcast(scalar) for lane in lanes]
        return lanes

    def write(self, slots: Slots, lanes: Sequence[Lane]) -> None:
        space, start, _ = slots
        start += self.starts[space]
        if space is _MASK:
            lanes, self._active = [lane.bitcast(BOOL) for lane in lanes], None
        self.slots[start : start + len(lanes)] = lanes

    def mask(self, slot: Slots) -> Lane:
        return self.read(slot, BOOL)[0]

    @property
    def active(self) -> Lane:
        """The execution mask."""
        if self._active is None:
            self._active = self._combine_masks()
        return self._active

    def _combine_masks(self) -> Lane:
        # The masks that change least often come first, so the JIT can reuse their conjunction.
        return self.mask(RET_MASK) & self.mask(LOOP_MASK) & self.mask(COND_MASK)

    def execute(self, instruction: raster.Instruction) -> None:
        """Run any op but a branch."""
        _EFFECTS[type(instruction)](self, instruction)

    def tested_lanes(self, branch: raster.Branch) -> Lane:
        """The mask that a branch tests. The group takes the branch if no lane of it is set.

        `When.ANY_ACTIVE` is the other way round: it is taken if any lane is set.
        """
        if isinstance(branch, FixedBranch) and branch.at:
            return self.mask(branch.at)
        match branch.when:
            case When.ALWAYS:
                return self.backend.constant(BOOL, 0)
            case When.ALL_ACTIVE:
                return self.starting & ~self.active
            case When.NO_ACTIVE_EQUAL:
                assert branch.at is not None
                return self._holds(branch.at, branch.bits) & self.active
        return self.active

    def operands(self, instruction: raster.Apply) -> list[list[Lane]]:
        return [
            [self.backend.constant(scalar_of(type), operand)] * type.slots
            if isinstance(operand, int)
            else self.read(operand, scalar_of(type))
            for type, operand in zip(instruction.types, instruction.operands, strict=True)
        ]

    @abstractmethod
    def read_indirect(self, source: Slots, offset: Lane, count: int) -> list[Lane]:
        """`count` slots of `source`, from an offset that is known to keep them inside it."""

    @abstractmethod
    def write_indirect(self, to: Slots, offset: Lane, lanes: dict[int, Lane]) -> None:
        """In the active lanes, write each lane to its own slot of `to`, counted from `offset`."""

    def read_among(self, source: Slots, offset: Lane, count: int, at: Sequence[int]) -> list[Lane]:
        """An indirect read by selects, for an offset that is one of `at` in every lane."""
        found = self.read(source.part(at[0], count))
        for start in at[1:]:
            here, lanes = offset.eq(start), self.read(source.part(start, count))
            found = [merge(here, new, old) for new, old in zip(lanes, found, strict=True)]
        return found

    def write_among(
        self, to: Slots, offset: Lane, lanes: dict[int, Lane], at: Sequence[int]
    ) -> None:
        """An indirect write by selects, for an offset that is one of `at` in every lane."""
        for start in at:
            here = offset.eq(start) & self.active
            for pick, lane in lanes.items():
                self._write_where(here, to.part(start + pick), [lane])

    def _write_where(self, mask: Lane, to: Slots, lanes: Sequence[Lane]) -> None:
        before = self.read(to)
        self.write(to, [merge(mask, new, old) for new, old in zip(lanes, before, strict=True)])

    def _holds(self, slot: Slots, bits: int) -> Lane:
        (lane,) = self.read(slot)
        if lane.scalar is BOOL and bits in (0, TRUE):
            return lane if bits else ~lane
        return lane.bitcast(UINT).eq(bits)

    def _splat(self, op: raster.Splat) -> None:
        # A bool lane can only be all ones or all zeros, so other bits are kept as an integer.
        is_odd_bool = op.scalar is BOOL and op.bits not in (0, TRUE)
        lane = self.backend.constant(UINT if is_odd_bool else op.scalar, op.bits)
        self.write(op.to, [lane] * op.to.size)

    def _copy(self, op: raster.Copy) -> None:
        if op.masked:
            self._write_where(self.active, op.to, self.read(op.source))
        else:
            self.write(op.to, self.read(op.source))

    def _exchange(self, op: raster.Exchange) -> None:
        registers, slots = self.read(SRC), self.read(op.at)
        self.write(SRC, slots)
        self.write(op.at, registers)

    def _shuffle(self, op: raster.Shuffle) -> None:
        picked = [self.read(op.at.part(pick))[0] for pick in op.picks]
        self.write(op.at.part(0, len(picked)), picked)

    def _swizzle_copy(self, op: raster.SwizzleCopy) -> None:
        for pick, lane in zip(op.picks, self.read(op.source), strict=True):
            self._write_where(self.active, op.to.part(pick), [lane])

    def _copy_from_indirect(self, op: raster.CopyFromIndirect) -> None:
        offset = self.read(op.offset, UINT)[0].min(op.source.size - op.to.size)
        self.write(op.to, self.read_indirect(op.source, offset, op.to.size))

    def _copy_to_indirect(self, op: raster.CopyToIndirect) -> None:
        offset = self.read(op.offset, UINT)[0].min(op.to.size - 1 - max(op.picks))
        self.write_indirect(op.to, offset, dict(zip(op.picks, self.read(op.source), strict=True)))

    def _apply(self, op: raster.Apply) -> None:
        active = self.active if op.op.uses_quad else None
        self.write(op.to, op.op.apply(op.types, self.operands(op), active))

    def _sample(self, op: raster.Sample) -> None:
        operands = self.side_by_side(op.operands, op.lookup.operands)
        layout, memory = self.textures[op.texture]
        self.write(op.to, sample(op.lookup, layout, memory, operands, self.active))

    def locate(
        self, op: raster.ReadMemory | raster.WriteMemory | raster.Atomic
    ) -> tuple[Lane, Lane]:
        """The first word that each lane names, and whether all its indices are in range."""
        extents = self.memory.extents(op.address.memory)
        return op.address.locate(self.backend, self.read(op.indices, UINT), extents)

    def _read_memory(self, op: raster.ReadMemory) -> None:
        """Inactive lanes read too. It can do no harm, and a value that all share stays one."""
        (word, in_range), address = self.locate(op), op.address
        found = [self.memory.read(address.memory, word + n, in_range) for n in address.offsets]
        self.write(op.to, found)

    def _write_memory(self, op: raster.WriteMemory) -> None:
        word, in_range = self.locate(op)
        for offset, value in zip(op.address.offsets, self.read(op.source, UINT), strict=True):
            self.memory.write(op.address.memory, word + offset, value, self.active & in_range)

    def _atomic(self, op: raster.Atomic) -> None:
        word, in_range = self.locate(op)
        operands, mask = self.read(op.operands, scalar_of(op.address.type)), self.active & in_range
        self.write(
            op.to, [self.memory.atomic(op.address.memory, op.operation, word, operands, mask)]
        )

    def _subgroup(self, op: raster.Subgroup) -> None:
        operands = self.side_by_side(op.operands, op.types)
        self.write(op.to, collectives.apply(op.collective, operands, self.active, self.subgroups))

    def side_by_side(self, slots: Slots, types: Sequence[Type]) -> list[list[Lane]]:
        starts = itertools.accumulate((type.slots for type in types), initial=0)
        return [
            self.read(slots.part(start, type.slots), scalar_of(type))
            for start, type in zip(starts, types, strict=False)
        ]

    def _mask_op(self, op: raster.MaskOp) -> None:
        a = op.at.part(0) if op.at else COND_MASK
        b = a.part(1)
        match op.action:
            case MaskAction.INIT:
                self.write(Slots(Space.MASK, 0, 3), [self.starting] * 3)
            case MaskAction.MERGE_CONDITION:
                self.write(COND_MASK, [self.mask(a) & self.mask(b)])
            case MaskAction.MERGE_INV_CONDITION:
                self.write(COND_MASK, [self.mask(a) & ~self.mask(b)])
            case MaskAction.MERGE_LOOP:
                self._turn_off(LOOP_MASK, ~self.mask(a))
            case MaskAction.REENABLE_LOOP:
                self._turn_on(LOOP_MASK, self.mask(a))
            case MaskAction.MASK_OFF_LOOP:
                self._turn_off(LOOP_MASK, self.mask(RET_MASK) & self.mask(COND_MASK))
            case MaskAction.MASK_OFF_RETURN:
                self._turn_off(RET_MASK, self.mask(LOOP_MASK) & self.mask(COND_MASK))
            case MaskAction.CONTINUE:
                self._turn_on(a, self.active)
                self._turn_off(LOOP_MASK, self.active)
            case MaskAction.CASE:
                matches = self._holds(a, op.bits) & self.mask(b)
                self._turn_on(LOOP_MASK, matches)
                self._turn_off(b, matches)
            case MaskAction.DISCARD:
                self._turn_on(DISCARDED, self.active)

    def _turn_on(self, slot: Slots, lanes: Lane) -> None:
        self.write(slot, [self.mask(slot) | lanes])

    def _turn_off(self, slot: Slots, lanes: Lane) -> None:
        self.write(slot, [self.mask(slot) & ~lanes])


def merge(mask: Lane, new: Lane, old: Lane) -> Lane:
    """Select between the bits of two slots, whatever types they were written as.

    Turning other bits into a bool would lose them, so a bool gives way to the other type. But a
    slot that still holds its first zeros can be taken for false, which keeps a mask a mask.
    """
    if new.scalar is BOOL and old.scalar is not BOOL:
        if old.backend.known(old.bitcast(UINT).eq(0)):
            return select(mask, new, False)
        new = new.bitcast(old.scalar)
    return select(mask, new, old.bitcast(new.scalar))


_EFFECTS: dict[type, Callable[[Machine, Any], None]] = {
    raster.Splat: Machine._splat,
    raster.Copy: Machine._copy,
    raster.Exchange: Machine._exchange,
    raster.Shuffle: Machine._shuffle,
    raster.SwizzleCopy: Machine._swizzle_copy,
    raster.CopyFromIndirect: Machine._copy_from_indirect,
    raster.CopyToIndirect: Machine._copy_to_indirect,
    raster.Apply: Machine._apply,
    raster.Sample: Machine._sample,
    raster.MaskOp: Machine._mask_op,
    raster.ReadMemory: Machine._read_memory,
    raster.WriteMemory: Machine._write_memory,
    raster.Atomic: Machine._atomic,
    raster.MemorySize: lambda machine, op: machine.write(op.to, machine.memory.extents(op.memory)),
    raster.Subgroup: Machine._subgroup,
    raster.Barrier: lambda machine, op: None,  # A workgroup's lanes are in lockstep already.
    FixedFunction: lambda machine, op: op.step(machine),
    raster.Label: lambda machine, op: None,
    raster.StackRewind: lambda machine, op: None,
}
