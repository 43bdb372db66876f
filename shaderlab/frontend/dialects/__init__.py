"""The languages that the checker knows, each as a `Dialect`: tables and a few hooks."""

from functools import cache

from shaderlab.frontend.checker import Dialect
from shaderlab.frontend.dialects.glsl import Glsl
from shaderlab.frontend.dialects.glsl_versions import Version
from shaderlab.frontend.dialects.shadertoy import Shadertoy

__all__ = ["dialect_for"]


@cache
def dialect_for(language: str, version: int | None = None, profile: str = "") -> Dialect:
    """`version` and `profile` are what follows `#version`, if there is one."""
    if language == "shadertoy":
        return Shadertoy()
    return Glsl(version and Version(version, is_es=profile == "es" or version == 100))
