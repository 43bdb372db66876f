"""GLSL, from ES 1.00 to desktop 4.60. With no `#version`, it has all that any of them has."""

from __future__ import annotations

from functools import cache

from shaderlab.frontend import syntax
from shaderlab.frontend.checker import build, functions, wording
from shaderlab.frontend.checker.context import Context
from shaderlab.frontend.checker.dialect import (
    Advice,
    BuiltinFunction,
    Dialect,
    Feature,
    Overload,
    Site,
)
from shaderlab.frontend.checker.qualifiers import PRECISIONS, Qualifiers
from shaderlab.frontend.checker.shapes import INTEGERS, innermost, scalar_in
from shaderlab.frontend.dialects import glsl_advice, glsl_textures
from shaderlab.frontend.dialects import glsl_versions as since
from shaderlab.frontend.dialects.builtins import (
    GLSL_FAMILY,
    VECTORS,
    gather,
    only,
    without_integers,
)
from shaderlab.frontend.dialects.glsl_versions import ALWAYS, Since, Version
from shaderlab.frontend.dialects.library import from_library
from shaderlab.frontend.dialects.textures import SAMPLERS
from shaderlab.frontend.dialects.vocabulary import GLSL_TYPES
from shaderlab.frontend.tree import Signature
from shaderlab.ir.nodes import Builtin, Conventions, Storage, Variable
from shaderlab.ops import Constant
from shaderlab.source import NOWHERE, Note
from shaderlab.types import (
    BOOL,
    FLOAT,
    INT,
    UINT,
    VEC2,
    VEC4,
    VOID,
    Array,
    Dimension,
    Matrix,
    Sampler,
    Type,
    scalar_of,
)

_NEWEST = Version(460, is_es=False)
_TYPES = GLSL_TYPES | {str(sampler): sampler for sampler in SAMPLERS}
_DRAW_BUFFERS = 4


def _interpolated(*extra: Type) -> BuiltinFunction:
    """An input has one value for the whole pixel here, wherever in it that is asked for."""
    return gather(
        lambda: (
            Overload(
                (type, *extra), lambda cx, args, origin: build.copy(args[0], args[0].type, origin)
            )
            for type in (FLOAT, *VECTORS)
        )
    )


_FROM_LIBRARY = ("modf", "frexp", "uaddCarry", "usubBorrow", "umulExtended", "imulExtended")
_FUNCTIONS = {
    **GLSL_FAMILY,
    **glsl_textures.MODERN,
    **{name: from_library(name) for name in _FROM_LIBRARY},
    **{
        name + grain: GLSL_FAMILY[name]
        for name in ("dFdx", "dFdy", "fwidth")
        for grain in ("Fine", "Coarse")
    },
    "interpolateAtCentroid": _interpolated(),
    "interpolateAtSample": _interpolated(INT),
    "interpolateAtOffset": _interpolated(VEC2),
}

_LIMITS = {
    "gl_MaxDrawBuffers": _DRAW_BUFFERS,
    "gl_MaxVertexAttribs": 16,
    "gl_MaxVertexUniformVectors": 256,
    "gl_MaxVertexOutputVectors": 16,
    "gl_MaxVaryingVectors": 15,
    "gl_MaxFragmentInputVectors": 15,
    "gl_MaxVertexTextureImageUnits": 16,
    "gl_MaxCombinedTextureImageUnits": 32,
    "gl_MaxTextureImageUnits": 16,
    "gl_MaxFragmentUniformVectors": 224,
    "gl_MaxFragmentUniformComponents": 1024,
    "gl_MinProgramTexelOffset": -8,
    "gl_MaxProgramTexelOffset": 7,
}
_OF_ONE_TRIANGLE = ("gl_PrimitiveID", "gl_SampleID", "gl_Layer", "gl_ViewportIndex")


def _named(*variables: Variable) -> dict[str, Variable | Constant]:
    return {variable.name: variable for variable in variables}


