"""SkSL, Skia's language: runtime effects, and fragment programs with a `void main()`.

A runtime effect is held to Skia's own limits, so that what compiles here compiles in an app.
"""

from __future__ import annotations

import enum
from collections.abc import Iterable, Mapping, Sequence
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
from shaderlab.frontend.checker.shapes import FLOATS, full_precision, innermost, scalar_in
from shaderlab.frontend.dialects import glsl_textures, sksl_rules, textures
from shaderlab.frontend.dialects.builtins import (
    GLSL_FAMILY,
    SATURATE,
    either,
    gather,
    only,
    without_integers,
)
from shaderlab.frontend.dialects.library import from_library
from shaderlab.frontend.dialects.vocabulary import (
    COUNTED_TYPES,
    GLSL_TYPES,
    counted_name,
    counted_types,
    habit_from_elsewhere,
    habit_from_hlsl,
)
from shaderlab.frontend.tree import Expression, Function, Signature
from shaderlab.ir.nodes import Alpha, Builtin, Conventions, Storage, Variable
from shaderlab.ops import Access, Lookup
from shaderlab.source import NOWHERE, Origin
from shaderlab.types import (
    BOOL,
    FLOAT,
    HALF,
    INT,
    UINT,
    VEC2,
    VEC4,
    Dimension,
    Matrix,
    Sampler,
    Struct,
    Type,
    Vector,
)


class Level(enum.IntEnum):
    """Each has all that the one before it has."""

    ES2 = 100
    ES3 = 300
    FRAGMENT = 450


_HALF4 = Vector(HALF, 4)
_CHILDREN = [
    Sampler(kind) for kind in (Dimension.SHADER, Dimension.COLOR_FILTER, Dimension.BLENDER)
]
_TEXTURE = Sampler(Dimension.FLAT)
_SHORTS = counted_types({"short": INT, "ushort": UINT}, ())
_TYPES = GLSL_TYPES | COUNTED_TYPES | _SHORTS | {str(x): x for x in (*_CHILDREN, _TEXTURE)}

_FEATURES = {
    Level.ES2: {
        Feature.ADAPTIVE_LITERALS,
        Feature.ANY_QUALIFIER_ORDER,
        Feature.BODY_HIDES_COUNTER,
        Feature.BUILTIN_OVERLOADS,
        Feature.DEFAULT_PRECISION,
        Feature.EMPTY_LAST_CASE,
        Feature.FOLDED_CHOICES,
        Feature.SCALAR_SWIZZLES,
        Feature.SWITCH,
    },
    Level.ES3: {
        Feature.ARRAY_VALUES,
        Feature.INTEGER_OPERATORS,
        Feature.UNSIGNED,
        Feature.WHILE_LOOPS,
    },
    Level.FRAGMENT: {Feature.DISCARD, Feature.INTERFACE_BLOCKS},
}

_FUNCTIONS = {
    **GLSL_FAMILY,
    **{
        name: from_library(name)
        for name in ("modf", "frexp", "unpremul", "toLinearSrgb", "fromLinearSrgb")
    },
    "saturate": only(SATURATE, lambda types: not isinstance(types[0], Matrix)),
    "sample": either(glsl_textures.LEGACY["texture2D"], glsl_textures.LEGACY["texture2DProj"]),
    "sampleLod": either(
        glsl_textures.LEGACY["texture2DLod"], glsl_textures.LEGACY["texture2DProjLod"]
    ),
    "sampleGrad": glsl_textures.LEGACY["texture2DGradEXT"],
}
_LATER_FUNCTIONS = {
    Level.ES3: """sinh cosh tanh asinh acosh atanh trunc round roundEven modf isnan isinf dFdx dFdy
        fwidth floatBitsToInt floatBitsToUint intBitsToFloat uintBitsToFloat determinant transpose
        outerProduct packUnorm2x16 unpackUnorm2x16""",
    Level.FRAGMENT: """sample sampleLod sampleGrad fma frexp ldexp bitCount findLSB findMSB
        bitfieldExtract bitfieldInsert bitfieldReverse packSnorm2x16 unpackSnorm2x16 packHalf2x16
        unpackHalf2x16 packUnorm4x8 unpackUnorm4x8 packSnorm4x8 unpackSnorm4x8""",
}
_FUNCTION_LEVELS = {
    name: level for level, text in _LATER_FUNCTIONS.items() for name in text.split()
}

