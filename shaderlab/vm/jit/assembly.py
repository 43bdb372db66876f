"""Prints a tidied graph as LLVM assembly. Text is far quicker to make than LLVM's objects."""

from __future__ import annotations

import struct
from collections.abc import Callable, Iterable
from functools import cache
from importlib.resources import files
from string import Template

from shaderlab.ops.lanes import TRUE, Primitive, from_bits
from shaderlab.types import BOOL, FLOAT, INT, UINT, Scalar
from shaderlab.vm.jit.graph import Block, Graph, Kind, Node
from shaderlab.vm.jit.instructions import (
    CONVERSIONS,
    DIVISION_BY_CONSTANT,
    FLOAT_INTRINSICS,
    INSTRUCTIONS,
)

_ELEMENTS = {BOOL: "i1", INT: "i32", UINT: "i32", FLOAT: "float"}
_FIRST_MEMORY = 6  # in the job record, which then has an address and a length for each


def assembly(graph: Graph, width: int, height: int) -> str:
    """The kernel that draws groups of this many pixels at a time."""
    printer = _Printer(graph, width, height)
    pixel_bytes = 4 * max(1, len(graph.results))
    sections = [printer.block(block) for block in graph.blocks]
    store = printer.store_results()
    return Template(files(__package__).joinpath("kernel.ll").read_text()).substitute(
        setup=sections[0],
        strip=sections[1],
        group="\n".join(sections[2:]),
        store=store,
        declarations=printer.declarations(),
        group_width=width,
        group_height=height,
        pixel_bytes=pixel_bytes,
        row_bytes=width * pixel_bytes,
        group_bytes=width * height * pixel_bytes,
    )


def _type(element: str, lanes: int) -> str:
    return f"<{lanes} x {element}>" if lanes > 1 else element


def _repeated(element: str, text: str, lanes: int) -> str:
    return f"splat ({element} {text})" if lanes > 1 else text


def _indices(numbers: Iterable[int]) -> str:
    items = [f"i32 {number}" for number in numbers]
    return f"<{len(items)} x i32> <{', '.join(items)}>"


def _literal(scalar: Scalar, bits: int, lanes: int) -> str:
    if scalar is not FLOAT:
        text = str(bool(bits)).lower() if scalar is BOOL else str(from_bits(INT, bits))
    elif (number := from_bits(FLOAT, bits)) == number:
        text = f"0x{struct.pack('>d', number).hex()}"  # LLVM writes a float as an equal double.
    else:
        text = f"bitcast (i32 {from_bits(INT, bits)} to float)"
    return _repeated(_ELEMENTS[scalar], text, lanes)


@cache
def _form(kind: Primitive, operand: Scalar, result: Scalar, lanes: int, by_constant: bool) -> str:
    """A primitive's instructions, with only the result and the operands left to fill in."""
    table = DIVISION_BY_CONSTANT if by_constant else INSTRUCTIONS.get(kind)
    template = table[operand] if table else CONVERSIONS[kind, operand, result]
    return template.format(
        **{name: f"{{{number}}}" for number, name in enumerate("rabc")},
        **{element: _type(element, lanes) for element in ("i1", "i32", "i64", "float", "double")},
        t=_type(_ELEMENTS[operand], lanes),
        suffix=f"v{lanes}f32" if lanes > 1 else "f32",
        ones=_literal(operand, TRUE, lanes),
        thirty_two=_repeated("i64", "32", lanes),
    )


