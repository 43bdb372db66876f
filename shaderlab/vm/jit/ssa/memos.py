"""Memoisation: a region that `cells` has found is skipped, if a table already has its answers.

The table is a direct-mapped cache. The hash of a cell's keys picks one entry, and a new cell takes
the place of whichever was there. Most groups lie in one cell, or across two. So we look up the
cells of the first lane and of the last, which are at opposite corners.

Before:

    A:     cell = floor(p)
           noise = hash(cell) * fract(p)

After:

    A:     cell = floor(p)
           first, last = table[cell of the first lane], table[cell of the last lane]
           if any lane's cell is neither of those, goto miss
    hit:   recalled = select(cell == first.key, first.answer, last.answer)
    miss:  computed = hash(cell)
           write both entries
    B:     noise = phi(recalled, computed) * fract(p)

A region has no effects, so the same keys always give the same bits. Each thread has tables of its
own, which start empty in each frame, as the uniforms may have changed.
"""

import operator
from collections.abc import Sequence
from functools import reduce
from typing import cast

from shaderlab.ops.lanes import Lane, select
from shaderlab.types import BOOL, UINT
from shaderlab.vm.jit.ssa.cells import Cells, Region
from shaderlab.vm.jit.ssa.graph import Graph
from shaderlab.vm.jit.ssa.nodes import Block, Kind, Node

_BITS = 8
_BITS_IN_A_LOOP = 11
"""Those of an entry's number. In a loop, each trip is likely to be in another cell."""

_MOST_WORDS = 1 << 20
"""In all the tables together, which each thread has to empty in each frame."""

_MIXER = 0x9E3779B1
"""About 2**32 over the golden ratio. The top bits of a product with it depend on all the others."""


def memoise(graph: Graph) -> None:
    """The graph has been tidied, and stays so."""
    if graph.is_irreducible:
        return
    # The block that packs only survivors has to stay in one piece, as some groups skip it.
    blocks = [block for block in graph.blocks[2:] if block.successors or graph.store_mask is None]
    cells = Cells(graph)
    found = {block: list(cells.regions(block)) for block in blocks}
    words = sum(_entry_size(region) for regions in found.values() for region in regions)
    most_bits = max(1, (_MOST_WORDS // max(words, 1)).bit_length() - 1)
    for block, regions in found.items():
        if not regions:
            continue
        bits = min(most_bits, _BITS if block.loop is graph.group.loop else _BITS_IN_A_LOOP)
        steps, block.nodes = _in_order(block, regions), []
        for step in steps:
            if isinstance(step, Region):
                block = _branch_round(graph, block, step, bits)
            else:
                step.block = block
                block.nodes.append(step)


def _in_order(block: Block, regions: list[Region]) -> list[Node | Region]:
    """Its nodes as they are, but with each region in one piece, and after all its keys."""
    steps: dict[Node, Node | Region] = {node: node for node in block.nodes}
    steps |= {node: region for region in regions for node in region.nodes}
    inner = {node for region in regions for node in region.nodes if node not in region.answers}
    path = [steps[node] for node in reversed(block.nodes) if node not in inner]
    placed: dict[Node | Region, None] = {}
    while path:
        step = path[-1]
        args = step.keys if isinstance(step, Region) else () if step.kind is Kind.PHI else step.args
        if missing := [steps[arg] for arg in args if arg in steps and steps[arg] not in placed]:
            path += missing
        else:
            placed[path.pop()] = None
    return list(placed)


def _branch_round(graph: Graph, before: Block, region: Region, bits: int) -> Block:
    """End a block with the lookup of a region. Gives the block that goes on from there."""
    hit, miss, after = _diamond(graph, before)
    with graph.adding_to(before):
        first, last = (_Entry(graph, region, bits, lane) for lane in (0, -1))
        in_neither = ~(first.lanes | last.lanes)
        is_known = first.is_known() & last.is_known()
        before.test = cast(Node, ~is_known | graph.pinned(Kind.ANY, BOOL, _nodes(in_neither)))
    graph.memo_words += _entry_size(region) << bits
    with graph.adding_to(hit):
        pairs = zip(first.answers(), last.answers(), strict=True)
        recalled = [select(first.lanes, *pair) for pair in pairs]
    with graph.adding_to(miss):
        copies: dict[Node, Node] = {}
        for node in region.nodes:
            args = tuple(copies.get(arg, arg) for arg in node.args)
            copies[node] = graph.pinned(node.kind, node.scalar, args, node.data)
        for entry in (first, last):
            entry.fill([copies[node] for node in region.answers])
    for node, value in zip(region.answers, recalled, strict=True):
        node.kind, node.args, node.block = Kind.PHI, _nodes(copies[node], value), after
    after.nodes += region.answers
    return after


def _diamond(graph: Graph, before: Block) -> tuple[Block, Block, Block]:
    """Two new blocks to choose between after this one, and a third that ends as it used to."""
    name, loop = f"memo{len(graph.blocks)}", before.loop
    hit = Block(f"{name}.hit", before, loop, [before], is_paid_ahead=True)
    miss = Block(f"{name}.miss", before, loop, [before], is_paid_ahead=True)
    after = Block(f"{name}.after", before, loop, [miss, hit])
    after.test, after.successors = before.test, before.successors
    for successor in after.successors:
        successor.predecessors = [after if b is before else b for b in successor.predecessors]
    before.successors, hit.successors, miss.successors = [miss, hit], [after], [after]
    place = graph.blocks.index(before) + 1
    graph.blocks[place:place] = miss, hit, after
    return hit, miss, after


def _entry_size(region: Region) -> int:
    """Its words are a 1, unless it is empty; the keys; and the answers."""
    return 1 + len(region.keys) + len(region.answers)


class _Entry:
    """That of one lane's cell."""

    def __init__(self, graph: Graph, region: Region, bits: int, lane: int) -> None:
        self._graph, self._region, self._lane = graph, region, lane
        keys = {key: self._own_word(key) for key in region.keys}
        self._tag = [graph.constant(UINT, 1), *keys.values()]
        mixed: Lane = graph.constant(UINT, 0)
        for word in keys.values():
            mixed = (mixed + (word ^ word >> 16)) * _MIXER
        self._start = (mixed >> 32 - bits) * _entry_size(region) + graph.memo_words
        # Bits are compared, and not numbers, as -0.0 may have other answers than 0.0 has.
        alike = [key.bitcast(UINT).eq(word) for key, word in keys.items() if key.varying]
        self.lanes = reduce(operator.and_, alike)
        """Those that are in its cell."""

    def _own_word(self, value: Node) -> Lane:
        word = value.bitcast(UINT)
        return self._graph.pinned(Kind.ONE_LANE, UINT, _nodes(word), self._lane)

    def _read(self, word: int) -> Lane:
        return self._graph.pinned(Kind.RECALL, UINT, _nodes(self._start), word)

    def is_known(self) -> Lane:
        differences = [self._read(n) ^ word for n, word in enumerate(self._tag)]
        return reduce(operator.or_, differences).eq(0)

    def answers(self) -> list[Lane]:
        numbered = enumerate(self._region.answers, len(self._tag))
        return [self._read(n).bitcast(answer.scalar) for n, answer in numbered]

    def fill(self, answers: Sequence[Node]) -> None:
        for n, word in enumerate([*self._tag, *map(self._own_word, answers)]):
            self._graph.pinned(Kind.REMEMBER, UINT, _nodes(self._start, word), n)


def _nodes(*lanes: Lane) -> tuple[Node, ...]:
    return cast(tuple[Node, ...], lanes)
