"""Runs answers on a budget of work, not of time, so that marks are the same on every machine."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shaderlab.exercises.cases import Case
from shaderlab.exercises.verdict import NotYetError
from shaderlab.raster.program import (
    Apply,
    CopyFromIndirect,
    CopyToIndirect,
    Instruction,
    Program,
    Sample,
)
from shaderlab.shader import Image, Shader
from shaderlab.vm.frame import Frame
from shaderlab.vm.interpreter import Interpreter
from shaderlab.vm.loops import backward_branches

LEAST_WORK = 1_000_000
"""In simple ops on one slot. An endless loop uses it up in a few seconds."""

SOLUTION_WORK = 5 * LEAST_WORK
_TIMES_THE_SOLUTION = 10
_BUILTIN_WORK, _LOOKUP_WORK = 16, 200
_PYTHON_STEPS = 3_000_000


def own_copy(answer: Any) -> Shader:
    """The answer without the values that the student has set on it, which could fool a check."""
    if not isinstance(answer, Shader):
        raise NotYetError(f"This check takes a shader, but was given a `{type(answer).__name__}`.")
    return Shader(answer.name, answer.compilation)


class Budget:
    """Each picture may take `limit` work. `most` is what the dearest of them has taken."""

    def __init__(self, limit: int = SOLUTION_WORK) -> None:
        self.limit, self.most = limit, 0

    @property
    def for_answers(self) -> int:
        """The limit for students, once this budget has run the solution. It is a round number."""
        return LEAST_WORK * (1 + _TIMES_THE_SOLUTION * self.most // LEAST_WORK)

    def render(self, shader: Shader, case: Case) -> Image:
        program, frame = case.player(shader).prepare()
        pixels = np.empty((frame.height, frame.width, 4), np.float32)
        self.draw(program, frame, pixels if shader.y_down else pixels[::-1])
        return Image(pixels, shader.alpha, shader.y_down)

    def draw(self, program: Program, frame: Frame, picture: NDArray[Any]) -> None:
        machine, work = Interpreter(program, frame), 0
        prices = [_work(op) for op in program.instructions]
        last_turn: dict[int, int] = {}
        with np.errstate(all="ignore"):
            while (at := machine.pc) < len(prices):
                machine.step()
                work += prices[at]
                if machine.pc <= at:
                    last_turn[at] = work
                    if work > self.limit:
                        turning = [branch for branch in last_turn if last_turn[branch] > work / 2]
                        raise _endless(program, turning)
        machine.store(picture)
        self.most = max(self.most, work)


def _work(op: Instruction) -> int:
    match op:
        case Apply():
            return max(op.to.size, op.types[0].slots) * (_BUILTIN_WORK if op.op.builtin else 1)
        case CopyFromIndirect() | CopyToIndirect():
            return op.source.size + op.to.size
        case Sample():
            return _LOOKUP_WORK
    return 1


def _endless(program: Program, turning: list[int]) -> NotYetError:
    """Blames the outermost loop that is still turning, as those inside it may be innocent."""
    origin = program.instructions[min(turning, key=backward_branches(program).__getitem__)].origin
    loop = f"The loop on line {origin.line}" if origin.is_written else "A loop"
    return NotYetError(
        f"{loop} does not end, or takes far more turns than it needs. "
        "Check that its test becomes false for every pixel."
    )


class _OutOfSteps(BaseException):
    """Not an `Exception`, which the student's own code might catch."""


@contextmanager
def counting_steps() -> Iterator[None]:
    """Stops Python code that has run too many lines."""
    left = _PYTHON_STEPS

    def step(frame: FrameType, event: str, arg: Any) -> Any:
        nonlocal left
        left -= 1
        if left < 0:
            raise _OutOfSteps
        return step

    debugger = sys.gettrace()
    sys.settrace(step)
    try:
        yield
    except _OutOfSteps:
        raise NotYetError("Your code does not end: check the tests of its loops.") from None
    finally:
        sys.settrace(debugger)