_VARIABLES = {
    **_named(
        Variable("gl_FragCoord", VEC4, Storage.INPUT, builtin=Builtin.FRAG_COORD),
        Variable("gl_FrontFacing", BOOL, Storage.INPUT, builtin=Builtin.FRONT_FACING),
        Variable("gl_PointCoord", VEC2, Storage.INPUT, builtin=Builtin.POINT_COORD),
        Variable("gl_FragDepth", FLOAT, Storage.OUTPUT, builtin=Builtin.FRAG_DEPTH),
    ),
    **{name: Constant.of(INT, limit) for name, limit in _LIMITS.items()},
    **{name: Constant.zero(INT) for name in _OF_ONE_TRIANGLE},
    "gl_SamplePosition": Constant.of(VEC2, 0.5),
}
_OLD_VARIABLES = _named(
    Variable("gl_FragColor", VEC4, Storage.OUTPUT, location=0),
    Variable("gl_FragData", Array(VEC4, _DRAW_BUFFERS), Storage.OUTPUT, location=0),
    Variable("gl_FragDepthEXT", FLOAT, Storage.OUTPUT, builtin=Builtin.FRAG_DEPTH),
    Variable("gl_Color", VEC4, Storage.INPUT),
    Variable("gl_TexCoord", Array(VEC4, 8), Storage.INPUT),
)

_OF_INPUTS = frozenset({Site.GLOBAL, Site.BLOCK_MEMBER})
_OF_BLOCKS = _OF_INPUTS | {Site.BLOCK}
_QUALIFIERS = {
    "const": frozenset({Site.GLOBAL, Site.LOCAL, Site.PARAMETER}),
    "uniform": _OF_BLOCKS,
    "in": _OF_BLOCKS | {Site.PARAMETER},
    "out": _OF_BLOCKS | {Site.PARAMETER},
    "inout": frozenset({Site.PARAMETER}),
    "layout": _OF_BLOCKS,
    "invariant": frozenset({Site.GLOBAL}),
    **dict.fromkeys(("flat", "smooth", "noperspective", "centroid", "sample"), _OF_INPUTS),
    **dict.fromkeys(("precise", *PRECISIONS), frozenset(Site) - {Site.BLOCK}),
}
_LAYOUTS = """location component index binding set offset align shared packed std140 std430 scalar
    row_major column_major push_constant constant_id origin_upper_left pixel_center_integer
    early_fragment_tests depth_any depth_greater depth_less depth_unchanged"""


def _type_since(type: Type) -> Since:
    if isinstance(type, Sampler):
        is_old = type.scalar is FLOAT and type.dimension is not Dimension.LAYERS
        return ALWAYS if is_old else since.FULL_INTEGERS
    if isinstance(type, Matrix) and type.rows != type.columns:
        return since.NON_SQUARE_MATRICES
    return since.FULL_INTEGERS if scalar_in(type) is UINT else ALWAYS


def _features(version: Version) -> frozenset[Feature]:
    features = {feature for feature, start in since.FEATURES.items() if version.has(start)}
    if not version.is_es or version.number == 100:
        features |= since.LOOSE_FEATURES
    elif version.number >= 320:
        features.add(Feature.DYNAMIC_SAMPLER_INDEX)
    return frozenset(features)


def _functions(version: Version) -> dict[str, BuiltinFunction]:
    known = {k: v for k, v in _FUNCTIONS.items() if version.has(since.FUNCTIONS.get(k, ALWAYS))}
    if not version.has(since.FULL_INTEGERS):
        known = without_integers(known)
    elif not version.has(since.INTEGER_MIX):
        known["mix"] = only(known["mix"], lambda types: scalar_of(types[0]) is FLOAT)
    return known


