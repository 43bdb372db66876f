"""Shadertoy: GLSL ES 3.00, with its uniforms declared and a `main` that calls `mainImage`."""

from shaderlab.frontend import syntax
from shaderlab.frontend.checker import build, functions
from shaderlab.frontend.checker.context import Context
from shaderlab.frontend.checker.dialect import Advice, Dialect, Feature
from shaderlab.frontend.dialects.glsl import Glsl
from shaderlab.frontend.dialects.glsl_textures import LEGACY
from shaderlab.frontend.dialects.glsl_versions import ES_300, Since
from shaderlab.frontend.tree import Signature
from shaderlab.ir.nodes import Alpha, Conventions, Storage, Variable
from shaderlab.source import NOWHERE, Note
from shaderlab.types import FLOAT, INT, VEC2, VEC3, VEC4, Array, Dimension, Sampler, Type

UNIFORMS: dict[str, Type] = {
    "iResolution": VEC3,
    "iTime": FLOAT,
    "iTimeDelta": FLOAT,
    "iFrameRate": FLOAT,
    "iFrame": INT,
    "iChannelTime": Array(FLOAT, 4),
    "iChannelResolution": Array(VEC3, 4),
    "iMouse": VEC4,
    "iDate": VEC4,
    "iSampleRate": FLOAT,
    **{f"iChannel{n}": Sampler(Dimension.FLAT) for n in range(4)},
}

_OUTPUT = Variable("shadertoy_color", VEC4, Storage.OUTPUT, location=0)
_ENTRY = "void mainImage(out vec4 fragColor, in vec2 fragCoord)"
_OTHER_PASSES = {"mainSound": "sound", "mainVR": "virtual reality", "mainCubemap": "cube map"}
_OTHER_NAMES = {
    "iGlobalTime": "iTime",
    "time": "iTime",
    "u_time": "iTime",
    "resolution": "iResolution",
    "u_resolution": "iResolution",
    "u_mouse": "iMouse",
    "gl_FragColor": "fragColor",
}


class Shadertoy(Glsl):
    runs_main = False
    replaceable = frozenset(LEGACY)  # Shaders from before 2017 still have `texture2D`.

    def __init__(self) -> None:
        super().__init__(ES_300)
        self.title = "Shadertoy's GLSL ES 3.00"
        self.conventions = Conventions("shadertoy", 300, alpha=Alpha.IGNORED)
        self.features |= {Feature.DEFAULT_PRECISION}
        self.functions = {**self.functions, **LEGACY}
        uniforms = {name: Variable(name, type, Storage.UNIFORM) for name, type in UNIFORMS.items()}
        self.variables = {**self.variables, **uniforms}

    def for_unit(self, unit: syntax.Unit) -> Dialect:
        return self

    def explain(self, word: str) -> Advice | None:
        if word in _OTHER_NAMES:
            return Advice(hint=f"on Shadertoy, that is `{_OTHER_NAMES[word]}`")
        if word in ("fragCoord", "fragColor"):
            return Advice(hint="it is a parameter of `mainImage`: pass it on to other functions")
        return super().explain(word)

    def _upgrade(self, start: Since) -> str | None:
        return None  # Shadertoy's version is not the user's to choose.

    def entry_point(self, cx: Context) -> Signature:
        name = cx.entry or "mainImage"
        found = functions.find(cx, name)
        if not found:
            notes = [
                Note(f"shaderlab does not run `{other}`, which makes a {kind} pass")
                for other, kind in _OTHER_PASSES.items()
                if functions.find(cx, other)
            ]
            raise functions.no_entry(cx, name, f"{_ENTRY} {{ ... }}", *notes)
        main = next((x for x in found if x.overload.types == (VEC4, VEC2)), found[0])
        if main.overload.types != (VEC4, VEC2) or main.overload.storages[0] is Storage.IN:
            message = f"`{name}` must take a colour to write, and the position of the pixel"
            raise cx.error(message, main.node.name.origin, hint=f"write `{_ENTRY}`")

        functions.start_wrapper(cx)
        position, steps = build.swizzle(cx.use_predefined("gl_FragCoord"), (0, 1), NOWHERE), []
        if main.overload.storages[1] is not Storage.IN:
            first, position = build.reuse(cx, position)
            steps.append(first)
        call = main.overload.build(cx, [functions.interface(cx, _OUTPUT), position], NOWHERE)
        return functions.finish_wrapper(cx, [*steps, call])
