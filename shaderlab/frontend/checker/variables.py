"""Declarations of variables, blocks and typedefs: of all names but those of functions."""

from contextlib import suppress
from dataclasses import replace

from shaderlab.frontend import syntax, tree
from shaderlab.frontend.checker import (
    build,
    conversions,
    expressions,
    opaque,
    qualifiers,
    specifiers,
    wording,
)
from shaderlab.frontend.checker.context import AbandonedError, Context
from shaderlab.frontend.checker.dialect import Feature, Site
from shaderlab.frontend.checker.initializers import initial_value
from shaderlab.frontend.checker.qualifiers import Qualifiers
from shaderlab.frontend.checker.scopes import Binding, Broken, NamedType
from shaderlab.frontend.checker.shapes import innermost, scalar_in
from shaderlab.frontend.checker.type_rules import array_of
from shaderlab.frontend.checker.walks import walk_syntax
from shaderlab.frontend.tree import Declarator, Expression, Literal
from shaderlab.ir.nodes import Storage, Variable
from shaderlab.source import Origin
from shaderlab.types import FLOAT, HALF, INT, VOID, Sampler, Type


def new_variable(cx: Context, name: str, type: Type, storage: Storage, origin: Origin) -> Variable:
    cx.count_slots(type, origin)
    scope = cx.scopes[-1].rest(origin.span) if len(cx.scopes) > 1 else None
    return Variable(name, type, storage, origin, scope, relaxed=scalar_in(innermost(type)) is HALF)


def declare(cx: Context, node: syntax.Variables, block: Storage | None = None) -> list[Declarator]:
    """Returns the local ones; the others go among the globals. `block` is the block's storage."""
    site = Site.BLOCK_MEMBER if block else Site.LOCAL if cx.body else Site.GLOBAL
    try:
        words = qualifiers.read(cx, node.qualifiers, site)
        element = specifiers.element_type(cx, node.type)
    except AbandonedError:
        for declarator in node.declarators:
            cx.declare(declarator.name, Broken(declarator.name.origin))
        values = [x.initializer for x in node.declarators if x.initializer]
        expressions.each(cx, [x for x in values if not isinstance(x, syntax.InitializerList)])
        raise
    if node.declarators:
        qualifiers.check_precision(cx, words, element, node.type.origin)
    default = Storage.LOCAL if cx.body else cx.dialect.global_storage
    storage = words.global_storage or block or default
    if block and storage not in (block, Storage.GLOBAL):
        cx.error(f"a block of {block.value}s cannot hold {storage.value}s", node.origin)

    declared = []
    for declarator in node.declarators:
        try:
            declared += _declare_one(cx, node, declarator, element, storage, words)
        except AbandonedError:
            cx.declare(declarator.name, Broken(declarator.name.origin))
    if storage is Storage.LOCAL:
        return declared
    for global_ in declared:
        cx.dialect.review_global(cx, global_.variable, words)
    cx.globals += declared
    return []


def _declare_one(
    cx: Context,
    statement: syntax.Variables,
    node: syntax.Declarator,
    element: Type,
    storage: Storage,
    words: Qualifiers,
) -> list[Declarator]:
    name = node.name
    if element == VOID:
        raise cx.error("a variable cannot be `void`", statement.type.origin)
    if storage in (Storage.INPUT, Storage.OUTPUT) and name.text in cx.dialect.variables:
        return _redeclare(cx, name, words)
    specifiers.check_semantic(cx, node.semantic or node.register)
    lengths = expressions.lengths(cx, node.dimensions + statement.type.dimensions)
    if opaque.is_opaque(element):
        return _declare_opaque(cx, node, array_of(cx, element, lengths, node.origin), storage)

    value = None
    if node.initializer is None:
        if lengths[:1] == (None,) and Feature.IMPLICIT_LENGTHS in cx.features:
            lengths = (_length_by_use(cx, name), *lengths[1:])
        type = array_of(cx, element, lengths, node.origin)
        if "const" in words and storage is not Storage.UNIFORM:
            raise cx.error(f"the constant `{name.text}` needs a value", node.origin)
    else:
        try:
            what = f"the value of `{name.text}`"
            type, value = initial_value(cx, element, lengths, node.initializer, what)
            _check_initial_value(cx, name, value, storage, "const" in words)
        except AbandonedError:
            if None in lengths or "const" in words:
                raise
            type = array_of(cx, element, lengths, node.origin)  # Its uses can still be checked.

    variable = new_variable(cx, name.text, type, storage, name.origin)
    if storage is not Storage.LOCAL:
        variable = replace(
            variable,
            initializer=build.constant(value) if isinstance(value, Literal) else None,
            location=words.layout.get("location") if storage is not Storage.UNIFORM else None,
            is_color="color" in words.layout,
        )
    use: Expression = tree.Name(type, name.origin, variable)
    is_const = "const" in words and storage is not Storage.UNIFORM
    if is_const and isinstance(value, Literal):
        use = Literal(type, name.origin, value.bits)
    elif is_const:
        cx.read_only.add(variable)
    cx.declare(name, Binding(name.origin, use))
    return [Declarator(variable, value, node.origin, isinstance(use, Literal))]


