"""Prints a tidied graph as LLVM assembly. Text is far quicker to make than LLVM's objects."""

from collections.abc import Callable
from pathlib import Path
from string import Template

from shaderlab.ops.lanes import Primitive
from shaderlab.vm.jit import memory
from shaderlab.vm.jit.graph import Block, Graph, Kind, Node, Turn
from shaderlab.vm.jit.instructions import declarations, form
from shaderlab.vm.jit.writer import Writer, indices

_FRAME = Template(Path(__file__).with_name("kernel.ll").read_text())


def assembly(graph: Graph, width: int, height: int) -> str:
    """The kernel that draws groups of this many pixels at a time."""
    out, spread = Writer(width, height), _name_nodes(graph)
    memory.open_memories(out, range(graph.memories))
    sections = {}
    for block in (graph.setup, graph.strip):
        _nodes(out, block, spread)
        sections[block.name] = out.take()
    for block in graph.blocks[2:]:
        if block is not graph.group:
            out.add(f"{block.name}:")
        _nodes(out, block, spread)
        _leave(out, block)
    sections["group"] = out.take()
    if graph.results:  # One endless loop has none.
        memory.store_pixels(out, graph.results)
    pixel_bytes = 4 * len(graph.results)
    return _FRAME.substitute(
        sections,
        store=out.take(),
        declarations="\n".join(sorted(out.declarations | declarations(out.lanes))),
        group_width=width,
        group_height=height,
        pixel_bytes=pixel_bytes,
        row_bytes=width * pixel_bytes,
        group_bytes=width * height * pixel_bytes,
    )


def _name_nodes(graph: Graph) -> set[Node]:
    """Also gives the nodes that are needed in every lane, whether or not they vary."""
    spread = {*graph.results, *(block.turn.active for block in graph.blocks if block.turn)}
    for number, node in enumerate(node for block in graph.blocks for node in block.nodes):
        node.name = f"%{node.data}" if node.kind is Kind.GIVEN else f"%v{number}"
        if node.varying or node.kind is Kind.STORE:
            spread.update(node.args)
    return spread


def _nodes(out: Writer, block: Block, spread: set[Node]) -> None:
    for phi in (node for node in block.nodes if node.kind is Kind.PHI):
        pairs = zip(phi.args, block.sources, strict=True)
        values = ", ".join(f"[{out.use(arg, phi.varying)}, %{by.name}]" for arg, by in pairs)
        out.add(f"{phi.name} = phi {out.type(phi, phi.varying)} {values}")
    for node in block.nodes:
        _PRINTERS.get(node.kind, _primitive)(out, node)
        if not node.varying and node in spread:
            name, type = node.name, out.type(node)
            out.add(
                f"{name}.one = insertelement {type} poison, {out.typed(node, False)}, i32 0",
                f"{name}.all = shufflevector {type} {name}.one, {type} poison,"
                f" {out.words} zeroinitializer",
            )


def _leave(out: Writer, block: Block) -> None:
    labels = ", ".join(f"label %{target.name}" for target in block.targets) or "label %store"
    if block.test is not None:
        out.add(f"br {out.typed(block.test, False)}, {labels}")
    elif block.turn:
        _go_round(out, block.name, block.turn, labels)
    else:
        out.add(f"br {labels}")


def _go_round(out: Writer, name: str, turn: Turn, label: str) -> None:
    """Go on, unless the alarm has reached this loop. Then tell the watcher who was in it."""
    out.add(
        f"%{name}.alarm = load volatile i32, ptr %worker",
        f"%{name}.late = icmp sgt i32 %{name}.alarm, {turn.depth}",
        f"br i1 %{name}.late, label %{name}.stop, {label}, !prof !0",
        f"{name}.stop:",
        f"%{name}.lanes = bitcast {out.typed(turn.active)} to i{out.lanes}",
    )
    report = (f"i32 {turn.branch + 1}", "i32 %x", f"i{out.lanes} %{name}.lanes")
    for field, value in enumerate(report, start=2):
        out.add(
            f"%{name}.{field} = getelementptr i64, ptr %worker, i32 {field}",
            f"store {value}, ptr %{name}.{field}",
        )
    out.add("ret void")


def _primitive(out: Writer, node: Node) -> None:
    wide, last = node.varying, node.args[-1]
    by_constant = node.kind is Primitive.DIV and last.kind is Kind.CONSTANT
    text = form(node.kind, last.scalar, node.scalar, out.lanes if wide else 1, by_constant)
    out.add(text.format(node.name, *[out.use(arg, wide) for arg in node.args]))


def _given(out: Writer, node: Node) -> None:
    """The frame defines these, but for `dx` and `dy`: each lane's place in its group."""
    if node.varying:
        places = [divmod(lane, out.width)[node.data == "dx"] for lane in range(out.lanes)]
        out.add(f"{node.name} = bitcast {indices(places)} to {out.words}")


def _unchanged(out: Writer, node: Node) -> None:
    out.add(f"{node.name} = bitcast {out.typed(node.args[0], False)} to {out.type(node, False)}")


def _any(out: Writer, node: Node) -> None:
    if not node.args[0].varying:
        _unchanged(out, node)
        return
    out.add(
        f"{node.name}.bits = bitcast {out.typed(node.args[0])} to i{out.lanes}",
        f"{node.name} = icmp ne i{out.lanes} {node.name}.bits, 0",
    )


def _neighbour(out: Writer, node: Node) -> None:
    if not node.varying:
        _unchanged(out, node)
        return
    step = 1 if node.kind in (Primitive.QUAD_LEFT, Primitive.QUAD_RIGHT) else out.width
    side = step if node.kind in (Primitive.QUAD_RIGHT, Primitive.QUAD_HIGH) else 0
    picks = indices(lane & ~step | side for lane in range(out.lanes))
    value = out.typed(node.args[0])
    out.add(f"{node.name} = shufflevector {value}, {value}, {picks}")


_PRINTERS: dict[Primitive | Kind, Callable[[Writer, Node], None]] = {
    Kind.PHI: lambda out, node: None,  # They all stand first.
    Kind.GIVEN: _given,
    Kind.ANY: _any,
    Kind.GATHER: memory.gather,
    Kind.PAIR: memory.gather,
    Kind.WORD: memory.word,
    Kind.LOAD: memory.load,
    Kind.STORE: memory.store,
    Kind.CLEAR: memory.clear,
    Primitive.QUAD_LEFT: _neighbour,
    Primitive.QUAD_RIGHT: _neighbour,
    Primitive.QUAD_LOW: _neighbour,
    Primitive.QUAD_HIGH: _neighbour,
}