class Glsl(Dialect):
    reserved_prefixes = ("gl_",)
    layouts = frozenset(_LAYOUTS.split())

    def __init__(self, version: Version | None, is_extended: bool = False) -> None:
        """An extended version has all that later ones have, as an `#extension` may give it."""
        self.version = version
        self.title = str(version or "GLSL")
        self.conventions = Conventions("glsl", version.number if version else 450)
        self.reserved = since.reserved_words(version) if version else frozenset()
        self._is_new_es = version is not None and version.is_es and version.number >= 300
        level = version if version and not is_extended else _NEWEST

        self.features = _features(level)
        self.types = {name: type for name, type in _TYPES.items() if level.has(_type_since(type))}
        self.conversions = {}
        if level.has(since.IMPLICIT_FLOATS):
            self.conversions = {(INT, FLOAT): 3, (UINT, FLOAT): 3}
        if level.has(since.IMPLICIT_UINTS):
            self.conversions = {**self.conversions, (INT, UINT): 2}
        self.functions, self.variables, self.qualifiers = _functions(level), _VARIABLES, _QUALIFIERS
        if not self._is_new_es:
            self.functions = {**self.functions, **glsl_textures.LEGACY}
            self.variables = _VARIABLES | _OLD_VARIABLES
            self.qualifiers = _QUALIFIERS | {"varying": frozenset({Site.GLOBAL})}

    def for_unit(self, unit: syntax.Unit) -> Dialect:
        prefixes = (
            "GL_ARB_",
            "GL_NV_",
            "GL_EXT_gpu_shader",
            "GL_EXT_shader_implicit",
            "GL_OES_gpu",
        )
        is_extended = any(extension.startswith(prefixes) for extension in unit.extensions)
        return _extended(self.version) if is_extended else self

    def explain(self, word: str) -> Advice | None:
        start = since.FUNCTIONS.get(word) or (word in _TYPES and _type_since(_TYPES[word]))
        if start:
            hint = "write `texture2D`" if word == "texture" else self._upgrade(start)
            return Advice(f"{self.title} has no `{word}`", hint)
        if word in ("iTime", "iResolution", "iMouse", "iFrame", "iChannel0"):
            return Advice(
                hint="declare it as a `uniform`: only Shadertoy's `mainImage` gets it for free"
            )
        advice = glsl_advice.explain(word, self.title)
        if advice is None and word in self.reserved:
            return Advice(f"`{word}` is a reserved word in {self.title}")
        return advice

    def remedy(self, feature: Feature) -> str | None:
        start = since.FEATURES.get(feature)
        return start and self._upgrade(start)

    def _upgrade(self, start: Since) -> str | None:
        return self.version and f"start the shader with `{start.needs(self.version)}`"

    def review_global(self, cx: Context, variable: Variable, qualifiers: Qualifiers) -> None:
        origin, element = variable.origin, innermost(variable.type)
        if variable.storage is Storage.OUTPUT:
            if scalar_in(element) in (None, BOOL) or isinstance(element, Matrix):
                cx.error(f"an output cannot be {wording.a(cx, variable.type)}", origin)
            _check_location(cx, variable)
        elif variable.storage is Storage.INPUT and self.version:
            if scalar_in(element) is BOOL:
                cx.error(f"an input cannot be {wording.a(cx, variable.type)}", origin)
            elif scalar_in(element) in INTEGERS and "flat" not in qualifiers:
                hint = "integers cannot be interpolated, so write `flat in`"
                cx.error(f"the integer input `{variable.name}` must be `flat`", origin, hint=hint)
        elif variable.storage is not Storage.INPUT:
            for word in ("invariant", "flat", "smooth", "noperspective", "centroid"):
                if word in qualifiers:
                    cx.error(f"only an input or output can be `{word}`", qualifiers.words[word])

    def entry_point(self, cx: Context) -> Signature:
        name = cx.entry or "main"
        found = functions.find(cx, name)
        if not found:
            raise functions.no_entry(cx, name, f"void {name}() {{ ... }}")
        main = next((x for x in found if not x.overload.types), found[0])
        if main.overload.types or main.signature.result != VOID:
            hint = f"write `void {name}()`; colours leave through `out` variables"
            raise cx.error(
                f"`{name}` must take nothing and return nothing", main.node.name.origin, hint=hint
            )
        if "gl_FragColor" in cx.predefined and "gl_FragData" in cx.predefined:
            raise cx.error(
                "a shader cannot use both `gl_FragColor` and `gl_FragData`", main.node.name.origin
            )
        if name == "main":
            return main.signature
        functions.start_wrapper(cx)
        return functions.finish_wrapper(cx, [main.overload.build(cx, [], NOWHERE)])


@cache
def _extended(version: Version | None) -> Glsl:
    return Glsl(version, is_extended=True)


def _check_location(cx: Context, output: Variable) -> None:
    for other in (declarator.variable for declarator in cx.globals):
        if other.storage is Storage.OUTPUT and other.location == output.location is not None:
            note = Note(f"`{other.name}` is there already", other.origin.span)
            cx.error(f"two outputs have location {output.location}", output.origin, note)
