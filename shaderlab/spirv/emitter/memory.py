"""The nodes that read and write variables, and calls, which pass their arguments in variables."""

from collections.abc import Sequence

from shaderlab.ir import nodes as ir
from shaderlab.ir.nodes import Storage, Value, Variable
from shaderlab.ir.walk import initial_value, member_number
from shaderlab.ops import Constant
from shaderlab.spirv.emitter.code import Code
from shaderlab.spirv.emitter.interface import Place
from shaderlab.spirv.emitter.layout import without_bools
from shaderlab.types import (
    INT,
    UINT,
    VOID,
    Array,
    Sampler,
    Struct,
    Type,
    Vector,
    member_count,
    member_type,
    scalar_of,
)


def fixed_indices(type: Type, path: Sequence[Value]) -> list[int]:
    """The indices up to the first that is not a constant. SPIR-V refuses one out of range."""
    indices = []
    for step in path:
        if not isinstance(step, Constant):
            break
        indices.append(member_number(type, step))
        type = member_type(type, indices[-1])
    return indices


def pointer_to(code: Code, place: Place, type: Type, path: Sequence[Value]) -> tuple[int, Type]:
    """A pointer to a member of what is kept in a place, and the member's type."""
    ids = [] if place.member is None else [code.id(Constant(INT, (place.member,)))]
    for step in path:
        index = 0
        if isinstance(step, Constant):
            index = member_number(type, step)
            step = Constant(UINT if isinstance(type, Vector) else INT, (index,))  # as in glslang
        ids.append(code.id(step))
        type = member_type(type, index)
    if not ids:
        return place.pointer, type
    pointer = code.declarations.pointer(place.storage, _type_in(code, place, type))
    return code.make("AccessChain", pointer, place.pointer, *ids), type


def _type_in(code: Code, place: Place, type: Type) -> int:
    return code.declarations.stored_type(type) if place.is_stored else code.declarations.type(type)


def load(code: Code, node: ir.Load) -> None:
    place = code.place(node.variable)
    pointer, type = pointer_to(code, place, node.variable.type, node.args)
    id = code.make("Load", _type_in(code, place, type), pointer)
    code.define(node.results[0], _unpack(code, id, type) if place.is_stored else id)


def _unpack(code: Code, id: int, type: Type) -> int:
    """From the `stored_type` to the type itself."""
    if isinstance(type, Array | Struct):
        members = []
        for index in range(member_count(type)):
            inner = member_type(type, index)
            stored = code.make("CompositeExtract", code.declarations.stored_type(inner), id, index)
            members.append(_unpack(code, stored, inner))
        why = "Rebuilds the value in a type that has no fixed layout in memory."
        return code.make("CompositeConstruct", type, *members, why=why)
    if (kept := without_bools(type)) != type:
        why = "Turns a uint back into a bool, which a buffer cannot hold."
        return code.make("INotEqual", type, id, code.zero(kept), why=why)
    return id


def store(code: Code, node: ir.Store) -> None:
    value, *path = node.args
    place, type, id = code.place(node.variable), node.variable.type, code.id(value)
    if not node.swizzle:
        code.do("Store", pointer_to(code, place, type, path)[0], id)
    for position, pick in enumerate(node.swizzle):
        pointer, _ = pointer_to(code, place, type, [*path, Constant(UINT, (pick,))])
        code.do(
            "Store", pointer, code.make("CompositeExtract", scalar_of(value.type), id, position)
        )


def declare(code: Code, node: ir.Declare) -> None:
    variable = node.variable
    why = "Sets aside memory for a local variable, and gives a pointer to it."
    pointer = code.variable(variable.type, variable.name, relaxed=variable.relaxed, why=why)
    code.places[variable] = Place(pointer, "Function")
    if node.args:
        code.do("Store", pointer, code.id(node.args[0]))
    else:
        initialize(code, variable)


def initialize(code: Code, variable: Variable) -> None:
    if variable.initializer or variable in code.shared.zeroed:
        why = f"Gives `{variable.name}` a first value, as it may be read before it is written."
        code.do("Store", code.place(variable).pointer, code.id(initial_value(variable)), why=why)


def call(code: Code, node: ir.Call) -> None:
    id, callee = code.shared.functions[node.function]
    values, textures, results = iter(node.args), iter(node.textures), iter(node.results)
    pointers, outputs = [], []
    for parameter in callee.parameters:
        if isinstance(parameter.type, Sampler):
            pointers.append(code.place(next(textures)).pointer)
            continue
        why = f"Holds the argument for `{parameter.name}`, which is passed as a pointer."
        pointers.append(code.variable(parameter.type, "param", relaxed=parameter.relaxed, why=why))
        if parameter.storage is not Storage.OUT:
            code.do("Store", pointers[-1], code.id(next(values)), why="Copies an argument in.")
        if parameter.storage is not Storage.IN:
            outputs.append(pointers[-1])
    returned = code.make("FunctionCall", callee.result, id, *pointers)
    if callee.result != VOID:
        code.define(next(results), returned)
    for result, pointer in zip(results, outputs, strict=True):
        code.define(result, code.make("Load", result.type, pointer, why="Copies an argument out."))
