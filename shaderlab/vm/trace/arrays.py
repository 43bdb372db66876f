"""From the lanes of a value's slots to what a Python programmer expects: arrays, numbers, text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from shaderlab.ops.lanes import Lane
from shaderlab.types import (
    FLOAT,
    VEC3,
    VEC4,
    Matrix,
    Scalar,
    Struct,
    Type,
    Vector,
    member_count,
    member_type,
    slot_scalars,
)

MaskedArray = np.ma.MaskedArray[Any, Any]
_MOST_SHOWN = 16


class Typed(NamedTuple):
    type: Type
    lanes: Sequence[Lane]

    def array(self, shape: tuple[int, int]) -> NDArray[Any]:
        """Axes after the two of `shape` are elements and components. A matrix is [row, column].

        A struct becomes a structured array, so a field is `array["name"]`.
        """
        lanes = map(Lane.bitcast, self.lanes, slot_scalars(self.type))
        return _assemble(self.type, (np.broadcast_to(lane.data, shape) for lane in lanes))


def _assemble(type: Type, grids: Iterator[NDArray[Any]]) -> NDArray[Any]:
    if isinstance(type, Scalar):
        return next(grids).copy()
    members = [_assemble(member_type(type, n), grids) for n in range(member_count(type))]
    if not isinstance(type, Struct):
        return np.stack(members, axis=3 if isinstance(type, Matrix) else 2)
    fields = dict(zip((field.name for field in type.fields), members, strict=True))
    layout = [(name, member.dtype, member.shape[2:]) for name, member in fields.items()]
    whole = np.empty(members[0].shape[:2], layout)
    for name, member in fields.items():
        whole[name] = member
    return whole


def masked(values: NDArray[Any], valid: NDArray[np.bool_]) -> MaskedArray:
    result: MaskedArray = np.ma.array(values, mask=False)  # type: ignore[no-untyped-call]
    result[~valid] = np.ma.masked
    return result


@dataclass(frozen=True, eq=False, repr=False)
class Reading:
    """One pixel's value of a variable or an expression."""

    name: str
    type: Type
    value: Any
    """A NumPy number, or an array that is laid out as one pixel of `Typed.array`."""

    @property
    def text(self) -> str:
        return _spell(self.type, self.value)

    @property
    def swatch(self) -> str | None:
        """The colour that this would be on the screen, as CSS, if it may well be one."""
        numbers = np.atleast_1d(self.value)
        if self.type not in (FLOAT, VEC3, VEC4) or not np.isfinite(numbers).all():
            return None
        if self.type is FLOAT and not 0 <= self.value <= 1:
            return None
        channels = np.rint(np.resize(numbers[:3], 3).clip(0, 1) * 255).astype(np.uint8)
        return f"#{channels.tobytes().hex()}"

    def __repr__(self) -> str:
        return f"{self.name} = {self.text}"


def _spell(type: Type, value: Any) -> str:
    if isinstance(type, Scalar):
        return number_text(value)
    if isinstance(type, Struct):
        fields = (f"{field.name}: {_spell(field.type, value[field.name])}" for field in type.fields)
        return f"{{{', '.join(fields)}}}"
    members = value.T if isinstance(type, Matrix) else value
    texts = [_spell(member_type(type), member) for member in members[:_MOST_SHOWN]]
    text = ", ".join([*texts, "…"] if len(members) > _MOST_SHOWN else texts)
    return f"({text})" if isinstance(type, Vector | Matrix) else f"[{text}]"


def number_text(number: Any) -> str:
    """A float gets the fewest digits that tell it from every other float."""
    if number.dtype.kind == "b":
        return "true" if number else "false"
    return str(number).replace("nan", "NaN")
