"""Checks one function of a shader, by calling it on many arguments."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shaderlab.exercises.pictures import ShaderCheck
from shaderlab.exercises.running import Budget, own_copy
from shaderlab.exercises.verdict import ExerciseError, NotYetError, Target, Verdict, count
from shaderlab.ir.nodes import Function, Storage, Variable
from shaderlab.shader import Shader
from shaderlab.shader.arguments import unknown
from shaderlab.shader.interface import has_struct
from shaderlab.shader.setup import Values
from shaderlab.shader.values import Shape
from shaderlab.types import BOOL, FLOAT, INT, UINT, VOID

_CALLS, _ROWS_SHOWN = 100, 4
_RANGES = {FLOAT: (-2, 2), INT: (-8, 8), UINT: (0, 16), BOOL: (0, 1)}
_DECIMALS = 3

Column = NDArray[Any]
"""One argument or result, for each call."""


@dataclass(frozen=True)
class FunctionCheck(ShaderCheck):
    name: str
    arguments: Mapping[str, Any]
    values: Values
    tolerance: float
    seed: str

    def record(self, solution: Any) -> Target:
        shader, budget = own_copy(solution), Budget()
        function, *others = shader.function(self.name).overloads
        if others:
            raise ExerciseError(f"`{self.name}` is overloaded: name one, as `{_call(function)}`")
        if any(map(has_struct, (function.result, *(p.type for p in function.parameters)))):
            raise ExerciseError(f"`{self.name}` takes or gives a struct: check a caller of it")
        given = self._arguments(function)
        results = self._results(shader, function, list(given.values()), budget)
        if not results or not all(np.isfinite(column).all() for column in results):
            raise ExerciseError(f"`{self.name}` must give finite results: narrow its `arguments`")
        names = ["result"] * (function.result != VOID)
        names += [p.name for p in function.parameters if p.storage is not Storage.IN]
        return {
            "declaration": _declaration(function, named=True),
            "shape": _declaration(function, named=False),
            "arguments": {name: column.tolist() for name, column in given.items()},
            "results": dict(zip(names, map(_short, results), strict=True)),
            "work": budget.for_answers,
        }

    def mark(self, answer: Any, target: Target) -> Verdict:
        shader = own_copy(answer)
        overloads = shader.function(self.name.partition("(")[0]).overloads
        fitting = [f for f in overloads if _declaration(f, named=False) == target["shape"]]
        if not fitting:
            raise NotYetError(f"Your function has to be declared as `{target['declaration']}`.")
        given = list(map(np.array, target["arguments"].values()))
        yours = self._results(shader, fitting[0], given, Budget(target["work"]))
        right = np.logical_and.reduce(list(map(self._agree, yours, target["results"].values())))
        calls = count(len(right), "call")
        if right.all():
            return Verdict(1, f"`{self.name}` gives the right result in all {calls}.")
        wrong = np.flatnonzero(~right)
        message = f"`{self.name}` is wrong in {len(wrong)} of {calls}, such as these."
        return Verdict(float(right.mean()), message, table=_table(target, wrong, yours))

    def goal(self, target: Target) -> Verdict:
        calls = np.arange(len(next(iter(target["results"].values()))))
        verdict = Verdict(0, f"Write `{target['declaration']}`. Here is some of what it gives.")
        return replace(verdict, table=_table(target, calls, None))

    def _arguments(self, function: Function) -> dict[str, Column]:
        """The listed values come first. Ranges are sampled, and lists go round again."""
        parameters = [p for p in function.parameters if p.storage is not Storage.OUT]
        names = [parameter.name for parameter in parameters]
        for name in self.arguments.keys() - names:
            raise unknown(f"`{self.name}` takes no argument called `{name}`", name, names)
        lists = [each for each in self.arguments.values() if isinstance(each, list)]
        calls = max([1, *map(len, lists)] + [_CALLS] * (len(lists) < len(names)))
        return {parameter.name: self._column(parameter, calls) for parameter in parameters}

    def _column(self, parameter: Variable, calls: int) -> Column:
        shape = Shape(parameter.type, transposed=False)
        match self.arguments.get(parameter.name, _RANGES[shape.scalar]):
            case list([_, *_] as listed):
                return np.array([listed[n % len(listed)] for n in range(calls)])
            case tuple((int() | float() as low, int() | float() as high)):
                fractions = _fractions(f"{self.seed} {parameter.name}", (calls, *shape.axes))
                if shape.scalar is FLOAT:
                    return np.round(low + fractions * (high - low), _DECIMALS)
                whole = np.floor(low + fractions * (high + 1 - low))
                return whole.astype(bool if shape.scalar is BOOL else np.int64)
        raise ExerciseError(f"give `{parameter.name}` a range such as (0, 1), or a list of values")

    def _results(
        self, shader: Shader, function: Function, given: list[Column], budget: Budget
    ) -> list[Column]:
        call = shader.function(_call(function))
        results = call(*given, uniforms=self.values, timeout=None, draw=budget.draw)
        columns = results if isinstance(results, tuple) else () if results is None else (results,)
        return [np.asarray(column if given else [column]) for column in columns]

    def _agree(self, yours: Column, wanted: list[Any]) -> NDArray[np.bool_]:
        tolerance = self.tolerance if yours.dtype.kind == "f" else 0
        close = np.isclose(yours.astype(float), np.array(wanted, float), tolerance, tolerance)
        return np.asarray(close.reshape(len(close), -1).all(axis=1))


def _fractions(seed: str, shape: tuple[int, ...]) -> NDArray[np.float64]:
    """Random numbers from 0 to 1. NumPy's own may change from one version to the next."""
    noise = hashlib.shake_128(seed.encode()).digest(4 * int(np.prod(shape)))
    return np.frombuffer(noise, "<u4").astype(np.float64).reshape(shape) / 2.0**32


def _short(column: Column) -> Any:
    """As lists, with no more digits than a float32 has."""
    return (column.astype(str).astype(float) if column.dtype.kind == "f" else column).tolist()


def _call(function: Function) -> str:
    types = ", ".join(str(parameter.type) for parameter in function.parameters)
    return f"{function.name.partition('(')[0]}({types})"


def _declaration(function: Function, named: bool) -> str:
    parameters = [
        f"{p.storage.value} " * (p.storage is not Storage.IN) + str(p.type) + f" {p.name}" * named
        for p in function.parameters
    ]
    return f"{function.result} {function.name.partition('(')[0]}({', '.join(parameters)})"


def _table(target: Target, calls: Column, yours: list[Column] | None) -> list[list[str]]:
    columns = list(target["arguments"].items())
    for at, (name, wanted) in enumerate(target["results"].items()):
        columns += [(f"Your {name}", yours[at])] if yours else []
        columns.append((f"Target {name}", wanted))
    rows = [[_shown(column[call]) for _, column in columns] for call in calls[:_ROWS_SHOWN]]
    return [[name for name, _ in columns], *rows]


def _shown(value: Any) -> str:
    value = np.asarray(value)
    if value.ndim:
        return f"({', '.join(map(_shown, value))})"
    return f"{value:.4g}" if value.dtype.kind == "f" else str(value).lower()
