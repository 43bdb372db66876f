"""Prints a tidied graph as LLVM's assembly. Text is far quicker to make than LLVM's objects.

A node that varies becomes an instruction on a vector with one element for each lane of the group,
and any other a scalar instruction. With 16 lanes, `x * 2.0` is:

    %v7 = fmul <16 x float> %v6, splat (float 0x4000000000000000)

LLVM then cuts the vectors up to fit the processor's registers, unless we do: see `registers`.
"""

from collections.abc import Callable
from pathlib import Path
from string import Template

from shaderlab.ops.lanes import Primitive
from shaderlab.vm.jit.llvm import memory, metering, sharing
from shaderlab.vm.jit.llvm.instructions import declarations, primitive_form
from shaderlab.vm.jit.llvm.registers import RegisterPrinter
from shaderlab.vm.jit.llvm.writer import Writer, indices
from shaderlab.vm.jit.ssa.graph import Graph
from shaderlab.vm.jit.ssa.nodes import Block, Kind, Node

_FRAME = Template(Path(__file__).with_name("kernel.ll").read_text("utf-8"))

_BY_LANE = (Kind.STORE, Kind.COPY, Kind.WRITE)
"""These take vectors, even if every lane has the same."""

_LONGEST_BLOCK = 600
"""In nodes. LLVM's time grows with the square of a block's length, so a longer one is cut up."""


def assembly(
    graph: Graph, width: int, height: int, wide_masks: bool = False, by_register: bool = False
) -> str:
    """The kernel that runs groups of this many lanes across and down."""
    out, spread = Writer(width, height, wide_masks), _name_nodes(graph)
    registers = _register_printer(out, graph) if by_register else None
    memory.open_memories(out, range(graph.memories))
    _nodes(out, graph.setup, spread, registers)
    for block in graph.table_loops:
        _table_loop(out, block)
    sections = {"setup": out.take()}
    _nodes(out, graph.strip, spread, registers)
    sections["strip"] = out.take()
    has_loops = graph.has_loops
    for block in graph.blocks[2:]:
        out.add(f"{block.name}:")
        labels = [_last_label(predecessor) for predecessor in block.predecessors]
        _phis(out, block, labels)
        if has_loops:
            metering.charge(out, graph, block, labels)
        _nodes(out, block, spread, registers)
        _leave(out, block)
    sections["group"] = out.take()
    memory.store_results(out, graph.results, graph.store_mask)
    lane_bytes = 4 * max(map(len, graph.results), default=0)
    return _FRAME.substitute(
        sections,
        store=out.take(),
        on_the_stack="\n".join(out.on_the_stack),
        declarations="\n".join(sorted(out.declarations | declarations(out.lanes))),
        strip_end=_last_label(graph.strip),
        spent_by_the_end=_spent_by_the_end(graph),
        spare_offset=_spare_offset(graph, out.lanes),
        shared_offset=_shared_offset(graph, out.lanes),
        shared_bytes=4 * graph.shared_words,
        is_stored_aside="false" if graph.store_mask is not None else "%sticks.out",
        planes=len(graph.results),
        group_width=width,
        group_width_less_one=width - 1,
        group_height=height,
        lane_bytes=lane_bytes,
        row_bytes=width * lane_bytes,
        group_bytes=width * height * lane_bytes,
    )


def scratch_bytes(graph: Graph, lanes: int) -> int:
    """A thread's own memory has the rows of arrays, some spare rows, shared variables and memos."""
    return _shared_offset(graph, lanes) + 4 * (graph.shared_words + graph.memo_words)


def _spare_offset(graph: Graph, lanes: int) -> int:
    return 4 * lanes * graph.scratch_rows


def _shared_offset(graph: Graph, lanes: int) -> int:
    spare_rows = max(sharing.ROWS, sum(map(len, graph.results)))
    return _spare_offset(graph, lanes) + 4 * lanes * spare_rows


