"""HLSL's functions in a struct. `ray.at(t)` is `Ray::at(ray, t)`, whose first parameter is `this`.

A method may change its struct, so `this` is `inout`, unless it is empty or holds a texture.
"""

from contextlib import suppress
from dataclasses import replace

from shaderlab.frontend import syntax
from shaderlab.frontend.checker import expressions, functions, opaque, prototypes
from shaderlab.frontend.checker.context import AbandonedError, Context
from shaderlab.frontend.checker.scopes import THIS


def define_all(cx: Context, node: syntax.StructType) -> None:
    """All are declared first, since each may call any other."""
    if node.name is None or not node.methods:
        return
    struct = expressions.find_type(cx, node.name.text)
    direction = "in" if struct is None or opaque.is_opaque(struct) else "inout"
    declared = []
    with cx.namespace(node.name.text):
        for method in node.methods:
            with suppress(AbandonedError):
                function = _as_function(cx, method, node.name, direction)
                prototypes.declare(cx, replace(function, body=None))
                declared.append(function)
        for function in declared:
            with suppress(AbandonedError):
                functions.define(cx, function)


def _as_function(
    cx: Context, method: syntax.Function, struct: syntax.Name, direction: str
) -> syntax.Function:
    function, origin = replace(method, name=cx.full_name(method.name)), method.name.origin
    if any(qualifier.word == "static" for qualifier in method.qualifiers):
        return function
    qualifiers, type = (syntax.Qualifier(origin, direction),), syntax.TypeName(origin, struct)
    this = syntax.Parameter(origin, qualifiers, type, syntax.Name(origin, THIS))
    return replace(function, parameters=(this, *method.parameters))