_FRAG_COORD = Variable("sk_FragCoord", VEC4, Storage.INPUT, builtin=Builtin.FRAG_COORD)
_FRAG_COLOR = Variable("sk_FragColor", _HALF4, Storage.OUTPUT, location=0, relaxed=True)
_CLOCKWISE = Variable("sk_Clockwise", BOOL, Storage.INPUT, builtin=Builtin.FRONT_FACING)
_PIPELINE = {variable.name: variable for variable in (_FRAG_COORD, _FRAG_COLOR, _CLOCKWISE)}

_EFFECT_QUALIFIERS = {
    "const": frozenset({Site.GLOBAL, Site.LOCAL, Site.PARAMETER}),
    **dict.fromkeys(("uniform", "layout"), frozenset({Site.GLOBAL})),
    **dict.fromkeys(("in", "out", "inout"), frozenset({Site.PARAMETER})),
    **dict.fromkeys(("inline", "noinline"), frozenset({Site.RESULT})),
    **dict.fromkeys(PRECISIONS, frozenset(Site)),
}
_FRAGMENT_QUALIFIERS = _EFFECT_QUALIFIERS | {
    **dict.fromkeys(("uniform", "layout"), frozenset({Site.GLOBAL, Site.BLOCK, Site.BLOCK_MEMBER})),
    **dict.fromkeys(("in", "out"), frozenset({Site.GLOBAL, Site.PARAMETER})),
    **dict.fromkeys(("flat", "noperspective"), frozenset({Site.GLOBAL})),
}
_RESERVED = """attribute varying precision invariant asm class union enum typedef template this
    packed goto volatile public static extern external interface long double fixed unsigned superp
    input output hvec2 hvec3 hvec4 dvec2 dvec3 dvec4 fvec2 fvec3 fvec4 sampler1D sampler3D
    samplerCube sampler1DShadow sampler2DShadow sampler3DRect sampler2DRectShadow sizeof cast
    namespace using highp mediump lowp flat noperspective inline noinline layout readonly writeonly
    buffer"""

_UPGRADE = (
    "start with `#version 300` (which Skia draws only on a GPU, and Flutter and Android refuse)"
)
_SIGNATURES = (
    "`half4 main(float2 coords)` for a shader, `half4 main(half4 color)` for a colour filter, "
    "or `half4 main(half4 src, half4 dst)` for a blender"
)
_CHILD_HINT = "declare `uniform shader image;`, and read it with `image.eval(coords)`"
_FROM_GLSL = {
    **dict.fromkeys(("sampler2D", "sample", "texture", "texture2D"), _CHILD_HINT),
    **dict.fromkeys(
        ("gl_FragCoord", "sk_FragCoord"),
        "the position is the parameter of `half4 main(float2 coords)`",
    ),
    **dict.fromkeys(("gl_FragColor", "sk_FragColor"), "`main` returns the colour"),
    **dict.fromkeys(("iTime", "iResolution", "iMouse"), "declare it as a `uniform`"),
}


def _type_level(type: Type) -> Level:
    if scalar_in(type) is UINT or (isinstance(type, Matrix) and type.rows != type.columns):
        return Level.ES3
    return Level.FRAGMENT if type == _TEXTURE else Level.ES2


@cache
def _eval(child: Sampler) -> BuiltinFunction:
    lookup = Lookup(child, Access.EVAL)

    def read(cx: Context, args: Sequence[Expression], origin: Origin) -> Expression:
        return textures.sample(cx, args[0], lookup, args[1:], origin, _HALF4)

    return gather(lambda: [Overload((child, *lookup.operands), read)])