def _name_nodes(graph: Graph) -> set[Node]:
    """Also gives the nodes that are needed in every lane, whether or not they vary."""
    spread = graph.outputs()
    blocks = graph.blocks + graph.table_loops
    for number, node in enumerate(node for block in blocks for node in block.nodes):
        node.name = f"%{node.data}" if node.kind is Kind.GIVEN else f"%v{number}"
        if (node.varying and node.kind is not Kind.PLANE) or node.kind in _BY_LANE:
            spread.update(node.args)
    return spread


def _register_printer(out: Writer, graph: Graph) -> RegisterPrinter:
    """It gets the primitives that vary, and in which no lane looks at another."""
    arithmetic, needed_whole = [], graph.outputs()
    for node in (node for block in graph.blocks for node in block.nodes):
        if node.varying and node.kind not in _PRINTERS:
            arithmetic.append(node)
        else:
            needed_whole.update(node.args)
    return RegisterPrinter(out, arithmetic, needed_whole)


def _spent_by_the_end(graph: Graph) -> str:
    """The count of work, as of the last block that every group comes to."""
    for block in graph.blocks[2:]:
        if not block.successors and graph.has_loops:
            is_skipped_by_some = graph.store_mask is not None
            return metering.spent_after(block.predecessors[0] if is_skipped_by_some else block)
    return "%spent"


def _last_label(block: Block) -> str:
    """The label of the last of the parts that a block is cut into, which is what phis name."""
    cuts = max(0, len(block.nodes) - 1) // _LONGEST_BLOCK
    return f"{block.name}.part{cuts}" if cuts else block.name


def _table_loop(out: Writer, block: Block) -> None:
    assert block.test is not None
    name = block.name
    out.add(f"br label %{name}.start", f"{name}.start:", f"br label %{name}", f"{name}:")
    _phis(out, block, [f"{name}.start", _last_label(block)])
    _nodes(out, block, set(), None)
    out.add(f"br {out.typed(block.test, False)}, label %{name}, label %{name}.end", f"{name}.end:")


def _phis(out: Writer, block: Block, labels: list[str]) -> None:
    for phi in (node for node in block.nodes if node.kind is Kind.PHI):
        pairs = zip(phi.args, labels, strict=True)
        values = ", ".join(f"[{out.use(arg, phi.varying)}, %{label}]" for arg, label in pairs)
        out.add(f"{phi.name} = phi {out.type(phi, phi.varying)} {values}")


def _nodes(out: Writer, block: Block, spread: set[Node], registers: RegisterPrinter | None) -> None:
    for first in range(0, len(block.nodes), _LONGEST_BLOCK):
        if first:
            _cut(out, f"{block.name}.part{first // _LONGEST_BLOCK}")
        for node in block.nodes[first : first + _LONGEST_BLOCK]:
            if registers and registers.takes(node):
                continue
            _PRINTERS.get(node.kind, _primitive)(out, node)
            if not node.varying and node in spread:
                out.spread(node.name, out.type(node, wide=False))
        if registers:
            registers.print_run()


def _cut(out: Writer, label: str) -> None:
    """Begin a new block. LLVM would mend a plain jump, so this tests what is always true."""
    out.add(
        f"%{label}.never = icmp eq i32 %width, 0",
        f"br i1 %{label}.never, label %stopped, label %{label}, !prof !0",
        f"{label}:",
    )


def _leave(out: Writer, block: Block) -> None:
    labels = ", ".join(f"label %{each.name}" for each in block.successors) or "label %store"
    if block.test is not None:
        otherwise = ", label %next" if len(block.successors) == 1 else ""
        out.add(f"br {out.typed(block.test, False)}, {labels}{otherwise}")
    elif block.back_edge:
        metering.go_round_or_stop(out, block, block.back_edge, labels)
    else:
        out.add(f"br {labels}")


