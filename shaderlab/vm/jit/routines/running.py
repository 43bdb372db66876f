"""Compiles a routine when it is first needed, and shares its tasks among the cores.

The routine's Python is given a stand-in for each argument:

    an array with one axis       a `Buffer`
    any other array              a `Grid`, of (rows, columns) or (rows, columns, words)
    an int or a float32          a `Lane`
    a list                       a list of stand-ins
    an enum, a bool and so on    itself. It is a setting, and each setting gets its own code.
"""

from __future__ import annotations

import itertools
import sys
import time
from array import array
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from pathlib import Path
from string import Template
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from shaderlab.ops.lanes import Lane
from shaderlab.types import FLOAT, INT
from shaderlab.vm import threads
from shaderlab.vm.jit.llvm.addresses import address
from shaderlab.vm.jit.llvm.kernels import most_vector_bits
from shaderlab.vm.jit.routines.code import Code
from shaderlab.vm.jit.routines.memory import Buffer, Grid

if TYPE_CHECKING:
    from shaderlab.vm.jit.llvm.native import MachineCode

_WORTH_A_THREAD = 200_000
"""In processor cycles, roughly."""

_WAIT_SECONDS = 0.05

_PATIENCE = 500_000
"""How often to look whether the other threads have finished, before going to sleep."""
_JUST_ONE = -1
"""In place of a patience: return after the first task."""
_NAP = 50e-6

_FRAME = Template(Path(__file__).with_name("routine.ll").read_text("utf-8"))
_FIRST_FIELD = 3


class Tasks:
    """One run of a routine. It keeps the arguments alive for as long as any thread is at work."""

    def __init__(self, code: MachineCode, record: array[int], arguments: object) -> None:
        self._code, self._record, self._kept_alive = code, record, arguments
        self._are_done = False

    def work(self, patience: int = 0) -> bool:
        """Do those that no other thread has claimed. Gives whether all are done."""
        return bool(self._code.call(self._record.buffer_info()[0], None, None, patience))

    def do_one(self) -> None:
        """Another thread needs Python's lock to begin, and can have it while this one works."""
        self.work(_JUST_ONE)

    def finish(self) -> None:
        while not (self._are_done or self.work(_PATIENCE)):
            time.sleep(_NAP)
        self._are_done = True


class Routine:
    def __init__(self, function: Callable[..., None], width: int, height: int) -> None:
        self._function, self._block = function, (width, height)
        self._compiled: dict[Hashable, MachineCode] = {}

    def run(self, tasks: int, *arguments: Any, cycles: int = 0) -> None:
        """Do tasks 0 to `tasks - 1`, in any order. `cycles` is a guess at the work of them all."""
        self.begin(tasks, arguments, cycles).finish()

    def begin(self, tasks: int, arguments: Sequence[Any], cycles: int) -> Tasks:
        """Set the other cores to work, if there is enough of it, and leave this one free."""
        record = array("q", (tasks, 0, 0))
        kinds = _describe(arguments, record)
        if (code := self._compiled.get(kinds)) is None:
            code = self._compiled[kinds] = _compile(self._assembly(kinds))
        begun = Tasks(code, record, arguments)
        if helpers := min(tasks - 1, cycles // _WORTH_A_THREAD):
            threads.lend_hands(min(helpers, threads.cores() - 1), begun.work)
        return begun

    def _assembly(self, kinds: Any) -> str:
        code = Code(*self._block)
        task = code.define(INT, varying=False, name="%task")
        self._function(code, task, *_stand_in(code, kinds, itertools.count(_FIRST_FIELD)))
        return _FRAME.substitute(
            variables="\n".join(code.variables),
            body=code.text,
            declarations="\n".join(sorted(code.declarations)),
        )


def routine(width: int = 2, height: int = 2) -> Callable[[Callable[..., None]], Routine]:
    """Makes a routine, whose lanes are a block of this size, of `function(code, task, ...)`."""
    return lambda function: Routine(function, width, height)


def _describe(arguments: Iterable[Any], record: array[int]) -> tuple[Hashable, ...]:
    """Gives what the code depends on, and adds the rest to the record."""
    kinds: list[Hashable] = []
    for argument in arguments:
        kind = argument
        if type(argument) is int:
            record.append(argument)
            kind = INT
        elif type(argument) is np.float32:
            record.append(int.from_bytes(argument.data, sys.byteorder))
            kind = FLOAT
        elif isinstance(argument, list):
            kind = _describe(argument, record)
        elif isinstance(argument, np.ndarray):
            kind = _describe_array(argument, record)
        kinds.append(kind)
    return tuple(kinds)


def _describe_array(words: NDArray[Any], record: array[int]) -> str:
    assert words.size and words.itemsize == 4
    assert words.flags.c_contiguous or (words.ndim > 1 and words[0].flags.c_contiguous)
    if words.ndim == 1:
        record.extend((address(words), words.size))
        return "buffer"
    rows, columns, *count = words.shape
    record.extend((address(words), words.strides[0], columns, rows))
    return f"grid of {count[0] if count else 1}"


def _stand_in(code: Code, kind: Any, fields: Iterator[int]) -> Any:
    def field(type: str, name: str | None = None) -> str:
        name = name or f"%{code.label()}"
        code.add(
            f"{name}.at = getelementptr i64, ptr %run, i32 {next(fields)}",
            f"{name} = load {type}, ptr {name}.at",
        )
        return name

    def integer() -> Lane:
        value = code.define(INT, varying=False)
        field("i32", value.data)
        return value

    match kind:
        case tuple():
            return [_stand_in(code, each, fields) for each in kind]
        case "buffer":
            return Buffer(code, field("ptr"), integer())
        case str():
            words = int(kind.removeprefix("grid of "))
            return Grid(code, field("ptr"), field("i64"), integer(), integer(), words)
    if kind is INT or kind is FLOAT:
        return integer().bitcast(kind)
    return kind


def _compile(assembly: str) -> MachineCode:
    from shaderlab.vm.jit.llvm.background import OnThread, Order
    from shaderlab.vm.jit.llvm.native import processor

    pending = OnThread(Order(assembly, processor(most_vector_bits()), level=1))
    while not (code := pending.result(_WAIT_SECONDS)):
        pass
    return code
