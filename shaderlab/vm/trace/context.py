"""What a trace is told about the shader, beyond its raster program."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from shaderlab.source import SourceFile

if TYPE_CHECKING:
    from shaderlab.frontend import Analysis


@dataclass(frozen=True, eq=False)
class Context:
    sources: tuple[SourceFile, ...] = ()
    """The texts that the frontend was given, the main one last."""
    analysis: Analysis | None = None
    """What it made of them. A shader that came as IR, SPIR-V or a listing has none."""
    unset: frozenset[str] = frozenset()
    """The uniforms and inputs that are zero only because nobody gave them a value."""