def _primitive(out: Writer, node: Node) -> None:
    wide = node.varying
    text = primitive_form(node, out.lanes if wide else 1, wide and out.wide_masks)
    out.add(text.format(node.name, *[out.use(arg, wide) for arg in node.args]))


def _defined_elsewhere(out: Writer, node: Node) -> None:
    """A block's phis all stand first, and what is given is in the kernel's frame."""


def _unchanged(out: Writer, node: Node) -> None:
    out.add(f"{node.name} = bitcast {out.typed(node.args[0], False)} to {out.type(node, False)}")


def _any(out: Writer, node: Node) -> None:
    if not node.args[0].varying:
        _unchanged(out, node)
        return
    name, mask = node.name, out.typed(node.args[0])
    if out.wide_masks:
        reduce = f"i32 @llvm.vector.reduce.or.v{out.lanes}i32"
        out.declarations.add(f"declare {reduce}({out.words})")
        out.add(
            f"{name}.all.lanes = call {reduce}({mask})",
            f"{name} = icmp slt i32 {name}.all.lanes, 0",
        )
    else:
        bits = f"i{out.lanes}"
        out.add(
            f"{name}.bits = bitcast {mask} to {bits}", f"{name} = icmp ne {bits} {name}.bits, 0"
        )


def _greatest(out: Writer, node: Node) -> None:
    if node.args[0].varying:
        reduce = f"i32 @llvm.vector.reduce.smax.v{out.lanes}i32"
        out.declarations.add(f"declare {reduce}({out.words})")
        out.add(f"{node.name} = call {reduce}({out.typed(node.args[0])})")
    else:
        _unchanged(out, node)


def _one_lane(out: Writer, node: Node) -> None:
    (value,), lane = node.args, node.data % out.lanes
    if value.varying:
        out.add(f"{node.name} = extractelement {out.typed(value)}, i32 {lane}")
    else:
        _unchanged(out, node)


def _neighbour(out: Writer, node: Node) -> None:
    if not node.varying:
        _unchanged(out, node)
        return
    # Lanes are numbered row by row, so one bit of a lane's number says which side it is on.
    step = 1 if node.kind in (Primitive.QUAD_LEFT, Primitive.QUAD_RIGHT) else out.width
    side = step if node.kind in (Primitive.QUAD_RIGHT, Primitive.QUAD_HIGH) else 0
    picks = indices(lane & ~step | side for lane in range(out.lanes))
    value = out.typed(node.args[0])
    out.add(f"{node.name} = shufflevector {value}, {value}, {picks}")


_PRINTERS: dict[Primitive | Kind, Callable[[Writer, Node], None]] = {
    Kind.PHI: _defined_elsewhere,
    Kind.GIVEN: _defined_elsewhere,
    Kind.PLANE: memory.plane,
    Kind.ANY: _any,
    Kind.GATHER: memory.gather,
    Kind.TABLE: memory.table,
    Kind.ENTRY: memory.entry,
    Kind.RECORD: sharing.record,
    Kind.WORD: sharing.word,
    Kind.ONE_LANE: _one_lane,
    Kind.RECALL: memory.recall,
    Kind.REMEMBER: memory.remember,
    Kind.LOAD: memory.load,
    Kind.STORE: memory.store,
    Kind.CLEAR: memory.clear,
    Kind.COPY: memory.copy,
    Kind.READ: sharing.read,
    Kind.READ_CONSTANT: sharing.read,
    Kind.WRITE: sharing.write,
    Kind.ATOMIC: sharing.atomic,
    Kind.NUMBERS: sharing.numbers,
    Kind.REARRANGE: sharing.rearrange,
    Kind.SHUFFLE: sharing.shuffle,
    Primitive.GREATEST: _greatest,
    Primitive.QUAD_LEFT: _neighbour,
    Primitive.QUAD_RIGHT: _neighbour,
    Primitive.QUAD_LOW: _neighbour,
    Primitive.QUAD_HIGH: _neighbour,
}