class _Printer:
    def __init__(self, graph: Graph, width: int, height: int) -> None:
        self.graph, self.width, self.height, self.lanes = graph, width, height, width * height
        self.words = _type("i32", self.lanes)
        self.mask = _type("i1", self.lanes)
        self.pointers = _type("ptr", self.lanes)
        self.lines: list[str] = []
        self.literals: dict[tuple[Node, bool], str] = {}
        self.memories: set[int] = set()
        self.spread = set(graph.results) | {b.turn.active for b in graph.blocks if b.turn}
        """The nodes that are needed in every lane, whether or not they vary."""
        nodes = [node for block in graph.blocks for node in block.nodes]
        for number, node in enumerate(nodes):
            node.name = f"%{node.data}" if node.kind is Kind.GIVEN else f"%v{number}"
            if node.varying or node.kind is Kind.STORE:
                self.spread.update(node.args)
            if node.kind in (Kind.GATHER, Kind.PAIR):
                self.memories.add(node.data)
            elif node.kind is Kind.GIVEN and node.data.startswith("length"):
                self.memories.add(int(node.data.removeprefix("length")))

    def use(self, node: Node, wide: bool) -> str:
        """How to refer to a node where a vector is needed, or else a scalar."""
        if node.kind is Kind.CONSTANT:
            key = (node, wide)
            if key not in self.literals:
                self.literals[key] = _literal(node.scalar, node.data, self.lanes if wide else 1)
            return self.literals[key]
        return f"{node.name}.all" if wide and not node.varying else node.name

    def type(self, node: Node, wide: bool) -> str:
        return _type(_ELEMENTS[node.scalar], self.lanes if wide else 1)

    def typed(self, node: Node, wide: bool = True) -> str:
        return f"{self.type(node, wide)} {self.use(node, wide)}"

    def block(self, block: Block) -> str:
        graph = self.graph
        in_frame = block in (graph.setup, graph.strip, graph.group)
        self.lines = lines = [] if in_frame else [f"{block.name}:"]
        if block is graph.setup:
            self._open_memories()
        phis = [node for node in block.nodes if node.kind is Kind.PHI]
        lines += map(self._phi, phis)
        for node in block.nodes:
            kind, wide = node.kind, node.varying
            if special := _SPECIAL.get(kind):
                special(self, node)
            elif isinstance(kind, Primitive):
                last = node.args[-1]
                by_constant = kind is Primitive.DIV and last.kind is Kind.CONSTANT
                form = _form(kind, last.scalar, node.scalar, self.lanes if wide else 1, by_constant)
                lines.append(form.format(node.name, *[self.use(arg, wide) for arg in node.args]))
            if not wide and node in self.spread:
                self._spread(node)
        if block is not graph.setup and block is not graph.strip:
            self._leave(block)
        return "\n".join(lines)

    def _open_memories(self) -> None:
        for n in sorted(self.memories):
            for field, (name, type) in enumerate(((f"%memory{n}", "ptr"), (f"%length{n}", "i32"))):
                place = _FIRST_MEMORY + 2 * n + field
                self.lines.append(f"{name}.at = getelementptr i64, ptr %job, i32 {place}")
                self.lines.append(f"{name} = load {type}, ptr {name}.at")

    def _spread(self, node: Node) -> None:
        name, type = node.name, self.type(node, True)
        self.lines += [
            f"{name}.one = insertelement {type} poison, {self.typed(node, False)}, i32 0",
            f"{name}.all = shufflevector {type} {name}.one, {type} poison,"
            f" {self.words} zeroinitializer",
        ]

    def _phi(self, node: Node) -> str:
        pairs = zip(node.args, node.block.sources, strict=True)
        values = ", ".join(f"[{self.use(arg, node.varying)}, %{by.name}]" for arg, by in pairs)
        return f"{node.name} = phi {self.type(node, node.varying)} {values}"

    def _leave(self, block: Block) -> None:
        labels = [f"label %{target.name}" for target in block.targets] or ["label %store"]
        if block.test is not None:
            self.lines.append(f"br {self.typed(block.test, False)}, {', '.join(labels)}")
        elif turn := block.turn:
            name = f"%{block.name}"
            self.lines += [
                f"{name}.alarm = load volatile i32, ptr %worker",
                f"{name}.late = icmp sgt i32 {name}.alarm, {turn.depth}",
                f"br i1 {name}.late, label {name}.stop, {labels[0]}, !prof !0",
                f"{block.name}.stop:",
                f"{name}.lanes = bitcast {self.typed(turn.active)} to i{self.lanes}",
            ]
            report = (f"i32 {turn.branch + 1}", "i32 %x", f"i{self.lanes} {name}.lanes")
            for place, value in enumerate(report, start=2):
                self.lines.append(f"{name}.{place} = getelementptr i64, ptr %worker, i32 {place}")
                self.lines.append(f"store {value}, ptr {name}.{place}")
            self.lines.append("ret void")
        else:
            self.lines.append(f"br {labels[0]}")

    def _given(self, node: Node) -> None:
        if node.varying:
            places = [divmod(lane, self.width)[node.data == "dx"] for lane in range(self.lanes)]
            self.lines.append(f"{node.name} = bitcast {_indices(places)} to {self.words}")

    def _same(self, node: Node) -> None:
        self.lines.append(
            f"{node.name} = bitcast {self.typed(node.args[0], False)} to {self.type(node, False)}"
        )

    def _any(self, node: Node) -> None:
        if not node.args[0].varying:
            self._same(node)
            return
        self.lines += [
            f"{node.name}.bits = bitcast {self.typed(node.args[0])} to i{self.lanes}",
            f"{node.name} = icmp ne i{self.lanes} {node.name}.bits, 0",
        ]

    def _neighbour(self, node: Node) -> None:
        if not node.varying:
            self._same(node)
            return
        step = 1 if node.kind in (Primitive.QUAD_LEFT, Primitive.QUAD_RIGHT) else self.width
        side = step if node.kind in (Primitive.QUAD_RIGHT, Primitive.QUAD_HIGH) else 0
        picks = _indices(lane & ~step | side for lane in range(self.lanes))
        value = self.typed(node.args[0])
        self.lines.append(f"{node.name} = shufflevector {value}, {value}, {picks}")

    def _read(self, name: str, element: str, memory: str, index: str, scattered: bool) -> None:
        """One element of a memory; or with a vector of indices, one for each lane."""
        self.lines.append(f"{name}.at = getelementptr {element}, ptr {memory}, {index}")
        if not scattered:
            self.lines.append(f"{name} = load {element}, ptr {name}.at, align 4")
            return
        type, everywhere = _type(element, self.lanes), _literal(BOOL, TRUE, self.lanes)
        self.lines.append(
            f"{name} = call {type} @llvm.masked.gather.v{self.lanes}{element}.v{self.lanes}p0("
            f"{self.pointers} {name}.at, i32 4, {self.mask} {everywhere}, {type} poison)"
        )

    def _gather(self, node: Node) -> None:
        element, index = "i64" if node.kind is Kind.PAIR else "i32", node.args[0]
        memory = f"%memory{node.data}"
        self._read(node.name, element, memory, self.typed(index, node.varying), node.varying)

    def _word(self, node: Node) -> None:
        name, lanes = node.name, self.lanes if node.varying else 1
        both = _type("i32", 2 * lanes)
        self.lines.append(
            f"{name}.both = bitcast {_type('i64', lanes)} {node.args[0].name} to {both}"
        )
        if node.varying:
            picks = _indices(range(node.data, 2 * lanes, 2))
            self.lines.append(f"{name} = shufflevector {both} {name}.both, {both} poison, {picks}")
        else:
            self.lines.append(f"{name} = extractelement {both} {name}.both, i32 {node.data}")

    def _scratch_indices(self, node: Node) -> str:
        row, name = self.typed(node.args[0]), node.name
        self.lines += [
            f"{name}.row = mul {row}, {_literal(INT, self.lanes, self.lanes)}",
            f"{name}.word = add {_indices(range(self.lanes))}, {name}.row",
        ]
        return f"{self.words} {name}.word"

    def _load(self, node: Node) -> None:
        if node.args[0].varying:
            self._read(node.name, "i32", "%scratch", self._scratch_indices(node), True)
        else:
            self._read(node.name, self.words, "%scratch", self.typed(node.args[0], False), False)

    def _store(self, node: Node) -> None:
        name, (row, value, mask) = node.name, node.args
        if row.varying:
            indices = self._scratch_indices(node)
            self.lines += [
                f"{name}.at = getelementptr i32, ptr %scratch, {indices}",
                f"call void @llvm.masked.scatter.v{self.lanes}i32.v{self.lanes}p0("
                f"{self.typed(value)}, {self.pointers} {name}.at, i32 4, {self.typed(mask)})",
            ]
            return
        self._read(name, self.words, "%scratch", self.typed(row, False), False)
        self.lines += [
            f"{name}.new = select {self.typed(mask)}, {self.typed(value)}, {self.words} {name}",
            f"store {self.words} {name}.new, ptr {name}.at, align 4",
        ]

    def _clear(self, node: Node) -> None:
        self.lines += [
            f"{node.name} = getelementptr {self.words}, ptr %scratch, i32 {node.data.start}",
            f"call void @llvm.memset.p0.i32(ptr {node.name}, i8 0,"
            f" i32 {4 * self.lanes * len(node.data)}, i1 false)",
        ]

    def store_results(self) -> str:
        """Interleave the channels, and store the group a row at a time."""
        results = self.graph.results
        if not results:  # The program is one endless loop.
            return ""
        self.lines = []
        element, count = _ELEMENTS[results[0].scalar], len(results)
        halves = [self.typed(results[0])] * 2
        if count > 1:
            joined = _indices(range(2 * self.lanes))
            for n, name in enumerate(("%red.green", "%blue.alpha")):
                first, second = map(self.typed, results[2 * n : 2 * n + 2])
                self.lines.append(f"{name} = shufflevector {first}, {second}, {joined}")
                halves[n] = f"{_type(element, 2 * self.lanes)} {name}"
        for y in range(self.height):
            lanes = range(y * self.width, (y + 1) * self.width)
            picks = _indices(n * self.lanes + lane for lane in lanes for n in range(count))
            self.lines += [
                f"%row{y} = shufflevector {halves[0]}, {halves[1]}, {picks}",
                f"%row{y}.offset = mul i64 %to.stride, {y}",
                f"%row{y}.at = getelementptr i8, ptr %to, i64 %row{y}.offset",
                f"store {_type(element, count * self.width)} %row{y}, ptr %row{y}.at, align 1",
            ]
        return "\n".join(self.lines)

    def declarations(self) -> str:
        lanes, words, pointers, mask = self.lanes, self.words, self.pointers, self.mask
        lines = [
            f"declare {type} @llvm.{name}.{suffix}({type})"
            for name in FLOAT_INTRINSICS
            for type, suffix in (("float", "f32"), (_type("float", lanes), f"v{lanes}f32"))
        ]
        for element in ("i32", "i64"):
            type, gather = _type(element, lanes), f"llvm.masked.gather.v{lanes}{element}.v{lanes}p0"
            lines.append(f"declare {type} @{gather}({pointers}, i32, {mask}, {type})")
        scatter = f"llvm.masked.scatter.v{lanes}i32.v{lanes}p0"
        lines += [
            f"declare void @{scatter}({words}, {pointers}, i32, {mask})",
            "declare void @llvm.memset.p0.i32(ptr, i8, i32, i1)",
        ]
        return "\n".join(lines)


_SPECIAL: dict[Primitive | Kind, Callable[[_Printer, Node], None]] = {
    Kind.GIVEN: _Printer._given,
    Kind.ANY: _Printer._any,
    Kind.GATHER: _Printer._gather,
    Kind.PAIR: _Printer._gather,
    Kind.WORD: _Printer._word,
    Kind.LOAD: _Printer._load,
    Kind.STORE: _Printer._store,
    Kind.CLEAR: _Printer._clear,
    Primitive.QUAD_LEFT: _Printer._neighbour,
    Primitive.QUAD_RIGHT: _Printer._neighbour,
    Primitive.QUAD_LOW: _Printer._neighbour,
    Primitive.QUAD_HIGH: _Printer._neighbour,
}
