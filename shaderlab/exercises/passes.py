"""Checks a student's IR pass: it has to keep each picture, and to save as much as the teacher's."""

from __future__ import annotations

import inspect
import traceback
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import shaderlab
from shaderlab.exercises.cases import Case, outline, require_same, require_values
from shaderlab.exercises.comparison import compare
from shaderlab.exercises.running import Budget, within_steps
from shaderlab.exercises.targets import pack_shader, unpack_shader
from shaderlab.exercises.verdict import (
    Bar,
    ExerciseError,
    NotYetError,
    Target,
    Verdict,
    count,
    overall,
)
from shaderlab.ir.walk import op_count
from shaderlab.passes.pipeline import run_passes
from shaderlab.shader import Shader
from shaderlab.source.diagnostics import UserError


@dataclass(frozen=True)
class PassCheck:
    shaders: Sequence[Any]
    cases: Sequence[Case]
    before: Sequence[str]
    after: Sequence[str]

    def record(self, solution: Any) -> Target:
        given, budget, savings = [pack_shader(shader) for shader in self.shaders], Budget(), []
        for shader in self.shaders:
            require_values(shader, self.cases[0].values)
            plain, changed = self._versions(shader, solution)
            savings.append(_ops(plain) - _ops(changed))
            for case in self._cases_for(shader):
                budget.render(plain, case)
        if sum(savings) <= 0:
            raise ExerciseError("the solution saves no ops in these shaders")
        cases, work = outline(self.cases), budget.for_answers
        return {"cases": cases, "given": given, "savings": savings, "work": work}

    def mark(self, answer: Any, target: Target) -> Verdict:
        require_same(self.cases, target)
        budget, verdicts = Budget(target["work"]), []
        for packed, saving in zip(target["given"], target["savings"], strict=True):
            plain, changed = self._versions(unpack_shader(packed), answer)
            for case in self._cases_for(plain):
                wanted = Budget().render(plain, case).rgba8()
                kept = compare(budget.render(changed, case), wanted, case.describe(plain.uses_time))
                if not kept.passed:
                    message = f"Your pass changes the picture of `{plain.name}`. {kept.message}"
                    return replace(kept, message=message)
            verdicts += [_savings(plain, changed, saving)] if saving else []
        return overall(verdicts)

    def goal(self, target: Target) -> Verdict:
        saving = count(sum(target["savings"]), "op")
        return Verdict(0, f"Write a pass that keeps every picture, and saves {saving} in all.")

    def texts(self, answer: Any) -> list[str]:
        try:
            return [inspect.getsource(answer)]
        except (OSError, TypeError):
            return []

    def _cases_for(self, shader: Shader) -> list[Case]:
        """Each shader is given just the values that it declares."""
        declared = shader.uniforms | shader.inputs | shader.textures
        return [
            case._replace(values={k: v for k, v in case.values.items() if k in declared})
            for case in self.cases
        ]

    def _versions(self, shader: Shader, answer: Any) -> tuple[Shader, Shader]:
        """The shader compiled without the pass, and with it."""
        if not callable(answer):
            raise NotYetError(f"A pass is a function, but this is a `{type(answer).__name__}`.")
        ready = run_passes(shader.compilation.module, self.before).module
        try:
            changed = within_steps(lambda: run_passes(ready, [answer]).module)
        except UserError:
            raise
        except Exception as error:  # It is the student's own Python, which may raise anything.
            raise NotYetError(_crash(error)) from None
        plain, result = (
            Shader(shader.name, replace(shader.compilation, code=module, passes=self.after))
            for module in (ready, changed)
        )
        return plain, result


def _ops(shader: Shader) -> int:
    return op_count(shader.compilation.module_for(optimize=True))


def _savings(plain: Shader, changed: Shader, saving: int) -> Verdict:
    before, after = _ops(plain), _ops(changed)
    bars = [Bar("Yours", after), Bar("Goal", before - saving), Bar("Before", before)]
    if after <= before - saving:
        message = f"Every picture is kept, and `{plain.name}` goes from {before} ops to {after}."
        return Verdict(1, message, bars=bars)
    message = f"Every picture is kept, but `{plain.name}` could lose"
    return Verdict(0, f"{message} {count(after - before + saving, 'more op')}.", bars=bars)


def _crash(error: Exception) -> str:
    """Names the student's line that was running, not ours that it called."""
    package = Path(shaderlab.__file__).parent
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [frame for frame in frames if package not in Path(frame.filename).parents]
    place = f" on line {theirs[-1].lineno}" if theirs else ""
    return f"Your pass stopped{place} with `{traceback.format_exception_only(error)[-1].strip()}`."
