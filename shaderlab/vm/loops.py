"""The loops of a raster program, and how one that does not end is stopped and named.

When time is up, the pixels may well be in an inner loop that is innocent. So the alarm rises by
levels: at first only the outermost loops stop when they go round, and a moment later the next
ones in. The first loop to stop is the outermost that is still turning.
"""

from collections.abc import Iterator

from shaderlab.raster.program import Branch, Program, When
from shaderlab.source import Diagnostic, RenderError

DEFAULT_TIMEOUT = 4.0
STOP_NOW = 2**30
_SECONDS_PER_LEVEL = 0.05
_LAST_LEVEL = 8
_LIKELY_TURNS = 16


def _loops(program: Program) -> Iterator[tuple[int, int, int]]:
    """Each loop's label and backward branch, by position, and how many loops lie around it."""
    enclosing: list[int] = []
    for at in reversed(range(len(program.instructions))):
        op = program.instructions[at]
        if isinstance(op, Branch) and (start := program.labels[op.label]) < at:
            while enclosing and enclosing[-1] > at:
                enclosing.pop()
            yield start, at, len(enclosing)
            enclosing.append(start)


def backward_branches(program: Program) -> dict[int, int]:
    """The position of each branch that closes a loop, and how many loops lie around that one."""
    return {branch: depth for _, branch, depth in _loops(program)}


def outer_exits(program: Program) -> set[int]:
    """The positions of the branches by which an outermost loop ends when no lane is left in it."""
    exits = set()
    for start, end, depth in _loops(program):
        for at in range(start, end + 1) if depth == 0 else ():
            match program.instructions[at]:
                case Branch(When.NONE_ACTIVE, label) if program.labels[label] > end:
                    exits.add(at)
                case Branch(When.ANY_ACTIVE) if at == end:
                    exits.add(at)
    return exits


def likely_steps(program: Program) -> int:
    """A rough guess at how many ops a pixel runs."""
    repeated = ((end - start) * _LIKELY_TURNS ** (n + 1) for start, end, n in _loops(program))
    return len(program.instructions) + sum(repeated)


def alarm_level(seconds: float, timeout: float | None) -> int:
    """For a tile that has run this long: loops of a depth below this must stop."""
    if timeout is None or seconds < timeout:
        return 0
    level = 1 + int((seconds - timeout) / _SECONDS_PER_LEVEL)
    return level if level <= _LAST_LEVEL else STOP_NOW


def endless_loop(
    program: Program, branch: int, pixel: tuple[int, int], timeout: float | None
) -> RenderError:
    origin = program.instructions[branch].origin
    place = f"the loop on line {origin.line}" if origin.is_written else f"the loop at op {branch}"
    message = f"{place} does not end: pixel {pixel} is still in it after {timeout:g} seconds"
    hint = "check that its test can become false; if it is only slow, pass a larger `timeout=`"
    return RenderError(str(Diagnostic(message, origin, hint=hint)).removeprefix("error: "))
