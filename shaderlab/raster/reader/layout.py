"""Works out from their names where a listing's slots lie.

A listing does not declare its variables. Their sizes follow from how they are used, and their
order from copies such as `$0..1 = a, b`, which need `b` to lie just after `a`.
"""

from __future__ import annotations

import bisect
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, NoReturn

from shaderlab.ir.nodes import Variable
from shaderlab.raster.names import RAW_PREFIXES, plain, spell
from shaderlab.raster.program import Slots, Space
from shaderlab.raster.reader.patterns import PIECE
from shaderlab.source import CompileError, Diagnostic, Origin, did_you_mean, limits
from shaderlab.types import Array, Struct, Type, member_offset, member_type

_PIECE = re.compile(PIECE)
_RAW = re.compile(r"([$uvi])([0-9]{1,9})(?:\.\.([0-9]+))?( \[.*)?")
_NAMED = re.compile(
    r"(?P<root>\[\w+\]\.result[₀-₉]*|\w*)(?P<path>[^( ]*)(?:\((\d+)(?:\.\.(\d+))?\))?"
)
_STEP = re.compile(r"\.(\w+)|\[([0-9]+)\]|.")


def fail(message: str, origin: Origin, hint: str | None = None) -> NoReturn:
    raise CompileError(Diagnostic(message, origin, hint=hint))


@dataclass(eq=False)
class Block:
    """Slots that lie together: a variable, or a run that is only numbered."""

    name: str
    origin: Origin
    size: int = 1
    is_sized: bool = False
    declared: Variable | None = None
    start: int = -1
    before: Block | None = None
    after: Block | None = None


class _Piece(NamedTuple):
    block: Block
    offset: int = 0
    size: int | None = None
    """None for all of the block, whatever its size turns out to be."""


@dataclass(eq=False)
class Operand:
    text: str
    space: Space
    width: int | None
    origin: Origin
    is_indexed: bool = False
    slots: Slots = field(init=False)
    reach: int = 0
    """Where the variable or array that it is part of ends."""


class Layout:
    """The variables of one space. After `place`, all its operands know their slots."""

    def __init__(self, space: Space, declared: list[Variable]) -> None:
        self.space = space
        self.size = 0
        self.blocks = {
            name: Block(name, variable.origin, variable.type.slots, True, variable)
            for name, variable in zip(spell(declared), declared, strict=True)
        }
        self._runs: list[tuple[int, Block]] = []
        self._array_ends: dict[Block, Block] = {}

    def place(self, operands: list[Operand]) -> None:
        texts = {operand: _PIECE.findall(operand.text) for operand in operands}
        self._find_runs((text, o.origin) for o, listed in texts.items() for text in listed)
        pieces = {
            o: [self._piece(text, o.origin) for text in listed] for o, listed in texts.items()
        }
        for operand in sorted(operands, key=lambda operand: len(pieces[operand])):
            _learn_sizes(pieces[operand], operand.width)
        for listed in pieces.values():
            _chain(piece.block for piece in listed)
        self._chain_arrays(pieces[operand][0].block for operand in operands if operand.is_indexed)
        for block in sorted(self.blocks.values(), key=lambda block: block.before is not None):
            self._place_chain(block)
        for operand, listed in pieces.items():
            self._resolve(operand, listed)

    def _find_runs(self, texts: Iterable[tuple[str, Origin]]) -> None:
        """Numbered runs such as `v0..1` and `v1..3` that overlap are one block."""
        found = {}
        for text, origin in texts:
            if (raw := _RAW.fullmatch(text)) and raw[3] and raw[1] == RAW_PREFIXES.get(self.space):
                found[numbered(text, origin)] = origin
        for run in sorted(found):
            if not self._runs or run.start >= self._runs[-1][0] + self._runs[-1][1].size:
                block = Block("", found[run], is_sized=True)
                self._runs.append((run.start, block))
                self.blocks[f"{run.start}.."] = block
                if self.space is Space.UNIFORM:
                    block.name = f"u{run.start}"
            start, block = self._runs[-1]
            block.size = max(block.size, run.end - start)

    def _piece(self, text: str, origin: Origin) -> _Piece:
        if (raw := _RAW.fullmatch(text)) and raw[1] == RAW_PREFIXES.get(self.space):
            run = numbered(text, origin)
            index = bisect.bisect(self._runs, run.start, key=lambda entry: entry[0])
            if index and run.start - (entry := self._runs[index - 1])[0] < entry[1].size:
                return _Piece(entry[1], run.start - entry[0], run.size)
        named = _NAMED.fullmatch(text)
        if not named or text[0] == "$" or ".." in named["path"]:
            fail(f"`{text}` cannot stand here, among {self.space.name.lower()} slots", origin)
        whole = self.blocks.get(named["root"])
        if whole and whole.declared:
            offset, type = _member(whole.declared.type, named["path"], text, origin)
            piece = _Piece(whole, offset, type.slots)
        else:
            piece = _Piece(self._undeclared(named["root"] + named["path"], origin))
        if named[3] is None:
            return piece
        first, last = _bounds(named[3], named[4], text, origin)
        if piece.size is None:
            piece.block.size = max(piece.block.size, last + 1)
        elif last >= piece.size:
            fail(f"`{text}` goes past the end: there are only {piece.size} slots", origin)
        return _Piece(piece.block, piece.offset + first, last + 1 - first)

    def _undeclared(self, name: str, origin: Origin) -> Block:
        if name not in self.blocks:
            if self.space is Space.INPUT:
                hint = did_you_mean(name, self.blocks) or f"add a line `input {name}: vec2`"
                fail(f"there is no input `{name}`", origin, hint)
            self.blocks[name] = Block(name, origin)
        return self.blocks[name]

    def _chain_arrays(self, indexed: Iterable[Block]) -> None:
        """Skia names only the first element of an array that it indexes: the rest must follow."""
        arrays: dict[str, list[Block]] = defaultdict(list)
        for block in self.blocks.values():
            arrays[_array_of(block.name)].append(block)
        for name in dict.fromkeys(_array_of(block.name) for block in indexed):
            if name:
                elements = sorted(arrays[name], key=_element_number)
                _chain(elements)
                self._array_ends |= dict.fromkeys(elements, elements[-1])

    def _place_chain(self, block: Block | None) -> None:
        while block and block.start < 0:
            block.start, self.size = self.size, self.size + block.size
            if block.size > limits.TYPE_SLOTS and block.name:
                fail(f"`{block.name}` has more than {limits.TYPE_SLOTS:,} slots", block.origin)
            _check_count(self.size, block.origin)
            block = block.after

    def _resolve(self, operand: Operand, pieces: list[_Piece]) -> None:
        start = end = pieces[0].block.start + pieces[0].offset
        for block, offset, size in pieces:
            if block.start + offset != end:
                message = f"`{operand.text}` cannot all lie side by side, given the other lines"
                fail(message, operand.origin, "copy them one at a time")
            end += size or block.size
        last = self._array_ends.get(pieces[-1].block, pieces[-1].block)
        operand.slots = Slots(self.space, start, end - start)
        operand.reach = max(end, last.start + last.size)

    def named_blocks(self) -> Iterator[tuple[Block, Slots]]:
        for block in sorted(self.blocks.values(), key=lambda block: block.start):
            if block.name:
                yield block, Slots(self.space, block.start, block.size)


