"""Chooses how many lanes a kernel runs at once.

A shader is mostly one long chain of steps that each wait for the last. A multiplication takes
three cycles, in which the processor could have begun six. So a group has several registers' worth
of lanes, and while one register waits, the others are worked on. But there are only 16 or 32
registers, so with too large a group values are *spilled* to memory, and LLVM has more work too.
"""

from collections import Counter

from shaderlab.vm.jit.llvm.metering import latency
from shaderlab.vm.jit.ssa.graph import Graph
from shaderlab.vm.jit.ssa.nodes import Block, Kind, Loop, Node

SMALLEST = (4, 4)

_LARGER = {(8, 8): 4500, (8, 4): 6000}
"""Shapes, and the most vector instructions that each may lead to before we take a smaller one."""

_MOST_WITH_SHORT_LOOPS = 18_000
"""The processor keeps only so many instructions decoded, but it is the loops that have to fit."""

_SHORT = 225
"""In vector nodes."""

_LIKELY_TRIPS = 8


def group_shape(graph: Graph, register_lanes: int) -> tuple[int, int]:
    """Up to four registers for each value; or eight, where there is little else to do meanwhile."""
    work = vector_nodes(graph)
    is_short = work <= _SHORT and not graph.has_loops
    for (width, height), most in _LARGER.items():
        registers = width * height // register_lanes
        size = work * registers
        if registers <= 4:
            loops_fit = graph.has_loops and _longest_loop(graph) * registers <= most // 2
            if size <= (_MOST_WITH_SHORT_LOOPS if loops_fit else most):
                return width, height
        elif registers == 8 and size <= most and (is_short or parallelism(graph) < 1):
            return width, height
    return SMALLEST


def vector_nodes(graph: Graph) -> int:
    nodes = (node for block in graph.blocks for node in block.nodes)
    stores = 4 * sum(map(len, graph.results))
    return stores + sum(node.varying or node.kind in (Kind.STORE, Kind.WRITE) for node in nodes)


def _longest_loop(graph: Graph) -> int:
    """In vector nodes, not counting those of the loops inside it."""
    lengths: Counter[Loop | None] = Counter()
    for block in graph.blocks[2:]:
        if block.loop is not graph.group.loop:
            lengths[block.loop] += sum(node.varying for node in block.nodes)
    return max(lengths.values(), default=0)


def parallelism(graph: Graph) -> float:
    """The vector nodes for each step of the longest chain. Blocks in loops count for more."""
    work = chain = 0
    for block in graph.blocks[2:]:
        assert block.loop is not None
        weight = _LIKELY_TRIPS**block.loop.depth
        work += weight * sum(node.varying and node.kind is not Kind.PHI for node in block.nodes)
        chain += weight * _critical_path(block)
    return work / max(chain, 1)


def _critical_path(block: Block) -> int:
    """How long a block would take, if the processor could do any number of things at once."""
    ready_at: dict[Node, int] = {}
    for node in block.nodes:
        if node.kind is not Kind.PHI:
            operands = max((ready_at.get(arg, 0) for arg in node.args), default=0)
            ready_at[node] = operands + latency(node)
    return max(ready_at.values(), default=0)
