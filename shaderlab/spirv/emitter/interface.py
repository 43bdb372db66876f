"""The variables of a module: a block of uniforms, and textures, inputs, outputs and globals."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from shaderlab.ir.nodes import Builtin, Storage, Variable
from shaderlab.ir.walk import initial_value
from shaderlab.spirv import grammar
from shaderlab.spirv.emitter.declarations import Declarations
from shaderlab.spirv.emitter.layout import location_count
from shaderlab.spirv.instructions import BUILTINS, LARGEST_WORD, refusal
from shaderlab.types import BOOL, FLOAT, Field, Sampler, Struct, slot_scalars

_STORAGE_CLASSES = {Storage.INPUT: "Input", Storage.OUTPUT: "Output"}


class Place(NamedTuple):
    """Where a variable is kept."""

    pointer: int
    storage: str
    member: int | None = None
    """Its position in the block that `pointer` points to, if it is a uniform."""
    is_stored: bool = False
    """Whether it has the `stored_type` of its type."""


class Interface:
    """Declares each variable where it is first used, as glslang does, and the rest at the end.

    `members` go in the block. Any other uniform but a texture is a private copy of a member.
    """

    def __init__(
        self,
        declarations: Declarations,
        variables: Sequence[Variable],
        members: Sequence[Variable],
        zeroed: Collection[Variable],
    ) -> None:
        self.declarations = declarations
        self.places: dict[Variable, Place] = {}
        self.pipeline: list[Variable] = []
        """The inputs and outputs that have been declared."""
        self._variables = variables
        self._members = dict.fromkeys(members)
        self._zeroed = zeroed
        self._locations = _locations(variables, Storage.INPUT) | _locations(
            variables, Storage.OUTPUT
        )
        textures = (variable for variable in variables if isinstance(variable.type, Sampler))
        self._bindings = {texture: n for n, texture in enumerate(textures, start=1)}

    def place(self, variable: Variable) -> Place:
        if variable not in self.places:
            if variable in self._members:
                self._declare_block()
            else:
                self.places[variable] = self._declare(variable)
        return self.places[variable]

    def declare_unused(self) -> None:
        """A program may set an input or uniform that the shader never reads."""
        for variable in (*self._members, *self._variables):
            if variable.storage is not Storage.GLOBAL and variable.builtin not in BUILTINS:
                self.place(variable)

    def _declare(self, variable: Variable) -> Place:
        if isinstance(variable.type, Sampler):
            pointer = self.declarations.texture_pointer(variable.type)
            id = self._variable(variable, pointer, "UniformConstant")
            self._bind(id, self._bindings[variable])
            return Place(id, "UniformConstant")
        if variable.storage in _STORAGE_CLASSES:
            return self._connect(variable)
        pointer = self.declarations.pointer("Private", self.declarations.type(variable.type))
        starts = (
            [initial_value(variable)] if variable.initializer or variable in self._zeroed else []
        )
        initial = [self.declarations.constant(start, variable.origin) for start in starts]
        return Place(self._variable(variable, pointer, "Private", *initial), "Private")

    def _variable(self, variable: Variable, pointer: int, storage: str, *initial: int) -> int:
        storage_class, origin = grammar.value_of("StorageClass", storage), variable.origin
        id = self.declarations.add("Variable", pointer, storage_class, *initial, origin=origin)
        self.declarations.name(id, variable.name, origin)
        if variable.relaxed:
            self.declarations.decorate(id, "RelaxedPrecision", origin=origin)
        return id

    def _bind(self, id: int, binding: int) -> None:
        self.declarations.decorate(id, "DescriptorSet", 0)
        self.declarations.decorate(id, "Binding", binding)

    def _connect(self, variable: Variable) -> Place:
        declarations, origin = self.declarations, variable.origin
        storage, scalars = _STORAGE_CLASSES[variable.storage], set(slot_scalars(variable.type))
        is_stored = BOOL in scalars and variable.builtin is not Builtin.FRONT_FACING
        if is_stored and variable.storage is Storage.OUTPUT:
            raise refusal(f"in SPIR-V, the output `{variable.name}` cannot hold a bool", origin)
        type = (declarations.stored_type if is_stored else declarations.type)(variable.type)
        id = self._variable(variable, declarations.pointer(storage, type), storage)
        self.pipeline.append(variable)
        if variable.builtin and variable.builtin in BUILTINS:
            builtin = grammar.value_of("BuiltIn", BUILTINS[variable.builtin])
            declarations.decorate(id, "BuiltIn", builtin, origin=origin)
        else:
            if variable.storage is Storage.INPUT and scalars != {FLOAT}:
                declarations.decorate(id, "Flat", origin=origin)
            declarations.decorate(id, "Location", self._locations[variable], origin=origin)
        return Place(id, storage, is_stored=is_stored)

    def _declare_block(self) -> None:
        declarations = self.declarations
        fields = tuple(Field(member.name, member.type) for member in self._members)
        block = declarations.stored_type(Struct("Uniforms", fields))
        declarations.decorate(block, "Block")
        storage_class = grammar.value_of("StorageClass", "Uniform")
        why = "Stands for the buffer that holds all the uniforms."
        id = declarations.add(
            "Variable", declarations.pointer("Uniform", block), storage_class, why=why
        )
        declarations.name(id, "uniforms")
        self._bind(id, 0)
        for index, member in enumerate(self._members):
            self.places[member] = Place(id, "Uniform", index, is_stored=True)
            if member.relaxed:
                declarations.decorate(block, "RelaxedPrecision", origin=member.origin, member=index)


def _locations(variables: Sequence[Variable], storage: Storage) -> dict[Variable, int]:
    """Those without a location follow those with one, so the same output stays the picture."""
    chosen = [v for v in variables if v.storage is storage and v.builtin not in BUILTINS]
    chosen.sort(key=lambda variable: (variable.location is None, variable.location or 0))
    locations, free = {}, 0
    for variable in chosen:
        locations[variable] = min(max(variable.location or 0, free), LARGEST_WORD)
        free = locations[variable] + location_count(variable.type)
    return locations
