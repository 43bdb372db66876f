"""Where an array's words are, for compiled code to find them."""

import ctypes
from typing import Any

from numpy.typing import NDArray

_pointer_at = ctypes.c_size_t.from_address
_OBJECT_HEADER = object.__basicsize__


def address(array: NDArray[Any]) -> int:
    """The same as `array.ctypes.data`, in an eighth of the time. A draw asks this 60 times.

    It reads the pointer as `PyArray_DATA` does in NumPy's C interface: it is the first field after
    the header that every Python object has.
    """
    return _pointer_at(id(array) + _OBJECT_HEADER).value