def _length_by_use(cx: Context, name: syntax.Name) -> int | None:
    """One more than the highest index that the array is given, if all are plain numbers."""
    if cx.indices is None:
        cx.indices = {}
        for node in walk_syntax(cx.unit):
            if isinstance(node, syntax.Index) and isinstance(node.base, syntax.Name):
                cx.indices.setdefault(node.base.text, []).append(node.index)
    indices = cx.indices.get(name.text, [])
    numbers = [index.value for index in indices if isinstance(index, syntax.Integer)]
    return max(numbers, default=0) + 1 if len(numbers) == len(indices) else None


def _check_initial_value(
    cx: Context, name: syntax.Name, value: Expression, storage: Storage, is_const: bool
) -> None:
    if storage in (Storage.INPUT, Storage.OUTPUT):
        raise cx.error(f"an {storage.value} cannot have an initial value", value.origin)
    if storage is Storage.UNIFORM:
        cx.require(Feature.UNIFORM_INITIALIZERS, value.origin, "set it when you draw")
    if isinstance(value, Literal):
        return
    if storage is Storage.UNIFORM:
        is_implied = cx.dialect.global_storage is Storage.UNIFORM
        hint = (
            "a global variable is a uniform unless it is declared `static`" if is_implied else None
        )
        raise wording.not_constant(cx, value, f"the value of the uniform `{name.text}`", hint)
    if is_const and Feature.COMPUTED_CONSTS not in cx.features:
        hint = "take `const` off" if cx.body else None
        raise wording.not_constant(cx, value, f"the value of the constant `{name.text}`", hint)
    if storage is Storage.GLOBAL and Feature.COMPUTED_GLOBALS not in cx.features:
        hint = "declare it here, and give it its value inside a function"
        raise wording.not_constant(cx, value, f"the first value of the global `{name.text}`", hint)
    if storage is Storage.GLOBAL and cx.body:
        raise wording.not_constant(cx, value, f"the first value of the static `{name.text}`")


def _declare_opaque(
    cx: Context, node: syntax.Declarator, type: Type, storage: Storage
) -> list[Declarator]:
    name, declared = node.name, []

    def part(text: str, type: Type) -> Expression:
        variable = new_variable(cx, text, type, Storage.UNIFORM, name.origin)
        declared.append(Declarator(variable, None, node.origin))
        return tree.Name(type, name.origin, variable)

    if node.initializer is None and (storage is Storage.UNIFORM or opaque.is_empty(type)):
        value = opaque.split(name.text, type, name.origin, part)
    elif node.initializer and Feature.TEXTURE_ALIASES in cx.features:
        value = expressions.anything(cx, node.initializer)
        value = conversions.convert(cx, value, type, f"the value of `{name.text}`")
        if isinstance(value, opaque.Selected):
            raise cx.error("a texture in a variable must be chosen by a constant", value.origin)
    else:
        message = f"{wording.a(cx, type)} can only be a uniform or a parameter, with no value"
        hint = f"declare it outside any function: `uniform {cx.spell(type)} {name.text};`"
        raise cx.error(message, node.origin, hint=hint)
    cx.declare(name, Binding(name.origin, value))
    return declared


def _redeclare(cx: Context, name: syntax.Name, words: Qualifiers) -> list[Declarator]:
    """A predefined input or output may be declared again, to give it a layout."""
    if "origin_upper_left" in words.layout:
        cx.conventions = replace(cx.conventions, y_down=True)
    if "pixel_center_integer" in words.layout:
        centre = cx.use_predefined(name.text, name.origin)
        half = build.literal(centre.type, (0.5, 0.5, 0.0, 0.0), name.origin)
        corner = build.apply("sub", name.origin, centre, half)
        cx.scopes[-1].symbols[name.text] = Binding(name.origin, corner)
    return []


def declare_block(cx: Context, node: syntax.InterfaceBlock) -> None:
    """A block only groups its members. Under a name of its own, it is much like a struct."""
    try:
        _declare_block(cx, node)
    except AbandonedError:
        members = [declarator for member in node.members for declarator in member.declarators]
        for declarator in [node.instance] if node.instance else members:
            cx.declare(declarator.name, Broken(declarator.name.origin))