class Sksl(Dialect):
    swizzles = ("xyzw", "rgba", "stpq", "LTRB")
    swizzle_constants = "01"
    reserved_prefixes = ("gl_",)
    conversions = {(HALF, FLOAT): 1, (FLOAT, HALF): 2}  # noqa: RUF012

    def __init__(self, level: Level) -> None:
        self.level, is_effect = level, level < Level.FRAGMENT
        self.title = {Level.ES2: "an SkSL runtime effect"}.get(level, "SkSL")
        self.conventions = Conventions(
            "sksl", min(level, Level.ES3).value, True, Alpha.PREMULTIPLIED
        )
        self.features = frozenset().union(*(_FEATURES[since] for since in Level if since <= level))
        self.types = {name: type for name, type in _TYPES.items() if _type_level(type) <= level}
        self.reserved = frozenset([*_RESERVED.split(), *_TYPES])
        self.functions = {
            k: v for k, v in _FUNCTIONS.items() if _FUNCTION_LEVELS.get(k, 0) <= level
        }
        if level is Level.ES2:
            self.functions = without_integers(self.functions)
        self.variables = {} if is_effect else _PIPELINE
        self.qualifiers = _EFFECT_QUALIFIERS if is_effect else _FRAGMENT_QUALIFIERS
        layouts = "color" if is_effect else "location index binding set offset push_constant"
        self.layouts = frozenset(layouts.split())
        self.runs_main = not is_effect

    def for_unit(self, unit: syntax.Unit) -> Dialect:
        for node in unit.declarations:
            match node:
                case syntax.Function(
                    name=syntax.Name(text="main"),
                    result=syntax.TypeName(name=syntax.Name(text="void")),
                    parameters=[],
                ):
                    return sksl_at(Level.FRAGMENT)
        return self

    def spell(self, type: Type) -> str:
        return counted_name(type, {})

    def explain(self, word: str) -> Advice | None:
        if word in _FROM_GLSL and self.level < Level.FRAGMENT:
            return Advice(f"{self.title} has no `{word}`", _FROM_GLSL[word])
        level = _type_level(_TYPES[word]) if word in _TYPES else _FUNCTION_LEVELS.get(word)
        if level:
            return Advice(f"{self.title} has no `{word}`", _UPGRADE if level is Level.ES3 else None)
        return habit_from_hlsl(word, "SkSL") or habit_from_elsewhere(word)

    def remedy(self, feature: Feature) -> str | None:
        if feature is Feature.DISCARD:
            return "return a transparent colour, `half4(0)`"
        return _UPGRADE if feature in _FEATURES[Level.ES3] else None

    def methods(self, receiver: Type) -> Mapping[str, BuiltinFunction]:
        is_child = isinstance(receiver, Sampler) and receiver in _CHILDREN
        return {"eval": _eval(receiver)} if is_child else {}

    def review_global(self, cx: Context, variable: Variable, qualifiers: Qualifiers) -> None:
        element, is_uniform = innermost(variable.type), variable.storage is Storage.UNIFORM
        holds_color = isinstance(element, Vector) and element.size > 2 and element.scalar in FLOATS
        if variable.is_color and not (is_uniform and holds_color):
            cx.error("`layout(color)` is only for a uniform of 3 or 4 floats", variable.origin)
        if is_uniform and self.level < Level.FRAGMENT:
            if scalar_in(element) in (BOOL, UINT) or isinstance(element, Struct):
                message = f"a uniform of a runtime effect cannot be {wording.a(cx, variable.type)}"
                cx.error(message, variable.origin, hint="use floats or ints, in vectors or arrays")

    def review_function(self, cx: Context, function: Function) -> None:
        sksl_rules.check_returns(cx, function)
        if self.level is Level.ES2:
            sksl_rules.check_unrollable(cx, function, _UPGRADE)

    def entry_point(self, cx: Context) -> Signature:
        name = cx.entry or "main"
        found = functions.find(cx, name)
        if not found:
            raise functions.no_entry(cx, name, f"half4 {name}(float2 coords) {{ ... }}")
        main = found[-1]
        if main.signature.name == "main":
            return main.signature
        types = tuple(map(full_precision, main.overload.types))
        fits = types in ((VEC4,), (VEC4, VEC4)) or main.overload.types == (VEC2,)
        takes_in = set(main.overload.storages) == {Storage.IN}
        if len(found) > 1 or not (
            fits and takes_in and full_precision(main.signature.result) == VEC4
        ):
            message = f"this `{name}` is not the start of any kind of runtime effect"
            raise cx.error(message, main.node.name.origin, hint=f"write {_SIGNATURES}")
        functions.start_wrapper(cx)
        call = main.overload.build(cx, list(_arguments(cx, main.node, types)), NOWHERE)
        store = build.assign(functions.interface(cx, _FRAG_COLOR), call, NOWHERE)
        return functions.finish_wrapper(cx, [store])


def _arguments(cx: Context, main: syntax.Function, types: Sequence[Type]) -> Iterable[Expression]:
    if types[0] == VEC2:
        yield build.swizzle(functions.interface(cx, _FRAG_COORD), (0, 1), NOWHERE)
        return
    for parameter, builtin in zip(
        main.parameters, (Builtin.SRC_COLOR, Builtin.DST_COLOR), strict=False
    ):
        name = parameter.name.text if parameter.name else builtin.value
        color = Variable(name, _HALF4, Storage.INPUT, builtin=builtin, relaxed=True)
        yield functions.interface(cx, color)


sksl_at = cache(Sksl)
