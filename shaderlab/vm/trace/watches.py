"""Expressions that the user asks about. Each is compiled, by the real compiler, to a tiny shader.

The expression is checked after the shader's own text, so it can use its macros, constants and
functions. The variables that it names become the tiny shader's inputs.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from shaderlab.ops.lanes import Lane
from shaderlab.ops.texels import UNBOUND
from shaderlab.raster.program import Binding, Program
from shaderlab.source import CompileError, Diagnostic
from shaderlab.types import Type
from shaderlab.vm.frame import Frame
from shaderlab.vm.interpreter import Interpreter
from shaderlab.vm.trace.arrays import Typed
from shaderlab.vm.trace.context import Context
from shaderlab.vm.trace.scopes import Scope, Scopes, is_local

if TYPE_CHECKING:
    pass

# No shader can spell these names.
_ACTIVE, _RESULT, _LOCAL, _GLOBAL = "$active", "$result", "$local ", "$global "


class Need(NamedTuple):
    """A variable of the traced shader that an expression reads."""

    name: str
    type: Type
    binding: Binding | None
    """None for a local variable, which is looked up in the scope in hand."""


@dataclass(frozen=True, eq=False)
class Watch:
    """An expression that is just a variable's name."""

    needs: tuple[Need, ...]

    @property
    def type(self) -> Type:
        return self.needs[0].type

    def fits(self, scope: Scope) -> bool:
        return all(
            need.binding or (need.name in scope and scope[need.name].variable.type == need.type)
            for need in self.needs
        )

    def bindings(self, scope: Scope) -> list[Binding]:
        return [need.binding or scope[need.name] for need in self.needs]

    def evaluate(self, values: Sequence[Sequence[Lane]], like: Interpreter, active: Lane) -> Typed:
        """Given the lanes of each need, in the active lanes of the tile that `like` runs."""
        return Typed(self.type, values[0])


@dataclass(frozen=True, eq=False)
class _Compiled(Watch):
    program: Program
    receivers: tuple[Binding, ...]
    """The uniform or input of `program` that takes each need."""
    timeout: float | None

    @property
    def type(self) -> Type:
        return _named(self.program.variables, _RESULT).variable.type

    def evaluate(self, values: Sequence[Sequence[Lane]], like: Interpreter, active: Lane) -> Typed:
        machine = Interpreter(self.program, self._frame(like), like.tile)
        for receiver, lanes in zip(self.receivers, values, strict=True):
            machine.write(receiver.slots, lanes)
        machine.write(_named(self.program.inputs, _ACTIVE).slots, [active])
        machine.run(self.timeout)
        return Typed(self.type, machine.read(_named(self.program.variables, _RESULT).slots))

    def _frame(self, like: Interpreter) -> Frame:
        names = (texture.name for texture in like.program.textures)
        bound = dict(zip(names, like.frame.textures, strict=True))
        textures = tuple(bound.get(texture.name, UNBOUND) for texture in self.program.textures)
        return replace(like.frame, uniforms=np.zeros(0, np.uint32), inputs=(), textures=textures)


def _named(bindings: Sequence[Binding], name: str) -> Binding:
    return next(binding for binding in bindings if binding.variable.name == name)


class Watches:
    def __init__(
        self, program: Program, context: Context, scopes: Scopes, timeout: float | None
    ) -> None:
        self._program, self._context, self._scopes = program, context, scopes
        self._timeout = timeout
        self._compiled: dict[object, Watch] = {}

    def compile(self, text: str, scope: Scope) -> Watch:
        if text in scope:
            return Watch((Need(text, scope[text].variable.type, None),))
        # A shader without source has no text that declares its globals, so they go in as locals.
        has_source = self._context.analysis is not None
        given = tuple(
            (name, binding.variable.type)
            for name, binding in scope.items()
            if is_local(binding) or not has_source
        )
        if (text, given) not in self._compiled:
            self._compiled[text, given] = self._watch(self._lower(text, given))
        return self._compiled[text, given]

    def _lower(self, text: str, given: Sequence[tuple[str, Type]]) -> Program:
        raise CompileError(Diagnostic("expressions cannot be compiled yet"))
