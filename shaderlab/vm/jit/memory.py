"""The assembly that reads and writes memory: textures and tables, scratch rows, and the picture."""

from collections.abc import Iterable, Sequence

from shaderlab.ops.lanes import TRUE
from shaderlab.types import BOOL, INT
from shaderlab.vm.jit.graph import Kind, Node
from shaderlab.vm.jit.writer import ELEMENTS, Writer, indices, literal, vector

_FIRST_MEMORY = 6  # in the job record, which then has an address and a length for each


def open_memories(out: Writer, numbers: Iterable[int]) -> None:
    for n in numbers:
        for field, (name, type) in enumerate(((f"%memory{n}", "ptr"), (f"%length{n}", "i32"))):
            out.add(
                f"{name}.at = getelementptr i64, ptr %job, i32 {_FIRST_MEMORY + 2 * n + field}",
                f"{name} = load {type}, ptr {name}.at",
            )


def _read(out: Writer, name: str, element: str, memory: str, index: str, scattered: bool) -> None:
    """One element of a memory; or with a vector of indices, one for each lane."""
    out.add(f"{name}.at = getelementptr {element}, ptr {memory}, {index}")
    if not scattered:
        out.add(f"{name} = load {element}, ptr {name}.at, align 4")
        return
    type = vector(element, out.lanes)
    gather = f"{type} @llvm.masked.gather.v{out.lanes}{element}.v{out.lanes}p0"
    everywhere = f"{out.mask} {literal(BOOL, TRUE, out.lanes)}"
    out.declarations.add(f"declare {gather}({out.pointers}, i32, {out.mask}, {type})")
    out.add(f"{name} = call {gather}({out.pointers} {name}.at, i32 4, {everywhere}, {type} poison)")


def gather(out: Writer, node: Node) -> None:
    element = "i64" if node.kind is Kind.PAIR else "i32"
    index = out.typed(node.args[0], node.varying)
    _read(out, node.name, element, f"%memory{node.data}", index, node.varying)


def word(out: Writer, node: Node) -> None:
    name, lanes = node.name, out.lanes if node.varying else 1
    both = vector("i32", 2 * lanes)
    out.add(f"{name}.both = bitcast {vector('i64', lanes)} {node.args[0].name} to {both}")
    if node.varying:
        picks = indices(range(node.data, 2 * lanes, 2))
        out.add(f"{name} = shufflevector {both} {name}.both, {both} poison, {picks}")
    else:
        out.add(f"{name} = extractelement {both} {name}.both, i32 {node.data}")


def _own_words(out: Writer, node: Node) -> str:
    """The index of each lane's word, in the scratch row that the lane asks for."""
    out.add(
        f"{node.name}.row = mul {out.typed(node.args[0])}, {literal(INT, out.lanes, out.lanes)}",
        f"{node.name}.word = add {indices(range(out.lanes))}, {node.name}.row",
    )
    return f"{out.words} {node.name}.word"


def load(out: Writer, node: Node) -> None:
    (row,) = node.args
    if row.varying:
        _read(out, node.name, "i32", "%scratch", _own_words(out, node), scattered=True)
    else:
        _read(out, node.name, out.words, "%scratch", out.typed(row, False), scattered=False)


def store(out: Writer, node: Node) -> None:
    name, row = node.name, node.args[0]
    value, mask = map(out.typed, node.args[1:])
    if row.varying:
        scatter = f"void @llvm.masked.scatter.v{out.lanes}i32.v{out.lanes}p0"
        out.declarations.add(f"declare {scatter}({out.words}, {out.pointers}, i32, {out.mask})")
        out.add(f"{name}.at = getelementptr i32, ptr %scratch, {_own_words(out, node)}")
        out.add(f"call {scatter}({value}, {out.pointers} {name}.at, i32 4, {mask})")
        return
    # LLVM searches at great length for ways to merge stores, unless they are volatile.
    _read(out, name, out.words, "%scratch", out.typed(row, False), scattered=False)
    out.add(
        f"{name}.new = select {mask}, {value}, {out.words} {name}",
        f"store volatile {out.words} {name}.new, ptr {name}.at, align 4",
    )


def clear(out: Writer, node: Node) -> None:
    size = 4 * out.lanes * len(node.data)
    out.declarations.add("declare void @llvm.memset.p0.i32(ptr, i8, i32, i1)")
    out.add(
        f"{node.name} = getelementptr {out.words}, ptr %scratch, i32 {node.data.start}",
        f"call void @llvm.memset.p0.i32(ptr {node.name}, i8 0, i32 {size}, i1 false)",
    )


def store_pixels(out: Writer, results: Sequence[Node]) -> None:
    """Store a group a row at a time: one word for each pixel, or four channels interleaved."""
    element, count = ELEMENTS[results[0].scalar], len(results)
    halves = [out.typed(results[0])] * 2
    for n, name in enumerate(("%red.green", "%blue.alpha") if count > 1 else ()):
        first, second = map(out.typed, results[2 * n : 2 * n + 2])
        out.add(f"{name} = shufflevector {first}, {second}, {indices(range(2 * out.lanes))}")
        halves[n] = f"{vector(element, 2 * out.lanes)} {name}"
    for y in range(out.height):
        lanes = range(y * out.width, (y + 1) * out.width)
        picks = indices(n * out.lanes + lane for lane in lanes for n in range(count))
        out.add(
            f"%row{y} = shufflevector {halves[0]}, {halves[1]}, {picks}",
            f"%row{y}.offset = mul i64 %to.stride, {y}",
            f"%row{y}.at = getelementptr i8, ptr %to, i64 %row{y}.offset",
            f"store {vector(element, count * out.width)} %row{y}, ptr %row{y}.at, align 1",
        )
