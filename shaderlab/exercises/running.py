"""Runs answers on a budget of work, not of time, so that marks are the same on every machine."""

from __future__ import annotations

import math
import sys
import weakref
from collections.abc import Callable
from types import FrameType
from typing import Any, TypeVar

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

Result = TypeVar("Result")

LEAST_WORK = 1_000_000
"""In simple ops on one slot of a small picture. An endless loop uses it up in a few seconds."""

_MOST_WORK = 3_000_000
"""Even this has to run out well within the 30 seconds that nbgrader gives a cell."""

_TIMES_THE_SOLUTION = 10
_SMALL_PICTURE = 96 * 64
_INDIRECT_WORK, _BUILTIN_WORK, _LOOKUP_WORK = 3, 16, 200
_PYTHON_STEPS = 3_000_000


def own_copy(answer: Any) -> Shader:
    """The answer without the values that the student has set on it, which could fool a check."""
    if not isinstance(answer, Shader):
        raise NotYetError(f"This check takes a shader, but was given a `{type(answer).__name__}`.")
    return Shader(answer.name, answer.compilation)


class Budget:
    """The work that all the pictures of a check may take. With no `limit`, it is a solution's."""

    def __init__(self, limit: int | None = None) -> None:
        self.is_for_solution = limit is None
        self.limit, self.spent = limit or _MOST_WORK // 2, 0

    @property
    def for_answers(self) -> int:
        """The limit for students, once this budget has run the solution. It is a round number."""
        return min(LEAST_WORK * (1 + _TIMES_THE_SOLUTION * self.spent // LEAST_WORK), _MOST_WORK)

    def render(self, shader: Shader, case: Case) -> Image:
        for value in case.values.values():
            if isinstance(value, Shader):  # As a texture, it is drawn with no limit.
                self.render(value, case._replace(values={}))
        program, frame = case.player(shader).prepare()
        pixels = np.empty((frame.height, frame.width, 4), np.float32)
        self.draw(program, frame, pixels if shader.y_down else pixels[::-1])
        return Image(pixels, shader.alpha, shader.y_down)

    def draw(self, program: Program, frame: Frame, picture: NDArray[Any]) -> None:
        machine, work = Interpreter(program, frame), 0
        weight = math.ceil(frame.width * frame.height / _SMALL_PICTURE)
        prices = [weight * _work(op) for op in program.instructions]
        last_turn: dict[int, int] = {}
        with np.errstate(all="ignore"):
            while (at := machine.pc) < len(prices):
                machine.step()
                work += prices[at]
                if machine.pc <= at:
                    last_turn[at] = work
                    if self.spent + work > self.limit:
                        turning = [branch for branch in last_turn if last_turn[branch] > work / 2]
                        raise self._overrun(_outermost(program, turning))
        machine.store(picture)
        self.spent += work

    def _overrun(self, loop: str) -> NotYetError:
        if self.is_for_solution:
            return NotYetError(
                f"{loop} does not end, or takes too long to mark. Try smaller or fewer `sizes`."
            )
        return NotYetError(
            f"{loop} does not end, or takes far more turns than it needs. "
            "Check that its test becomes false for every pixel."
        )


def _work(op: Instruction) -> int:
    match op:
        case Apply():
            return max(op.to.size, op.types[0].slots) * (_BUILTIN_WORK if op.op.builtin else 1)
        case CopyFromIndirect() | CopyToIndirect():
            return _INDIRECT_WORK * (op.source.size + op.to.size)
        case Sample():
            return _LOOKUP_WORK
    return 1


def _outermost(program: Program, turning: list[int]) -> str:
    """Names the outermost loop that is still turning, as those inside it may be innocent."""
    origin = program.instructions[min(turning, key=backward_branches(program).__getitem__)].origin
    return f"The loop on line {origin.line}" if origin.is_written else "A loop"


class _OutOfSteps(BaseException):
    """Not an `Exception`, which the student's own code might catch."""


def within_steps(call: Callable[[], Result]) -> Result:
    """Calls Python code, and stops it if it runs too many lines."""
    left, debugger = _PYTHON_STEPS, sys.gettrace()
    stopped: list[FrameType] = []

    def step(frame: FrameType, event: str, arg: Any) -> Any:
        nonlocal left
        left -= 1
        if left < 0 and event == "line":
            raise alarm(frame)
        return step

    def alarm(frame: FrameType) -> _OutOfSteps:
        # Python drops a tracer that raises. If a bare `except:` swallows this, it comes back.
        stopped[:] = [frame]
        weakref.finalize(error := _OutOfSteps(), resume)
        return error

    def resume() -> None:
        if stopped:
            stopped.pop().f_trace = step
            sys.settrace(step)

    sys.settrace(step)
    try:
        return call()
    except _OutOfSteps:
        raise NotYetError("Your code does not end: check the tests of its loops.") from None
    finally:
        stopped.clear()
        sys.settrace(debugger)
