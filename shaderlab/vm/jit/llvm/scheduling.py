"""Instruction scheduling: picks the order in which the registers of a group are worked on.

A value of 32 lanes fills four AVX2 registers, its *parts*. So each node is four instructions, and
the parts never need each other. The two obvious orders are both slow:

    node by node     a0 a1 a2 a3 b0 b1 b2 b3 ...    All parts' values are live at once, and spill.
                                                    All parts want the one divider at once, too.
    part by part     a0 b0 c0 ... a1 b1 c1 ...      Each instruction waits for the one before it.

So the parts go in a staggered line, each some nodes behind the last. While one waits for a square
root, the next is still multiplying. *List scheduling* then fills the gaps: it keeps a clock, and
of the instructions whose operands will soon be ready, takes the one that is first in line.
"""

from collections.abc import Iterator, Mapping, Sequence
from heapq import heappop, heappush

from shaderlab.ops.lanes import Primitive
from shaderlab.vm.jit.ssa.nodes import Kind, Node

_STAGGER = 12
"""In nodes."""

_LATENCIES: dict[Primitive | Kind, int] = {Primitive.DIV: 33, Primitive.SQRT: 42}
_USUAL_LATENCY = 8
_LOOKAHEAD = 45
"""The processor itself reorders this far. All these times are in instructions, three to a cycle."""


def schedule(nodes: Sequence[Node], parts: Mapping[Node, int]) -> Iterator[tuple[Node, int]]:
    """Each part of each node, after those that it needs. The nodes must have no effects.

    A node may have just one part, which then serves all those of its users.
    """
    nodes = _depth_first(nodes)
    users: dict[Node, list[int]] = {node: [] for node in nodes}
    missing = []
    for place, node in enumerate(nodes):
        operands = users.keys() & node.args
        for operand in operands:
            users[operand].append(place)
        missing.append([len(operands)] * parts[node])
    ready_at = [[0] * len(each) for each in missing]

    line: list[tuple[int, int, int]] = []
    waiting = [
        (0, place, part)
        for place, counts in enumerate(missing)
        for part in range(0 if counts[0] else len(counts))
    ]
    now = 0
    while line or waiting:
        if not line:
            now = max(now, waiting[0][0] - _LOOKAHEAD)
        while waiting and waiting[0][0] <= now + _LOOKAHEAD:
            _, place, part = heappop(waiting)
            heappush(line, (place + _STAGGER * part, place, part))
        _, place, part = heappop(line)
        node, done = nodes[place], max(now, ready_at[place][part])
        if node.kind is not Primitive.BITCAST:  # That is no instruction at all.
            now, done = now + 1, done + _LATENCIES.get(node.kind, _USUAL_LATENCY)
        yield node, part
        for user in users[node]:
            counts, times = missing[user], ready_at[user]
            for served in range(part, len(counts), parts[node]):
                counts[served] -= 1
                times[served] = max(times[served], done)
                if not counts[served]:
                    heappush(waiting, (times[served], user, served))


def _depth_first(nodes: Sequence[Node]) -> list[Node]:
    """Each value just before its first use, with the longest chain first, so that few are live."""
    depths: dict[Node, int] = {}
    for node in nodes:
        depths[node] = 1 + max([depths.get(arg, 0) for arg in node.args])
    used = {arg for node in nodes for arg in node.args}
    path = [node for node in reversed(nodes) if node not in used]
    order = []
    while path:
        if operands := [arg for arg in path[-1].args if arg in depths]:
            path.append(max(operands, key=depths.__getitem__))
        else:
            order.append(path.pop())
            del depths[order[-1]]
    return order
