"""Prepares a recorded graph for printing, so that LLVM need run no optimiser of its own.

LLVM's optimiser would take longer than all the rest of a compile. These four steps get most of
what it would gain:

1. Dead code elimination drops the nodes that no result depends on.
2. A phi that has only one value, besides itself, becomes that value.
3. Uniformity analysis finds the nodes that differ between lanes. The rest stay scalar.
4. Loop-invariant code motion moves each node out of every loop that it does not change in.

The loops over strips and groups count too. So in `cos(time) * y + x`, the cosine is computed once
a frame, the product once for each strip, and only the sum for each group.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from operator import attrgetter

from shaderlab.ops.lanes import Primitive
from shaderlab.vm.jit.ssa.graph import Graph
from shaderlab.vm.jit.ssa.nodes import TO_SCALARS, Kind, Loop, Node

_EFFECTS = (Kind.STORE, Kind.CLEAR, Kind.COPY, Kind.WRITE, Kind.ATOMIC, Kind.REMEMBER)
_PINNED = {Kind.GIVEN, Kind.PHI, Kind.LOAD, Kind.READ, Kind.RECALL, *_EFFECTS}


def tidy(graph: Graph) -> None:
    """Fill each block's list of nodes."""
    nodes = _live(graph, graph.nodes)
    if _drop_needless_phis(graph, nodes):
        nodes = _live(graph, nodes)
    _mark_varying(nodes)
    for node in nodes:
        if node.kind not in _PINNED and not graph.is_irreducible:
            _hoist(node)
        node.block.nodes.append(node)


def drop_dead_nodes(graph: Graph) -> None:
    """From the blocks of a tidied graph that has been changed since."""
    live = set(_live(graph, [node for block in graph.blocks for node in block.nodes]))
    for block in graph.blocks:
        block.nodes = [node for node in block.nodes if node in live]


def _live(graph: Graph, nodes: list[Node]) -> list[Node]:
    roots = [*graph.outputs(), *(node for node in nodes if node.kind in _EFFECTS)]
    roots += [block.test for block in graph.blocks if block.test is not None]
    live = reachable(roots)
    return [node for node in nodes if node in live]


def reachable(
    nodes: Iterable[Node], step: Callable[[Node], Iterable[Node]] = attrgetter("args")
) -> set[Node]:
    """These nodes, and all that steps lead to from them: by default, all that they depend on."""
    found, waiting = set(), list(nodes)
    while waiting:
        if (node := waiting.pop()) not in found:
            found.add(node)
            waiting += step(node)
    return found


def _drop_needless_phis(graph: Graph, nodes: Iterable[Node]) -> bool:
    """Replace each phi of only one value by that value, and simplify what that makes simple."""
    replaced: dict[Node, Node] = {}

    def current(node: Node) -> Node:
        while node in replaced:
            node = replaced[node]
        return node

    before = -1
    while before < len(replaced):
        before = len(replaced)
        for node in nodes:
            stale = not replaced.keys().isdisjoint(node.args)
            if stale:
                node.args = tuple(map(current, node.args))
            if node in replaced:
                continue
            if node.kind is Kind.PHI:
                if len(values := set(node.args) - {node}) == 1:
                    replaced[node] = values.pop()
            elif stale and isinstance(node.kind, Primitive):
                simpler = graph.simplify(node.kind, node.scalar, node.args)
                if simpler is not None:
                    replaced[node] = simpler
    graph.results = [[current(node) for node in plane] for plane in graph.results]
    if graph.store_mask is not None:
        graph.store_mask = current(graph.store_mask)
    for block in graph.blocks:
        if block.test is not None:
            block.test = current(block.test)
        if block.back_edge:
            block.back_edge.active = current(block.back_edge.active)
    return bool(replaced)


def _mark_varying(nodes: list[Node]) -> None:
    # A whole group branches together, so even a phi varies only if one of its values does.
    users: defaultdict[Node, list[Node]] = defaultdict(list)
    for node in nodes:
        if node.kind not in TO_SCALARS:
            for arg in node.args:
                users[arg].append(node)
    # Of the planes, some vary from the start.
    sources = [node for node in nodes if node.varying or node.kind is Kind.LOAD]
    varying = reachable(sources, users.__getitem__)
    for node in varying:
        node.varying = True
    for node in reachable(filter(_tells_rows_apart, varying), users.__getitem__):
        node.by_row = True


def _tells_rows_apart(node: Node) -> bool:
    """Whether a varying node may differ by row, though none of its operands does."""
    if node.kind is Kind.PLANE:
        return bool(node.data.by_row)
    return isinstance(node.kind, Kind) and node.kind is not Kind.PHI


def _hoist(node: Node) -> None:
    while loop := node.block.loop:
        for arg in node.args:
            if is_within(arg.block.loop, loop):
                return
        node.block = loop.preheader


def is_within(inner: Loop | None, outer: Loop) -> bool:
    while inner and inner.depth > outer.depth:
        inner = inner.outer
    return inner is outer
