"""The rarer declarations: blocks of uniforms or inputs, typedefs, default precisions, and
those that could not be read.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from shaderlab.frontend import syntax, tree
from shaderlab.frontend.checker import (
    expressions,
    opaque,
    qualifiers,
    specifiers,
    wording,
)
from shaderlab.frontend.checker.context import AbandonedError, Context
from shaderlab.frontend.checker.dialect import Feature, Site
from shaderlab.frontend.checker.scopes import Binding, BlockName, Broken, NamedType
from shaderlab.frontend.checker.variables import declare, new_variable
from shaderlab.frontend.tree import Declarator, Expression
from shaderlab.ir.nodes import Storage
from shaderlab.source import Origin
from shaderlab.types import FLOAT, INT, Sampler, Type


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
    elif storage is Storage.UNIFORM and Feature.BLOCK_NAMES_APART not in cx.features:
        cx.declare(node.name, BlockName(node.name.origin))
    cx.block_names.add(key)
    for member in node.members:
        _check_member(cx, member, storage)

    if not node.members:
        cx.require(Feature.EMPTY_STRUCTS, node.name.origin)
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


def _check_member(cx: Context, member: syntax.Variables, block: Storage) -> None:
    words = qualifiers.read(cx, member.qualifiers, Site.BLOCK_MEMBER)
    if (storage := words.global_storage) and storage not in (block, Storage.GLOBAL):
        cx.error(f"a block of {block.value}s cannot hold {storage.value}s", member.origin)
    qualifiers.refuse_packing(cx, words, member.origin)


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
    if node.qualifier.word not in qualifiers.PRECISIONS:
        choices = wording.listing(qualifiers.PRECISIONS, "or")
        raise cx.error(f"a precision is {choices}", node.qualifier.origin)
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


def pass_over(cx: Context, node: syntax.Unreadable) -> None:
    """Whatever a statement with a syntax error may have been there for, do not report its want."""
    cx.setbacks += 1
    words, dialect = node.words.split(), cx.dialect
    cx.has_float_precision |= "precision" in words
    if cx.body:
        cx.body.has_return = True
    for previous, word in zip(["", *words], words, strict=False):
        follows_type = previous in dialect.types or isinstance(cx.find(previous), NamedType)
        is_known = cx.find(word) or word in dialect.functions or word in dialect.variables
        if word.isidentifier() and word not in dialect.types and (follows_type or not is_known):
            cx.scopes[-1].symbols[word] = Broken(node.origin)


CHECKS: dict[type, Callable[[Context, Any], None]] = {
    syntax.Unreadable: pass_over,
    syntax.Typedef: declare_typedef,
    syntax.Precision: set_precision,
    syntax.Requalify: requalify,
    syntax.InterfaceBlock: declare_block,
}
"""These are checked alike inside and outside a function, and leave no statement."""
