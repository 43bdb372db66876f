"""Where things lie in a buffer of uniforms, by the rules known as std140, and in the pipeline."""

from functools import lru_cache

from shaderlab.types import BOOL, UINT, Array, Matrix, Scalar, Struct, Type, Vector

VECTOR_BYTES = 16
"""Columns, elements and structs all start at a multiple of this."""


def without_bools(type: Type) -> Type:
    """A bool has no size, so a buffer holds a uint in its place."""
    if isinstance(type, Vector) and type.scalar is BOOL:
        return Vector(UINT, type.size)
    return UINT if type is BOOL else type


def innermost(type: Type) -> Type:
    while isinstance(type, Array):
        type = type.element
    return type


def stride(type: Array) -> int:
    return _round_up(_size(type.element), VECTOR_BYTES)


@lru_cache(maxsize=256)
def offsets(type: Struct) -> tuple[int, ...]:
    """Where each field starts, and then where the last one ends."""
    starts, end = [], 0
    for field in type.fields:
        is_small = isinstance(field.type, Scalar | Vector) and field.type.slots <= 2
        starts.append(_round_up(end, _size(field.type) if is_small else VECTOR_BYTES))
        end = starts[-1] + _size(field.type)
    return (*starts, end)


def _size(type: Type) -> int:
    match type:
        case Matrix():
            return VECTOR_BYTES * type.columns
        case Array():
            return stride(type) * type.length
        case Struct():
            return _round_up(offsets(type)[-1], VECTOR_BYTES)
    return 4 * type.slots


def _round_up(size: int, step: int) -> int:
    return -(-size // step) * step


def location_count(type: Type) -> int:
    """An input or output takes one location for each scalar or vector in it."""
    match type:
        case Matrix():
            return type.columns
        case Array():
            return type.length * location_count(type.element)
        case Struct():
            return sum(location_count(field.type) for field in type.fields)
    return 1
