"""Instruments a raster program: adds ops to it that only look on, and runs it on the JIT.

A probe is a Python function over lanes, as an op's meaning is, so the JIT compiles it along with
the shader. It keeps what it learns in slots of its own, or in a table that all lanes share.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from functools import partial

from shaderlab.debugger.recording.flow import discards
from shaderlab.ir.memory import MemoryMap
from shaderlab.ir.nodes import Storage, Variable
from shaderlab.ops.lanes import TRUE, Lane
from shaderlab.raster.program import (
    DISCARDED,
    Binding,
    Instruction,
    Label,
    Program,
    Slots,
    Space,
)
from shaderlab.types import BOOL, RUNTIME, UINT, Array
from shaderlab.vm import engines
from shaderlab.vm.batch import Allocation, Batch, Words, crop
from shaderlab.vm.machine import FixedFunction, Machine

_TABLE = MemoryMap.of(Variable("table", Array(UINT, RUNTIME), Storage.BUFFER))


class Probes:
    """What is to be added to a program. A probe must not keep hold of this, or of the program."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._values, self._memories = program.sizes.get(Space.VALUE, 0), program.memories
        self._inputs, self._input_slots = program.inputs, program.sizes.get(Space.INPUT, 0)
        self._labels = max(program.labels, default=0)
        self._before: defaultdict[int, list[Instruction]] = defaultdict(list)
        self._after: defaultdict[int, list[Instruction]] = defaultdict(list)
        self._instead: dict[int, tuple[Instruction, ...]] = {}

    def slots(self, size: int = 1) -> Slots:
        """New ones, which start at zero."""
        self._values += size
        return Slots(Space.VALUE, self._values - size, size)

    def input(self) -> Slots:
        """A new one. `run` is given its plane."""
        slot, self._input_slots = Slots(Space.INPUT, self._input_slots), self._input_slots + 1
        self._inputs += (Binding(Variable("plane", UINT, Storage.INPUT), slot),)
        return slot

    def table(self) -> int:
        """The number of a new memory. `run` is given its words."""
        self._memories += (_TABLE,)
        return len(self._memories) - 1

    def end_label(self) -> int:
        self._labels += 1
        self._before[len(self._program.instructions)].append(Label(self._labels))
        return self._labels

    def at(self, position: int, op: Instruction) -> None:
        """Run an op each time that the run comes to a position, be it by a branch."""
        is_label = isinstance(self._program.instructions[position], Label)
        (self._after if is_label else self._before)[position].append(op)

    def after(self, position: int, op: Instruction) -> None:
        self._after[position].append(op)

    def instead(self, position: int, *ops: Instruction) -> None:
        self._instead[position] = ops

    def program(self) -> Program:
        ops: list[Instruction] = []
        for at, op in enumerate(self._program.instructions):
            if discards(op):
                # At a plain discard, the JIT drops a group with no survivors. A trace runs on.
                op = FixedFunction(partial(_execute, op), DISCARDED)
            ops += *self._before.get(at, ()), *self._instead.get(at, [op]), *self._after.get(at, ())
        ops += self._before.get(len(self._program.instructions), ())
        return replace(
            self._program,
            instructions=tuple(ops),
            sizes={
                **self._program.sizes,
                Space.VALUE: self._values,
                Space.INPUT: self._input_slots,
            },
            inputs=self._inputs,
            memories=self._memories,
        )


def _execute(op: Instruction, machine: Machine) -> None:
    machine.execute(op)


def probe(step: Callable[..., None], *arguments: object, to: Slots | None = None) -> Instruction:
    """An op that calls `step` with the arguments and the machine. `to` has all that it writes."""
    return FixedFunction(partial(step, *arguments), to)


def look_up(machine: Machine, table: int, word: Lane | int) -> Lane:
    """A word that is known to be in the table."""
    word = machine.backend.constant(UINT, word) if isinstance(word, int) else word
    return machine.memory.read(table, word, machine.backend.constant(BOOL, TRUE))


@dataclass(frozen=True, eq=False, kw_only=True)
class _WithTables(Batch):
    plain: Batch

    @property
    def position(self) -> tuple[Words, ...]:
        return self.plain.position


def run(
    program: Program,
    batch: Batch,
    outputs: Sequence[Slots],
    timeout: float | None,
    tables: Sequence[Words] = (),
    inputs: Sequence[Words] = (),
    group: tuple[int, int] | None = None,
) -> list[Words]:
    """Run a program with probes. For each of `outputs`, it gives a plane for each slot.

    The planes cover whole quads, as the interpreter's lanes do.
    """
    given = {field.name: getattr(batch, field.name) for field in fields(Batch) if field.init}
    given |= {"width": batch.whole.width, "height": batch.whole.height, "group": group}
    given["memories"] += tuple(Allocation(words, (len(words),)) for words in tables)
    given["inputs"] = tuple(crop(plane, batch.whole) for plane in (*batch.inputs, *inputs))
    if batch.starting is not None:
        given["starting"] = crop(batch.starting, batch.whole)
    batch = _WithTables(**given, plain=batch)
    return engines.run(program, batch, outputs, engines.compiled_in_tiers, timeout).outputs