def numbered(text: str, origin: Origin) -> Slots:
    """The slots of `$0..3`, `i2` and the like."""
    raw = _RAW.fullmatch(text)
    if not raw:
        fail(f"expected one run of numbered slots, but found `{text}`", origin)
    space = next(space for space, prefix in RAW_PREFIXES.items() if prefix == raw[1])
    first, last = _bounds(raw[2], raw[3], text, origin)
    return Slots(space, first, last + 1 - first)


def _bounds(first: str, last: str | None, text: str, origin: Origin) -> tuple[int, int]:
    low, high = int(first), int(last or first)
    if high < low:
        fail(f"`{text}` ends before it starts", origin)
    _check_count(high + 1, origin)
    return low, high


def _check_count(slots: int, origin: Origin) -> None:
    if slots > limits.PROGRAM_SLOTS:
        fail(f"a program can have at most {limits.PROGRAM_SLOTS:,} slots of one kind", origin)


def _member(type: Type, path: str, text: str, origin: Origin) -> tuple[int, Type]:
    offset = 0
    for step in _STEP.finditer(path):
        fields = [plain(each.name) for each in type.fields] if isinstance(type, Struct) else []
        if step[1] in fields:
            index = fields.index(step[1])
        elif step[2] and isinstance(type, Array) and int(step[2]) < type.length:
            index = int(step[2])
        else:
            fail(f"in `{text}`, a {type} has no member `{step[0]}`", origin)
        offset, type = offset + member_offset(type, index), member_type(type, index)
    return offset, type


def _learn_sizes(pieces: list[_Piece], width: int | None) -> None:
    """If an op's width leaves the size of only one variable open, that settles it."""
    open_ = [block for block, _, size in pieces if size is None and not block.is_sized]
    if width and len(open_) == 1:
        spare = width - sum(size or block.size for block, _, size in pieces)
        open_[0].size += max(spare, 0)
        open_[0].is_sized = True


def _chain(blocks: Iterable[Block]) -> None:
    last = None
    for block in blocks:
        if last and last is not block and last.after is None and block.before is None:
            last.after, block.before = block, last
        last = block


def _array_of(name: str) -> str:
    """`a[]₁` for `a[2].b₁`, and nothing for what is not in an array."""
    found = re.match(r"(.[^\[]*)\[[0-9]", name)
    return f"{found[1]}[]{name[len(name.rstrip('₀₁₂₃₄₅₆₇₈₉')) :]}" if found else ""


def _element_number(block: Block) -> int:
    return int(re.findall(r"\[([0-9]+)\]", block.name[1:])[0])
