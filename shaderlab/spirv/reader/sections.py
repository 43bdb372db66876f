"""Sorts a module's flat list of instructions into annotations, declarations, functions, blocks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from shaderlab.ir.signatures import require
from shaderlab.spirv import grammar
from shaderlab.spirv.instructions import Instruction, refusal, unpack_string
from shaderlab.spirv.listing import Spirv
from shaderlab.spirv.reader.entities import at

_IGNORED = {"Nop", "Line", "NoLine", "String", "SourceContinued", "ModuleProcessed"}
_IGNORED |= {"Capability", "Extension", "ExtInstImport", "MemoryModel"}
_SETTINGS = ("EntryPoint", "ExecutionMode", "ExecutionModeId", "Source", "SourceExtension")
_TERMINATORS = {"Branch", "BranchConditional", "Switch", "Return", "ReturnValue"}
_TERMINATORS |= {"Kill", "TerminateInvocation", "Unreachable"}
_MERGES = ("SelectionMerge", "LoopMerge")
_RESULT_NAME = re.compile(r"%([^\W\d][\w.]*)")


@dataclass(frozen=True, eq=False)
class Block:
    label: Instruction
    phis: list[Instruction]
    body: list[Instruction]
    merge: Instruction | None
    terminator: Instruction


@dataclass(frozen=True, eq=False)
class Definition:
    """A function, from its `OpFunction` to its `OpFunctionEnd`."""

    start: Instruction
    end: Instruction
    parameters: list[Instruction] = field(default_factory=list)
    blocks: dict[int, Block] = field(default_factory=dict)

    def instructions(self) -> Iterator[Instruction]:
        for block in self.blocks.values():
            yield from block.body


class Sections:
    def __init__(self, spirv: Spirv) -> None:
        self.spirv = spirv
        self.settings: dict[str, list[Instruction]] = {op: [] for op in _SETTINGS}
        self.names: dict[tuple[int, int | None], str] = {}
        """By id, and by member for the fields of a struct."""
        self.decorations: dict[tuple[int, str], tuple[int, ...]] = {}
        self.declarations: list[Instruction] = []
        self.functions: dict[int, Definition] = {}
        function: list[Instruction] = []
        for instruction in spirv.instructions:
            if self._is_ignored(instruction) or self._annotate(instruction):
                continue
            if not function and instruction.op != "Function":
                self.declarations.append(instruction)
                continue
            function.append(instruction)
            if instruction.op == "FunctionEnd":
                self.functions[function[0].result] = _definition(function)
                function = []
        if function:
            raise refusal("this function has no OpFunctionEnd", function[0].origin)

    def _is_ignored(self, instruction: Instruction) -> bool:
        if instruction.op == "ExtInst":
            return self.spirv.context.extended_set(instruction.operands[0]).startswith(
                "NonSemantic."
            )
        return instruction.op in _IGNORED

    def _annotate(self, instruction: Instruction) -> bool:
        op, words = instruction.op, instruction.operands
        if op == "Name":
            self.names[words[0], None] = unpack_string(words[1:])
        elif op == "MemberName":
            self.names[words[0], words[1]] = unpack_string(words[2:])
        elif op.startswith("Decorate"):
            self.decorations[words[0], grammar.name_of("Decoration", words[1])] = words[2:]
        elif op in self.settings:
            self.settings[op].append(instruction)
        else:
            return op.startswith("MemberDecorate")  # Only the layout in memory, which is ours.
        return True

    def name(self, instruction: Instruction) -> str:
        return self.given_name(instruction) or f"_{instruction.result}"

    def given_name(self, instruction: Instruction) -> str:
        """From `OpName`, or else from how the id is spelled in the text."""
        if name := self.names.get((instruction.result, None)):
            return name
        spelled = self.spirv.source and _RESULT_NAME.match(instruction.origin.span.text)
        return spelled[1] if spelled else ""

    def has(self, id: int, decoration: str) -> bool:
        return (id, decoration) in self.decorations


def _definition(instructions: list[Instruction]) -> Definition:
    start, *inside, end = instructions
    definition = Definition(start, end)
    block: list[Instruction] = []
    for instruction in inside:
        op = instruction.op
        if block:
            block.append(instruction)
        elif op == "Label":
            block = [instruction]
        elif op == "FunctionParameter" and not definition.blocks:
            definition.parameters.append(instruction)
        else:
            raise refusal(f"Op{op} is in no block; start one with OpLabel", instruction.origin)
        if op in _TERMINATORS:
            definition.blocks[block[0].result] = _block(block)
            block = []
        elif len(block) > 1 and op == "Label":
            break
    if block:
        raise refusal("this block does not end in a branch or a return", block[0].origin)
    with at(start):
        require(definition.blocks, "the function has no body, and cannot be linked to one")
    return definition


def _block(instructions: list[Instruction]) -> Block:
    label, *body, terminator = instructions
    merge = body.pop() if body and body[-1].op in _MERGES else None
    count = next((n for n, each in enumerate(body) if each.op != "Phi"), len(body))
    return Block(label, body[:count], body[count:], merge, terminator)