def _declare_block(cx: Context, node: syntax.InterfaceBlock) -> None:
    if cx.body:
        raise cx.error("a block must be declared outside any function", node.name.origin)
    mistakes = len(cx.diagnostics)
    words = qualifiers.read(cx, node.qualifiers, Site.BLOCK)
    storage = words.global_storage
    if len(cx.diagnostics) > mistakes:
        raise AbandonedError
    cx.require(Feature.INTERFACE_BLOCKS, node.name.origin)
    if storage not in (Storage.UNIFORM, Storage.INPUT):
        raise cx.error("a block in a fragment shader must be `uniform` or `in`", node.name.origin)
    if (key := f"{storage.value} {node.name.text}") in cx.block_names:
        cx.error(f"there are two blocks called `{node.name.text}`", node.name.origin)
    cx.block_names.add(key)

    if node.instance:
        _declare_instance(cx, node, node.instance, storage)
        return
    for member in node.members:
        with suppress(AbandonedError):
            if isinstance(member.type, syntax.StructType):
                cx.require(Feature.NESTED_STRUCTS, member.type.origin, "define it beforehand")
            before = len(cx.globals)
            declare(cx, member, storage)
            for declared in cx.globals[before:]:
                _refuse_texture_in_block(cx, declared.variable.type, member.origin)


def _refuse_texture_in_block(cx: Context, type: Type, origin: Origin) -> None:
    if opaque.is_opaque(type) and Feature.TEXTURE_ALIASES not in cx.features:
        raise cx.error("a block cannot hold a texture", origin, hint="make it a uniform of its own")


def _declare_instance(
    cx: Context, node: syntax.InterfaceBlock, instance: syntax.Declarator, storage: Storage
) -> None:
    name = instance.name
    struct = specifiers.define_struct(
        cx, node.name.text, node.members, Site.BLOCK_MEMBER, node.origin
    )
    if opaque.is_opaque(struct):
        raise cx.error("a block with a name cannot hold a texture", node.name.origin)
    type = specifiers.sized(cx, struct, instance.dimensions, instance.origin)

    def part(name: syntax.Name, type: Type) -> Expression:
        variable = new_variable(cx, name.text, type, storage, name.origin)
        cx.globals.append(Declarator(variable, None, name.origin))
        return tree.Name(type, name.origin, variable)

    if storage is Storage.INPUT and type is struct:  # Each input is set by its own name.
        pairs = zip(cx.definitions[struct], struct.fields, strict=True)
        members = tuple(part(declarator.name, field.type) for declarator, field in pairs)
        cx.declare(name, Binding(name.origin, opaque.Bundle(type, name.origin, members)))
    else:
        cx.declare(name, Binding(name.origin, part(name, type)))


def declare_typedef(cx: Context, node: syntax.Typedef) -> None:
    for declarator in node.declarators:
        cx.scopes[-1].symbols.setdefault(declarator.name.text, Broken(declarator.name.origin))
    cx.require(Feature.TYPEDEFS, node.origin, "use `#define`")
    element = specifiers.element_type(cx, node.type)
    for declarator in node.declarators:
        dimensions = declarator.dimensions + node.type.dimensions
        type = specifiers.sized(cx, element, dimensions, declarator.origin)
        cx.declare(declarator.name, NamedType(declarator.name.origin, type))


def set_precision(cx: Context, node: syntax.Precision) -> None:
    """Everything is computed in 32 bits, so this only has to be there, and well formed."""
    qualifiers.read(cx, [node.qualifier], Site.GLOBAL)
    name = node.type.name if isinstance(node.type, syntax.TypeName) else None
    if name and name.text in cx.dialect.reserved and "sampler" in name.text:
        return  # Boilerplate lists them all, even those that shaderlab leaves out.
    type = specifiers.element_type(cx, node.type)
    if node.type.dimensions or not (type in (FLOAT, INT) or isinstance(type, Sampler)):
        raise cx.error(
            "only `float`, `int` and samplers have a default precision", node.type.origin
        )
    cx.has_float_precision |= type is FLOAT


def requalify(cx: Context, node: syntax.Requalify) -> None:
    """`invariant color;` changes nothing here. Without `invariant`, a type has been left out."""
    words = qualifiers.read(cx, node.qualifiers, Site.GLOBAL)
    for name in node.names:
        if "invariant" in words or "precise" in words:
            expressions.anything(cx, name)
        else:
            cx.declare(name, Broken(name.origin))
            cx.error(f"the declaration of `{name.text}` needs a type", name.origin)
