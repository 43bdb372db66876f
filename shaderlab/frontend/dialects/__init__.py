"""The languages that the checker knows, each as a `Dialect`: tables and a few hooks."""

from functools import cache

from shaderlab.frontend.checker import Dialect

__all__ = ["dialect_for"]


@cache
def dialect_for(language: str, version: int | None = None, profile: str = "") -> Dialect:
    """`version` and `profile` are what follows `#version`, if there is one.

    Each language is imported when it is first used, to keep the first compilation quick.
    """
    if language == "hlsl":
        from shaderlab.frontend.dialects.hlsl import Hlsl

        return Hlsl()
    if language == "sksl":
        from shaderlab.frontend.dialects.sksl import sksl_at
        from shaderlab.frontend.dialects.sksl_functions import Level

        return sksl_at(Level.ES3 if version == 300 else Level.ES2)
    if language == "shadertoy":
        from shaderlab.frontend.dialects.shadertoy import Shadertoy

        return Shadertoy()
    from shaderlab.frontend.dialects.glsl import Glsl
    from shaderlab.frontend.dialects.glsl_versions import Version

    return Glsl(Version(version, is_es=profile == "es" or version == 100) if version else None)
