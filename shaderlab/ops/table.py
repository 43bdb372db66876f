"""The table of operations. One entry gives an op's meaning, types, SPIR-V name and explanation."""

from __future__ import annotations

import enum
import inspect
import itertools
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from shaderlab.ops.lanes import Lane, select, whole_quads
from shaderlab.types import (
    BOOL,
    FLOAT,
    INT,
    UINT,
    VEC2,
    VEC3,
    VEC4,
    Matrix,
    Scalar,
    Type,
    Vector,
    scalar_of,
    vector,
)

Overload = tuple[tuple[Type, ...], Type]
Meaning = TypeVar("Meaning", bound=Callable[..., Any])


class Reach(enum.Enum):
    """What one component of an op's result depends on."""

    COMPONENT = enum.auto()  # the same component of each operand; a scalar operand serves all
    VALUE = enum.auto()  # whole operands: a vector is a list of lanes, a matrix a list of columns
    QUAD = enum.auto()  # that component in the 2x2 quad, so the op cannot cross control flow


class Undefined(NamedTuple):
    """Operands for which GPUs promise nothing. We still give one result everywhere."""

    reason: str
    when: Callable[..., Lane]


@dataclass(frozen=True, eq=False, repr=False)
class Op:
    """A pure function of its operands that cannot fail. Built-ins go by their GLSL names."""

    name: str
    meaning: Callable[..., Any]
    signature: str | Callable[[], Iterable[Overload]]
    spirv: Mapping[Scalar, str]
    """For each scalar that the first operand may have: a core opcode without its `Op`, or `GLSL.`
    and an extended instruction, or nothing where SPIR-V has no single instruction."""
    reach: Reach
    builtin: bool
    commutative: bool
    undefined: Undefined | None

    def __repr__(self) -> str:
        return self.name

    @property
    def explanation(self) -> str:
        """One sentence for students: the first paragraph of the meaning's docstring."""
        return " ".join((inspect.getdoc(self.meaning) or "").partition("\n\n")[0].split())

    @cached_property
    def uses_quad(self) -> bool:
        return self.reach is Reach.QUAD

    @cached_property
    def overloads(self) -> dict[tuple[Type, ...], Type]:
        """The result type for each list of operand types that the op takes."""
        if callable(self.signature):
            return dict(self.signature())
        return dict(_expand(self.signature, self.spirv))

    def apply(
        self, types: Sequence[Type], operands: Sequence[Sequence[Lane]], active: Lane | None = None
    ) -> list[Lane]:
        """The slots of the result, given the slots of each operand."""
        if self.reach is Reach.VALUE:
            return _flatten(self.meaning(*map(_shape, types, operands)))
        results = list(itertools.starmap(self.meaning, by_component(operands)))
        if self.uses_quad and active is not None:
            whole = whole_quads(active)
            return [select(whole, result, 0.0) for result in results]
        return results


def by_component(operands: Sequence[Sequence[Lane]]) -> Iterable[tuple[Lane, ...]]:
    """The operands of each component of a componentwise op."""
    if len(operands[0]) != len(operands[-1]):
        operands = [[*slots] * (len(operands[0]) // len(slots)) for slots in operands]
    return zip(*operands, strict=True)


def _shape(type: Type, slots: Sequence[Lane]) -> Any:
    if isinstance(type, Matrix):
        return [slots[start : start + type.rows] for start in range(0, len(slots), type.rows)]
    return slots


def _flatten(value: Any) -> list[Lane]:
    return [value] if isinstance(value, Lane) else [x for part in value for x in _flatten(part)]


_LETTERS = {"b": BOOL, "i": INT, "u": UINT, "f": FLOAT}
_TYPES: list[Type] = [BOOL, INT, UINT, FLOAT, VEC2, VEC3, VEC4]
_NAMED = {str(type): type for type in _TYPES}


def _expand(signature: str, scalars: Iterable[Scalar]) -> Iterable[Overload]:
    """Spell out a signature such as `T T -> B`.

    `T` is a scalar or vector, and `V` a vector. `B`, `I`, `U` and `F` have as many components,
    but of bool, int, uint and float. Other words are type names.
    """
    words = signature.replace("->", "").split()
    for scalar in scalars:
        for size in range(2 if "V" in words else 1, 5):
            known = {letter.upper(): vector(other, size) for letter, other in _LETTERS.items()}
            known |= {"T": vector(scalar, size), "V": Vector(scalar, size)}
            *operands, result = (known.get(word) or _NAMED[word] for word in words)
            if scalar_of(operands[0]) is scalar:
                yield tuple(operands), result


OPS: dict[str, Op] = {}


def op(
    signature: str | Callable[[], Iterable[Overload]],
    *,
    name: str | None = None,
    reach: Reach = Reach.COMPONENT,
    builtin: bool = True,
    commutative: bool = False,
    undefined: Undefined | None = None,
    **spirv: str,
) -> Callable[[Meaning], Meaning]:
    """Enter a function in `OPS`, under its own name in camel case unless given another.

    The remaining keywords list the scalars that it takes, by their first letters, and their
    SPIR-V instructions: `f="FAdd", iu="IAdd"`. With `builtin`, shaders can call it by name.
    """

    def enter(meaning: Meaning) -> Meaning:
        first, *rest = meaning.__name__.split("_")
        key = name or first + "".join(word.capitalize() for word in rest)
        names = {_LETTERS[letter]: text for letters, text in spirv.items() for letter in letters}
        OPS[key] = Op(key, meaning, signature, names, reach, builtin, commutative, undefined)
        return meaning

    return enter
