"""Reads a whole module: its declarations, then the entry point and all that it calls."""

import graphlib
from dataclasses import replace

from shaderlab.ir.nodes import Conventions, Module
from shaderlab.ir.verifier import verify
from shaderlab.source import NOWHERE
from shaderlab.spirv import grammar
from shaderlab.spirv.instructions import refusal, unpack_string
from shaderlab.spirv.listing import Spirv
from shaderlab.spirv.notes import Notes
from shaderlab.spirv.reader.body import Callee
from shaderlab.spirv.reader.declarations import Declarations
from shaderlab.spirv.reader.entities import UnsupportedError, at
from shaderlab.spirv.reader.functions import read_function
from shaderlab.spirv.reader.sections import Sections
from shaderlab.spirv.reader.specialization import specialize
from shaderlab.spirv.reader.statements import is_eval


def to_ir(spirv: Spirv, y_down: bool | None = None) -> Module:
    """The module's first fragment shader. `y_down` overrules what `OpSource` suggests."""
    sections = Sections(spirv)
    entry = _entry_point(sections)
    facts = Notes(unpack_string(note.operands) for note in sections.settings["SourceExtension"])
    declarations = _declare(sections, facts)
    callees: dict[int, Callee] = {}
    for id, name in _function_names(sections, _callees_first(sections, entry)).items():
        callees[id] = read_function(sections.functions[id], name, declarations, callees)
    module = Module(
        tuple(declarations.variables.values()),
        tuple(callee.function for callee in callees.values()),
        _conventions(sections, facts, y_down),
    )
    verify(module)
    return module


def _entry_point(sections: Sections) -> int:
    entries = sections.settings["EntryPoint"]
    stages = [grammar.name_of("ExecutionModel", entry.operands[0]) for entry in entries]
    if not entries:
        instructions = sections.spirv.instructions
        origin = instructions[0].origin if instructions else NOWHERE
        raise refusal("the module has no OpEntryPoint", origin)
    if "Fragment" not in stages:
        message = f"shaderlab draws Fragment shaders, and this is a {stages[0]} shader"
        raise refusal(message, entries[0].origin)
    entry = entries[stages.index("Fragment")]
    if entry.operands[1] not in sections.functions:
        raise refusal("the entry point is not a function of this module", entry.origin)
    return entry.operands[1]


def _declare(sections: Sections, facts: Notes) -> Declarations:
    declarations = Declarations(sections, facts)
    for instruction in sections.declarations:
        with at(instruction):
            try:
                if instruction.op == "SpecConstantOp":
                    specialize(declarations, instruction)
                else:
                    declarations.declare(instruction)
            except UnsupportedError as error:
                declarations.unsupported[instruction.result] = error
    return declarations


def _callees_first(sections: Sections, entry: int) -> list[int]:
    calls: dict[int, list[int]] = {}
    pending = [entry]
    while pending:
        if (id := pending.pop()) not in calls:
            instructions = sections.functions[id].instructions()
            called = [each.operands[0] for each in instructions if each.op == "FunctionCall"]
            calls[id] = [
                f for f in called if f in sections.functions and not is_eval(sections.names, f)
            ]
            pending += calls[id]
    try:
        return list(graphlib.TopologicalSorter(calls).static_order())
    except graphlib.CycleError as error:
        starts = [sections.functions[id].start for id in reversed(error.args[1])]
        cycle = " calls ".join(f"`{sections.name(start)}`" for start in starts)
        raise refusal(f"a shader cannot recurse, but {cycle}", starts[0].origin) from None


def _function_names(sections: Sections, ids: list[int]) -> dict[int, str]:
    """glslang's `mix(vf3;f1;` is plain `mix`, unless another function is called that too."""
    names: dict[str, int] = {}
    for id in reversed(ids):
        full = sections.name(sections.functions[id].start)
        options = (full.partition("(")[0], full, f"{full}({id}")
        names[next((name for name in options if name and name not in names), f"({id}")] = id
    return {id: name for name, id in reversed(names.items())}


def _conventions(sections: Sections, facts: Notes, y_down: bool | None) -> Conventions:
    sources = [source.operands for source in sections.settings["Source"]]
    language, version, *_ = sources[0] if sources else (0, 0)
    conventions = facts.conventions(grammar.name_of("SourceLanguage", language), version)
    lower_left = grammar.value_of("ExecutionMode", "OriginLowerLeft")
    is_opengl = any(mode.operands[1] == lower_left for mode in sections.settings["ExecutionMode"])
    if y_down is None:
        y_down = conventions.y_down and not is_opengl
    return replace(conventions, y_down=y_down)
