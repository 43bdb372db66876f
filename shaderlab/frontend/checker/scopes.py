"""What a name can stand for. Variables, types and functions share one space of names."""

from __future__ import annotations

from dataclasses import dataclass, field

from shaderlab.frontend import syntax
from shaderlab.frontend.checker.dialect import Overload, Overloads
from shaderlab.frontend.tree import Expression, Literal, Signature
from shaderlab.source import Origin, Span
from shaderlab.types import Type

THIS = "this"
"""The first parameter of a method."""


@dataclass(frozen=True, slots=True)
class Binding:
    """A variable or constant. Each use is a copy of `value`."""

    origin: Origin
    value: Expression
    default: Literal | None = None
    """An HLSL global that is `const` but not `static` is a uniform. Where only a constant will do,
    its initial value serves."""


@dataclass(frozen=True, slots=True)
class NamedType:
    origin: Origin
    type: Type


@dataclass(frozen=True, slots=True)
class Declared:
    """One overload of the user's, as it was last declared."""

    node: syntax.Function
    signature: Signature
    overload: Overload


@dataclass(frozen=True, slots=True)
class Functions:
    origin: Origin
    declared: dict[tuple[Type, ...], Declared] = field(default_factory=dict)

    @property
    def overloads(self) -> Overloads:
        return {types: declared.overload for types, declared in self.declared.items()}

    @property
    def are_methods(self) -> bool:
        firsts = [one.node.parameters[0] for one in self.declared.values() if one.node.parameters]
        return any(first.name and first.name.text == THIS for first in firsts)


@dataclass(frozen=True, slots=True)
class BlockName:
    """It stands for nothing, but in GLSL ES nothing else may have it."""

    origin: Origin


@dataclass(frozen=True, slots=True)
class Broken:
    """A name whose declaration was wrong. That has been reported, so its uses are not."""

    origin: Origin


Symbol = Binding | NamedType | Functions | BlockName | Broken


@dataclass(frozen=True, slots=True)
class Scope:
    span: Span
    symbols: dict[str, Symbol] = field(default_factory=dict)

    def rest(self, start: Span) -> Span:
        """The text from a declaration to the end of the scope."""
        if not self.span.covers(start):
            return self.span
        return Span(self.span.file, start.start, self.span.end)
