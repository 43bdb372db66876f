"""Where things come from in the user's text, and how to tell the user what is wrong there."""

from shaderlab.source.diagnostics import (
    CompileError,
    Diagnostic,
    Note,
    RenderError,
    did_you_mean,
    nearest,
)
from shaderlab.source.spans import NOWHERE, CallSite, Expansion, Origin, SourceFile, Span

__all__ = [
    "NOWHERE",
    "CallSite",
    "CompileError",
    "Diagnostic",
    "Expansion",
    "Note",
    "Origin",
    "RenderError",
    "SourceFile",
    "Span",
    "did_you_mean",
    "nearest",
]
