"""Makes a kernel count its own work, so that it can stop a loop with no clock and no other thread.

Each block adds its price to a running total, which costs one scalar addition. Each back edge
compares the total with the limit (see `vm.budget`). If it is over, the kernel writes
down where it was and returns. Ctrl-C uses the same check: it sets the limit below zero.
"""

import ctypes
from collections.abc import Sequence

from shaderlab.ops.lanes import Primitive
from shaderlab.types import FLOAT
from shaderlab.vm.jit.llvm.sharing import is_one_word
from shaderlab.vm.jit.llvm.writer import Writer
from shaderlab.vm.jit.ssa.graph import Graph
from shaderlab.vm.jit.ssa.nodes import BackEdge, Block, Kind, Node
from shaderlab.vm.loops import LoopExtent

SECONDS = 0.55e-9
"""The unit of work here: about what one step takes, when each has to wait for the last."""

_STEPS: dict[Primitive | Kind, int] = {
    Primitive.ADD: 2,
    Primitive.SUB: 2,
    Primitive.MUL: 2,
    Primitive.DIV: 8,
    Primitive.SQRT: 8,
    Primitive.MUL_HIGH: 8,
    Primitive.BITCAST: 0,
    Kind.ANY: 3,
}
_SCATTERED = (Kind.GATHER, Kind.RECORD, Kind.LOAD, Kind.STORE)
_SHARING = {Kind.READ: 1, Kind.READ_CONSTANT: 1, Kind.SHUFFLE: 1, Kind.WRITE: 2, Kind.ATOMIC: 6}
"""For each lane."""

_CACHE_LINE = 64
_DEEPEST = 8


class Worker(ctypes.Structure):
    """What one thread's kernel and `launch` tell each other."""

    _fields_ = (
        ("y", ctypes.c_int64),  # of the strip in hand; `kernel.ll` needs this to be first
        ("limit", ctypes.c_int64),
        ("last_round", ctypes.c_int64 * (_DEEPEST + 1)),  # the total then, by the loop's depth
        ("stopped_after", ctypes.c_int64),  # one past the back edge that stopped, or 0
        ("x", ctypes.c_int64),  # of the group that was in the loop
        ("lane", ctypes.c_int64),  # the first that was in it
        ("spent_before", ctypes.c_int64),  # by the earlier groups of the strip
        ("padding", ctypes.c_char * _CACHE_LINE),
    )

    def went_round_lately(self, loop: LoopExtent) -> bool:
        return bool(self.last_round[min(loop.depth, _DEEPEST)] > self.limit / 2)


def spent_after(block: Block) -> str:
    return f"%{block.name}.spent"


def charge(out: Writer, graph: Graph, block: Block, labels: Sequence[str]) -> None:
    """Begin a block with its phi for the total. `labels` are those of its predecessors."""
    before = "%spent"
    if block is not graph.group:
        before = f"%{block.name}.before"
        pairs = zip(block.predecessors, labels, strict=True)
        values = ", ".join(f"[{spent_after(each)}, %{label}]" for each, label in pairs)
        out.add(f"{before} = phi i64 {values}")
    paid_for = [block, *(each for each in block.successors if each.is_paid_ahead)]
    price = 1 + sum(_price(node, out.lanes) for each in paid_for for node in each.nodes)
    price = 0 if block.is_paid_ahead else price
    out.add(f"{spent_after(block)} = add i64 {before}, {price}")


def latency(node: Node) -> int:
    """The steps from when a node's operands are ready to when it is."""
    return _STEPS.get(node.kind, 1)


def _price(node: Node, lanes: int) -> int:
    if node.kind in _SCATTERED and node.args[0].varying:
        return 2 * lanes
    if node.kind is Kind.CLEAR:
        return len(node.data) * lanes // 8
    if node.kind is Kind.COPY:
        return int(node.data.rows) * lanes // 4
    if node.kind is Kind.WRITE and is_one_word(node):
        return _STEPS[Kind.ANY]
    if node.kind in _SHARING and (node.varying or node.kind is Kind.WRITE):
        return _SHARING[node.kind] * lanes
    if node.kind is Primitive.DIV and node.varying and _divides_doubles(node):
        return lanes
    # Up to four registers can wait for each other at once. Beyond that, they take turns.
    return latency(node) * (max(1, lanes // 48) if node.varying else 1)


def _divides_doubles(node: Node) -> bool:
    """That is how integers are divided, unless by a constant. The one divider takes them all."""
    return node.scalar is not FLOAT and node.args[1].kind is not Kind.CONSTANT


def go_round_or_stop(out: Writer, block: Block, back_edge: BackEdge, label: str) -> None:
    name, bits = f"%{block.name}", f"i{out.lanes}"
    resize, number = ("trunc", "i32") if out.lanes > 32 else ("bitcast", bits)
    last_round = Worker.last_round.offset + 8 * min(back_edge.depth, _DEEPEST)
    out.add(
        f"{name}.round.at = getelementptr i8, ptr %worker, i32 {last_round}",
        f"store i64 {spent_after(block)}, ptr {name}.round.at",
        f"{name}.limit.at = getelementptr i8, ptr %worker, i32 {Worker.limit.offset}",
        f"{name}.limit = load volatile i64, ptr {name}.limit.at",
        f"{name}.over = icmp sgt i64 {spent_after(block)}, {name}.limit",
        f"br i1 {name}.over, label {name}.stop, {label}, !prof !0",
        f"{block.name}.stop:",
    )
    active = out.as_bits(back_edge.active, f"{name}.mask")
    out.add(
        f"{name}.active = bitcast {active} to {bits}",
        f"{name}.first = call {bits} @llvm.cttz.{bits}({bits} {name}.active, i1 false)",
        f"{name}.number = {resize} {bits} {name}.first to {number}",
    )
    out.declarations.add(f"declare {bits} @llvm.cttz.{bits}({bits}, i1)")
    report = {
        "stopped_after": f"i32 {back_edge.branch + 1}",
        "x": "i32 %x",
        "lane": f"{number} {name}.number",
        "spent_before": "i64 %spent",
    }
    for field, value in report.items():
        out.add(
            f"{name}.{field} = getelementptr i8, ptr %worker, i32 {getattr(Worker, field).offset}",
            f"store {value}, ptr {name}.{field}",
        )
    out.add("br label %stopped")
