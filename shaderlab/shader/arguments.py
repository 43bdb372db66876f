"""Checks of the plain arguments that users pass, each with a message that says what is wanted.

Each check takes the name of the argument and whatever was given, and returns it as the type that
the code behind can rely on. Otherwise it raises a `RenderError`, in the user's own terms.
"""

import datetime
import enum
import math
import numbers
import reprlib
from collections.abc import Callable, Collection, Iterable
from functools import wraps
from typing import Any, ParamSpec, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from shaderlab.source import RenderError, did_you_mean, limits
from shaderlab.vm.engines import ENGINES
from shaderlab.vm.job import Engine

Choice = TypeVar("Choice", bound=enum.Enum)
Given = ParamSpec("Given")
Made = TypeVar("Made")

_MOST_LISTED = 12
_KEY_CODES = {"enter": 13, "shift": 16, "space": 32, "left": 37, "up": 38, "right": 39, "down": 40}


def unknown(message: str, name: object, known: Collection[str]) -> RenderError:
    """An error that goes on to name the nearest of the known names, or else lists them."""
    if hint := did_you_mean(str(name), known):
        return RenderError(f"{message}: {hint}")
    listed = [f"`{each}`" for each in known][:_MOST_LISTED]
    more = ", ..." if len(known) > _MOST_LISTED else ""
    return RenderError(f"{message}: choose from {', '.join(listed)}{more}" if known else message)


def choice(name: str, value: object, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise unknown(f"`{name}` cannot be {reprlib.repr(value)}", value, choices)
    return value


def member(name: str, value: object, kind: type[Choice]) -> Choice:
    """The member of an enum whose value is that string."""
    return kind(choice(name, value, [each.value for each in kind]))


def number(name: str, value: Any, above: float = -math.inf) -> float:
    if not isinstance(value, (float, int, numbers.Real)):
        raise RenderError(f"`{name}` must be a number, not {reprlib.repr(value)}")
    if not above < cast(float, value) < 1e38:
        wanted = "a finite number" + ("" if above == -math.inf else f" above {above:g}")
        raise RenderError(f"`{name}` must be {wanted}, not {reprlib.repr(value)}")
    return float(value)


def whole_number(name: str, value: Any, least: int) -> int:
    is_whole = isinstance(value, (int, numbers.Integral)) and not isinstance(value, bool)
    if not is_whole or int(value) < least:
        shown = reprlib.repr(value)
        raise RenderError(f"`{name}` must be a whole number of at least {least}, not {shown}")
    return int(value)


def timeout(seconds: Any) -> float | None:
    return None if seconds is None or seconds == math.inf else number("timeout", seconds, above=0)


def engine(value: Any) -> str | Engine:
    """One of ours by its name, or a function that does a job."""
    return cast(Engine, value) if callable(value) else choice("engine", value, ENGINES)


def date(value: Any) -> datetime.datetime:
    """From a `datetime`, a `date`, or the text of either."""
    try:
        return datetime.datetime.fromisoformat(str(value))
    except ValueError:
        shown = reprlib.repr(value)
        raise RenderError(f'`date` must be one such as "2030-12-24 18:00", not {shown}') from None


def picture_size(width: Any, height: Any) -> tuple[int, int]:
    size = whole_number("width", width, 1), whole_number("height", height, 1)
    check_extent("a picture", size)
    return size


def check_extent(what: str, sides: Iterable[int]) -> None:
    sides = tuple(sides)
    if max(sides) > limits.IMAGE_SIDE or math.prod(sides) > limits.IMAGE_PIXELS:
        raise RenderError(
            f"{what} of {'x'.join(map(str, sides))} is too large: the limits are "
            f"{limits.IMAGE_SIDE:,} pixels a side and {limits.IMAGE_PIXELS:,} in all"
        )


def room_for(what: str) -> Callable[[Callable[Given, Made]], Callable[Given, Made]]:
    """For arrays whose size the user chose. On a shared server, our limits may be too generous."""

    def decorate(make: Callable[Given, Made]) -> Callable[Given, Made]:
        @wraps(make)
        def guarded(*args: Given.args, **options: Given.kwargs) -> Made:
            try:
                return make(*args, **options)
            except MemoryError:
                message = f"there is no room in memory for {what}: make it smaller"
                raise RenderError(message) from None

        return guarded

    return decorate


def pixel_type(dtype: Any) -> np.dtype[Any]:
    try:
        found: np.dtype[Any] = np.dtype(dtype)
    except (TypeError, ValueError, SyntaxError):
        found = np.dtype(object)
    if found != np.float32 and found != np.uint8:
        raise RenderError(f'`dtype` must be "float32" or "uint8", not {reprlib.repr(dtype)}')
    return found


def array(what: str, value: Any) -> NDArray[Any]:
    """An array of real numbers or bools."""
    try:
        found = np.asarray(value)
    except (TypeError, ValueError):
        raise RenderError(f"{what} must be numbers in rows of one length") from None
    if found.dtype.kind not in "biuf":
        raise RenderError(f"{what} must be a number or an array of them, not {reprlib.repr(value)}")
    return found


def point(name: str, value: Any, size: int) -> tuple[float, ...]:
    """An x and a y, and zeros for as many of the rest as are not given."""
    if array(f"`{name}`", value).shape not in ((2,), (size,)):
        raise RenderError(
            f"`{name}` must be a position such as (10, 20), not {reprlib.repr(value)}"
        )
    given = [number(name, part) for part in value]
    return tuple(given + [0.0] * (size - len(given)))


def key_codes(keys: Any) -> frozenset[int]:
    """From JavaScript's key codes, or from letters, digits and names such as "left"."""
    if not isinstance(keys, (frozenset, Iterable)):
        raise RenderError(f'`keys` must be a list such as ["W", "left"], not {reprlib.repr(keys)}')
    return frozenset(map(_key_code, [keys] if isinstance(keys, str) else keys))


def _key_code(key: Any) -> int:
    if not isinstance(key, str):
        return whole_number("keys", key, 0)
    if len(key) == 1 and key.isascii() and key.isalnum():
        return ord(key.upper())
    return _KEY_CODES[choice("keys", key.lower(), _KEY_CODES)]
